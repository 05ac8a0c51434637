// Package metrics exposes the Temporal SDK's metrics, the activities' counters and the ledger's
// sources and open holds to Prometheus.
package metrics

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.temporal.io/sdk/client"

	"github.com/replenish/replenish/internal/app"
)

// scrapePatience is how long a scrape waits for the ledger.
const scrapePatience = 5 * time.Second

// Registry collects one process's metrics.
type Registry struct {
	prometheus *prometheus.Registry
	// series holds every SDK series by name and labels. The SDK gives one name different label
	// sets, which Prometheus's vectors refuse, so they are collected unchecked.
	series sync.Map
}

// New returns a registry that also reports on the sources and their open holds.
func New(a *app.App) *Registry {
	r := &Registry{prometheus: prometheus.NewRegistry()}
	r.prometheus.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), holds{a.Ledger}, sources{a}, unchecked{r})
	return r
}

// Handler serves /metrics.
func (r *Registry) Handler() http.Handler {
	return promhttp.HandlerFor(r.prometheus, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError})
}

// Temporal is the handler to give a Temporal client.
func (r *Registry) Temporal() client.MetricsHandler { return tagged{registry: r} }

type unchecked struct{ *Registry }

func (unchecked) Describe(chan<- *prometheus.Desc) {}

func (u unchecked) Collect(out chan<- prometheus.Metric) {
	for _, series := range u.series.Range {
		series.(prometheus.Collector).Collect(out)
	}
}

// tagged is a client.MetricsHandler with some labels fixed.
type tagged struct {
	registry *Registry
	labels   prometheus.Labels
}

func (t tagged) WithTags(tags map[string]string) client.MetricsHandler {
	labels := prometheus.Labels{}
	maps.Copy(labels, t.labels)
	maps.Copy(labels, tags)
	return tagged{t.registry, labels}
}

var help = map[string]string{
	"replenish_decisions_total":     "Decisions made by this worker.",
	"replenish_source_errors_total": "Items for which the source gave no usable snapshot.",
	"replenish_model_errors_total":  "Items for which the model gave no complete answer.",
	"replenish_model_tokens_total":  "Tokens that model calls used.",
}

func seriesOf[T prometheus.Collector](t tagged, name string, create func(prometheus.Opts) T) T {
	labels := t.labels
	if help[name] != "" {
		// The product's own counters do not differ by what the SDK adds.
		labels = maps.Clone(labels)
		maps.DeleteFunc(labels, func(label, _ string) bool {
			return !slices.Contains([]string{"source", "outcome", "reason", "kind"}, label)
		})
	}
	key := []string{name}
	for _, label := range slices.Sorted(maps.Keys(labels)) {
		key = append(key, label, labels[label])
	}
	id := strings.Join(key, "\x00")
	series, ok := t.registry.series.Load(id)
	if !ok {
		opts := prometheus.Opts{Name: name, Help: cmp.Or(help[name], "From the Temporal SDK."), ConstLabels: labels}
		series, _ = t.registry.series.LoadOrStore(id, create(opts))
	}
	return series.(T)
}

type (
	counter struct{ series prometheus.Counter }
	gauge   struct{ series prometheus.Gauge }
	timer   struct{ series prometheus.Histogram }
)

func (c counter) Inc(n int64)          { c.series.Add(float64(max(0, n))) }
func (g gauge) Update(value float64)   { g.series.Set(value) }
func (t timer) Record(d time.Duration) { t.series.Observe(d.Seconds()) }

func (t tagged) Counter(name string) client.MetricsCounter {
	return counter{seriesOf(t, name+"_total", func(o prometheus.Opts) prometheus.Counter { return prometheus.NewCounter(prometheus.CounterOpts(o)) })}
}

func (t tagged) Gauge(name string) client.MetricsGauge {
	return gauge{seriesOf(t, name, func(o prometheus.Opts) prometheus.Gauge { return prometheus.NewGauge(prometheus.GaugeOpts(o)) })}
}

func (t tagged) Timer(name string) client.MetricsTimer {
	return timer{seriesOf(t, name+"_seconds", func(o prometheus.Opts) prometheus.Histogram {
		return prometheus.NewHistogram(prometheus.HistogramOpts{Name: o.Name, Help: o.Help, ConstLabels: o.ConstLabels})
	})}
}
