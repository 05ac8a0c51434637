//go:build bench

package bench

import (
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/schemas"
	"github.com/replenish/replenish/tests/harness"
)

var (
	against = flag.String("against", "", "another build of replenish, to measure side by side with this one")
	rounds  = flag.Int("rounds", 3, "how often each of the two builds does each job")
)

// timings are what one build took for the parts of a job, in order.
type timings []timing

type timing struct {
	name string
	usage
}

// BenchmarkAgainst gives two builds the same jobs in turn, and prints the medians.
func BenchmarkAgainst(b *testing.B) {
	if *against == "" {
		b.Skip("add -against PATH")
	}
	for _, job := range []struct {
		name string
		run  func(*testing.B) timings
	}{{"few", fewItems}, {"plain", plainFile}, {"varied", variedFiles}, {"webhook", webhookWhileParked}, {"postgres", clusterRuns}} {
		b.Run(job.name, func(b *testing.B) {
			builds := [...]string{*against, harness.Binary(b)}
			var all [len(builds)][]timings
			for range *rounds {
				for i, build := range builds {
					b.Setenv("REPLENISH_BIN", build)
					all[i] = append(all[i], job.run(b))
				}
			}
			for part, t := range all[0][0] {
				theirs, ours := medianOf(all[0], part), medianOf(all[1], part)
				figure(t.name, "%.1f times: %s, against %s", float64(theirs.wall)/float64(ours.wall), ours, theirs)
			}
		})
	}
}

func medianOf(runs []timings, part int) usage {
	slices.SortFunc(runs, func(a, b timings) int { return cmp.Compare(a[part].wall, b[part].wall) })
	return runs[len(runs)/2][part].usage
}

var runAgain = []string{"run", "stock.csv", "--as-of", "now"}

func fewItems(b *testing.B) timings {
	return timings{{"5 items", measure(b, stocked(b, 5), runStock...)}, {"20 items", measure(b, stocked(b, 20), runStock...)}, {"2,000 items", measure(b, stocked(b, 2000), runStock...)}}
}

func plainFile(b *testing.B) timings {
	f := stocked(b, items)
	return timings{{"100,000 items", measure(b, f, runStock...)}, {"the same, unchanged", measure(b, f, runAgain...)}, {"verify both runs", measure(b, f, "verify")}}
}

// variedFiles has names, suppliers and levels of each item's own in a policy file, and stock that moves.
func variedFiles(b *testing.B) timings {
	const count = 40_000
	f, random := harness.NewFolder(b), rand.New(rand.NewPCG(3, 4))
	export := func(day int) {
		text := []byte("SKU,Name,Supplier,On hand,On order\n")
		for i := range count {
			sold := day * (i % 10 / 9) // one item in ten
			text = fmt.Appendf(text, "P%X,\"Bracket %d mm, zinc\",Supplier %d,%d,%d\n", i*7919, i%300, i%41, 1+i*31%400-sold, i%13/12*50)
		}
		f.Write("stock.csv", string(text))
	}
	levels := []byte("SKU,Min,Max,Multiple\n")
	for i := range count {
		least := 5 + random.IntN(150)
		levels = fmt.Appendf(levels, "P%X,%d,%d,%d\n", i*7919, least, 2*least+random.IntN(50), 1+random.IntN(12))
	}
	f.Write("levels.csv", string(levels))
	export(0)
	first := measure(b, f, append(runStock, "--policy", "levels.csv")...)
	export(1)
	return timings{
		{"40,000 varied items, with a policy file", first}, {"the next day, a tenth moved", measure(b, f, runStock...)},
		{"its list as xlsx", measure(b, f, "list", "--open", "--output", "open.xlsx")}, {"its list as JSON", measure(b, f, "list", "--output", "all.json")},
		{"taking the xlsx", measure(b, f, "take", "--from", "open.xlsx")},
	}
}

func webhookWhileParked(b *testing.B) timings {
	f := stocked(b, items)
	age(b, f, 3*time.Hour)
	f.OK(runStock...)
	s := served{B: b, Served: f.Serve()}
	defer s.Kill()
	// The builds' ledgers may differ, so this asks the API.
	decision := func(item schemas.Item) string {
		_, rest, _ := strings.Cut(s.Get("/v1/decisions?sku="+string(item.SKU)), `"id":"`)
		id, _, _ := strings.Cut(rest, `"`)
		return id
	}
	var took []time.Duration
	for n := range 101 {
		item := nth(n * 7919)
		before, start := decision(item), time.Now()
		require.NoError(b, s.post(item))
		for decision(item) == before {
			require.Less(b, time.Since(start), harness.Patience)
			time.Sleep(8 * time.Millisecond)
		}
		took = append(took, time.Since(start))
		time.Sleep(100 * time.Millisecond)
	}
	slices.Sort(took)
	return timings{{"webhook to decision, 100,000 parked, median", usage{wall: took[len(took)/2]}}}
}

func clusterRuns(b *testing.B) timings {
	if !*postgres {
		b.Skip("add -postgres")
	}
	database := harness.StartPostgres(b)
	defer database.Crash()
	f, stop := clustered(b, database, 1)
	defer stop()
	first := measure(b, f, "run")
	age(b, f, time.Second)
	return timings{{"100,000 items on PostgreSQL", usage{wall: first.wall}}, {"the same, unchanged", usage{wall: measure(b, f, "run").wall}}}
}
