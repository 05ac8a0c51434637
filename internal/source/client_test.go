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
)

func TestCheck(t *testing.T) {
	t.Parallel()
	for want, cfg := range map[string]config.Source{
		"list.rows is not a jq":  {List: &config.Tool{Rows: ".items["}},
		"$warehouse":             {Get: &config.Tool{Args: "{w: $warehouse}"}},
		"evidence.error":         {Evidence: &config.Tool{Error: "nonsense"}},
		"list.batch":             {List: &config.Tool{Batch: 5}},
		"get.batch":              {Get: &config.Tool{Batch: config.MaxBatchSize + 1}},
		"use an https url":       {URL: "http://erp.example/mcp", TokenEnv: "TOKEN"},
		"url must be an address": {URL: "erp.example/mcp"},
	} {
		require.ErrorContains(t, source.Check(cfg), want)
	}
	for _, address := range []string{"https://erp.example/mcp", "http://localhost:9/mcp", "http://127.0.0.1:9/mcp", "http://[::1]:9/mcp"} {
		require.NoError(t, source.Check(config.Source{URL: address, TokenEnv: "TOKEN"}))
	}
	require.NoError(t, source.Check(config.Source{File: "stock.csv"}))
}

func TestDescribeSaysWhatToFix(t *testing.T) {
	t.Parallel()
	cfg := config.Source{URL: oneTool("{}", nil).Start(t), Get: stockTool(config.Tool{})}
	description, err := connect(t, cfg, source.Options{}).Describe(t.Context())
	require.NoError(t, err)
	require.Len(t, description.Tools, 1)
	tool := description.Tools[0]
	assert.Equal(t, []any{"scripted 1", "2025-11-25", "stock", true, true}, []any{description.Server, description.Edition, tool.Name, tool.ReadOnly, tool.Typed})

	cfg.List, cfg.Watch = &config.Tool{Tool: "list_stock"}, "stock://changes"
	description, err = connect(t, cfg, source.Options{}).Describe(t.Context())
	require.ErrorContains(t, err, "no tool named list_stock. Its tools are: stock.")
	require.ErrorContains(t, err, "remove watch")
	assert.Equal(t, "scripted 1", description.Server)
}

func TestAnEchoedTokenGoesNoFurther(t *testing.T) {
	t.Parallel()
	const token = "hush/hush-0123456789"
	escaped := strings.Replace(token, "/", `\u002f`, 1)
	for title, c := range map[string]struct {
		answer st.Answer
		want   string
	}{
		"in a record":           {st.Structured(record("A", "4", `"note":"`+token+`"`)), "source_protocol_error"},
		"escaped":               {st.Result(`{"structuredContent":` + record("A", "4", `"note":"`+escaped+`"`) + `}`), "source_protocol_error"},
		"escaped in text":       {st.Text(record("A", "4", `"note":"`+escaped+`"`)), "source_protocol_error"},
		"in what is not JSON":   {st.Text("Bearer " + token), "source_protocol_error"},
		"in a tool error":       {st.ToolError("bad token " + token), "source_tool_error"},
		"where a detail is cut": {st.ToolError(strings.Repeat("x", 560) + token), "source_tool_error"},
		"in a JSON-RPC error":   {st.RPCError(-32000, "bad token "+token), "source_protocol_error"},
		"in an HTTP refusal":    {st.Answer{Status: 401, Member: st.RPCError(-32000, token).Member}, "source_unavailable"},
	} {
		t.Run(title, func(t *testing.T) {
			server := oneTool("", st.Always(c.answer))
			cfg := config.Source{URL: server.Start(t), TokenEnv: "ERP_TOKEN", Get: stockTool(config.Tool{Text: config.TextJSON})}
			reading := get(t, connect(t, cfg, source.Options{Getenv: func(string) string { return token }}), "A")
			assert.Equal(t, map[string]string{"A": c.want}, outcomes(t, reading))
			assert.Empty(t, reading.Replies)
			assert.NotContains(t, fmt.Sprint(reading), "hush")
			assert.Contains(t, reading.Observations[0].Fault.Detail, "ERP_TOKEN")
		})
	}
}
