package activities

import "context"

// Keeper is the work of the Upkeep workflow.
type Keeper interface {
	DropUnknownSKUs(context.Context) (int, error)
	ThinRepeats(context.Context) (int, error)
	ApplyRetention(context.Context) (int, error)
	ReturnSpace(context.Context) error
}

// DropUnknownSKUs deletes the SKUs that a signal named and that their source never had, and returns how many.
func (a *Activities) DropUnknownSKUs(ctx context.Context) (_ int, err error) {
	defer a.attend(ctx)(&err)
	return a.Keeper.DropUnknownSKUs(ctx)
}

// ThinRepeats deletes the old decisions that say nothing new, and returns how many.
func (a *Activities) ThinRepeats(ctx context.Context) (_ int, err error) {
	defer a.attend(ctx)(&err)
	return a.Keeper.ThinRepeats(ctx)
}

// ApplyRetention deletes the superseded decisions that are past the user's retention, if any, and returns how many.
func (a *Activities) ApplyRetention(ctx context.Context) (_ int, err error) {
	defer a.attend(ctx)(&err)
	return a.Keeper.ApplyRetention(ctx)
}

// ReturnSpace gives the disk back what has been freed.
func (a *Activities) ReturnSpace(ctx context.Context) (err error) {
	defer a.attend(ctx)(&err)
	return a.Keeper.ReturnSpace(ctx)
}
