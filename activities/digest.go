package activities

import (
	"context"

	"github.com/replenish/replenish/internal/present/alert"
)

// SendDigest posts whatever has not been told yet. A worker with no alerts configured posts nothing.
func (a *Activities) SendDigest(ctx context.Context) (sent alert.Sent, err error) {
	if a.Alerter == nil {
		return sent, nil
	}
	return run(ctx, a, func() (alert.Sent, error) { return a.Alerter.Send(ctx) })
}
