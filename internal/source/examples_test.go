package source_test

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	_ "modernc.org/sqlite"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/source"
	st "github.com/replenish/replenish/internal/source/sourcetest"
	"github.com/replenish/replenish/schemas"
)

// example loads a shipped configuration, and points it at a local server with one tool.
func example(t *testing.T, folder, toolName string, tool st.Tool) (*source.Client, *st.Server, config.Source) {
	t.Helper()
	loaded, err := config.Load(filepath.Join("..", "..", "examples", "sources", folder, "replenish.yaml"))
	require.NoError(t, err)
	require.Len(t, loaded.Sources, 1)
	var cfg config.Source
	for _, cfg = range loaded.Sources {
		require.NoError(t, source.Check(cfg))
	}
	server := &st.Server{Tools: map[string]st.Tool{toolName: tool}}
	cfg.URL, cfg.Command = server.Start(t), nil
	return connect(t, cfg, source.Options{Getenv: func(string) string { return "Token inv-0123456789" }}), server, cfg
}

// window is rows[from:from+size], as far as there are any.
func window(rows []string, from, size int) []string {
	return rows[min(from, len(rows)):min(from+size, len(rows))]
}

func array(rows []string) string { return "[" + strings.Join(rows, ",") + "]" }

func number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

func odooProducts() (rows []string) {
	for id := 1; id <= 250; id++ {
		rows = append(rows, fmt.Sprintf(`{"id":%[1]d,"default_code":"P%[1]d","name":false,"qty_available":%[1]d.0,"incoming_qty":2.5,"outgoing_qty":0.0}`, id))
	}
	return rows
}

// domainValue is the value of a call's first Odoo condition.
func domainValue(call st.Call) any { return call.Args["domain"].([]any)[0].([]any)[2] }

func TestExampleOdooIvnvxd(t *testing.T) {
	t.Parallel()
	const schema = `{"type":"object","required":["records","total","limit","offset"],"properties":{"records":{"type":"array","items":{"type":"object"}}}}`
	client, server, _ := example(t, "odoo-ivnvxd", "search_records", st.Tool{Schema: schema, Answer: func(call st.Call) st.Answer {
		rows, offset, limit := odooProducts(), number(call.Text("offset")), min(number(call.Text("limit")), 100)
		if codes, ok := domainValue(call).([]any); ok {
			all := rows
			rows = nil
			for _, code := range codes {
				rows = append(rows, window(all, number(code.(string)[1:])-1, 1)...)
			}
		}
		return st.Structured(fmt.Sprintf(`{"records":%s,"total":%d,"limit":%d,"offset":%d}`, array(window(rows, offset, limit)), len(rows), limit, offset))
	}})
	listed := list(t, client, "", 0)
	found := outcomes(t, listed.Reading)
	assert.Equal(t, []any{250, "250", source.Cursor("")}, []any{len(found), found["P250"], listed.Next})
	assert.Equal(t, []schemas.Number{"2.5", "0"}, []schemas.Number{listed.Observations[0].Snapshot.OnOrder, listed.Observations[0].Snapshot.Committed})

	again := get(t, client, "P1", "P7", "P999")
	assert.Equal(t, map[string]string{"P1": "1", "P7": "7", "P999": "item_missing"}, outcomes(t, again))
	assert.Equal(t, listed.Observations[0].Snapshot, again.Observations[0].Snapshot)
	assert.Len(t, server.Calls("tools/call"), 4)
}

func TestExampleOdooTuanle96(t *testing.T) {
	t.Parallel()
	var denied, swallowed atomic.Bool
	client, _, _ := example(t, "odoo-tuanle96", "search_records", st.Tool{Answer: func(call st.Call) st.Answer {
		if denied.Load() {
			return st.Structured(`{"success":false,"error":"Access denied","result":null}`)
		}
		if swallowed.Load() && fmt.Sprint(domainValue(call)) != "0" {
			return st.Structured(`{"success":true,"error":null,"result":[]}`)
		}
		return st.Structured(`{"success":true,"error":null,"result":` + array(window(odooProducts(), number(fmt.Sprint(domainValue(call))), 100)) + `}`)
	}})
	listed := list(t, client, "", 0)
	found := outcomes(t, listed.Reading)
	assert.Equal(t, []any{250, "101", source.Cursor("")}, []any{len(found), found["P101"], listed.Next})

	swallowed.Store(true)
	assert.Equal(t, schemas.SourceToolError, list(t, client, "", 0).Fault.Reason, "an empty second page is not the end")

	denied.Store(true)
	assert.Equal(t, schemas.Faultf(schemas.SourceToolError, "The tool reported an error: Access denied"), list(t, client, "", 0).Fault)
}

func TestExampleERPNext(t *testing.T) {
	t.Parallel()
	bins := []map[string]any{
		{"name": "a1", "item_code": "BOLT", "warehouse": "Stores", "actual_qty": 4, "projected_qty": 23, "disabled": 0},
		{"name": "b2", "item_code": "OLD", "warehouse": "Stores", "actual_qty": 0, "projected_qty": 0, "disabled": 1},
		{"name": "c3", "item_code": "BOLT", "warehouse": "Shop", "actual_qty": 0, "projected_qty": 0, "disabled": 0},
	}
	client, _, _ := example(t, "erpnext", "erpnext_doc_list", st.Tool{Answer: func(call st.Call) st.Answer {
		found := slices.Clone(bins)
		for _, filter := range call.Args["filters"].([]any) {
			f := filter.([]any)
			found = slices.DeleteFunc(found, func(bin map[string]any) bool {
				return strings.Compare(bin[f[0].(string)].(string), f[2].(string)) != map[any]int{"=": 0, ">": 1}[f[1]]
			})
		}
		return st.Text(`{"doctype":"Bin","data":` + st.JSON(found[:min(1, len(found))]) + `}`)
	}})
	listed := list(t, client, "", 0)
	assert.Equal(t, map[string]string{"BOLT@Stores": "4", "OLD@Stores": "0", "BOLT@Shop": "0"}, outcomes(t, listed.Reading))
	bolt, old := listed.Observations[0].Snapshot, listed.Observations[1].Snapshot
	assert.Equal(t, []any{schemas.Number("23"), false, true}, []any{bolt.Position, bolt.Discontinued, old.Discontinued})
	assert.Equal(t, map[string]string{"BOLT@Shop": "0", "NUT@Shop": "item_missing"}, outcomes(t, get(t, client, "BOLT@Shop", "NUT@Shop")))
	assert.Equal(t, map[string]string{"BOLT": "item_missing", "BOLT@Stores": "4", "BOLT@Shop": "0"}, outcomes(t, get(t, client, "BOLT")))
}

func TestExampleInvenTree(t *testing.T) {
	t.Parallel()
	const schema = `{"type":"object","properties":{"results":{"type":"array","items":{"properties":{
		"IPN":{"type":"string"},"in_stock":{"type":["number","null"]},"minimum_stock":{"type":"number"}}}}}}`
	rows := []string{
		`{"IPN":"R1","name":"Resistor","in_stock":4.0,"ordering":100.0,"minimum_stock":500.0,"active":false,"virtual":false}`,
		`{"IPN":"BLANK","in_stock":null}`, `{"IPN":"UNFIT","in_stock":1,"minimum_stock":null}`, `{"IPN":null,"in_stock":1}`, `{"IPN":"","in_stock":1}`,
	}
	for len(rows) < 120 {
		rows = append(rows, fmt.Sprintf(`{"IPN":"C%d","in_stock":9}`, len(rows)))
	}
	client, server, _ := example(t, "inventree", "list_parts", st.Tool{Schema: schema, Answer: func(call st.Call) st.Answer {
		offset, next := number(call.Text("offset")), "null"
		if offset+100 < len(rows) {
			next = `"http://inventree.example/api/part/?offset=100"`
		}
		return st.Structured(fmt.Sprintf(`{"count":%d,"next":%s,"results":%s}`, len(rows), next, array(window(rows, offset, 100))))
	}})
	listed := list(t, client, "", 0)
	found := outcomes(t, listed.Reading)
	assert.Equal(t, []any{118, 2, "4", "", "snapshot_invalid", "9"}, []any{len(found), listed.NoSKU, found["R1"], found["BLANK"], found["UNFIT"], found["C119"]})
	first := listed.Observations[0].Snapshot
	assert.Equal(t, []any{schemas.Number("500"), schemas.Number("100"), true}, []any{first.ReorderPoint, first.OnOrder, first.Discontinued})
	assert.Equal(t, "Token inv-0123456789", server.Calls("tools/call")[0].Header.Get("Authorization"))
}

func TestExampleShopify(t *testing.T) {
	t.Parallel()
	level := func(location string, onHand, available int) string {
		return fmt.Sprintf(`{"location":{"name":%q},"quantities":[{"name":"available","quantity":%d},{"name":"committed","quantity":1},{"name":"on_hand","quantity":%d}]}`,
			location, available, onHand)
	}
	stocked := func(sku string, tracked bool, levels ...string) string {
		return fmt.Sprintf(`{"sku":%q,"tracked":%t,"inventoryLevels":%s}`, sku, tracked, array(levels))
	}
	client, _, cfg := example(t, "shopify", "get_inventory_by_sku", st.Tool{Answer: func(call st.Call) st.Answer {
		return st.Text(`{"inventoryItems":` + array(map[string][]string{
			`"MUG-1"`:     {stocked("MUG-10", true, level("Shop", 900, 900)), stocked("MUG-1", true, level("Shop", 8, 5), level("Depot", 40, 39))},
			`"TEE-RED-M"`: {stocked("TEE-RED-ML", true, level("Shop", 3, 3))},
			`"GIFT-CARD"`: {stocked("GIFT-CARD", false, level("Shop", 0, 0))},
		}[call.Text("sku")]) + `}`)
	}})
	reading, err := client.Get(t.Context(), cfg.Items)
	require.NoError(t, err)
	assert.Equal(t, map[string]string{
		"MUG-1": "item_missing", "MUG-1@Shop": "8", "MUG-1@Depot": "40", "TEE-RED-M": "item_missing", "GIFT-CARD": "item_missing", "GIFT-CARD@Shop": "0",
	}, outcomes(t, reading))
	o := reading.Observations
	assert.Equal(t, []any{true, false, schemas.Number("3"), true}, []any{o[0].Expanded, o[1].Expanded, o[3].Snapshot.Committed, o[5].Snapshot.Untracked})
}

func TestExampleSQLToolbox(t *testing.T) {
	t.Parallel()
	var rows []string
	for id := 1; id <= 1002; id++ {
		onHand := map[int]string{1: `"9.99999999999999999"`, 2: `"n/a"`, 3: "null"}[id]
		if onHand == "" {
			onHand = "7"
		}
		rows = append(rows, fmt.Sprintf(`{"id":%[1]d,"sku":"S%[1]d","warehouse":"north","on_hand":%s,"on_order":null,"reorder_point":10,"read_at":"2026-10-12T13:59:00.5+02:00"}`, id, onHand))
	}
	client, _, _ := example(t, "sql-toolbox", "list_stock", st.Tool{Answer: func(call st.Call) st.Answer {
		if found := window(rows, number(call.Text("after")), min(500, number(call.Text("size")))); len(found) > 0 {
			return st.Text(found...)
		}
		return st.Text("null")
	}})
	listed := list(t, client, "", 0)
	found := outcomes(t, listed.Reading)
	assert.Equal(t, []any{1002, "9.99999999999999999", "snapshot_invalid", "", "7"},
		[]any{len(found), found["S1@north"], found["S2@north"], found["S3@north"], found["S1002@north"]})
	assert.Equal(t, []any{0, 0, source.Cursor("")}, []any{listed.NoSKU, listed.Cap, listed.Next})
	assert.Equal(t, "59.5s", noon.Sub(listed.Observations[0].Snapshot.AsOf).String())
}

func TestExampleSQLDBHub(t *testing.T) {
	t.Parallel()
	db, err := sql.Open("sqlite", filepath.Join(t.TempDir(), "stock.db"))
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, db.Close()) })
	_, err = db.Exec(`CREATE TABLE stock (id INTEGER PRIMARY KEY, sku, warehouse, on_hand, on_order, reorder_point);
		INSERT INTO stock (sku, warehouse, on_hand) VALUES ('O''BRIEN', 'north', 1), ('A\B', 'north', 2), ('C', 'north', 3), ('C', 'south', 4), ('O''BRIEN', 'south', 5)`)
	require.NoError(t, err)
	client, _, _ := example(t, "sql-dbhub", "execute_sql", st.Tool{Answer: func(call st.Call) st.Answer {
		var rows string
		const capped = `SELECT json_group_array(json_object('id', id, 'sku', sku, 'warehouse', warehouse, 'on_hand', on_hand)) FROM (SELECT * FROM (%s) LIMIT 2)`
		if err := db.QueryRow(fmt.Sprintf(capped, call.Text("sql"))).Scan(&rows); err != nil {
			return st.ToolError(err.Error())
		}
		return st.Text(`{"success":true,"data":{"statements":[{"rows":` + rows + `}]}}`)
	}})
	assert.Len(t, outcomes(t, list(t, client, "", 0).Reading), 5)
	assert.Equal(t, map[string]string{"O'BRIEN@north": "1", "O'BRIEN@south": "5", `A\B@north`: "2", "') OR ('1'='1": "item_missing"},
		outcomes(t, get(t, client, "O'BRIEN@north", "O'BRIEN@south", `A\B@north`, "') OR ('1'='1")))
}
