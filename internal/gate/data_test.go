package gate_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/replenish/replenish/schemas"
)

func TestData(t *testing.T) {
	problem := func(reason schemas.Reason) func(*scene) {
		return func(s *scene) { s.Snapshot.Problem = schemas.Fault{Reason: reason, Detail: "Row\n7."} }
	}
	for name, c := range map[string]struct {
		change func(*scene)
		want   schemas.Reason
		detail string
	}{
		"blank is not zero":     {func(s *scene) { s.units("").Snapshot.Line = 7 }, schemas.QuantityMissing, "line 7"},
		"zero is zero":          {func(s *scene) { s.units("0").says.Quantity = "10" }, schemas.BelowReorderPoint, "prepare 10"},
		"negative stock":        {func(s *scene) { s.units("-2") }, schemas.NegativeStock, "-2"},
		"negative committed":    {func(s *scene) { s.Snapshot.Committed = "-1" }, schemas.NegativeStock, "committed"},
		"another location":      {func(s *scene) { s.Snapshot.Location = "South" }, schemas.SnapshotItemMismatch, "South"},
		"007 is not 7":          {func(s *scene) { s.SKU, s.Snapshot.SKU = "007", "7" }, schemas.SnapshotItemMismatch, "about 7"},
		"an unreadable row":     {problem(schemas.SnapshotInvalid), schemas.SnapshotInvalid, "Row 7."},
		"two rows":              {problem(schemas.EvidenceConflict), schemas.EvidenceConflict, "Row 7."},
		"unreadable levels":     {problem(schemas.PolicyInvalid), schemas.PolicyInvalid, "Row 7."},
		"a bad policy row":      {func(s *scene) { s.Policy.Problem, s.Policy.ReorderPoint = "Twice.", "" }, schemas.PolicyInvalid, "Twice."},
		"a level under point":   {func(s *scene) { s.Policy.OrderUpTo = "9" }, schemas.PolicyInvalid, "from the defaults"},
		"dropped by the policy": {func(s *scene) { s.Policy.Discontinued = true }, schemas.Discontinued, "discontinued"},
		"a backorder": {func(s *scene) {
			s.units("-2").advise(schemas.AdvisePrepare, "12").Policy.NegativeStock = schemas.NegativeIsBackorder
		}, schemas.BelowReorderPoint, "Position -2"},
		"an over-receipt is no backorder": {func(s *scene) {
			s.Snapshot.OnOrder, s.Policy.NegativeStock = "-1", schemas.NegativeIsBackorder
		}, schemas.NegativeStock, "on order"},
		"only a position": {func(s *scene) {
			s.stock(func(r *schemas.Snapshot) { r.StockUnits, r.Position = "", "4" })
		}, schemas.BelowReorderPoint, "Position 4"},
		"enough on order": {func(s *scene) {
			s.advise(schemas.AdviseNothing, "0").stock(func(r *schemas.Snapshot) { r.OnOrder = "6" })
		}, schemas.StockSufficient, "Position 10"},
	} {
		s := current()
		c.change(s)
		verdict := s.judge()
		assert.Equal(t, c.want, verdict.Reason, name)
		assert.Contains(t, verdict.Detail, c.detail, name)
	}
}
