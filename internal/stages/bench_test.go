package stages_test

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"runtime"
	"runtime/pprof"
	"testing"
	"time"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/tests/harness"
)

// BenchmarkFirstSweep is for profiling the five stages. make bench measures the whole product.
func BenchmarkFirstSweep(b *testing.B) {
	catalogue := harness.Catalogue(100_000)
	for b.Loop() {
		r := newRig(b)
		r.save(config.Flags{File: r.file("stock.csv", catalogue), AsOf: config.AsOfSaved})
		r.sweep()
	}
}

// BenchmarkUnchangedSweep reads the same stock again, as of a later time.
func BenchmarkUnchangedSweep(b *testing.B) {
	catalogue, r := harness.Catalogue(100_000), newRig(b)
	r.save(config.Flags{File: r.file("stock.csv", catalogue), AsOf: config.AsOfSaved})
	r.sweep()
	for b.Loop() {
		r.wait(time.Minute)
		r.file("stock.csv", catalogue)
		pprof.Do(b.Context(), pprof.Labels("sweep", "again"), func(context.Context) { r.sweep() })
	}
}

// BenchmarkVerify checks a first sweep and three unchanged ones.
func BenchmarkVerify(b *testing.B) {
	catalogue, r := harness.Catalogue(20_000), newRig(b)
	for range 4 {
		r.wait(time.Minute)
		r.export(catalogue, config.Flags{})
		r.sweep()
	}
	for b.Loop() {
		pprof.Do(b.Context(), pprof.Labels("sweep", "verify"), func(context.Context) { r.verified() })
	}
}

var (
	yearItems  = flag.Int("items", 5000, "the size of BenchmarkYear's catalogue")
	yearMoving = flag.Float64("moving", 0.01, "the share of its items whose stock changes in an hour")
)

// BenchmarkYear sweeps a fresh export hourly for a year, with upkeep each day, and prints the size as it goes.
func BenchmarkYear(b *testing.B) {
	for b.Loop() {
		r, random := newRig(b), rand.New(rand.NewPCG(1, 2))
		stock := make([]int, *yearItems)
		for day := 1; day <= 365; day++ {
			for range 24 {
				text := []byte("sku,name,stock_units,reorder_point,order_up_to\n")
				for i := range stock {
					if stock[i] < 15 {
						stock[i] += 20 + random.IntN(100)
					} else if random.Float64() < *yearMoving {
						stock[i] -= 1 + random.IntN(4)
					}
					text = fmt.Appendf(text, "SKU-%06d,Item number %[1]d,%d,20,120\n", i, stock[i])
				}
				r.wait(time.Hour)
				r.export(string(text), config.Flags{})
				r.sweep()
			}
			if r.upkeep(); day%30 == 0 || day == 365 {
				var memory runtime.MemStats
				runtime.GC()
				runtime.ReadMemStats(&memory)
				fmt.Printf("day %3d: ledger %4d MiB, heap %3d MiB\n", day, r.ledgerSize()>>20, memory.HeapAlloc>>20)
			}
		}
		started := time.Now()
		fmt.Printf("%d decisions are left, and verify in %s\n", r.verified(), time.Since(started).Round(time.Second))
	}
}
