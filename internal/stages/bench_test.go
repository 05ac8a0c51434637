package stages_test

import (
	"testing"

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
