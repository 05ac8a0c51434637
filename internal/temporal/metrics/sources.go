package metrics

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/replenish/replenish/internal/app"
	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/schemas"
)

func ofSource(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("replenish_source_"+name, help, append([]string{"source"}, labels...), nil)
}

var (
	state        = ofSource("state", "1 for the state that the source is in, and 0 for the others.", "state")
	silent       = ofSource("silent", "1 while the source counts as silent.")
	trouble      = ofSource("trouble_seconds", "How long an input of the source has been in trouble; absent while it is not.", "input")
	lastGoodRead = ofSource("last_good_read_timestamp_seconds", "When any of the source's stock was last read and believed; 0 if never.")
	lastGoodRun  = ofSource("last_good_run_timestamp_seconds", "When a run last read all of the source; 0 if never.")
	undelivered  = prometheus.NewDesc("replenish_undelivered_alert_seconds", "How long a digest has waited for its webhook; 0 with none.", nil, nil)
)

// sources reports at each scrape what status would.
type sources struct{ app *app.App }

func (sources) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{state, silent, trouble, lastGoodRead, lastGoodRun, undelivered} {
		out <- desc
	}
}

func (c sources) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), scrapePatience)
	defer cancel()
	statuses, err := present.Statuses(ctx, c.app.Worklist, c.app.Config)
	if err != nil {
		out <- prometheus.NewInvalidMetric(state, err)
		return
	}
	var waited time.Duration
	for _, s := range statuses {
		report := func(desc *prometheus.Desc, value float64, labels ...string) {
			out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, append([]string{string(s.Source)}, labels...)...)
		}
		for _, possible := range schemas.SourceStates {
			report(state, oneIf(s.State == possible), string(possible))
		}
		report(silent, oneIf(s.Silent))
		report(lastGoodRead, timestamp(s.LastGoodRead))
		report(lastGoodRun, timestamp(s.LastGoodRun))
		longest := map[schemas.Input]time.Duration{}
		for _, t := range s.Troubles {
			longest[t.Input] = max(longest[t.Input], s.At.Sub(t.Since))
		}
		for input, lasted := range longest {
			report(trouble, lasted.Seconds(), string(input))
		}
		if s.Undelivered.Problem != "" {
			waited = s.At.Sub(s.Undelivered.Since)
		}
	}
	out <- prometheus.MustNewConstMetric(undelivered, prometheus.GaugeValue, waited.Seconds())
}

func oneIf(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

func timestamp(t time.Time) float64 { return float64(max(0, t.UnixMilli())) / 1000 }
