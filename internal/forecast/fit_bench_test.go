package forecast

import (
	"fmt"
	"testing"

	"github.com/replenish/replenish/schemas"
)

// large repeats simulated catalogues under new SKUs, because simulating is slower than fitting.
func large(period schemas.Period, items, periods int) History {
	h, d := History{Period: period}, newDice(5)
	var stock []Series
	for len(stock) < 2000 {
		for _, s := range d.simulate(schemas.Weekly, 50, periods).Series {
			if len(s.Values) == periods {
				stock = append(stock, s)
			}
		}
	}
	for i := range items {
		s := stock[i%len(stock)]
		s.Item, s.Category = schemas.Item{SKU: schemas.SKU(fmt.Sprint("S", i/4)), Location: fmt.Sprint(i % 4)}, fmt.Sprint(i/4%50)
		s.Values = append([]float32{float32(i)}, s.Values[1:]...)
		h.Series = append(h.Series, s)
	}
	return h
}

// With -cpu 1, series a second are series a CPU-second.
func BenchmarkFit(b *testing.B) {
	for _, c := range []struct {
		period         schemas.Period
		items, periods int
	}{{schemas.Weekly, 100, 104}, {schemas.Weekly, 5000, 104}, {schemas.Weekly, 100_000, 104}, {schemas.Daily, 100_000, 730}} {
		b.Run(fmt.Sprintf("%dx%d%ss", c.items, c.periods, c.period), func(b *testing.B) {
			h := large(c.period, c.items, c.periods)
			b.ReportAllocs()
			for b.Loop() {
				if _, err := Fit(b.Context(), h, nil); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.N*c.items)/b.Elapsed().Seconds(), "series/s")
		})
	}
}

func BenchmarkReplayOfAYear(b *testing.B) {
	h := large(schemas.Weekly, 500, 156)
	for b.Loop() {
		replay := NewReplay(h)
		for week := 104; week < 156; week++ {
			if _, err := replay.At(b.Context(), schemas.Weekly.Add(monday, week)); err != nil {
				b.Fatal(err)
			}
		}
	}
}

func BenchmarkLearnSupply(b *testing.B) {
	var lines []Delivery
	for i := range 500_000 {
		ordered := monday - schemas.Date(40+i*7%700)
		item := schemas.Item{SKU: schemas.SKU(fmt.Sprint(i % 100_000))}
		lines = append(lines, Delivery{Item: item, Supplier: fmt.Sprint(i % 200), Ordered: ordered, Due: ordered + 14, Received: ordered + 12 + schemas.Date(i%9)})
	}
	for b.Loop() {
		supplies := LearnSupply(lines, monday)
		for _, line := range lines[:100_000] {
			supplies.For(line.Item, line.Supplier, 14)
		}
	}
}
