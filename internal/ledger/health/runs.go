package health

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/schemas"
)

// ReadWhole records a reading of all of the stock, before its items are decided. One that is in doubt
// ends an outage, but is no good read.
func (r *Recorder) ReadWhole(ctx context.Context, source schemas.SourceName, began time.Time, doubt schemas.Doubt) error {
	record := r.succeed
	if doubt.Found() {
		record = r.end
	}
	return cmp.Or(record(ctx, input{source, schemas.StockInput}, began), r.end(ctx, input{source, schemas.ListingInput}, began),
		r.change(ctx, input{source, schemas.WatchInput}, 0, func(c *ledger.Condition) {
			if c.Cause == ledger.Unreachable {
				r.endIfBefore(c, began)
			}
		}))
}

// Probed records a trial reading of a live source whose last run failed.
func (r *Recorder) Probed(ctx context.Context, s config.Settings, began time.Time, fault schemas.Fault) error {
	stock, listing := input{s.Name, schemas.StockInput}, input{s.Name, schemas.ListingInput}
	if !fault.Found() {
		return cmp.Or(r.end(ctx, stock, began), r.end(ctx, listing, began))
	}
	conditions, err := r.Ledger.Conditions(ctx, s.Name)
	if err != nil {
		return err
	}
	if c := conditions[stock.name]; !c.Troubled() && s.Source.List != nil && s.Source.Get != nil {
		f := failureOf(began, fault)
		f.run = c.Run
		return r.fail(ctx, listing, f)
	}
	return r.fail(ctx, stock, failureOf(began, fault))
}

// RunEnded logs a run and, if it finished, records what it found of the source. Broken is why its listing broke off.
func (r *Recorder) RunEnded(ctx context.Context, s config.Settings, run ledger.Run, broken schemas.Fault) error {
	decided, held, err := r.Ledger.Progress(ctx, run.ID)
	var unread schemas.HoldCount
	if err == nil && held > 0 {
		unread, err = r.unread(ctx, s.Name)
	}
	if err == nil && !s.IsFile() && s.Source.List == nil && held == decided && held > 0 && unread.Count >= held {
		var details []string
		if details, err = r.Ledger.HoldDetails(ctx, s.Name, unread.Reason, 1); len(details) > 0 {
			broken = schemas.Fault{Reason: unread.Reason, Detail: details[0]}
		}
	}
	if err == nil && run.State == schemas.Finished {
		err = r.finished(ctx, s, run, broken, held)
	}
	if err != nil {
		return err
	}

	level, about := slog.LevelInfo, []any{
		"source", s.Name, "run", run.ID, "workflow", run.WorkflowID, "state", run.State,
		"seconds", seconds(run.EndedAt.Sub(run.StartedAt)), "decided", decided, "held", held,
	}
	if unread.Count > 0 {
		level, about = slog.LevelWarn, append(about, "unread", unread.Count)
	}
	if run.Problem != "" {
		level, about = slog.LevelWarn, append(about, "problem", run.Problem)
	}
	r.Log.Log(ctx, level, "a run ended", about...)
	return nil
}

// unread counts the items that are held because the source failed, and gives the commonest reason.
func (r *Recorder) unread(ctx context.Context, source schemas.SourceName) (unread schemas.HoldCount, _ error) {
	holds, err := r.Ledger.HoldCounts(ctx)
	for _, hold := range holds {
		if hold.Source == source && hold.Reason.Is(schemas.SourceFailed) {
			unread.Reason, unread.Count = cmp.Or(unread.Reason, hold.Reason), unread.Count+hold.Count
		}
	}
	return unread, err
}

func (r *Recorder) finished(ctx context.Context, s config.Settings, run ledger.Run, broken schemas.Fault, held int) error {
	in := input{s.Name, schemas.StockInput}
	if !broken.Found() {
		return r.change(ctx, in, 0, func(c *ledger.Condition) { c.GoodAt, c.SweptAt = r.lastGood(in, *c), later(c.SweptAt, run.EndedAt) })
	}
	conditions, err := r.Ledger.Conditions(ctx, s.Name)
	if err != nil {
		return err
	}
	f := failureOf(run.EndedAt, broken)
	f.run, f.items = run.ID, held
	// Single items are being read, and each such read would end a trouble of the stock's.
	if s.Source.List != nil && (conditions[schemas.ListingInput].Troubled() || s.Source.Get != nil && r.lastGood(in, conditions[in.name]).After(run.StartedAt)) {
		in.name = schemas.ListingInput
	}
	return r.fail(ctx, in, f)
}
