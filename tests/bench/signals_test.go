//go:build bench

package bench

import (
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/schemas"
	"github.com/replenish/replenish/tests/harness"
)

// served is replenish serve with 100,000 items parked, and its ledger.
type served struct {
	*testing.B
	harness.Served
	ledger *ledger.Ledger
}

func nth(n int) schemas.Item {
	n %= items
	return schemas.Item{SKU: schemas.SKU(fmt.Sprintf("SKU-%07d", n)), Location: fmt.Sprint("DC-", n%7)}
}

func signals(b *testing.B) {
	f := stocked(b, items)
	age(b, f, 3*time.Hour)
	f.OK(runStock...)
	l, err := ledger.Open(b.Context(), filepath.Join(f.Path, config.DefaultData), "")
	require.NoError(b, err)
	defer func() { _ = l.Close() }()
	s := served{b, f.Serve(), l}
	defer s.Kill()

	// Long enough to take in the parked workflows' first timers, which read all 100,000 again.
	var quiet []time.Duration
	for start := time.Now(); time.Since(start) < 2*time.Minute; time.Sleep(100 * time.Millisecond) {
		quiet = append(quiet, s.signal(nth(len(quiet)*7919)))
	}
	slices.Sort(quiet)
	median, p99 := quiet[len(quiet)/2], quiet[len(quiet)*99/100]
	target("signal to decision, median under 100 ms", median < time.Second/10, "%d ms of %d signals", median.Milliseconds(), len(quiet))
	target("its 99th percentile under 1 s", p99 < time.Second, "%d ms", p99.Milliseconds())

	s.burst(10_000)

	var busy []time.Duration
	before := s.lastRun().ID
	age(b, f, 2*time.Second)
	s.Until("the sweep began", func() bool { return s.lastRun().ID != before })
	for s.lastRun().State == schemas.Running {
		busy = append(busy, s.signal(nth(len(busy)*7919)))
	}
	target("the slowest during a sweep, under 2 s", slices.Max(busy) < 2*time.Second, "%d ms of %d signals", slices.Max(busy).Milliseconds(), len(busy))
}

func (s served) lastRun() ledger.Run {
	runs, err := s.ledger.Runs(s.Context(), config.DefaultSource, 1)
	require.NoError(s, err)
	return runs[0]
}

func (s served) post(item schemas.Item) error {
	status, reply := harness.HTTP(s, http.MethodPost, s.URL+"/v1/sources/default/stock-changed", fmt.Sprintf(`{"items":[{"sku":%q}]}`, item.SKU))
	if status != http.StatusAccepted {
		return fmt.Errorf("%d: %s", status, reply)
	}
	return nil
}

// decided waits until each item has a decision from a read after mark, and returns their passes.
func (s served) decided(mark ledger.Sequence, wanted []schemas.Item, poll time.Duration) map[int64]bool {
	passes := map[int64]bool{}
	for deadline := time.Now().Add(harness.Patience); len(wanted) > 0; time.Sleep(poll) {
		require.True(s, time.Now().Before(deadline), "%d items were never decided", len(wanted))
		standings, err := s.ledger.Standings(s.Context(), config.DefaultSource, wanted)
		require.NoError(s, err)
		wanted = slices.DeleteFunc(wanted, func(item schemas.Item) bool {
			done := standings[item].ReadOrder > mark
			if done {
				passes[standings[item].Decision.Pass()] = true
			}
			return done
		})
	}
	return passes
}

func (s served) mark() ledger.Sequence {
	mark, err := s.ledger.Next(s.Context())
	require.NoError(s, err)
	return mark
}

func (s served) signal(item schemas.Item) time.Duration {
	mark, start := s.mark(), time.Now()
	require.NoError(s, s.post(item))
	s.decided(mark, []schemas.Item{item}, 4*time.Millisecond)
	return time.Since(start)
}

func (s served) burst(count int) {
	mark, start := s.mark(), time.Now()
	var group errgroup.Group
	group.SetLimit(32)
	var wanted []schemas.Item
	for n := range count {
		wanted = append(wanted, nth(n*7919))
		group.Go(func() error { return s.post(nth(n * 7919)) })
	}
	require.NoError(s, group.Wait())
	posted := time.Since(start)
	passes := s.decided(mark, wanted, 250*time.Millisecond)
	figure("10,000 webhooks for items of parked workflows", "posted in %.1f s, decided in %.1f s, in %d passes", posted.Seconds(), time.Since(start).Seconds(), len(passes))
}
