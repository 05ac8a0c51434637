package work

import (
	"cmp"
	"context"
	"time"

	"github.com/replenish/replenish/internal/app"
	"github.com/replenish/replenish/internal/temporal/observe"
)

// choreInterval is how often a long-lived worker looks for what no run or signal would show it: a
// workflow that was terminated, a hold that has grown old, a source that has gone quiet, a
// snooze that has ended.
const choreInterval = time.Minute

func startChores(ctx context.Context, a *app.App, others *others, kind Kind) (stop func()) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	done := make(chan struct{})
	go func() {
		defer close(done)
		for arranged := false; ; {
			err := doChores(ctx, a, others, kind)
			if err == nil && !arranged {
				err = others.arrangeUpkeep(ctx, a.Keeper, kind)
				arranged = err == nil
			}
			if err != nil && ctx.Err() == nil {
				a.Log.WarnContext(ctx, "looking after holds, alerts and upkeep failed; trying again in a minute", "error", err)
			}
			select {
			case <-ctx.Done():
				return
			case <-time.After(choreInterval):
			}
		}
	}()
	return func() {
		cancel()
		<-done
		last, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer cancel()
		_ = keepRecord(last, a, others) // whatever this misses, the next worker finds
	}
}

// keepRecord stores what the ledger does not yet know of sources.
func keepRecord(ctx context.Context, a *app.App, others *others) error {
	return cmp.Or(a.Health.Flush(ctx), observe.Sweeps(ctx, a, others.client))
}

func doChores(ctx context.Context, a *app.App, others *others, kind Kind) error {
	if err := cmp.Or(a.Worklist.Announce(ctx), keepRecord(ctx, a, others)); err != nil {
		return err
	}
	sources, err := others.ledger.Sources(ctx)
	if err != nil {
		return err
	}
	for _, source := range sources {
		if err := others.Repark(ctx, source.Name); err != nil {
			return err
		}
	}
	if a.Alerter() == nil || kind != LongLived {
		return nil
	}
	if pending, err := a.Alerter().Pending(ctx); err != nil || !pending {
		return err
	}
	return others.Digest(ctx)
}
