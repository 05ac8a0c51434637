package gate

import "github.com/replenish/replenish/schemas"

// Usable reports whether the snapshot can be believed as the item's stock, whatever became of the
// policy and the recommendation: it is a sound record of this item, with its quantities known,
// fresh, and no older than the newest seen.
func Usable(f *schemas.Facts) bool {
	return !snapshotRead(f).Found() && !f.Snapshot.Untracked && !quantityKnown(f).Found() && (f.Orders == nil || !ordersAgree(f).Found()) &&
		Fresh(f.Snapshot.AsOf, f.DecidedAt, f.Policy) && !f.Snapshot.AsOf.Before(f.NewestSeen)
}

// Countable reports whether an item's stock and lines are sound enough to project, however old they are.
func Countable(f *schemas.Facts) bool {
	return !snapshotRead(f).Found() && !itemStocked(f).Found() && !quantityKnown(f).Found() && (f.Orders == nil || !ordersAgree(f).Found()) &&
		!predecessorsCounted(f).Found()
}
