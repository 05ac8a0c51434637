package gate_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/replenish/replenish/schemas"
)

func TestFreshnessBoundaries(t *testing.T) {
	for _, c := range []struct {
		age, skew time.Duration
		hold      schemas.Reason
	}{
		{age: -time.Nanosecond, hold: schemas.EvidenceFuture},
		{age: 0},
		{age: 30 * time.Minute},
		{age: 30*time.Minute + time.Nanosecond, hold: schemas.EvidenceStale},
		{age: -time.Minute, skew: time.Minute},
		{age: -time.Minute - time.Nanosecond, skew: time.Minute, hold: schemas.EvidenceFuture},
		{age: 30*time.Minute + time.Nanosecond, skew: time.Minute, hold: schemas.EvidenceStale},
	} {
		for settled, s := range map[schemas.Reason]*scene{
			schemas.BelowReorderPoint: current(),
			schemas.StockSufficient:   current().units("30").advise(schemas.AdviseNothing, "0"),
		} {
			s.Policy.ClockSkew = schemas.Duration(c.skew)
			s.DecidedAt = noon.In(time.FixedZone("far east", 14*3600))
			if c.hold != "" {
				settled = c.hold
			}
			assert.Equal(t, settled, s.aged(c.age).judge().Reason, c)
		}
	}
}

func TestAHoldJustPastTheLimitDoesNotReadAsInsideIt(t *testing.T) {
	assert.Equal(t, "The stock was over 30 minutes old when checked; the limit is 30m.", current().aged(30*time.Minute+20*time.Second).judge().Detail)
}

func TestConflicts(t *testing.T) {
	for name, change := range map[string]func(*scene){
		"on order":          func(s *scene) { s.lookup.OnOrder = "1" },
		"committed":         func(s *scene) { s.lookup.Committed = "1" },
		"position":          func(s *scene) { s.lookup.Position = "1" },
		"blank stock":       func(s *scene) { s.lookup.StockUnits = "" },
		"time":              func(s *scene) { s.lookup.AsOf = noon },
		"one live reading":  func(s *scene) { s.lookup.AsOf, s.lookup.AsOfFrom = noon, schemas.TimeFromRead },
		"reorder point":     func(s *scene) { s.Snapshot.ReorderPoint, s.lookup.ReorderPoint = "10", "11" },
		"trigger":           func(s *scene) { s.Snapshot.Trigger, s.lookup.Trigger = schemas.Below, schemas.AtOrBelow },
		"rounding":          func(s *scene) { s.Snapshot.Rounding, s.lookup.Rounding = schemas.RoundUp, schemas.RoundDown },
		"discontinued":      func(s *scene) { s.lookup.Discontinued = true },
		"an earlier record": func(s *scene) { s.says.EvidenceID, s.lookup.EvidenceID = "r1", "r1" },
		"newer stock seen":  func(s *scene) { s.NewestSeen = s.Snapshot.AsOf.Add(time.Nanosecond) },
		"read twice":        func(s *scene) { s.SourceFault = schemas.Faultf(schemas.EvidenceConflict, "Two pages differ.") },
	} {
		s := current()
		change(s)
		assert.Equal(t, schemas.EvidenceConflict, s.judge().Reason, name)
	}
}

func TestWhatIsNoConflict(t *testing.T) {
	for name, change := range map[string]func(*scene){
		"the same time seen": func(s *scene) { s.NewestSeen = s.Snapshot.AsOf },
		"another zone":       func(s *scene) { s.lookup.AsOf = s.lookup.AsOf.In(time.FixedZone("", 3600)) },
		"levels left out": func(s *scene) {
			s.Snapshot.ReorderPoint, s.Snapshot.Trigger, s.Snapshot.Name = "10", schemas.Below, "Bolt"
		},
		"nothing on order":      func(s *scene) { s.Snapshot.OnOrder = "0" },
		"the ledger's own copy": func(s *scene) { s.Evidence = &schemas.Resolution{Via: schemas.ViaLedger, Own: true} },
		"two live readings": func(s *scene) {
			s.Snapshot.AsOfFrom, s.lookup.AsOfFrom, s.lookup.AsOf = schemas.TimeFromRead, schemas.TimeFromRead, noon
		},
	} {
		s := current()
		change(s)
		assert.Equal(t, schemas.Accept, s.judge().Outcome, name)
	}
}
