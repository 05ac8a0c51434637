package metrics

import (
	"cmp"
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/schemas"
)

var (
	openHolds  = prometheus.NewDesc("replenish_open_holds", "Items held now, in the whole ledger.", []string{"source", "reason"}, nil)
	oldestHold = prometheus.NewDesc("replenish_oldest_hold_age_seconds", "How long the source's oldest hold has lasted; 0 with none.", []string{"source"}, nil)
)

// holds reads the ledger at each scrape.
type holds struct{ ledger *ledger.Ledger }

func (holds) Describe(out chan<- *prometheus.Desc) {
	out <- openHolds
	out <- oldestHold
}

func (h holds) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), scrapePatience)
	defer cancel()
	sources, sourcesErr := h.ledger.Sources(ctx)
	causes, causesErr := h.ledger.HoldCounts(ctx)
	if err := cmp.Or(sourcesErr, causesErr); err != nil {
		out <- prometheus.NewInvalidMetric(openHolds, err)
		return
	}
	oldest := map[schemas.SourceName]time.Duration{}
	for _, cause := range causes {
		out <- prometheus.MustNewConstMetric(openHolds, prometheus.GaugeValue, float64(cause.Count), string(cause.Source), string(cause.Reason))
		oldest[cause.Source] = max(oldest[cause.Source], time.Since(cause.Oldest))
	}
	for _, source := range sources {
		out <- prometheus.MustNewConstMetric(oldestHold, prometheus.GaugeValue, oldest[source.Name].Seconds(), string(source.Name))
	}
}
