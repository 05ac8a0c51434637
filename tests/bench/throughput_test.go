//go:build bench

package bench

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/tests/harness"
)

const singly = 500

func throughput(b *testing.B) {
	loop := medianOfThree(func() usage { return plainLoop(b, stocked(b, items)) })
	figure("c. the five stages in a plain loop, 100,000 items", "%.2f s, %.0f items/s", loop.wall.Seconds(), loop.rate(items))

	small := measure(b, stocked(b, 10_000), runStock...)
	figure("a. 10,000 items", "%s, %.0f items/s", small, small.rate(10_000))
	var f *harness.Folder
	plain := medianOfThree(func() usage {
		f = stocked(b, items)
		return measure(b, f, runStock...)
	})
	figure("a. 100,000 items", "%s, %.0f items/s", plain, plain.rate(items))

	each := stocked(b, singly)
	perItem := measure(b, each, append(runStock, "--batch-size", "1")...).rate(singly)
	empty := emptyActivities(b, singly)
	figure("b. a workflow per item", "%.1f items/s", perItem)
	figure("b. the same with empty activities", "%.1f items/s", empty)

	rate := plain.rate(items)
	target("a against b with empty activities, at least 300 times", rate >= 300*empty, "%.0f times", rate/empty)
	target("a against c, within 1.5 times", plain.wall <= loop.wall*3/2, "%.2f times", float64(plain.wall)/float64(loop.wall))
	target("100,000 items in 1 GiB", plain.peakMiB <= 1024, "%d MiB", plain.peakMiB)

	first := storedBytes(b, f)
	batched, single := readHistories(b, f), readHistories(b, each)
	figure("Temporal actions per 100,000 items", "%d; a workflow per item, %d", batched.actions, single.actions*items/singly)
	figure("the largest history", "%s", batched)
	before := storedBytes(b, f)
	again := measure(b, f, runAgain...)
	added := storedBytes(b, f) - before
	figure("a repeat run", "%s", again)
	target("bytes an item, at most 1,000", first <= 1000*items, "%d", first/items)
	target("bytes an item on a repeat run, at most 40", added <= 40*items, "%d", added/items)
}

// between runs work between two plain runs of 100,000 items, and returns their mean time. A shared
// machine's speed drifts, so a ratio is fair only to a run made beside it.
func between(b *testing.B, work func()) time.Duration {
	before := measure(b, stocked(b, items), runStock...)
	work()
	return (before.wall + measure(b, stocked(b, items), runStock...).wall) / 2
}

func holdAndRelease(b *testing.B) {
	f := stocked(b, items)
	var hold, release usage
	plain := between(b, func() {
		age(b, f, 3*time.Hour)
		hold = measure(b, f, runStock...)
		age(b, f, 2*time.Second)
		release = measure(b, f, "notify")
	})
	require.Empty(b, f.Decisions("list", "--outcome", "hold"))
	for name, u := range map[string]usage{"holding 100,000 stale items": hold, "releasing them with one signal": release} {
		target(name+", within 2 runs", u.wall <= 2*plain, "%s, %.2f runs of %.2f s", u, float64(u.wall)/float64(plain), plain.Seconds())
	}
}

func aMillion(b *testing.B) {
	if !*million {
		b.Skip("add -million")
	}
	f := stocked(b, 10*items)
	var u usage
	plain := between(b, func() { u = measure(b, f, runStock...) })
	figure("a. 1,000,000 items", "%s, %.0f items/s, %d bytes an item", u, u.rate(10*items), storedBytes(b, f)/(10*items))
	target("at most 12 times 100,000", u.wall <= 12*plain, "%.1f times %.2f s", float64(u.wall)/float64(plain), plain.Seconds())
	target("in 1.5 GiB", u.peakMiB <= 1536, "%d MiB", u.peakMiB)
	for _, command := range []string{"list --open", "explain SKU-0500000"} {
		took := medianOfThree(func() usage { return measure(b, f, strings.Fields(command)...) }).wall
		target(command+", under 0.5 s", took < time.Second/2, "%.2f s", took.Seconds())
	}
	for _, format := range []string{"csv", "json"} {
		figure("all 50,000 open items as "+format, "%s", measure(b, f, "list", "--open", "--output", "open."+format))
	}
	figure("the largest history", "%s", readHistories(b, f))
}

// clustered is a folder whose workers share a new database and a Temporal server.
func clustered(b *testing.B, database *harness.Postgres, workers int) (f *harness.Folder, stop func()) {
	cluster := harness.StartTemporal(b)
	f = stocked(b, items)
	f.Env = append(f.Env, "TEMPORAL_ADDRESS="+cluster.Address)
	f.Write("replenish.yaml", fmt.Sprintf("ledger: %s\nsources: {shop: {file: stock.csv, as_of: saved}}\n", database.NewDatabase()))
	running := []*harness.Process{cluster.Process}
	for range workers {
		worker := f.Start("worker")
		worker.Until("it was ready", func() bool { return strings.Contains(worker.Stderr(), `"ready"`) })
		running = append(running, worker)
	}
	return f, func() {
		for _, process := range running {
			process.Kill()
		}
	}
}

func onPostgres(b *testing.B) {
	if !*postgres {
		b.Skip("add -postgres")
	}
	database := harness.StartPostgres(b)
	for workers := 1; workers <= 2; workers++ {
		f, stop := clustered(b, database, workers)
		u := measure(b, f, "run")
		figure(fmt.Sprintf("100,000 items on PostgreSQL, workers: %d", workers), "%.2f s, %.0f items/s", u.wall.Seconds(), u.rate(items))
		stop()
	}
}
