package source_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/source"
	st "github.com/replenish/replenish/internal/source/sourcetest"
	"github.com/replenish/replenish/schemas"
)

// resolve looks up citations written as "ID SKU", and checks that the records can be derived again.
func resolve(t *testing.T, server *st.Server, tool config.Tool, citations ...string) []source.Lookup {
	t.Helper()
	var cited []source.Citation
	for _, citation := range citations {
		id, sku, _ := strings.Cut(citation, " ")
		cited = append(cited, source.Citation{ID: schemas.EvidenceID(id), Item: item(sku)})
	}
	client := connect(t, config.Source{URL: server.Start(t), Get: stockTool(config.Tool{}), Evidence: stockTool(tool)}, source.Options{})
	lookups, replies, err := client.Resolve(t.Context(), cited)
	require.NoError(t, err)
	require.Len(t, lookups, len(cited))

	var records []schemas.Snapshot
	for _, lookup := range lookups {
		require.NotEqual(t, lookup.Record != nil, lookup.Unresolved != "")
		if lookup.Record != nil {
			records = append(records, *lookup.Record)
		}
	}
	derived, err := source.Derive(name, stored(t, source.Reading{Replies: replies}).Replies)
	require.NoError(t, err)
	assert.ElementsMatch(t, records, derived)
	return lookups
}

func TestResolveOneAtATime(t *testing.T) {
	t.Parallel()
	server := oneTool("", func(call st.Call) st.Answer {
		return map[string]st.Answer{
			"A-r1": st.Structured(record("A", "4")), "alias": st.Structured(record("B", "5")),
			"bad": st.Structured(record("A", "[]")), "offline": st.ToolError("offline"), "down": st.Status(http.StatusServiceUnavailable),
		}[call.Text("evidence_id")]
	})
	found := resolve(t, server, config.Tool{}, "A-r1 A", "A-r1 Z", "alias B", "bad A", "offline A", "down A", " A", strings.Repeat("x", 201)+" A")
	assert.EqualValues(t, "4", found[0].Record.StockUnits)
	assert.Equal(t, item("A"), found[1].Record.Item, "the gate judges whose record it is")
	assert.EqualValues(t, "B-r1", found[2].Record.EvidenceID, "and whether it is the one cited")
	assert.Contains(t, found[3].Unresolved, "stock_units")
	assert.Contains(t, found[4].Unresolved, "offline")
	assert.Equal(t, []bool{false, true}, []bool{found[4].Transient, found[5].Transient})
	assert.Len(t, server.Calls("tools/call"), 6, "what cannot be an ID is not sent")
}

func TestResolveInBatches(t *testing.T) {
	t.Parallel()
	export := func(sku string) string { return strings.Replace(record(sku, "7"), sku+"-r1", "export", 1) }
	server := oneTool("", st.Always(page("", record("B", "2"), record("A", "1"), record("C", "3"), record("C", "4"), export("E"), export("F"))))
	found := resolve(t, server, config.Tool{Batch: 5}, "A-r1 A", "made-up A", "C-r1 C", "export F", "B-r1 B")
	assert.Equal(t, []schemas.Item{item("A"), item("F"), item("B")}, []schemas.Item{found[0].Record.Item, found[3].Record.Item, found[4].Record.Item})
	assert.Contains(t, found[1].Unresolved, "no record")
	assert.Contains(t, found[2].Unresolved, "more than one row")
	require.Len(t, server.Calls("tools/call"), 1)
	assert.JSONEq(t, `{"evidence_ids":["A-r1","made-up","C-r1","export","B-r1"]}`, st.JSON(server.Calls("tools/call")[0].Args))
}

func TestResolveWithAMapping(t *testing.T) {
	t.Parallel()
	server := oneTool("", st.Always(st.Structured(`{"result":[`+record("B", "2")+`,`+record("A", "1")+`]}`)))
	found := resolve(t, server, config.Tool{Args: "{id: $evidence_id, ids: $evidence_ids, for: $sku}", Rows: ".result[]"}, "A-r1 A")
	assert.EqualValues(t, "1", found[0].Record.StockUnits)
	assert.JSONEq(t, `{"id":"A-r1","ids":["A-r1"],"for":"A"}`, st.JSON(server.Calls("tools/call")[0].Args))
}
