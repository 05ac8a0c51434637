package gate

import (
	"fmt"

	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/schemas"
)

var established schemas.Fault

func snapshotRead(f *schemas.Facts) schemas.Fault {
	switch {
	case f.SourceFault.Found():
		return f.SourceFault
	case f.Snapshot == nil:
		return schemas.Faultf(schemas.ItemMissing, "The source gave no record of this item.")
	case f.Snapshot.Item != f.Item:
		return schemas.Faultf(schemas.SnapshotItemMismatch, "The source answered about %s.", f.Snapshot.Item)
	case f.Snapshot.Problem.Found() && f.Snapshot.Problem.Reason != schemas.PolicyInvalid:
		return schemas.Faultf(f.Snapshot.Problem.Reason, "%s", f.Snapshot.Problem.Detail)
	}
	return established
}

func itemStocked(f *schemas.Facts) schemas.Fault {
	switch {
	case f.Policy.Successor != "":
		return schemas.Faultf(schemas.Replaced, "%s is ordered in its place, and counts its stock.", f.Policy.Successor)
	case f.Snapshot.Discontinued || f.Policy.Discontinued:
		return schemas.Faultf(schemas.Discontinued, "The item is discontinued.")
	case f.Snapshot.Untracked:
		return schemas.Faultf(schemas.Untracked, "The source keeps no count of this item.")
	}
	return established
}

func quantityKnown(f *schemas.Facts) schemas.Fault {
	switch s := f.Snapshot; {
	case !s.StockUnits.Given() && !s.Position.Given():
		return schemas.Faultf(schemas.QuantityMissing, "The quantity on hand is blank%s, which is not zero.", onLine(s))
	case s.StockUnits.Negative() && f.Policy.NegativeStock != schemas.NegativeIsBackorder:
		return schemas.Faultf(schemas.NegativeStock, "The quantity on hand is %s%s.", s.StockUnits, onLine(s))
	case s.OnOrder.Negative():
		return schemas.Faultf(schemas.NegativeStock, "The quantity on order is %s%s; more may have been received than was ordered.", s.OnOrder, onLine(s))
	case s.Committed.Negative():
		return schemas.Faultf(schemas.NegativeStock, "The committed quantity is %s%s.", s.Committed, onLine(s))
	}
	return established
}

func policyUsable(f *schemas.Facts) schemas.Fault {
	switch {
	case f.Policy.Problem != "":
		return schemas.Faultf(schemas.PolicyInvalid, "%s", f.Policy.Problem)
	case f.Snapshot.Problem.Reason == schemas.PolicyInvalid:
		return schemas.Faultf(schemas.PolicyInvalid, "%s", f.Snapshot.Problem.Detail)
	case f.FromForecast() && f.Policy.ForecastProblem != "":
		return schemas.Faultf(schemas.PolicyInvalid, "%s", f.Policy.ForecastProblem)
	case !f.FromForecast() && !f.Policy.ReorderPoint.Given():
		return schemas.Faultf(schemas.NoPolicy, "No reorder point is set for this item%s.", onLine(f.Snapshot))
	}
	if err := policy.Validate(f.Policy.Levels); err != nil {
		return schemas.Faultf(schemas.PolicyInvalid, "In the levels from %s, %s.", f.Policy.Origin, err)
	}
	return established
}

func onLine(s *schemas.Snapshot) string {
	if s.Line == 0 {
		return ""
	}
	return fmt.Sprintf(" on line %d", s.Line)
}
