package stages_test

import (
	"context"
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
