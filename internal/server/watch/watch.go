// Package watch starts a sweep when a source's files or MCP resource change, or when it is back after a run that it failed.
package watch

import (
	"context"
	"os"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/replenish/replenish/internal/app"
	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/stages/read"
	"github.com/replenish/replenish/internal/table"
	"github.com/replenish/replenish/schemas"
	"github.com/replenish/replenish/starter"
)

const (
	// refreshInterval is how soon a file that run has been given is watched too.
	refreshInterval = 2 * time.Second
	// sweepGap is the least time between the sweeps that changes start.
	sweepGap = time.Second
)

// Sources keeps a watcher going for each source, as the ledger's settings say.
type Sources struct {
	app     *app.App
	starter *starter.Client
	// mu is held while the watchers are brought into line.
	mu      sync.Mutex
	running map[schemas.SourceName]*watcher
}

// New returns Sources that watch nothing yet.
func New(a *app.App, s *starter.Client) *Sources {
	return &Sources{app: a, starter: s, running: map[schemas.SourceName]*watcher{}}
}

// KeepFresh refreshes until ctx ends.
func (w *Sources) KeepFresh(ctx context.Context) {
	for pause(ctx, refreshInterval) {
		if err := w.Refresh(ctx); err != nil && ctx.Err() == nil {
			w.app.Log.WarnContext(ctx, "cannot look for sources to watch", "error", err)
		}
	}
}

// Aside runs a change of files that starts its own sweep, which would otherwise be taken over by one of ours.
func (w *Sources) Aside(change func() error) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return change()
}

// Refresh starts and replaces watchers to match the settings.
func (w *Sources) Refresh(ctx context.Context) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	names, err := w.app.SourceNames(ctx)
	if err != nil {
		return err
	}
	for _, name := range names {
		settings, err := w.app.Ledger.Settings(ctx, name)
		if err != nil {
			return err
		}
		old := w.running[name]
		if old != nil && watchTheSame(old.settings, settings) {
			continue
		}
		if old != nil {
			old.stop()
			delete(w.running, name)
		}
		if err := w.starter.OpenIntake(ctx, name); err != nil {
			return err
		}
		runs, err := w.app.Ledger.Runs(ctx, name, 1)
		if err != nil {
			return err
		}
		w.running[name] = w.watch(ctx, settings, append(runs, ledger.Run{})[0])
	}
	return nil
}

// watchTheSame also compares what a live source's client is built from, because the subscription
// ends when that client is replaced.
func watchTheSame(a, b config.Settings) bool {
	if a.IsFile() {
		return slices.Equal(a.Files(), b.Files())
	}
	return reflect.DeepEqual(a.Source, b.Source) && reflect.DeepEqual(a.Policy, b.Policy) && slices.Equal(a.Files(), b.Files())
}

// Stop ends every watcher.
func (w *Sources) Stop() {
	for _, watcher := range w.running {
		watcher.stop()
	}
}

// watcher starts a sweep when a source's file, policy file or MCP resource changes. A change does
// not say which items it touched, and settled items may be among them.
type watcher struct {
	*Sources
	settings config.Settings
	// changed holds at most one change, which is how a burst is merged.
	changed chan struct{}
	// sweeping is set from when a change is taken until its sweep has ended.
	sweeping atomic.Bool
	cancel   context.CancelFunc
	done     sync.WaitGroup
}

// watch starts from a source's last run, which is zero if it has had none.
func (w *Sources) watch(ctx context.Context, s config.Settings, last ledger.Run) *watcher {
	watcher := &watcher{Sources: w, settings: s, changed: make(chan struct{}, 1)}
	ctx, watcher.cancel = context.WithCancel(ctx)
	for _, path := range s.Files() {
		watcher.done.Go(func() { watcher.watchFile(ctx, path, last) })
	}
	if s.Source.Watch != "" {
		watcher.done.Go(func() { watcher.watchResource(ctx) })
	}
	watcher.done.Go(func() { watcher.tend(ctx) })
	watcher.done.Go(func() { watcher.sweepOnChange(ctx) })
	return watcher
}

func (w *watcher) stop() {
	w.cancel()
	w.done.Wait()
}

func (w *watcher) note() {
	select {
	case w.changed <- struct{}{}:
	default:
	}
}

// watchFile also catches a change made while nothing was watching: a file newer than the last run.
func (w *watcher) watchFile(ctx context.Context, path string, last ledger.Run) {
	var known table.Version
	if info, err := os.Stat(path); err == nil && (changedAt(path, info).Before(last.StartedAt) || (last.ID == 0 && !w.settings.IsFile())) {
		known = table.Version{Size: info.Size(), Modified: info.ModTime()}
	}
	table.WatchFrom(ctx, path, known, func(table.Version) { w.note() })
}

func (w *watcher) watchResource(ctx context.Context) {
	record := func(fault schemas.Fault) {
		if err := w.app.Health.Watching(ctx, w.settings.Name, fault); err != nil && ctx.Err() == nil {
			w.app.Log.WarnContext(ctx, "cannot record whether the source is watched", "source", w.settings.Name, "error", err)
		}
	}
	client, err := w.app.Sources.Client(w.settings)
	if err != nil {
		record(read.Unreadable(w.settings, err))
		return
	}
	client.Watch(ctx, func() { w.note(); record(schemas.Fault{}) }, record)
}

// sweepOnChange lets a sweep finish what it read before the next takes the newest. A file that is
// rewritten all the time, or a busy system, would otherwise never be read to its end.
func (w *watcher) sweepOnChange(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-w.changed:
		}
		if err := w.sweep(ctx); err != nil && ctx.Err() == nil {
			w.app.Log.WarnContext(ctx, "a change was seen, but a sweep could not be started; trying again", "source", w.settings.Name, "error", err)
			w.note()
		}
		pause(ctx, sweepGap)
	}
}

func (w *watcher) sweep(ctx context.Context) error {
	w.sweeping.Store(true)
	defer w.sweeping.Store(false)
	runs, err := w.app.Ledger.Runs(ctx, w.settings.Name, 1)
	if err != nil {
		return err
	}
	if len(runs) > 0 && runs[0].State == schemas.Running {
		_, _ = w.starter.Wait(ctx, runs[0].WorkflowID) // however it ends, the change is still to be read
	}
	select {
	case <-w.changed: // this sweep will read that too
	default:
	}
	id, err := w.starter.Start(ctx, w.settings.Name)
	if err != nil {
		return err
	}
	w.app.Log.InfoContext(ctx, "a change started a sweep", "source", w.settings.Name, "workflow", id)
	_, _ = w.starter.Wait(ctx, id) // the run logs how it ended
	return nil
}

// pause reports whether ctx is still alive afterwards.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
