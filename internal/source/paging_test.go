package source_test

import (
	"cmp"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/source"
	st "github.com/replenish/replenish/internal/source/sourcetest"
	"github.com/replenish/replenish/schemas"
)

// capped serves A at seven locations, so many at a time, from the row after the cursor.
func capped(most int, pastTheEnd *st.Answer) *st.Server {
	var rows []string
	for id := 1; id <= 7; id++ {
		rows = append(rows, record(fmt.Sprint("A@", id), "1", fmt.Sprint(`"id":`, id)))
	}
	return oneTool("", func(call st.Call) st.Answer {
		found := window(rows, number(call.Text("cursor")), min(most, number(cmp.Or(call.Text("limit"), "10"))))
		if len(found) == 0 && pastTheEnd != nil {
			return *pastTheEnd
		}
		return st.Structured(fmt.Sprintf(`{"items":%s,"count":%d,"limit":10}`, array(found), len(found)))
	})
}

func totalsOf(t *testing.T, server *st.Server, tool config.Tool) *source.Client {
	t.Helper()
	batched := tool
	batched.Batch = 10
	return connect(t, config.Source{URL: server.Start(t), List: stockTool(tool), Get: stockTool(batched)}, source.Options{Total: true})
}

func TestAShortPageIsNotTheEnd(t *testing.T) {
	t.Parallel()
	for _, next := range []string{
		"if (.items | length) == 10 then .items[-1].id else null end",
		"if .items | length < 10 then null else ($cursor // 0) + (.items | length) end",
		"(.items | length) as $n | select(9 < $n) | .items | last.id",
		"if .items != [] and (.items | length) >= .limit then .items[-1].id else null end",
	} {
		client := totalsOf(t, capped(3, nil), config.Tool{Next: next})
		listed := list(t, client, "", 0)
		assert.Equal(t, map[string]string{"A": "7"}, outcomes(t, listed.Reading), next)
		assert.Equal(t, []any{3, source.Cursor("")}, []any{listed.Cap, listed.Next}, next)
		assert.Equal(t, map[string]string{"A": "7"}, outcomes(t, get(t, client, "A")), next)

		whole := capped(10, nil)
		listed = list(t, totalsOf(t, whole, config.Tool{Next: next}), "", 0)
		assert.Equal(t, []any{map[string]string{"A": "7"}, 0, 2}, []any{outcomes(t, listed.Reading), listed.Cap, len(whole.Calls("tools/call"))}, next)
	}
}

func TestAShortPageIsNotTheEndBetweenStretches(t *testing.T) {
	t.Parallel()
	client := lister(t, capped(3, nil), config.Tool{Next: "if (.items | length) == $limit then .items[-1].id else null end"})
	found, last := 0, source.Page{}
	for more := true; more; more = last.Next != "" {
		last = list(t, client, last.Next, 5)
		require.Zero(t, last.Fault)
		found += len(outcomes(t, last.Reading))
	}
	assert.Equal(t, 7, found)
}

func TestAStrideThatSkipsRowsGivesNoTotal(t *testing.T) {
	t.Parallel()
	listed := list(t, totalsOf(t, capped(3, nil), config.Tool{Next: "if .count == 5 then ($cursor // 0) + 5 else null end"}), "", 0)
	assert.Empty(t, outcomes(t, listed.Reading))
	assert.Contains(t, listed.Fault.Detail, "a page of only 3 rows and then more")
}

func TestWhatServersSendPastTheEnd(t *testing.T) {
	t.Parallel()
	const byID, byStride = "if .count == 10 then .items[-1].id else null end", "if .count == 10 then ($cursor // 0) + 10 else null end"
	const byRows = "if (.items | length) == 10 then .items[-1].id else null end"
	for title, c := range map[string]struct {
		next   string
		answer st.Answer
		fault  schemas.Reason
	}{
		"null for rows":          {byRows, st.Structured(`{"items":null}`), ""},
		"words":                  {byRows, st.Text("The query returned 0 rows."), ""},
		"no such page":           {byStride, st.ToolError("Invalid page."), ""},
		"an error":               {byRows, st.ToolError("The database is locked."), schemas.SourceToolError},
		"an error, by the count": {byID, st.ToolError("The database is locked."), schemas.SourceToolError},
		"an unmarked error":      {byRows, st.Structured(`{"items":[],"error":"locked"}`), schemas.SourceToolError},
		"other words":            {byRows, st.Text("The database is locked."), schemas.SnapshotInvalid},
	} {
		listed := list(t, totalsOf(t, capped(10, &c.answer), config.Tool{Next: c.next, Text: config.TextJSON}), "", 0)
		assert.Equal(t, c.fault, listed.Fault.Reason, title)
		assert.Equal(t, c.fault == "", len(outcomes(t, listed.Reading)) == 1, title)
	}

	again := oneTool("", st.Always(st.Structured(`{"count":2,"items":[`+record("A@1", "1")+","+record("A@2", "1")+`]}`)))
	assert.Equal(t, map[string]string{"A": "2"}, outcomes(t, list(t, totalsOf(t, again, config.Tool{Next: byStride}), "", 0).Reading))
}

func TestAResultThatSaysItIsCutShort(t *testing.T) {
	t.Parallel()
	rows := "[" + record("A@1", "1", `"truncated":true`) + "]"
	for result, want := range map[string]string{
		`{"data":{"statements":[{"rows":%s,"truncated":true}]}}`: "source_protocol_error",
		`{"rows":%s,"pageInfo":{"hasNextPage":true}}`:            "source_protocol_error",
		`{"rows":%s,"has_more":false}`:                           "1",
	} {
		client := totalsOf(t, oneTool("", st.Always(st.Structured(fmt.Sprintf(result, rows)))), config.Tool{Rows: "(.rows // .data.statements[0].rows)[]"})
		assert.Equal(t, map[string]string{"A": want}, outcomes(t, list(t, client, "", 0).Reading), result)
		assert.Equal(t, map[string]string{"A": want}, outcomes(t, get(t, client, "A")), result)
	}
}
