package source_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/source"
	st "github.com/replenish/replenish/internal/source/sourcetest"
)

func TestAnErrorIsNeverAbsence(t *testing.T) {
	t.Parallel()
	other := record("B", "1")
	for result, want := range map[string]string{
		`{"items":[` + other + `],"error":null,"errors":[]}`:       "item_missing",
		`{"items":[` + other + `,{"sku":null}]}`:                   "item_missing",
		`{"items":[],"errors":[]}`:                                 "item_missing",
		`{"error":"The database is locked."}`:                      "source_tool_error",
		`{"items":[],"errors":[{"message":"Throttled"}]}`:          "source_tool_error",
		`{"items":null,"success":false}`:                           "source_tool_error",
		`{"items":[{"message":"Try again later."}]}`:               "snapshot_invalid",
		`{"items":[` + record("A", "1", `"location":false`) + `]}`: "snapshot_invalid",
	} {
		url, tool := oneTool("", st.Always(st.Structured(result))).Start(t), stockTool(config.Tool{Rows: ".items[]?"})
		for _, cfg := range []config.Source{{URL: url, Get: tool}, {URL: url, List: tool}} {
			assert.Equal(t, map[string]string{"A@north": want}, outcomes(t, get(t, connect(t, cfg, source.Options{}), "A@north")), result)
		}
	}
}

func TestErrorSaysWhatIsNoError(t *testing.T) {
	t.Parallel()
	url := oneTool("", st.Always(st.Structured(`{"error":"not found"}`))).Start(t)
	tool := stockTool(config.Tool{Rows: ".item | values", Error: `.error | select(. != "not found")`})
	assert.Equal(t, map[string]string{"A": "item_missing"}, outcomes(t, get(t, connect(t, config.Source{URL: url, Get: tool}, source.Options{}), "A")))
}
