package policy_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/schemas"
)

func TestTotal(t *testing.T) {
	type snapshot = schemas.Snapshot
	noon := time.Date(2026, 10, 12, 12, 0, 0, 0, time.UTC)
	unreadable := schemas.Faultf(schemas.SnapshotInvalid, "Unreadable.")
	for name, c := range map[string]struct {
		south, want func(*snapshot)
		backorders  bool
		hold        schemas.Reason
	}{
		"plain":   {south: func(*snapshot) {}, want: func(*snapshot) {}},
		"older":   {south: func(s *snapshot) { s.AsOf = noon.Add(-time.Hour) }, want: func(s *snapshot) { s.AsOf = noon.Add(-time.Hour) }},
		"a blank": {south: func(s *snapshot) { s.StockUnits = "" }, want: func(s *snapshot) { s.StockUnits, s.Line = "", 3 }},
		"orders":  {south: func(s *snapshot) { s.OnOrder, s.Committed = "0.5", "1" }, want: func(s *snapshot) { s.OnOrder, s.Committed = "5.5", "1" }},
		"one position": {
			south: func(s *snapshot) { s.Position = "7" },
			want:  func(s *snapshot) { s.Position = "62" },
		},
		"the same demand":  {south: func(s *snapshot) { s.DailyDemand = "2" }, want: func(s *snapshot) { s.DailyDemand = "4" }},
		"other demand":     {south: func(s *snapshot) { s.DailyDemand = "0.5" }, want: func(s *snapshot) { s.DailyDemand = "2.5" }},
		"negative demand":  {south: func(s *snapshot) { s.DailyDemand = "-1" }, want: func(s *snapshot) { s.DailyDemand = "-1" }},
		"a longer wait":    {south: func(s *snapshot) { s.LeadTimeDays = "10" }, want: func(s *snapshot) { s.LeadTimeDays = "10" }},
		"a shorter wait":   {south: func(s *snapshot) { s.LeadTimeDays = "3" }, want: func(*snapshot) {}},
		"a negative wait":  {south: func(s *snapshot) { s.LeadTimeDays = "-3" }, want: func(s *snapshot) { s.LeadTimeDays = "-3" }},
		"one discontinued": {south: func(s *snapshot) { s.Discontinued = true }, want: func(*snapshot) {}},
		"not stocked": {
			south: func(s *snapshot) { s.Untracked, s.StockUnits, s.ReorderPoint = true, "-9", "1" },
			want: func(s *snapshot) {
				s.StockUnits, s.Locations, s.EvidenceID = "50", schemas.LocationsOf("North"), "north-1"
			},
		},
		"backordered": {south: func(s *snapshot) { s.StockUnits = "-1" }, backorders: true, want: func(s *snapshot) { s.StockUnits = "49" }},

		"negative":               {south: func(s *snapshot) { s.StockUnits = "-1" }, hold: schemas.NegativeStock},
		"over-received":          {south: func(s *snapshot) { s.OnOrder = "-1" }, backorders: true, hold: schemas.NegativeStock},
		"no location":            {south: func(s *snapshot) { s.Location = "" }, hold: schemas.EvidenceConflict},
		"from the future":        {south: func(s *snapshot) { s.AsOf = noon.Add(1) }, hold: schemas.EvidenceFuture},
		"other levels":           {south: func(s *snapshot) { s.ReorderPoint = "11" }, hold: schemas.PolicyInvalid},
		"unreadable":             {south: func(s *snapshot) { s.ReorderPoint, s.Problem = "11", unreadable }, hold: schemas.SnapshotInvalid},
		"unreadable, if stocked": {south: func(s *snapshot) { s.Untracked, s.Problem = true, unreadable }, hold: schemas.SnapshotInvalid},
		"too large":              {south: func(s *snapshot) { s.StockUnits = schemas.Number(strings.Repeat("9", schemas.MaxDigits)) }, hold: schemas.SnapshotInvalid},
	} {
		north := snapshot{
			Item: schemas.Item{SKU: "A", Location: "North"}, StockUnits: "50", OnOrder: "5", AsOf: noon, EvidenceID: "north-1", Line: 2,
			Levels: schemas.Levels{ReorderPoint: "10", LeadTimeDays: "7", DailyDemand: "2"},
		}
		south := snapshot{Item: schemas.Item{SKU: "A", Location: "South"}, StockUnits: "0.1", AsOf: noon, EvidenceID: "south-1", Line: 3}
		c.south(&south)
		allow := policy.Tolerance{Backorders: c.backorders, Latest: noon}
		got := policy.Total([]snapshot{north, south}, allow)
		assert.Equal(t, c.hold, got.Problem.Reason, name)
		assert.Equal(t, c.hold, policy.Total([]snapshot{south, north}, allow).Problem.Reason, name)
		if c.want != nil {
			want := north
			want.Location, want.Locations, want.StockUnits, want.EvidenceID = "", schemas.LocationsOf("South", "North"), "50.1", ""
			c.want(&want)
			assert.Equal(t, want, got, name)
		}
	}
}

func TestATotalOfOnePartIsThatPart(t *testing.T) {
	part := schemas.Snapshot{Item: schemas.Item{SKU: "A"}, StockUnits: "-3", AsOf: time.Now(), Locations: schemas.LocationsOf("North", "South")}
	assert.Equal(t, part, policy.Total([]schemas.Snapshot{part}, policy.Tolerance{}), "the gate sees what is wrong with it")
}
