// Package upkeep keeps a ledger from growing without end.
package upkeep

import (
	"cmp"
	"context"
	"time"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/schemas"
)

const (
	// DefaultRepeats is how long a decision that only repeats the one before it is kept.
	DefaultRepeats = schemas.Duration(90 * schemas.Day)
	// unknownFor leaves time to find out why a webhook's SKU came to nothing.
	unknownFor = schemas.Day
	// Every is how often upkeep is scheduled.
	Every = schemas.Day
)

// Keeper does the work of the Upkeep workflow. Each step can be repeated, and others may write meanwhile.
type Keeper struct {
	Ledger *ledger.Ledger
	Config *config.Config
	Now    func() time.Time
}

// Overdue reports whether the schedule has missed a round, as it does where nothing stays up.
func (k *Keeper) Overdue(ctx context.Context) (bool, error) {
	last, err := k.Ledger.Upkept(ctx)
	return err == nil && !last.At.IsZero() && k.Now().Sub(last.At) > 2*Every, err
}

// DropUnknownSKUs deletes the SKUs that a signal named and that their source never had.
func (k *Keeper) DropUnknownSKUs(ctx context.Context) (int, error) {
	return k.Ledger.DropUnknown(ctx, k.Now().Add(-unknownFor))
}

// ThinRepeats deletes the old decisions that say nothing new.
func (k *Keeper) ThinRepeats(ctx context.Context) (int, error) {
	keep, err := k.keepRepeats(ctx)
	if err != nil {
		return 0, err
	}
	return k.Ledger.Thin(ctx, k.Now().Add(-keep.Std()))
}

// keepRepeats is never less for want of a configuration, as when a command is run from another folder.
func (k *Keeper) keepRepeats(ctx context.Context) (schemas.Duration, error) {
	if k.Config.Path != "" {
		return cmp.Or(k.Config.Retention.Repeats, DefaultRepeats), nil
	}
	last, err := k.Ledger.Upkept(ctx)
	return max(last.KeepRepeats, DefaultRepeats), err
}

// ApplyRetention prunes the ledger, if the user has said how long to keep decisions.
func (k *Keeper) ApplyRetention(ctx context.Context) (int, error) {
	keep := k.Config.Retention.Decisions
	if keep == 0 {
		return 0, nil
	}
	return k.Ledger.Prune(ctx, k.Now().Add(-keep.Std()), k.Now(), false)
}

// ReturnSpace gives the disk back what the other steps have freed, and ends the round.
func (k *Keeper) ReturnSpace(ctx context.Context) error {
	keep, err := k.keepRepeats(ctx)
	if err == nil {
		err = k.Ledger.Tidy(ctx, k.Now(), k.Now())
	}
	if err != nil {
		return err
	}
	return k.Ledger.SaveUpkept(ctx, ledger.Upkept{At: k.Now(), KeepRepeats: keep})
}
