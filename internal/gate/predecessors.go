package gate

import (
	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/schemas"
)

func hasPredecessors(f *schemas.Facts) bool { return len(f.Predecessors) > 0 }

// ofPredecessors applies a check to each as if it were the item. Stock that cannot be counted is not
// zero stock, so it holds the successor.
func ofPredecessors(f *schemas.Facts, check func(*schemas.Facts) schemas.Fault) schemas.Fault {
	for _, p := range f.Predecessors {
		own := schemas.Facts{Item: p.Item, DecidedAt: f.DecidedAt, SourceFault: p.Fault, Snapshot: p.Snapshot, Policy: f.Policy, Orders: p.Orders}
		if fault := check(&own); fault.Found() {
			return schemas.Faultf(fault.Reason, "It replaces %s, whose stock counts as its own. Of that item: %s", p.SKU, fault.Detail)
		}
	}
	return established
}

func predecessorsCounted(f *schemas.Facts) schemas.Fault {
	return ofPredecessors(f, func(p *schemas.Facts) schemas.Fault {
		switch gone := p.Snapshot == nil && !p.SourceFault.Found(); {
		case p.Orders != nil && p.Orders.Problem != "":
			return schemas.Faultf(schemas.OrdersConflict, "%s", p.Orders.Problem)
		case gone:
			return established
		}
		if fault := snapshotRead(p); fault.Found() || p.Snapshot.Untracked {
			return fault
		}
		if fault := quantityKnown(p); fault.Found() || p.Orders == nil {
			return fault
		}
		if p.Orders.Summed {
			summed := *p.Snapshot
			summed.OnOrder, p.Snapshot = schemas.NumberOf(policy.Outstanding(p.Orders.Lines)), &summed
		}
		return ordersAgree(p)
	})
}

func predecessorsFresh(f *schemas.Facts) schemas.Fault {
	return ofPredecessors(f, func(p *schemas.Facts) schemas.Fault {
		// It may well have been read just after its successor.
		if p.Snapshot == nil || p.Snapshot.AsOf.Sub(p.DecidedAt).Abs() <= p.Policy.MaxAge.Std() {
			return established
		}
		return evidenceFresh(p)
	})
}
