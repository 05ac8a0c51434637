package source_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/source"
	st "github.com/replenish/replenish/internal/source/sourcetest"
	"github.com/replenish/replenish/schemas"
)

const name schemas.SourceName = "erp"

var noon = time.Date(2026, 10, 12, 12, 0, 0, 0, time.UTC)

func connect(t testing.TB, cfg config.Source, o source.Options) *source.Client {
	t.Helper()
	if o.Now == nil {
		o.Now = func() time.Time { return noon }
	}
	client, err := source.New(name, cfg, o)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, client.Close()) })
	return client
}

// oneTool is a server whose only tool is named stock.
func oneTool(schema string, answer func(st.Call) st.Answer) *st.Server {
	return &st.Server{Tools: map[string]st.Tool{"stock": {Schema: schema, Answer: answer}}}
}

func stockTool(tool config.Tool) *config.Tool {
	tool.Tool = "stock"
	return &tool
}

// item reads "A" or "A@north".
func item(key string) schemas.Item {
	sku, location, _ := strings.Cut(key, "@")
	return schemas.Item{SKU: schemas.SKU(sku), Location: location}
}

func items(keys ...string) (all []schemas.Item) {
	for _, key := range keys {
		all = append(all, item(key))
	}
	return all
}

func numbered(n int) (all []schemas.Item) {
	for i := range n {
		all = append(all, item(fmt.Sprint("S", i)))
	}
	return all
}

// record spells a record five minutes old, with the stock and any further members as given.
func record(key, stock string, more ...string) string {
	it := item(key)
	if it.Location != "" {
		more = append(more, `"location":`+st.JSON(it.Location))
	}
	return fmt.Sprintf(`{"sku":%s,"stock_units":%s,"as_of":"2026-10-12T11:55:00Z","evidence_id":%s%s}`,
		st.JSON(it.SKU), stock, st.JSON(key+"-r1"), strings.Join(append([]string{""}, more...), ","))
}

func page(next string, records ...string) st.Answer {
	return st.Structured(fmt.Sprintf(`{"items":[%s],"next_cursor":%s}`, strings.Join(records, ","), st.JSON(next)))
}

// pages serves each answer at the cursor that is its key.
func pages(byCursor map[string]st.Answer) func(st.Call) st.Answer {
	return func(call st.Call) st.Answer { return byCursor[call.Text("cursor")] }
}

// outcomes gives each item's stock or the reason for its fault. It also checks what must be true of
// every reading: no item twice, a snapshot or a fault, and the same snapshots after storage.
func outcomes(t *testing.T, reading source.Reading) map[string]string {
	t.Helper()
	found, snapshots := map[string]string{}, []schemas.Snapshot{}
	for _, o := range reading.Observations {
		key := strings.TrimSuffix(string(o.SKU)+"@"+o.Location, "@")
		require.NotContains(t, found, key)
		require.NotEqual(t, o.Snapshot != nil, o.Fault.Found(), key)
		if found[key] = string(o.Fault.Reason); o.Snapshot != nil {
			assert.Equal(t, o.Item, o.Snapshot.Item)
			assert.NotEmpty(t, o.Replies)
			found[key], snapshots = string(o.Snapshot.StockUnits), append(snapshots, *o.Snapshot)
		}
	}
	back := stored(t, reading)
	assert.Equal(t, st.JSON(reading), st.JSON(back))
	derived, err := source.Derive(name, back.Replies)
	require.NoError(t, err)
	assert.ElementsMatch(t, snapshots, derived)
	return found
}

// stored is a reading after a trip through the ledger's JSON.
func stored(t *testing.T, reading source.Reading) (back source.Reading) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(st.JSON(reading)), &back))
	for i, reply := range reading.Replies {
		back.Replies[i].Bytes = reply.Bytes
	}
	return back
}

func get(t *testing.T, client *source.Client, keys ...string) source.Reading {
	t.Helper()
	reading, err := client.Get(t.Context(), items(keys...))
	require.NoError(t, err)
	return reading
}

func list(t *testing.T, client *source.Client, cursor source.Cursor, rows int) source.Page {
	t.Helper()
	page, err := client.List(t.Context(), cursor, rows)
	require.NoError(t, err)
	return page
}
