package watch

import (
	"context"
	"time"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/schemas"
)

// A failed run is tried again after a delay that doubles between these.
const (
	firstRetry = 5 * time.Second
	lastRetry  = 5 * time.Minute
)

// retry is when a source's failed run is next tried again. It is zero while none has failed.
type retry struct {
	at    time.Time
	delay time.Duration
}

func (r *retry) putOff(asked time.Duration) {
	r.delay = min(max(2*r.delay, firstRetry), lastRetry)
	r.at = time.Now().Add(max(r.delay, asked))
}

// tend finds what starts no read: a file that has gone, and a source that is back after a run that it failed.
// Items that such a run never met have no hold, so nothing else would come back for them.
func (w *watcher) tend(ctx context.Context) {
	var next retry
	for ok := true; ok; ok = pause(ctx, refreshInterval) {
		s, err := w.app.Ledger.Settings(ctx, w.settings.Name)
		if err == nil {
			err = w.app.Health.LookAtFiles(ctx, s)
		}
		if err == nil {
			err = w.retry(ctx, s, &next)
		}
		if err != nil && ctx.Err() == nil {
			w.app.Log.WarnContext(ctx, "cannot look after the source; trying again in a minute", "source", w.settings.Name, "error", err)
			pause(ctx, time.Minute)
		}
	}
}

func (w *watcher) retry(ctx context.Context, s config.Settings, next *retry) error {
	runs, err := w.app.Ledger.Runs(ctx, s.Name, 1)
	if err != nil || len(runs) == 0 || runs[0].State == schemas.Running {
		return err
	}
	conditions, err := w.app.Ledger.Conditions(ctx, s.Name)
	if err != nil {
		return err
	}
	last := runs[0]
	spoiling, spoiled := conditions.Spoiling(last.ID)
	switch {
	case last.State != schemas.Vanished && !spoiled:
		*next = retry{}
		return nil
	case last.State != schemas.Vanished && next.at.IsZero():
		next.putOff(0)
		return nil
	case time.Now().Before(next.at), !spoiling.Troubled() && w.paused(s.Name, conditions):
		return nil
	}

	// A run that was stopped had a file that it could not use, and that file says when it is back.
	sound, asked := !spoiling.Troubled(), time.Duration(0)
	if last.State == schemas.Finished && !s.IsFile() {
		if sound, asked, err = w.app.Sweeps.Probe(ctx, s); err != nil {
			return err
		}
	} else if !sound {
		return nil
	}
	if next.putOff(asked); sound && !w.paused(s.Name, conditions) {
		return w.noteUnlessRunSince(ctx, last)
	}
	return nil
}

func (w *watcher) noteUnlessRunSince(ctx context.Context, last ledger.Run) error {
	runs, err := w.app.Ledger.Runs(ctx, last.Source, 1)
	if len(runs) > 0 && runs[0].ID == last.ID && !w.sweeping.Load() {
		w.note()
	}
	return err
}

// paused reports whether someone has paused all of a source's schedules, and so wants no run.
func (w *watcher) paused(source schemas.SourceName, conditions ledger.Conditions) bool {
	n := 0
	for _, schedule := range w.app.Config.Schedules {
		if schedule.Source != source {
			continue
		}
		n++
		if c := conditions[schemas.ScheduleInput(n)]; !c.Troubled() || c.Cause != ledger.Paused {
			return false
		}
	}
	return n > 0
}
