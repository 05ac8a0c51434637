package connect

import (
	"context"
	"log/slog"
	"time"

	"github.com/replenish/replenish/internal/app"
)

// untilDone falls silent when a session ends. The SDK logs each call that a stop cuts short as an
// error, although the next worker simply repeats it.
type untilDone struct {
	slog.Handler
	done <-chan struct{}
}

func (h untilDone) Enabled(ctx context.Context, level slog.Level) bool {
	select {
	case <-h.done:
		return false
	default:
		return h.Handler.Enabled(ctx, level)
	}
}

func (h untilDone) WithAttrs(attrs []slog.Attr) slog.Handler {
	return untilDone{h.Handler.WithAttrs(attrs), h.done}
}

// reportFullDisk says why work has stalled, in whichever process the writes are failing.
func (s *Session) reportFullDisk(ctx context.Context) {
	for wasFull := false; sleep(ctx, time.Second) == nil; {
		err := app.CheckRoom(s.app.Dir)
		if full := err != nil; full && !wasFull {
			s.app.Log.ErrorContext(ctx, err.Error()+". Work carries on when there is room")
		} else if wasFull && !full {
			s.app.Log.InfoContext(ctx, "there is room on the disk again")
		}
		wasFull = err != nil
	}
}
