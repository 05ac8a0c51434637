//go:build unix

package service

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/recommend/modeltest"
	"github.com/replenish/replenish/internal/source/sourcetest"
	"github.com/replenish/replenish/schemas"
	"github.com/replenish/replenish/tests/harness"
)

// A customer is named in sound rows, in rows whose cells have slipped, in a wrong file and in every way that a tool fails.
func TestCustomersReachNoHistoryLedgerLogOrModel(t *testing.T) {
	t.Parallel()
	const mark = "Quillon"
	today := schemas.DateOf(time.Now().UTC())
	file := "Invoice,Customer,Address,Date,SKU,Quantity,Note\n"
	var rows []string
	for day := today - 60; day < today; day++ {
		for _, sku := range []string{"A", "B", "C"} {
			file += fmt.Sprintf("%d,%s Trading,\"1 %[2]s Row, Leeds\",%s,%s,5,for %[2]s\n", day, mark, day, sku)
			rows = append(rows, fmt.Sprintf(`{"sku":%q,"date":%q,"quantity":5,"customer":%q}`, sku, day, mark))
		}
	}
	file += fmt.Sprintf("1,x,y,%s,B,%s Trading,\n2,x,y,%[2]s Row,C,5,\n3,Stores,Ltd,1 %[2]s Row,%[2]s Park,%[1]s,B,5,\n", today-9, mark)
	file += fmt.Sprintf("4,x,Unit 1,Mill Lane,%s Row,%s,B,5\n", mark, today-9)
	sound := `{"rows":[` + strings.Join(rows, ",") + fmt.Sprintf(`,{"sku":"B","date":%q,"quantity":%q},{"sku":"C","date":%[2]q,"quantity":{"to":%[2]q}}]}`, today-9, mark)
	orders := fmt.Sprintf(`{"rows":[{"sku":"A","quantity":5,"due":%q,"ship_to":%q},{"sku":"B","quantity":%[2]q}]}`, today+3, mark)
	failures := []sourcetest.Answer{
		sourcetest.Text(sound[:len(sound)/2]),
		sourcetest.Text("customer,sku\n" + mark + ",A"),
		sourcetest.ToolError("cannot price the order of " + mark),
		sourcetest.RPCError(-32000, "bad row: "+mark),
		sourcetest.Structured(`{"success":false,"customer":"` + mark + `","rows":[]}`),
		sourcetest.Structured(`{"rows":["` + mark + `"]}`),
		{Status: http.StatusBadGateway, Body: mark},
		{Status: http.StatusOK, Header: http.Header{"Content-Type": {"application/json"}}, Body: `{"result":` + mark},
	}
	var failing atomic.Pointer[sourcetest.Answer]
	answer := func(sound string) sourcetest.Tool {
		return sourcetest.Tool{Answer: func(sourcetest.Call) sourcetest.Answer {
			if failure := failing.Load(); failure != nil {
				return *failure
			}
			return sourcetest.Structured(sound)
		}}
	}
	erp := &sourcetest.Server{Tools: map[string]sourcetest.Tool{
		"stock": {Answer: sourcetest.Always(sourcetest.Structured(`{"items":[{"sku":"A","stock_units":3},{"sku":"B","stock_units":3},{"sku":"C","stock_units":3}]}`))},
		"sales": answer(sound), "orders": answer(orders),
	}}
	model, f := modeltest.New(t, modeltest.Agree), harness.NewFolder(t)
	f.Write("stock.csv", "sku,stock_units\nA,3\nB,3\nC,3\n")
	f.Write("sales.csv", file)
	f.Write("replenish.yaml", `policy: {lead_time_days: 7}
retry_for: 1s
model: {name: stand-in, base_url: "`+model.URL+`"}
sources:
  shop: {file: stock.csv, as_of: saved, demand: sales.csv}
  erp:
    url: `+erp.Start(t)+`
    as_of: read
    list: {tool: stock}
    demand: {tool: sales, text: json, rows: ".rows[] | {sku, date, quantity}"}
    orders: {tool: orders, text: json, rows: ".rows[] | {sku, due, quantity}"}
`)
	s := f.Serve("--verbose")
	ran := f.Call("run", "--verbose")
	require.Zero(t, ran.Code, ran.Stderr)
	output := fmt.Sprint(ran, f.Call("forecast", "--source", "shop", "--format", "json"), f.Call("explain", "A"))
	assert.Len(t, s.Decisions("sku=A&outcome=accept_for_preparation"), 2, "both sources' sales were used")
	assert.Len(t, s.Decisions("reason=demand_invalid&sku=C"), 2)

	for _, failure := range failures {
		failing.Store(&failure)
		output += fmt.Sprint(f.Call("run", "--source", "erp", "--verbose"))
		assert.Len(t, s.Decisions("source=erp&reason=orders_conflict"), 3)
	}
	failing.Store(&failures[2])
	assert.Contains(t, f.Call("doctor", "--source", "erp").Stdout, mark, "only doctor shows the server's words, and it stores nothing")

	for _, wrong := range []string{mark + " Trading,1 " + mark + " Row\nOther,2 Lane\n", "SKU,Date,Quantity\n" + fmt.Sprintf("%s Trading,%s,1\n%[1]s Stores,%[3]s,1\n", mark, today-2, today-1)} {
		before := strings.Count(s.Stderr(), "sales.csv")
		f.Write("sales.csv", wrong)
		s.Until("the wrong file stopped a run", func() bool { return strings.Count(s.Stderr(), "sales.csv") > before })
		output += fmt.Sprint(f.Call("notify", "--source", "shop"))
	}

	places := map[string]string{
		"histories": histories(t, harness.Dial(t, s.Temporal)), "ledger": dump(t, filepath.Join(f.Path, ".replenish", "ledger.db")),
		"output": output, "page": s.Get("/held"),
	}
	for _, request := range model.Requests() {
		places["model"] += string(request.Body)
	}
	require.Contains(t, places["histories"], "ReadDemand")
	require.Contains(t, places["model"], "weekly")
	places["log"] = s.Interrupt().Stderr
	assertNowhere(t, mark, f, places)
}
