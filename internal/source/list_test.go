package source_test

import (
	"fmt"
	"net/http"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/source"
	st "github.com/replenish/replenish/internal/source/sourcetest"
	"github.com/replenish/replenish/schemas"
)

func lister(t *testing.T, server *st.Server, tool config.Tool) *source.Client {
	t.Helper()
	return connect(t, config.Source{URL: server.Start(t), List: stockTool(tool), AsOf: config.AsOfRead}, source.Options{})
}

func threePages() *st.Server {
	return oneTool("", pages(map[string]st.Answer{
		"":  page("2", record("A", "1"), record("B", "2")),
		"2": page("3", record("C@north", "3"), record("D", "4")),
		"3": page("", record("C@south", "5")),
	}))
}

func TestListReadsWholePagesUntilItHasEnough(t *testing.T) {
	t.Parallel()
	server := threePages()
	first := list(t, lister(t, server, config.Tool{}), "", 3)
	assert.Equal(t, map[string]string{"A": "1", "B": "2", "C@north": "3", "D": "4"}, outcomes(t, first.Reading))
	rest := list(t, lister(t, server, config.Tool{}), first.Next, 3)
	assert.Equal(t, map[string]string{"C@south": "5"}, outcomes(t, rest.Reading))
	assert.Empty(t, rest.Next)

	var asked []string
	for _, call := range server.Calls("tools/call") {
		asked = append(asked, st.JSON(call.Args))
	}
	assert.Equal(t, []string{`{"limit":3}`, `{"cursor":"2","limit":1}`, `{"cursor":"3","limit":3}`}, asked)
	assert.Len(t, list(t, lister(t, server, config.Tool{}), source.StartAt("2"), 0).Observations, 3)
}

func TestAFailedPageKeepsTheRowsBeforeIt(t *testing.T) {
	t.Parallel()
	var down atomic.Bool
	server := threePages()
	server.Intercept = func(call st.Call) (st.Answer, bool) {
		return st.Status(http.StatusTooManyRequests, "Retry-After", "7"), down.Load() && call.Text("cursor") == "3"
	}
	client := lister(t, server, config.Tool{})
	down.Store(true)
	part := list(t, client, "", 0)
	assert.Len(t, outcomes(t, part.Reading), 4)
	assert.Equal(t, []any{schemas.SourceUnavailable, true, 7 * time.Second}, []any{part.Fault.Reason, part.Transient, part.RetryAfter})
	for _, o := range part.Pick(items("Z", "C")).Observations {
		assert.Equal(t, source.Observation{Item: o.Item, Fault: part.Fault, Transient: true, RetryAfter: 7 * time.Second}, o)
	}
	down.Store(false)
	assert.Equal(t, map[string]string{"C@south": "5"}, outcomes(t, list(t, client, part.Next, 0).Reading))
}

func TestAListingThatWouldNotEndIsStopped(t *testing.T) {
	t.Parallel()
	for title, c := range map[string]struct {
		answer func(n int) st.Answer
		detail string
		calls  int
	}{
		"stuck":          {func(n int) st.Answer { return page("1", record(fmt.Sprint(n), "1")) }, "loops", 2},
		"a long loop":    {func(n int) st.Answer { return page(fmt.Sprint(n%20+1), record(fmt.Sprint(n), "1")) }, "loops", 52},
		"ignored cursor": {func(n int) st.Answer { return page(fmt.Sprint(n+1), record("A", "1")) }, "same page twice", 2},
		"empty for ever": {func(n int) st.Answer { return page(fmt.Sprint(n + 1)) }, "has not ended", source.MaxEmptyPages},
	} {
		t.Run(title, func(t *testing.T) {
			server := oneTool("", func(call st.Call) st.Answer {
				n, _ := strconv.Atoi(call.Text("cursor"))
				return c.answer(n)
			})
			client := lister(t, server, config.Tool{})
			last := list(t, client, "", 1)
			for !last.Fault.Found() {
				last = list(t, client, last.Next, 1)
			}
			assert.Equal(t, schemas.SourceProtocolError, last.Fault.Reason)
			assert.Contains(t, last.Fault.Detail, c.detail)
			assert.Empty(t, outcomes(t, last.Reading))
			assert.Len(t, server.Calls("tools/call"), c.calls)
		})
	}
}

func TestTruncationIsCarriedToTheEnd(t *testing.T) {
	t.Parallel()
	client := lister(t, threePages(), config.Tool{Truncated: "$cursor == null"})
	last := list(t, client, list(t, client, "", 1).Next, 0)
	assert.Equal(t, []any{true, source.Cursor("")}, []any{last.Truncated, last.Next})

	single := list(t, lister(t, threePages(), config.Tool{Rows: ".items[]"}), "", 0)
	assert.Len(t, single.Observations, 2)
	assert.True(t, single.Truncated, "the server named a next page that the mapping does not follow")
	assert.Equal(t, schemas.SourceProtocolError, single.Pick(items("D")).Observations[0].Fault.Reason)
}

func TestPickGivesOnlyWhatItsItemsCite(t *testing.T) {
	t.Parallel()
	client := lister(t, threePages(), config.Tool{})
	whole := list(t, client, "", 0)
	picked := whole.Pick(items("A", "B", "Z"))
	assert.Equal(t, map[string]string{"A": "1", "B": "2", "Z": "item_missing"}, outcomes(t, picked))
	assert.Equal(t, whole.Replies[:1], picked.Replies)

	want := map[string]string{"C": "item_missing", "C@north": "3", "C@south": "5", "D": "4"}
	assert.Equal(t, want, outcomes(t, whole.Pick(items("C", "D"))))
	assert.Equal(t, want, outcomes(t, get(t, client, "C", "D")), "a source with no get tool is listed")

	start := list(t, client, "", 1)
	assert.Equal(t, schemas.SourceProtocolError, start.Pick(items("D")).Observations[0].Fault.Reason)
}

func TestKeysFromAMapping(t *testing.T) {
	t.Parallel()
	server := oneTool("", st.Always(st.Structured(`{"rows":[
		{"code":12345678901234567890,"id":5},{"code":"007"},{"code":7},{"code":false},{"code":null},{"code":""},{"code":7.5},{"code":"A","at":false}]}`)))
	listed := list(t, lister(t, server, config.Tool{Rows: ".rows[] | {sku: .code, location: .at, evidence_id: .id, stock_units: (0.7 + 0.1)}"}), "", 0)
	assert.Equal(t, map[string]string{"12345678901234567890": "0.8", "007": "0.8", "7": "0.8", "A": "snapshot_invalid"}, outcomes(t, listed.Reading))
	assert.Equal(t, 4, listed.NoSKU)
	assert.EqualValues(t, "5", listed.Observations[0].Snapshot.EvidenceID)
}

func TestRepeatedRows(t *testing.T) {
	t.Parallel()
	const lot = `{"sku":"lots","stock_units":5}`
	server := oneTool("", pages(map[string]st.Answer{
		"":  page("2", record("same", "1"), record("differs", "1"), record("bad", "1"), lot, lot),
		"2": page("", record("same", "1"), record("differs", "2"), record("bad", "true")),
	}))
	assert.Equal(t, map[string]string{"same": "1", "differs": "evidence_conflict", "bad": "snapshot_invalid", "lots": "evidence_conflict"},
		outcomes(t, list(t, lister(t, server, config.Tool{}), "", 0).Reading))
}

func TestRowsThatFailTheDeclaredSchema(t *testing.T) {
	t.Parallel()
	const schema = `{"required":["items"],"properties":{"next_cursor":{"type":"string"},
		"items":{"items":{"properties":{"sku":{"type":"string"},"stock_units":{"minimum":0}}}}}}`
	mixed := page("", record("A", "1"), record("B", "-2"), record("B@x", "3"), `{"sku":null}`, record("C", "4"))
	for title, c := range map[string]struct {
		answer st.Answer
		rows   string
		want   map[string]string
	}{
		"hold only their items": {mixed, "", map[string]string{"A": "1", "B": "snapshot_invalid", "B@x": "3", "C": "4"}},
		"and the sums they are in": {mixed, ".items | group_by(.sku)[] | {sku: .[0].sku, stock_units: (map(.stock_units) | add)}",
			map[string]string{"A": "1", "B": "snapshot_invalid", "C": "4"}},
		"or all, if they reach others": {mixed, ".items as $all | .items[] | {sku, location, stock_units: ($all | map(.stock_units) | add)}", nil},
		"or all, if it is not a row":   {st.Structured(`{"items":[` + record("A", "1") + `],"next_cursor":5}`), "", nil},
	} {
		t.Run(title, func(t *testing.T) {
			listed := list(t, lister(t, oneTool(schema, st.Always(c.answer)), config.Tool{Rows: c.rows}), "", 0)
			if c.want == nil {
				assert.Equal(t, schemas.SnapshotInvalid, listed.Fault.Reason)
				assert.Empty(t, outcomes(t, listed.Reading))
				return
			}
			assert.Equal(t, c.want, outcomes(t, listed.Reading))
			assert.Contains(t, listed.Observations[1].Fault.Detail, "minimum")
		})
	}
}

func TestAResultWithNoRowsIsNotAnEmptyListing(t *testing.T) {
	t.Parallel()
	listed := list(t, lister(t, oneTool("", st.Always(st.Structured(`{"success":false}`))), config.Tool{}), "", 0)
	require.Equal(t, schemas.SourceProtocolError, listed.Fault.Reason)
	assert.Contains(t, listed.Fault.Detail, "list.rows")
	assert.NotEmpty(t, listed.Next, "only the end of a listing has no next")
}
