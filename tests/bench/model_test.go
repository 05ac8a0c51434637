//go:build bench

package bench

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/replenish/replenish/internal/recommend/modeltest"
)

// slowModel runs 8,000 items, in four batches, of which 400 are put to a model.
func slowModel(b *testing.B) {
	const delay, concurrency = 500 * time.Millisecond, 8
	var (
		mu          sync.Mutex
		first, last time.Time
	)
	model := modeltest.New(b, func(request modeltest.Request) modeltest.Reply {
		arrived := time.Now()
		time.Sleep(delay)
		mu.Lock()
		defer mu.Unlock()
		if last = time.Now(); first.IsZero() {
			first = arrived
		}
		return modeltest.Agree(request)
	})
	f := stocked(b, 8000)
	f.Write("replenish.yaml", fmt.Sprintf("model: {name: slow, base_url: %q, concurrency: %d}", model.URL, concurrency))
	whole := measure(b, f, runStock...)

	calls := len(model.Requests())
	ideal := time.Duration(calls) * delay / concurrency
	mu.Lock()
	share := float64(ideal) / float64(last.Sub(first))
	mu.Unlock()
	target("a 500 ms model, within 10% of its concurrency", share >= 0.9, "%.0f%% while asking; %.0f%% over the whole command; %d calls", 100*share, 100*float64(ideal)/float64(whole.wall), calls)
	measure(b, f, "run", "stock.csv", "--as-of", "now")
	target("an unchanged second run makes no call", len(model.Requests()) == calls, "%d calls", len(model.Requests())-calls)
}
