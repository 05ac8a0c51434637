package stockmcp

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/server/mcptool"
	"github.com/replenish/replenish/schemas"
)

type page struct {
	Items []schemas.Snapshot `json:"items"`
	Next  *string            `json:"next_cursor"`
	Total int                `json:"total"`
}

// pages follows a listing to its end. Args are the members that go beside the cursor.
func (f *fixture) pages(cursor, args string) (pages [][]string, total int) {
	f.t.Helper()
	for {
		text, err := f.call(ListStock, fmt.Sprintf(`{"cursor": %q%s}`, cursor, args))
		require.NoError(f.t, err)
		var p page
		require.NoError(f.t, json.Unmarshal([]byte(text), &p))
		var items []string
		for _, s := range p.Items {
			items = append(items, s.String())
		}
		if pages = append(pages, items); p.Next == nil {
			return pages, p.Total
		}
		cursor = *p.Next
	}
}

func TestList(t *testing.T) {
	const a, north, south, c = "007 at North", "B at North", "B at South", "C at South"
	f := serve(t, sample)
	for args, want := range map[string][][]string{
		``:                                 {{a, north, south, c}},
		`, "limit": 3`:                     {{a, north, south}, {c}},
		`, "limit": 2.0`:                   {{a, north}, {south, c}},
		`, "only": "in_stock", "limit": 1`: {{a}, {c}},
		`, "only": "out_of_stock"`:         {{north}},
		`, "only": "unknown"`:              {{south}},
		`, "items": []`:                    {nil},
		`, "items": [{"sku": "none"}]`:     {nil},
		`, "items": [{"sku": "B", "location": "South"}, {"sku": "C", "location": "North"}]`:             {{south}},
		`, "items": [{"sku": "C", "location": ""}, {"sku": "B"}, {"sku": "B", "location": "South"}]`:    {{north, south, c}},
		`, "items": [{"sku": "C", "location": null}, {"sku": "B"}, {"sku": "007"}], "only": "in_stock"`: {{a, c}},
	} {
		got, total := f.pages("", args)
		assert.Equal(t, want, got, args)
		for _, items := range want {
			total -= len(items)
		}
		assert.Zero(t, total, args)
	}
}

func TestCursors(t *testing.T) {
	f := serve(t, sample)
	cursor := Cursor(stockOf(t, sample), 3)
	got, total := f.pages(cursor, "")
	assert.Equal(t, [][]string{{"C at South"}}, got, "a cursor holds for the same bytes, whoever read them")
	assert.Equal(t, 4, total)

	f.stock.Store(stockOf(t, strings.Replace(sample, "5", "6", 1)))
	_, err := f.call(ListStock, `{"cursor": "`+cursor+`"}`)
	assert.ErrorContains(t, err, "the file has changed since this cursor was given; start again")
}

func TestPageSizes(t *testing.T) {
	text := "SKU,Location,Qty\n"
	for n := range DefaultPage + 1 {
		text += fmt.Sprintf("A,%d,1\n", n)
	}
	f := serve(t, text)
	got, _ := f.pages("", "")
	assert.Len(t, got[0], DefaultPage)
	got, _ = f.pages("", `, "items": [{"sku": "A"}]`)
	assert.Len(t, got[0], DefaultPage+1)
}

// The client's transport, like ours, refuses a message over 16 MiB.
func TestLongRowsMakeShorterPages(t *testing.T) {
	for _, filler := range []string{`\`, "<", "\x01", "\u2028"} {
		var text strings.Builder
		text.WriteString("SKU,Location,Qty,Note\n")
		const rows = 800
		for n := range rows {
			fmt.Fprintf(&text, "A,%d,1,a%sz\n", n, strings.Repeat(filler, 3998))
		}
		encoded, err := listStock(stockOf(t, text.String()), arguments{"items": []any{map[string]any{"sku": "A"}}})
		require.NoError(t, err)
		reply, err := json.Marshal(mcptool.Result(encoded))
		require.NoError(t, err)
		assert.Less(t, len(reply), schemas.MaxJSONBytes, "%q", filler)
		var p page
		require.NoError(t, json.Unmarshal(encoded, &p))
		require.NotNil(t, p.Next, "%q", filler)
		assert.True(t, strings.HasSuffix(*p.Next, fmt.Sprint(".", len(p.Items))))
	}
}

func BenchmarkListStock(b *testing.B) {
	const rows = 2000
	text := []byte("sku,location,stock_units,reorder_point,order_up_to\n")
	for n := range rows {
		text = fmt.Appendf(text, "SKU-%07d,DC-%d,%d,10,60\n", n, n%7, n%90)
	}
	f := serve(b, string(text))
	for name, call := range map[string]func() (any, error){
		"handler": func() (any, error) { return listStock(f.stock.Load(), arguments{"limit": json.Number("2000")}) },
		"with the SDK at both ends": func() (any, error) {
			return f.session.CallTool(b.Context(), &mcp.CallToolParams{Name: ListStock, Arguments: map[string]int{"limit": rows}})
		},
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				_, err := call()
				require.NoError(b, err)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*rows), "ns/row")
		})
	}
}
