// Package health keeps each source's conditions in the ledger true. Every read tells it how that went,
// and it logs each trouble once as it begins and once as it ends.
package health

import (
	"context"
	"log/slog"
	"maps"
	"sync"
	"time"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/schemas"
)

// Recorder is safe for concurrent use, also by several processes.
type Recorder struct {
	Ledger *ledger.Ledger
	Now    func() time.Time
	Log    *slog.Logger

	mu sync.Mutex
	// good has this process's last good reads. They wait here for Flush, so that a signal pays for no write.
	good map[input]time.Time
	// refused has the items that each source has failed on since its last good read.
	refused map[schemas.SourceName]map[schemas.Item]bool
}

type input struct {
	source schemas.SourceName
	name   schemas.Input
}

// failure is a read that brought nothing that could be used.
type failure struct {
	began   time.Time
	cause   ledger.TroubleKind
	problem string
	// run is the one that it spoiled, and items how many it held, where that is known.
	run   schemas.RunID
	items int
}

func failureOf(began time.Time, fault schemas.Fault) failure {
	if fault.Reason == schemas.SourceUnavailable {
		return failure{began: began, cause: ledger.Unreachable, problem: fault.Detail}
	}
	return failure{began: began, cause: ledger.Faulty, problem: fault.Detail}
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b.UTC()
	}
	return a
}

// lastGood is the later of what this process knows and what is stored.
func (r *Recorder) lastGood(in input, stored ledger.Condition) time.Time {
	r.mu.Lock()
	defer r.mu.Unlock()
	return later(stored.GoodAt, r.good[in])
}

// succeed records a good read. It writes only the first, and one that ends a trouble.
func (r *Recorder) succeed(ctx context.Context, in input, began time.Time) error {
	r.mu.Lock()
	if r.good == nil {
		r.good = map[input]time.Time{}
	}
	if r.good[in] = later(r.good[in], began); in.name == schemas.StockInput {
		delete(r.refused, in.source)
	}
	r.mu.Unlock()
	return r.change(ctx, in, 0, func(c *ledger.Condition) {
		if r.endIfBefore(c, began) || c.GoodAt.IsZero() {
			c.GoodAt = later(c.GoodAt, began)
		}
	})
}

// end ends a trouble on a sign that is short of a good read.
func (r *Recorder) end(ctx context.Context, in input, began time.Time) error {
	return r.change(ctx, in, 0, func(c *ledger.Condition) { r.endIfBefore(c, began) })
}

// endIfBefore leaves a trouble that came after a read began, since the read says nothing of it.
func (r *Recorder) endIfBefore(c *ledger.Condition, began time.Time) bool {
	ends := c.Troubled() && !began.Before(c.Since)
	if ends {
		c.OverAt = r.Now().UTC()
	}
	return ends
}

// fail records a failure, unless a read that began later has been good.
func (r *Recorder) fail(ctx context.Context, in input, f failure) error {
	problem := schemas.Printable(schemas.Clip(f.problem, schemas.MaxDetailLength))
	return r.change(ctx, in, f.items, func(c *ledger.Condition) {
		good := r.lastGood(in, *c)
		if !c.Troubled() && good.After(f.began) {
			return
		}
		if !c.Troubled() {
			c.GoodAt, c.Since, c.OverAt = good, r.Now().UTC(), time.Time{}
		}
		c.Cause, c.Problem, c.Run = f.cause, problem, max(f.run, c.Run)
	})
}

func (r *Recorder) change(ctx context.Context, in input, items int, change func(*ledger.Condition)) error {
	was, is, err := r.Ledger.ChangeCondition(ctx, in.source, in.name, change)
	switch {
	case err != nil:
	case is.Troubled() && (!was.Troubled() || is.Cause != was.Cause):
		about := []any{"source", in.source, "input", in.name, "cause", is.Cause}
		if is.Problem != "" {
			about = append(about, "problem", is.Problem)
		}
		if items > 0 {
			about = append(about, "items", items)
		}
		r.Log.WarnContext(ctx, "a source is in trouble", about...)
	case was.Troubled() && !is.Troubled():
		r.Log.InfoContext(ctx, "a source's trouble is over", "source", in.source, "input", in.name, "seconds", seconds(is.OverAt.Sub(is.Since)))
	}
	return err
}

func seconds(d time.Duration) float64 { return d.Round(time.Millisecond).Seconds() }

// Flush stores the times of the good reads since the last Flush.
func (r *Recorder) Flush(ctx context.Context) error {
	r.mu.Lock()
	good := maps.Clone(r.good)
	r.mu.Unlock()
	for in, at := range good {
		if err := r.change(ctx, in, 0, func(c *ledger.Condition) { c.GoodAt = later(c.GoodAt, at) }); err != nil {
			return err
		}
	}
	return nil
}

// Watching records a subscription to a source's changes, or why there is none.
func (r *Recorder) Watching(ctx context.Context, source schemas.SourceName, fault schemas.Fault) error {
	if in := (input{source, schemas.WatchInput}); fault.Found() {
		return r.fail(ctx, in, failureOf(r.Now(), fault))
	}
	return r.end(ctx, input{source, schemas.WatchInput}, r.Now())
}

// Scheduled records what keeps a source's nth schedule from firing, with the note of a pause, or that
// nothing does. Its GoodAt is when it began to fire, or began again.
func (r *Recorder) Scheduled(ctx context.Context, source schemas.SourceName, n int, cause ledger.TroubleKind, note string) error {
	in, now := input{source, schemas.ScheduleInput(n)}, r.Now().UTC()
	if cause != "" {
		return r.fail(ctx, in, failure{began: now, cause: cause, problem: note})
	}
	return r.change(ctx, in, 0, func(c *ledger.Condition) {
		if r.endIfBefore(c, now) || c.GoodAt.IsZero() {
			c.GoodAt = now
		}
	})
}
