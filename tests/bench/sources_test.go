//go:build bench

package bench

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/source/sourcetest"
	"github.com/replenish/replenish/internal/table"
	"github.com/replenish/replenish/tests/harness"
)

// BenchmarkSources measures the reading of large sources. Name another build in REPLENISH_BIN to compare.
func BenchmarkSources(b *testing.B) {
	b.Run("live", liveSources)
	b.Run("serve", servingALiveSource)
	b.Run("result", oneLargeResult)
	b.Run("rows", tooManyRows)
	b.Run("locations", oneSKUEverywhere)
}

// listing is the shape of a server's rows, with the mapping that reads them.
type listing struct{ name, row, mapping string }

var (
	ourShape   = listing{"our shape", `{"sku":"SKU-%07d","name":"Hex bolt, zinc, size %[1]d","stock_units":%d,"on_order":0,"reorder_point":10}`, `{tool: list}`}
	theirShape = listing{
		"mapped with jq", `{"id":%d,"code":"SKU-%07[1]d","title":"Hex bolt, zinc, size %[1]d","qty":{"here":%d,"coming":0},"min":10}`,
		`{tool: list, next: .next_cursor, rows: '.items[] | {sku: .code, name: .title, stock_units: .qty.here, on_order: .qty.coming, reorder_point: .min}'}`,
	}
)

// serve makes a folder whose source lists so many items, in pages of one size whatever is asked for.
func (l listing) serve(b *testing.B, items, pageSize int) *harness.Folder {
	server := &sourcetest.Server{Tools: map[string]sourcetest.Tool{"list": {Answer: func(call sourcetest.Call) sourcetest.Answer {
		from, _ := strconv.Atoi(call.Text("cursor"))
		page, next := []byte(`{"content":[],"structuredContent":{"items":[`), "null"
		for n := from; n < min(from+pageSize, items); n++ {
			page = append(fmt.Appendf(page, l.row, n, 6+n%80), ',')
		}
		if from+pageSize < items {
			next = strconv.Quote(strconv.Itoa(from + pageSize))
		}
		return sourcetest.Result(string(page[:len(page)-1]) + `],"next_cursor":` + next + `}}`)
	}}}}
	f := harness.NewFolder(b)
	f.Write("replenish.yaml", fmt.Sprintf("sources:\n  erp:\n    url: %s\n    as_of: read\n    list: %s\n", server.Start(b), l.mapping))
	return f
}

// runTwice measures a first run and another, and requires that they decided every item and held none.
func runTwice(b *testing.B, f *harness.Folder, name string, items int, args ...string) (first, second usage) {
	first, second = measure(b, f, args...), measure(b, f, args...)
	require.Contains(b, f.OK("status", "--format", "json"), fmt.Sprintf(`"items":%d,`, items))
	require.Empty(b, f.Decisions("list", "--outcome", "hold"))
	figure(name, "%s; again, %s", first, second)
	return first, second
}

func liveSources(b *testing.B) {
	for _, items := range []int{20_000, 200_000} {
		for _, l := range []listing{ourShape, theirShape} {
			b.Run(fmt.Sprint(items, " ", l.name), func(b *testing.B) {
				runTwice(b, l.serve(b, items, 1000), fmt.Sprintf("%d live items, %s", items, l.name), items, "run")
			})
		}
	}
}

func servingALiveSource(b *testing.B) {
	f := ourShape.serve(b, 20_000, 1000)
	s := f.Serve()
	var resident []int
	for range 20 {
		f.OK("run")
		status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.PID()))
		if err != nil {
			b.Skip("this needs Linux")
		}
		kiB, _ := strconv.Atoi(string(regexp.MustCompile(`VmRSS:\s*(\d+)`).FindSubmatch(status)[1]))
		resident = append(resident, kiB>>10)
	}
	sum := func(runs []int) (total int) {
		for _, miB := range runs {
			total += miB
		}
		return total
	}
	target("serve after each run of 20,000 live items, flat", sum(resident[15:])*10 <= sum(resident[2:7])*11, "%v MiB", resident)
}

func oneLargeResult(b *testing.B) {
	items := 15 << 20 / (len(fmt.Sprintf(ourShape.row, 100_000, 10)) + 1)
	runTwice(b, ourShape.serve(b, items, items), fmt.Sprintf("one result of 15 MiB, %d items", items), items, "run")
}

func tooManyRows(b *testing.B) {
	f := harness.NewFolder(b)
	// It is not built in memory, since a child's peak is never less than its parent's.
	file, err := os.Create(filepath.Join(f.Path, "stock.csv"))
	require.NoError(b, err)
	text := bufio.NewWriter(file)
	_, _ = text.WriteString(harness.Catalogue(0))
	for n := range table.MaxRows + 1 {
		_, _ = fmt.Fprintf(text, "SKU-%07d,DC-%d,%d,10,60\n", n, n%7, n%90)
	}
	require.NoError(b, text.Flush())
	require.NoError(b, file.Close())
	age(b, f, time.Minute)
	u, said, err := attempt(b, f, runStock...)
	require.Error(b, err)
	require.Contains(b, said, "more than 2 million rows")
	figure("refusing a file of 2,000,001 rows", "%s", u)
}

func oneSKUEverywhere(b *testing.B) {
	again := func(locations int) time.Duration {
		var text strings.Builder
		text.WriteString(harness.Catalogue(0))
		for n := range locations {
			_, _ = fmt.Fprintf(&text, "BOLT,SHOP-%06d,%d,10,60\n", n, 6+n%80)
		}
		f := harness.NewFolder(b)
		f.Write("stock.csv", text.String())
		_, second := runTwice(b, f, fmt.Sprintf("one SKU in %d locations", locations), locations, runStock...)
		return second.cpu
	}
	few, many := again(25_000), again(100_000)
	target("four times the locations, within five times the CPU", many <= 5*few, "%.1f times", float64(many)/float64(few))
}
