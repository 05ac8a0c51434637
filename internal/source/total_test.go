package source_test

import (
	"net/http"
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

// twoPages puts the first location on a page of its own, so that every sum crosses replies.
func twoPages(t *testing.T, first string, second st.Answer, tool config.Tool, o source.Options) *source.Client {
	t.Helper()
	server := oneTool("", pages(map[string]st.Answer{"": page("2", first), "2": second}))
	batched := tool
	batched.Batch, o.Total = 10, true
	return connect(t, config.Source{URL: server.Start(t), List: stockTool(tool), Get: stockTool(batched)}, o)
}

func TestTotalSumsLocations(t *testing.T) {
	t.Parallel()
	older := strings.Replace(record("A@south", "0.1", `"on_order":3,"committed":1,"name":"Bolt"`), "11:55", "09:00", 1)
	client := twoPages(t, record("A@north", "0.7", `"on_order":2,"reorder_point":10`), page("", older), config.Tool{}, source.Options{})
	want := schemas.Snapshot{
		Item: item("A"), StockUnits: "0.8", OnOrder: "5", Committed: "1", Name: "Bolt",
		AsOf: noon.Add(-3 * time.Hour), AsOfFrom: schemas.TimeFromSource, Levels: schemas.Levels{ReorderPoint: "10"},
		Locations: schemas.LocationsOf("north", "south"),
	}
	want.EvidenceID = want.DeriveEvidenceID(name)

	listed := list(t, client, "", 1)
	assert.Empty(t, listed.Next)
	for _, reading := range []source.Reading{listed.Reading, listed.Pick(items("A")), get(t, client, "A")} {
		require.Len(t, outcomes(t, reading), 1)
		assert.Equal(t, &want, reading.Observations[0].Snapshot)
		assert.Len(t, reading.Observations[0].Replies, 2)
	}
}

func TestATotalHidesNothingThatWouldHoldAPart(t *testing.T) {
	t.Parallel()
	for title, c := range map[string]struct {
		second     string
		backorders bool
		want       string
		problem    schemas.Reason
		position   schemas.Number
	}{
		"blank":            {second: record("A@south", "null"), want: ""},
		"invalid":          {second: record("A@south", `"x"`), want: "snapshot_invalid"},
		"bad location":     {second: record("A", "1", `"location":false`), want: "snapshot_invalid"},
		"repeated":         {second: record("A@north", "1"), want: "evidence_conflict"},
		"perhaps a total":  {second: record("A", "50"), want: "evidence_conflict"},
		"negative":         {second: record("A@south", "-1"), want: "negative_stock"},
		"backordered":      {second: record("A@south", "-1"), backorders: true, want: "49"},
		"over-received":    {second: record("A@south", "1", `"on_order":-1`), backorders: true, want: "negative_stock"},
		"from the future":  {second: strings.Replace(record("A@south", "1"), "11:55", "13:00", 1), want: "evidence_future"},
		"with a problem":   {second: record("A@south", "1", `"problem":{"reason":"evidence_conflict","detail":"Twice."}`), want: "evidence_conflict"},
		"other levels":     {second: record("A@south", "1", `"reorder_point":5`), want: "51", problem: schemas.PolicyInvalid},
		"not stocked":      {second: record("A@south", "null", `"untracked":true`), want: "50"},
		"a position":       {second: record("A@south", "1", `"position":7`), want: "51", position: "57"},
		"one discontinued": {second: record("A@south", "1", `"discontinued":true`), want: "51"},
	} {
		t.Run(title, func(t *testing.T) {
			client := twoPages(t, record("A@north", "50", `"reorder_point":10`), page("", c.second, record("B", "2")), config.Tool{}, source.Options{Backorders: c.backorders})
			listed := list(t, client, "", 0)
			assert.Equal(t, map[string]string{"A": c.want, "B": "2"}, outcomes(t, listed.Reading))
			if total := listed.Observations[0].Snapshot; total != nil {
				assert.Equal(t, []any{c.problem, c.position, false, false}, []any{total.Problem.Reason, total.Position, total.Untracked, total.Discontinued})
			}
		})
	}
}

func TestPartOfAListingGivesNoTotal(t *testing.T) {
	t.Parallel()
	failed := list(t, twoPages(t, record("A@north", "1"), st.Status(http.StatusBadGateway), config.Tool{}, source.Options{}), "", 0)
	assert.Empty(t, outcomes(t, failed.Reading))
	assert.Equal(t, schemas.SourceUnavailable, failed.Fault.Reason)
	retried := twoPages(t, record("A@north", "1"), page("", record("A@south", "2")), config.Tool{}, source.Options{})
	assert.Equal(t, map[string]string{"A": "3"}, outcomes(t, list(t, retried, failed.Next, 0).Reading))

	client := twoPages(t, record("A@north", "1"), page("", record("B", "2")), config.Tool{Truncated: `$cursor == "2"`}, source.Options{})
	cut := list(t, client, "", 0)
	for _, reading := range []source.Reading{cut.Pick(items("A")), get(t, client, "A")} {
		assert.Equal(t, map[string]string{"A": "source_protocol_error"}, outcomes(t, reading))
	}
}

func TestTotalSumsDemandAndWaitsForTheSlowest(t *testing.T) {
	t.Parallel()
	north, south := record("A@north", "1", `"daily_demand":2,"lead_time_days":3`), record("A@south", "1", `"daily_demand":2,"lead_time_days":9`)
	listed := list(t, twoPages(t, north, page("", south), config.Tool{}, source.Options{}), "", 0)
	require.Equal(t, map[string]string{"A": "2"}, outcomes(t, listed.Reading))
	assert.Equal(t, schemas.Levels{DailyDemand: "4", LeadTimeDays: "9"}, listed.Observations[0].Snapshot.Levels)
	assert.Zero(t, listed.Observations[0].Snapshot.Problem)
}

func TestAServersOwnLocationsCountOnlyAsNames(t *testing.T) {
	t.Parallel()
	listed := list(t, twoPages(t, record("A", "1", `"locations":["x","y"]`), page("", record("B", "2", `"locations":[{"id":1}]`), record("C", "3", `"locations":2`)), config.Tool{}, source.Options{}), "", 0)
	require.Equal(t, map[string]string{"A": "1", "B": "2", "C": "3"}, outcomes(t, listed.Reading))
	assert.Equal(t, []string{"x", "y"}, listed.Observations[0].Snapshot.Locations.Names())
	assert.Empty(t, listed.Observations[1].Snapshot.Locations)
}
