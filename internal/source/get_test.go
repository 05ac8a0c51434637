package source_test

import (
	"context"
	"net/http"
	"strings"
	"sync"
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

func TestGetAsksForEachItemOnce(t *testing.T) {
	t.Parallel()
	server := oneTool("", func(call st.Call) st.Answer {
		return st.Structured(record(strings.TrimSuffix(call.Text("sku")+"@"+call.Text("location"), "@"), "4"))
	})
	server.Tools["delete_everything"] = st.Tool{Answer: st.Always(st.ToolError("called"))}
	client := connect(t, config.Source{URL: server.Start(t), Get: stockTool(config.Tool{})}, source.Options{})
	assert.Empty(t, server.Calls("initialize"), "New does no I/O")

	reading := get(t, client, "007", "7@north", "007")
	assert.Equal(t, map[string]string{"007": "4", "7@north": "4"}, outcomes(t, reading))
	var asked []string
	for _, call := range server.Calls("tools/call") {
		asked = append(asked, call.Tool+st.JSON(call.Args))
	}
	assert.ElementsMatch(t, []string{`stock{"sku":"007"}`, `stock{"location":"north","sku":"7"}`}, asked)
	get(t, client, "007")
	assert.Len(t, server.Calls("initialize"), 1)
}

func TestGetMatchesRowsToItems(t *testing.T) {
	t.Parallel()
	found := page("", record("A-1", "1"), record("A", "2"), record("B@north", "3"), record("B@south", "4"), record("C", `"x"`), record("D", "5"), record("D", "6"))
	for title, c := range map[string]struct {
		tool   config.Tool
		answer st.Answer
		ask    []string
		want   map[string]string
	}{
		"a search returns other SKUs": {config.Tool{Rows: ".items[]"}, found, []string{"A", "Z"}, map[string]string{"A": "2", "Z": "item_missing"}},
		"a bad row is its own":        {config.Tool{Batch: 9}, found, []string{"A", "C", "D"}, map[string]string{"A": "2", "C": "snapshot_invalid", "D": "evidence_conflict"}},
		"expansion":                   {config.Tool{Batch: 9}, found, []string{"B"}, map[string]string{"B": "item_missing", "B@north": "3", "B@south": "4"}},
		"expansion meets a question":  {config.Tool{Batch: 1}, found, []string{"B", "B@north"}, map[string]string{"B": "item_missing", "B@north": "3", "B@south": "4"}},
		"one location":                {config.Tool{Batch: 9}, found, []string{"B@north", "B@east", "A@north"}, map[string]string{"B@north": "3", "B@east": "item_missing", "A@north": "item_missing"}},
		"cut short":                   {config.Tool{Batch: 9, Truncated: ".items | length >= 7"}, found, []string{"A", "B", "Z"}, map[string]string{"A": "2", "B": "source_protocol_error", "Z": "source_protocol_error"}},
		"a record with a location":    {config.Tool{}, st.Structured(record("B@north", "3")), []string{"B"}, map[string]string{"B": "item_missing", "B@north": "3"}},
		"another location's record":   {config.Tool{}, st.Structured(record("B@north", "3")), []string{"B@south"}, map[string]string{"B@south": "snapshot_item_mismatch"}},
		"a record with no location":   {config.Tool{}, st.Structured(record("B", "3")), []string{"B@south"}, map[string]string{"B@south": "snapshot_item_mismatch"}},
		"the same bytes for two":      {config.Tool{Rows: "{sku: $sku, location: $location, stock_units: .qty}"}, st.Structured(`{"qty":4}`), []string{"A", "B@x"}, map[string]string{"A": "4", "B@x": "4"}},
	} {
		t.Run(title, func(t *testing.T) {
			cfg := config.Source{URL: oneTool("", st.Always(c.answer)).Start(t), Get: stockTool(c.tool), AsOf: config.AsOfRead}
			reading := get(t, connect(t, cfg, source.Options{}), c.ask...)
			assert.Equal(t, c.want, outcomes(t, reading))
			for _, o := range reading.Observations {
				assert.Equal(t, o.Item == item("B") && c.want["B"] == "item_missing", o.Expanded, o.Item)
			}
		})
	}
}

func TestBatchedGetFollowsPagesOrFailsWhole(t *testing.T) {
	t.Parallel()
	var down atomic.Bool
	server := oneTool("", func(call st.Call) st.Answer {
		switch {
		case call.Text("cursor") == "":
			return page("2", record("A@north", "1"))
		case down.Load():
			return st.Status(http.StatusServiceUnavailable)
		}
		return page("", record("A@south", "2"), record("B", "3"))
	})
	client := connect(t, config.Source{URL: server.Start(t), Get: stockTool(config.Tool{Batch: 2})}, source.Options{})
	assert.Equal(t, map[string]string{"A": "item_missing", "A@north": "1", "A@south": "2", "B": "3"}, outcomes(t, get(t, client, "A", "B")))
	assert.JSONEq(t, `{"cursor":"2","items":[{"sku":"A","location":""},{"sku":"B","location":""}]}`, st.JSON(server.Calls("tools/call")[1].Args))

	down.Store(true)
	assert.Equal(t, map[string]string{"A": "source_unavailable", "B": "source_unavailable"}, outcomes(t, get(t, client, "A", "B")))
}

func TestReadTimeIsTakenBeforeTheCall(t *testing.T) {
	t.Parallel()
	var elapsed atomic.Int64
	server := oneTool("", func(st.Call) st.Answer {
		elapsed.Add(int64(time.Hour))
		return page("", `{"sku":"A","stock_units":4}`, record("B", "5"))
	})
	client := connect(t, config.Source{URL: server.Start(t), Get: stockTool(config.Tool{Batch: 2}), AsOf: config.AsOfRead},
		source.Options{Now: func() time.Time { return noon.Add(time.Duration(elapsed.Load())) }})
	reading := get(t, client, "A", "B")
	require.Equal(t, map[string]string{"A": "4", "B": "5"}, outcomes(t, reading))
	a, b := reading.Observations[0].Snapshot, reading.Observations[1].Snapshot
	assert.Equal(t, []any{noon, schemas.TimeFromRead, a.DeriveEvidenceID(name)}, []any{a.AsOf, a.AsOfFrom, a.EvidenceID})
	assert.Equal(t, []any{noon.Add(-5 * time.Minute), schemas.TimeFromSource, schemas.EvidenceID("B-r1")}, []any{b.AsOf, b.AsOfFrom, b.EvidenceID})
}

func TestASourceThatIsDownFailsALargeGetAtOnce(t *testing.T) {
	t.Parallel()
	hang := func(call st.Call) st.Answer { <-call.Done; return st.Answer{} }
	for title, c := range map[string]struct {
		answer    func(st.Call) st.Answer
		timeout   time.Duration
		transient bool
	}{
		"failing":      {st.Always(st.Status(http.StatusBadGateway)), 0, true},
		"limiting":     {st.Always(st.Status(http.StatusTooManyRequests)), 0, true},
		"unauthorised": {st.Always(st.Status(http.StatusUnauthorized)), 0, false},
		"hanging":      {hang, 200 * time.Millisecond, true},
	} {
		t.Run(title, func(t *testing.T) {
			server := oneTool("", c.answer)
			client := connect(t, config.Source{URL: server.Start(t), Get: stockTool(config.Tool{}), Timeout: schemas.Duration(c.timeout)}, source.Options{})
			reading, err := client.Get(t.Context(), numbered(2000))
			require.NoError(t, err)
			require.Len(t, reading.Observations, 2000)
			for _, o := range reading.Observations {
				require.Equal(t, []any{schemas.SourceUnavailable, c.transient}, []any{o.Fault.Reason, o.Transient})
			}
			assert.Less(t, len(server.Calls("tools/call")), 30)
		})
	}
}

func TestItemsThatAlwaysFailDoNotStopTheRest(t *testing.T) {
	t.Parallel()
	server := oneTool("", func(call st.Call) st.Answer {
		if len(call.Text("sku")) == 2 { // The first ten.
			return st.Status(http.StatusInternalServerError)
		}
		return st.Structured(record(call.Text("sku"), "4"))
	})
	reading, err := connect(t, config.Source{URL: server.Start(t), Get: stockTool(config.Tool{})}, source.Options{}).Get(t.Context(), numbered(300))
	require.NoError(t, err)
	for i, o := range reading.Observations {
		assert.Equal(t, i >= 10, o.Snapshot != nil, o.Item)
	}
}

func TestConcurrencyIsBoundedAcrossCallers(t *testing.T) {
	t.Parallel()
	var flying, arrived atomic.Int32
	full := make(chan struct{})
	server := oneTool("", func(call st.Call) st.Answer {
		assert.LessOrEqual(t, flying.Add(1), int32(3))
		defer flying.Add(-1)
		if arrived.Add(1) == 3 {
			close(full)
		}
		<-full
		return st.Structured(record(call.Text("sku"), "4"))
	})
	client := connect(t, config.Source{URL: server.Start(t), Get: stockTool(config.Tool{}), Concurrency: 3}, source.Options{})
	var callers sync.WaitGroup
	for range 5 {
		callers.Go(func() {
			_, err := client.Get(t.Context(), numbered(20))
			assert.NoError(t, err)
		})
	}
	callers.Wait()
	assert.EqualValues(t, 100, arrived.Load())
	assert.Len(t, server.Calls("initialize"), 1)
}

func TestShutdownIsAnErrorAndNotAHold(t *testing.T) {
	t.Parallel()
	stops := make(chan context.CancelFunc, 1)
	server := oneTool("", func(call st.Call) st.Answer {
		(<-stops)()
		<-call.Done
		return st.Answer{}
	})
	tool := stockTool(config.Tool{})
	client := connect(t, config.Source{URL: server.Start(t), Get: tool, List: tool, Evidence: tool}, source.Options{})
	stopped := func() context.Context {
		ctx, stop := context.WithCancel(t.Context())
		stops <- stop
		return ctx
	}
	_, err := client.Get(stopped(), items("A"))
	require.ErrorIs(t, err, context.Canceled)
	_, err = client.List(stopped(), "", 0)
	require.ErrorIs(t, err, context.Canceled)
	_, _, err = client.Resolve(stopped(), []source.Citation{{ID: "A-r1", Item: item("A")}})
	require.ErrorIs(t, err, context.Canceled)
}

func TestAHoldEndsWhenTheServerChangesItsSchema(t *testing.T) {
	t.Parallel()
	var upgraded atomic.Bool
	server := oneTool(`{"required":["old"]}`, st.Always(st.Structured(record("A", "4"))))
	server.Intercept = func(call st.Call) (st.Answer, bool) {
		return st.Result(`{"tools":[{"name":"stock","inputSchema":{},"outputSchema":{}}]}`), call.Method == "tools/list" && upgraded.Load()
	}
	client := connect(t, config.Source{URL: server.Start(t), Get: stockTool(config.Tool{})}, source.Options{})
	assert.Equal(t, map[string]string{"A": "snapshot_invalid"}, outcomes(t, get(t, client, "A")))
	upgraded.Store(true)
	assert.Equal(t, map[string]string{"A": "4"}, outcomes(t, get(t, client, "A")))
}
