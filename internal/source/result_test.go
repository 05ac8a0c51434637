package source_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/source"
	st "github.com/replenish/replenish/internal/source/sourcetest"
	"github.com/replenish/replenish/schemas"
)

func TestEachKindOfResult(t *testing.T) {
	t.Parallel()
	const invalid, protocol, toolError = "snapshot_invalid", "source_protocol_error", "source_tool_error"
	good, v1 := record("A", "4"), st.JSON(mustParse(t, schemas.InventoryV1.Text))
	beside := func(member string) st.Answer {
		return st.Result(`{"content":[],"structuredContent":` + good + `,` + member + `}`)
	}
	dated := func(asOf string) st.Answer {
		return st.Structured(strings.Replace(good, "2026-10-12T11:55:00Z", asOf, 1))
	}
	for title, c := range map[string]struct {
		answer       st.Answer
		schema       string
		tool         config.Tool
		want, detail string
	}{
		"plain":                   {answer: st.Structured(good), schema: v1, want: "4"},
		"every digit":             {answer: st.Structured(record("A", "9.99999999999999999")), want: "9.99999999999999999"},
		"beyond float64":          {answer: st.Structured(record("A", "9007199254740993")), schema: v1, want: "9007199254740993"},
		"4.0 is an integer":       {answer: st.Structured(record("A", "4.0")), schema: v1, want: "4"},
		"almost 10 is not":        {answer: st.Structured(record("A", "9.99999999999999999")), schema: v1, want: invalid},
		"null is blank":           {answer: st.Structured(record("A", "null")), want: ""},
		"stock as text":           {answer: st.Structured(record("A", `"4"`)), want: invalid, detail: "stock_units"},
		"against declared":        {answer: st.Structured(record("A", "-3")), schema: v1, want: invalid, detail: "outputSchema of stock"},
		"against our contract":    {answer: st.Structured(`{"sku":"A"}`), schema: `{"type":"object"}`, want: invalid, detail: "INVENTORY-v2"},
		"duplicate key":           {answer: st.Structured(record("A", "4", `"stock_units":400`)), want: invalid, detail: "twice"},
		"key in capitals":         {answer: st.Structured(record("A", "4", `"STOCK_UNITS":400`)), want: "4"},
		"huge exponent":           {answer: st.Structured(record("A", "1e9999999")), schema: v1, want: invalid},
		"zero time":               {answer: dated("0001-01-01T00:00:00Z"), want: invalid, detail: "as_of"},
		"time with no zone":       {answer: dated("2026-10-12T11:55:00"), want: invalid, detail: "as_of"},
		"no time":                 {answer: st.Structured(`{"sku":"A","stock_units":4}`), want: invalid, detail: "as_of: read"},
		"another item":            {answer: st.Structured(record("B", "4")), want: "snapshot_item_mismatch", detail: "about B"},
		"error beside a record":   {answer: beside(`"isError":true`), schema: v1, want: toolError},
		"error outside schema":    {answer: st.ToolError("unknown SKU"), schema: v1, want: toolError, detail: "unknown SKU"},
		"error flag as text":      {answer: beside(`"isError":"true"`), want: protocol},
		"error flag twice":        {answer: beside(`"isError":true,"isError":false`), want: invalid},
		"JSON-RPC error":          {answer: st.RPCError(-32602, "bad arguments"), want: protocol, detail: "bad arguments"},
		"input required":          {answer: beside(`"resultType":"input_required","inputRequests":{}`), want: protocol, detail: "asks for input"},
		"unknown result type":     {answer: beside(`"resultType":"task"`), want: protocol, detail: "task"},
		"complete":                {answer: beside(`"resultType":"complete"`), want: "4"},
		"empty result":            {answer: st.Result(`{}`), want: protocol},
		"null result":             {answer: st.Result(`null`), want: protocol},
		"declared but text only":  {answer: st.Text(good), schema: v1, tool: config.Tool{Text: config.TextJSON}, want: protocol, detail: "no structured"},
		"text without opting in":  {answer: st.Text(good), want: protocol, detail: "get.text"},
		"text":                    {answer: st.Text(good), tool: config.Tool{Text: config.TextJSON}, want: "4"},
		"prose":                   {answer: st.Text("No stock found"), tool: config.Tool{Text: config.TextJSON}, want: invalid, detail: "No stock found"},
		"two texts":               {answer: st.Text(good, good), tool: config.Tool{Text: config.TextJSON}, want: protocol, detail: "blocks"},
		"a block per row":         {answer: st.Text(record("B", "1"), good), tool: config.Tool{Text: config.TextBlocks, Rows: ".[]"}, want: "4"},
		"no blocks":               {answer: st.Text(), tool: config.Tool{Text: config.TextBlocks, Rows: ".[]"}, want: "item_missing"},
		"an image among blocks":   {answer: st.Result(`{"content":[{"type":"image"}]}`), tool: config.Tool{Text: config.TextBlocks, Rows: ".[]"}, want: protocol},
		"the text copy is unread": {answer: st.Result(fmt.Sprintf(`{"content":[{"type":"text","text":%q}],"structuredContent":%s}`, record("A", "99"), good)), tool: config.Tool{Text: config.TextJSON}, want: "4"},
		"wrapped":                 {answer: st.Structured(`{"result":` + good + `}`), tool: config.Tool{Rows: ".result"}, want: "4"},
		"wrapped, unmapped":       {answer: st.Structured(`{"result":` + good + `}`), want: invalid},
		"failure with no flag":    {answer: st.Structured(`{"success":false,"error":"denied"}`), schema: v1, tool: config.Tool{Error: ".error"}, want: toolError, detail: "denied"},
		"mapping fails":           {answer: st.Structured(`{}`), tool: config.Tool{Rows: ".result[]"}, want: protocol, detail: "get.rows"},
		"mapping yields an array": {answer: st.Structured(`{"result":[]}`), tool: config.Tool{Rows: ".result"}, want: protocol, detail: "[]"},
		"mapping runs away":       {answer: st.Structured(good), tool: config.Tool{Rows: "def f: f; f"}, want: protocol, detail: "stopped"},
		"arguments are no object": {answer: st.Structured(good), tool: config.Tool{Args: "$sku"}, want: protocol, detail: "get.args"},
		"lookahead in schema":     {answer: st.Structured(good), schema: `{"properties":{"sku":{"pattern":"^(?!x)"}}}`, want: protocol, detail: "schema unsupported"},
		"file in schema":          {answer: st.Structured(good), schema: `{"$ref":"file:///nowhere/schema.json"}`, want: protocol, detail: "schema unsupported"},
	} {
		for _, edition := range config.Editions {
			t.Run(title+"/"+edition, func(t *testing.T) {
				server := oneTool(c.schema, st.Always(c.answer))
				server.Edition, server.Stream = edition, edition == "2025-06-18"
				reading := get(t, connect(t, config.Source{URL: server.Start(t), Get: stockTool(c.tool)}, source.Options{}), "A")
				assert.Equal(t, map[string]string{"A": c.want}, outcomes(t, reading))
				assert.Contains(t, reading.Observations[0].Fault.Detail, c.detail)
				assert.False(t, reading.Observations[0].Transient)
				assert.LessOrEqual(t, len(server.Calls("tools/call")), 1)
			})
		}
	}
}

func mustParse(t testing.TB, text []byte) any {
	t.Helper()
	value, err := schemas.Parse(text)
	require.NoError(t, err)
	return value
}

func TestEachEditionHasItsOwnShapeOfResult(t *testing.T) {
	t.Parallel()
	for edition, want := range map[string][2]string{
		"2025-06-18": {"source_protocol_error", "source_protocol_error"},
		"2025-11-25": {"source_protocol_error", "source_protocol_error"},
		"2026-07-28": {"4", "snapshot_invalid"},
	} {
		server := oneTool("", func(call st.Call) st.Answer {
			return st.Structured(map[string]string{"array": "[" + record("array", "4") + "]", "null": "null"}[call.Text("sku")])
		})
		server.Edition = edition
		client := connect(t, config.Source{URL: server.Start(t), Get: stockTool(config.Tool{Rows: ".[]"})}, source.Options{})
		assert.Equal(t, map[string]string{"array": want[0], "null": want[1]}, outcomes(t, get(t, client, "array", "null")), edition)
	}
}

func TestTheReplyIsTheWireBytes(t *testing.T) {
	t.Parallel()
	wire := `{ "structuredContent" : ` + record("A", "4.50", `"name":"\u0041<b>"`) + `,  "content":[] }`
	for _, stream := range []bool{false, true} {
		server := oneTool(`{"type":"object"}`, st.Always(st.Result(wire)))
		server.Stream = stream
		reading := get(t, connect(t, config.Source{URL: server.Start(t), Get: stockTool(config.Tool{})}, source.Options{}), "A")

		require.Len(t, reading.Replies, 1)
		reply := reading.Replies[0]
		assert.Equal(t, wire, string(reply.Bytes))
		assert.Equal(t, []schemas.Digest{schemas.DigestOf([]byte(wire))}, reading.Observations[0].Replies)
		assert.Equal(t, []any{"stock", "scripted 1", "2025-11-25", noon}, []any{reply.Tool, reply.Server, reply.Edition, reply.At})
		declared := schemas.SchemaRef{Name: "the outputSchema of stock", Digest: schemas.DigestOf([]byte(`{"type":"object"}`))}
		assert.Equal(t, []schemas.SchemaRef{declared, schemas.InventoryV2.SchemaRef}, reply.Schemas)
	}
}
