package exchange

import (
	"context"
	"log/slog"
	"time"

	"github.com/replenish/replenish/schemas"
)

// signalTimeout is how long Temporal gets to take a signal before the sender is told to retry.
const signalTimeout = 20 * time.Second

// Notify sends fresh-snapshot. No items means every held item.
type Notify func(context.Context, schemas.SourceName, []schemas.Item) error

// Send keeps why it failed for the log, since that may name our own hosts.
func (n Notify) Send(ctx context.Context, log *slog.Logger, source schemas.SourceName, items []schemas.Item) error {
	ctx, cancel := context.WithTimeout(ctx, signalTimeout)
	defer cancel()
	if err := n(ctx, source, items); err != nil {
		log.WarnContext(ctx, "Temporal did not take a signal", "source", source, "error", err)
		return Refuse(schemas.RefusedUnavailable, "Temporal did not take the signal. Try again in a moment.")
	}
	return nil
}
