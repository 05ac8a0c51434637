//go:build bench

package bench

import (
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"net/http"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/replenish/replenish/tests/harness"
)

// BenchmarkWide times each feature through each interface, for a wholesaler and for one of ten times its size.
func BenchmarkWide(b *testing.B) {
	for _, count := range []int{6_000, 60_000} {
		b.Run(strconv.Itoa(count), func(b *testing.B) {
			f := wholesaler(b, count)
			byCommand(b, f)
			byServer(b, f)
		})
	}
}

// wholesaler has three depots, 60 suppliers with minimums, a year of weekly sales and open orders, as CSV and as xlsx.
// Half of its items have typed levels.
func wholesaler(b *testing.B, count int) *harness.Folder {
	f, random, today := harness.NewFolder(b), rand.New(rand.NewPCG(7, uint64(count))), time.Now().UTC()
	day := func(offset int) string { return today.AddDate(0, 0, offset).Format(time.DateOnly) }
	named := func(n int) (sku, depot string) {
		return fmt.Sprintf("W%X", n/3*7919+4096), []string{"Leeds", "Derby", "Perth"}[n%3]
	}
	write := func(name, header string, rows int, row func(n int) []any) {
		book := excelize.NewFile()
		sheet, err := book.NewStreamWriter("Sheet1")
		require.NoError(b, err)
		var text strings.Builder
		out, line := csv.NewWriter(&text), 0
		add := func(cells []any) {
			line++
			require.NoError(b, sheet.SetRow("A"+strconv.Itoa(line), cells))
			var record []string
			for _, cell := range cells {
				record = append(record, fmt.Sprint(cell))
			}
			require.NoError(b, out.Write(record))
		}
		var headers []any
		for cell := range strings.SplitSeq(header, ",") {
			headers = append(headers, cell)
		}
		add(headers)
		for n := range rows {
			add(row(n))
		}
		out.Flush()
		f.Write(name+".csv", text.String())
		require.NoError(b, sheet.Flush())
		require.NoError(b, book.SaveAs(filepath.Join(f.Path, name+".xlsx")))
		require.NoError(b, book.Close())
	}
	write("stock", "SKU,Location,Name,Supplier,On hand,Unit cost,Min,Max", count, func(n int) []any {
		sku, depot := named(n)
		row := []any{sku, depot, fmt.Sprintf("Bracket %d mm, zinc", n/3%300), fmt.Sprint("Supplier ", n/3%60), int(weeklyOf(n) * 14 * random.Float64()), float64(20+n/3%4000) / 100, "", ""}
		if n/3%2 == 0 {
			row[6], row[7] = 1+int(3*weeklyOf(n)), 2+int(8*weeklyOf(n))
		}
		return row
	})
	write("suppliers", "Supplier,Minimum order value,Lead time", 60, func(n int) []any { return []any{fmt.Sprint("Supplier ", n), 500 * (n % 9), 5 + n%20} })
	write("orders", "PO number,SKU,Location,Quantity,Due", count/10, func(n int) []any {
		sku, depot := named(10 * n)
		return []any{fmt.Sprint("PO-", n/20), sku, depot, 1 + int(4*weeklyOf(10*n)), day(n%25 - 4)}
	})
	header := "SKU,Location"
	for week := range 52 {
		header += "," + day(7*(week-52))
	}
	write("sales", header, count, func(n int) []any {
		sku, depot := named(n)
		row := []any{sku, depot}
		for range 52 {
			row = append(row, int(weeklyOf(n)*random.ExpFloat64()))
		}
		return row
	})
	time.Sleep(time.Second) // a file that has only just been saved is waited for
	return f
}

func byCommand(b *testing.B, f *harness.Folder) {
	const first = "run stock.X --as-of saved --max-age 26h --scope location --suppliers suppliers.X --demand sales.X --orders orders.X"
	for _, command := range []string{
		strings.ReplaceAll(first, ".X", ".xlsx") + " --data sheets", strings.ReplaceAll(first, ".X", ".csv"), "run stock.csv --as-of now",
		"status", "list", "list --urgent", "list --chase", "list --overstock", "list --search zinc --supplier Supplier7",
		"list --output all.csv", "list --output all.xlsx", "list --output all.json", "list --open --output open.xlsx",
		"suppliers", "suppliers Supplier7 --top-up --output order.xlsx", "explain W1000 --location Leeds",
		"forecast --output forecast.csv", "forecast --min-max --output levels.xlsx", "backtest",
		"take --from open.xlsx --ref PO-ALL", "list --taken --output taken.xlsx", "take --ref PO-ALL --due 9d", "run stock.csv --as-of now", "undo",
		"take --ref PO-ALL --cancel", "verify",
	} {
		figure(command[:min(len(command), 58)], "%s", measure(b, f, strings.Fields(command)...))
	}
}

func byServer(b *testing.B, f *harness.Folder) {
	s := f.Serve()
	defer s.Kill()
	timed := func(name, method, path, body string, headers ...string) (reply string) {
		figure(name, "%s", medianOfThree(func() usage {
			start, status := time.Now(), 0
			status, reply = harness.HTTP(b, method, s.URL+path, body, headers...)
			require.Less(b, status, 300, reply)
			return usage{wall: time.Since(start)}
		}))
		return reply
	}
	for _, path := range []string{
		"/", "/supplier?name=Supplier+7", "/open", "/items?q=zinc", "/chase", "/overstock", "/item?source=default&sku=W1000&location=Leeds", "/download/xlsx",
		"/v1/decisions?sku=W1000", "/v1/changes", "/metrics",
	} {
		timed("GET "+path, http.MethodGet, path, "")
	}
	open := timed("GET /v1/decisions?open=true", http.MethodGet, "/v1/decisions?open=true", "")
	take := "{" + regexp.MustCompile(`"recommendation_id":"[^"]+"`).FindString(open) + "}"
	timed("POST /v1/takes", http.MethodPost, "/v1/takes", take, "Idempotency-Key", "once")
	const item = `{"sku":"W2EEF","location":"Leeds"}`
	for _, call := range [][2]string{{"list_to_order", "{}"}, {"list_to_chase", "{}"}, {"list_holds", "{}"}, {"explain_item", item}, {"forecast_item", item}} {
		body := fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, call[0], call[1])
		reply := timed("MCP "+call[0], http.MethodPost, "/mcp", body, "Accept", "application/json, text/event-stream")
		require.Contains(b, reply, `"structuredContent"`)
	}
}
