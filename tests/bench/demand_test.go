//go:build bench

package bench

import (
	"bufio"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/schemas"
	"github.com/replenish/replenish/tests/harness"
)

var runDemand = append(runStock, "--max-age", "2h", "--demand", "sales.csv", "--orders", "orders.csv", "--lead-time", "14d")

// weeklyOf is what an item usually sells in a week: from a third of a unit to 60.
func weeklyOf(item int) float64 { return 0.3 * math.Pow(200, float64(item*7919%1000)/1000) }

// stream writes a file that is too large to build in memory, which would count towards a child's peak.
func stream(b *testing.B, f *harness.Folder, name string, write func(*bufio.Writer)) {
	path := filepath.Join(f.Path, name)
	file, err := os.Create(path)
	require.NoError(b, err)
	out := bufio.NewWriterSize(file, 1<<20)
	write(out)
	require.NoError(b, out.Flush())
	require.NoError(b, file.Close())
	saved := time.Now().Add(-2 * time.Second)
	require.NoError(b, os.Chtimes(path, saved, saved))
}

// shop has stock of up to eight weeks in 40 categories, with no levels, and a fifth of its items on order.
func shop(b *testing.B, items int) *harness.Folder {
	f, today := harness.NewFolder(b), schemas.DateOf(time.Now().UTC())
	var stock, orders strings.Builder
	stock.WriteString("sku,stock_units,category\n")
	orders.WriteString("sku,quantity,due\n")
	for n := range items {
		_, _ = fmt.Fprintf(&stock, "SKU-%07d,%.0f,C%d\n", n, weeklyOf(n)*float64(n%9), n%40)
		if n%5 == 0 {
			_, _ = fmt.Fprintf(&orders, "SKU-%07d,%.0f,%s\n", n, 1+2*weeklyOf(n), today+schemas.Date(n%21))
		}
	}
	f.Write("stock.csv", stock.String())
	f.Write("orders.csv", orders.String())
	return f
}

func fromWeeks(b *testing.B) {
	f, today, random := shop(b, items), schemas.DateOf(time.Now().UTC()), rand.New(rand.NewPCG(1, 1))
	stream(b, f, "sales.csv", func(out *bufio.Writer) {
		_, _ = out.WriteString("sku,date,quantity\n")
		for week := range 104 {
			day := (today - schemas.Date(7*(104-week))).String()
			for n := range items {
				mean := weeklyOf(n) * (1 + 0.4*math.Sin(float64(week+n%40)*math.Pi/26))
				_, _ = fmt.Fprintf(out, "SKU-%07d,%s,%.0f\n", n, day, max(0, mean+math.Sqrt(2*mean)*random.NormFloat64()))
			}
		}
	})
	withinAMinute("100,000 items with 104 weeks", measure(b, f, runDemand...))

	var again usage
	plain := between(b, func() { again = measure(b, f, "run") })
	target("the same history again, within 2 runs on typed levels", again.wall <= 2*plain, "%s, %.2f runs of %.2f s", again, float64(again.wall)/float64(plain), plain.Seconds())
	for _, command := range []string{"explain SKU-0050001", "forecast SKU-0050001", "forecast --output all.json", "forecast --min-max --output levels.csv", "backtest"} {
		figure(command, "%s", measure(b, f, strings.Fields(command)...))
	}
}

func fromSalesLines(b *testing.B) {
	const lines, days = 5_000_000, 364
	f, today, random := shop(b, items), schemas.DateOf(time.Now().UTC()), rand.New(rand.NewPCG(1, 1))
	stream(b, f, "sales.csv", func(out *bufio.Writer) {
		_, _ = out.WriteString("Invoice,Date,Customer,SKU,Quantity,Price\n")
		for line := 0; line < lines; {
			if n := random.IntN(items); random.Float64()*60 < weeklyOf(n) {
				_, _ = fmt.Fprintf(out, "%d,%s 10:%02d,Customer %d,SKU-%07d,%d,4.95\n", line/4, today-days+schemas.Date(line*days/lines), line%60, line/4%9000, n, 1+random.IntN(20))
				line++
			}
		}
	})
	withinAMinute("5 million sales lines of 100,000 items", measure(b, f, runDemand...))
}

func withinAMinute(name string, u usage) {
	target(name+", in 60 s and 1.5 GiB", u.wall <= time.Minute && u.peakMiB <= 1536, "%s", u)
}
