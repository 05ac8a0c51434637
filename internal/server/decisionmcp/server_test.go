package decisionmcp_test

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/server/decisionmcp"
	"github.com/replenish/replenish/internal/server/exchange"
	"github.com/replenish/replenish/internal/worklist/worklisttest"
	"github.com/replenish/replenish/schemas"
)

// assistant calls the tools over a real ledger, and holds each result to its tool's output schema.
type assistant struct {
	*worklisttest.Desk
	t       *testing.T
	session *mcp.ClientSession
	tools   map[string]*mcp.Tool
}

func connect(t *testing.T, d *worklisttest.Desk) *assistant {
	ours, theirs := mcp.NewInMemoryTransports()
	_, err := decisionmcp.NewServer("test", exchange.New(d.Worklist, d.Config, slog.New(slog.DiscardHandler))).Connect(t.Context(), ours, nil)
	require.NoError(t, err)
	a := &assistant{Desk: d, t: t, tools: map[string]*mcp.Tool{}}
	a.session, err = mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), theirs, nil)
	require.NoError(t, err)
	t.Cleanup(func() { _ = a.session.Close() })
	for tool, err := range a.session.Tools(t.Context(), nil) {
		require.NoError(t, err)
		a.tools[tool.Name] = tool
	}
	return a
}

func stocked(t *testing.T) *worklisttest.Desk {
	d := worklisttest.New(t)
	d.Run("sku,location,supplier,on hand,min,max", "BOLT,North,Acme,0,10,9007199254740993", "BOLT,South,Acme,3,10,30", "NUT,North,Brass,8,10,30",
		"PIN,North,Acme,50,10,30", "GAP,North,Acme,,10,30")
	return d
}

func (a *assistant) try(tool, arguments string) (text string, failed bool) {
	a.t.Helper()
	result, err := a.session.CallTool(a.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	require.NoError(a.t, err)
	return result.Content[0].(*mcp.TextContent).Text, result.IsError
}

func call[T any](a *assistant, tool, arguments string) (answer T) {
	a.t.Helper()
	text, failed := a.try(tool, arguments)
	require.False(a.t, failed, text)
	declared, err := json.Marshal(a.tools[tool].OutputSchema)
	require.NoError(a.t, err)
	schema, err := schemas.Compile(tool, declared)
	require.NoError(a.t, err)
	value, err := schemas.Parse([]byte(text))
	require.NoError(a.t, err)
	require.NoError(a.t, schema.Validate(value))
	require.NoError(a.t, json.Unmarshal([]byte(text), &answer))
	return answer
}

type item struct {
	schemas.Item
	ID      schemas.RecommendationID `json:"recommendation_id"`
	ToOrder schemas.Number           `json:"to_order"`
	Release string
	Takes   []schemas.Take
}

type list struct {
	Items    []item
	Next     string `json:"next_cursor"`
	Warnings []string
}

func (l list) String() string {
	var words []string
	for _, i := range l.Items {
		words = append(words, strings.TrimSpace(i.Item.String()+" "+string(i.ToOrder)))
	}
	return strings.Join(words, ", ")
}

func TestEveryToolIsTypedDescribedAndReadOnly(t *testing.T) {
	a := connect(t, stocked(t))
	require.Len(t, a.tools, 5)
	for name, tool := range a.tools {
		assert.True(t, tool.Annotations.ReadOnlyHint, name)
		assert.NotNil(t, tool.OutputSchema, name)
		input := tool.InputSchema.(map[string]any)
		assert.Equal(t, false, input["additionalProperties"], name)
		for argument, schema := range input["properties"].(map[string]any) {
			assert.NotEmpty(t, schema.(map[string]any)["description"], argument)
			assert.Regexp(t, "maxLength|maximum|enum|boolean", fmt.Sprint(schema), argument)
		}
	}
}

func TestListsAreFilteredAndPaged(t *testing.T) {
	a := connect(t, stocked(t))
	first := call[list](a, "list_to_order", `{"limit": 2, "cursor": null, "supplier": null}`)
	assert.Equal(t, "BOLT at North 9007199254740993, BOLT at South 27", first.String())
	assert.Contains(t, first.Warnings[0], "1 item held")
	a.MustTake("NUT", "1")
	last := call[list](a, "list_to_order", `{"limit": 2, "cursor": "`+first.Next+`"}`)
	assert.Equal(t, []string{"NUT at North 21", ""}, []string{last.String(), last.Next})
	assert.Equal(t, "BOLT at South 27", call[list](a, "list_to_order", `{"supplier": "ACME", "location": "south", "source": "default"}`).String())

	held := call[list](a, "list_holds", `{"reason": "quantity_missing"}`)
	assert.Equal(t, "GAP at North", held.String())
	assert.NotEmpty(t, held.Items[0].Release)

	assert.Empty(t, call[list](a, "list_to_chase", `{}`).Items)
	a.Wait(9 * schemas.Day)
	assert.Equal(t, schemas.TakeOverdue, call[list](a, "list_to_chase", `{}`).Items[0].Takes[0].State)
}

func TestAnItemIsExplained(t *testing.T) {
	a := connect(t, stocked(t))
	a.MustTake("NUT", "1")
	x := call[struct {
		Item     item
		Argument []struct{ Lines []string }
		Actions  []string `json:"planner_actions"`
	}](a, "explain_item", `{"sku": "NUT"}`)
	assert.EqualValues(t, "21", x.Item.ToOrder)
	assert.Contains(t, fmt.Sprint(x.Argument), "22")
	assert.Contains(t, x.Actions[0], "planner took 1")
	assert.NotEmpty(t, call[struct{ Item item }](a, "explain_item", `{"sku": "GAP"}`).Item.Release)
}

func TestErrorsSayWhatToChange(t *testing.T) {
	a := connect(t, stocked(t))
	for request, want := range map[string]string{
		`list_to_order {"limit": 201}`:                   "limit: maximum",
		`list_to_order {"vendor": "Acme"}`:               "vendor",
		`list_to_order {"source": "erp"}`:                "the sources are default",
		`list_to_order {"cursor": "2"}`:                  "Start again",
		`list_holds {"reason": "old"}`:                   "source_unavailable",
		`explain_item {}`:                                "sku",
		`explain_item {"sku": "bolt"}`:                   "search",
		`explain_item {"sku": "BOLT"}`:                   `location "North"; source "default" and location "South"`,
		`explain_item {"sku": "NUT", "location": "Sea"}`: `is not there. Give one of: source "default" and location "North"`,
		`forecast_item {"sku": "NUT"}`:                   "no sales history",
	} {
		tool, arguments, _ := strings.Cut(request, " ")
		text, failed := a.try(tool, arguments)
		assert.True(t, failed, request)
		assert.Contains(t, text, want, request)
	}
}

func TestTakesNeedTheConfiguration(t *testing.T) {
	d := stocked(t)
	require.NotContains(t, connect(t, d).tools, "record_take")
	d.Config.MCP.Takes = true
	a := connect(t, d)
	assert.False(t, a.tools["record_take"].Annotations.ReadOnlyHint)

	asked := fmt.Sprintf(`{"recommendation_id": %q, "ref": "PO-1"}`, call[list](a, "list_to_order", `{"search": "nut"}`).Items[0].ID)
	for _, repeated := range []bool{false, true} {
		got := call[struct {
			Take     schemas.Take
			Repeated bool
		}](a, "record_take", asked)
		assert.Equal(t, []any{schemas.Number("22"), "an assistant", repeated}, []any{got.Take.Quantity, got.Take.Who, got.Repeated})
	}
	text, failed := a.try("record_take", strings.Replace(asked, "PO-1", "PO-2", 1))
	assert.True(t, failed)
	assert.Contains(t, text, "already taken: 22 by an assistant")
	assert.Len(t, a.Entry("NUT").Takes, 1)
}
