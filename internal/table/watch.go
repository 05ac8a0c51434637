package table

import (
	"context"
	"path/filepath"
	"time"

	"github.com/fsnotify/fsnotify"
)

// pollInterval covers what sends no event: network folders, a symbolic link's target, a folder that
// was itself replaced.
const pollInterval = 2 * time.Second

// Watch calls changed whenever the file has been replaced or rewritten and has settled. It returns
// when ctx ends. The version that is there at the start is not a change.
func Watch(ctx context.Context, path string, changed func(Version)) {
	known, _ := stat(path)
	WatchFrom(ctx, path, known, changed)
}

// WatchFrom is Watch for a caller that has already read a version. Any other is a change.
func WatchFrom(ctx context.Context, path string, known Version, changed func(Version)) {
	var events <-chan fsnotify.Event
	var failures <-chan error
	// The folder is watched because a rename replaces the file. If that fails, the poll remains.
	if watcher, err := fsnotify.NewWatcher(); err == nil {
		defer func() { _ = watcher.Close() }()
		_ = watcher.Add(filepath.Dir(path))
		events, failures = watcher.Events, watcher.Errors
	}
	poll := time.NewTicker(pollInterval)
	defer poll.Stop()
	for {
		followWriters(path)
		if version, err := stat(path); err == nil && !version.Equal(known) {
			if version, err = Settle(ctx, path); err == nil && !version.Equal(known) {
				known = version
				changed(version)
			}
		}
		select {
		case <-ctx.Done():
			return
		case <-events:
		case <-failures:
		case <-poll.C:
		}
	}
}
