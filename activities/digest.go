package activities

import (
	"context"

	"github.com/replenish/replenish/schemas"
)

// SendDigest posts whatever has not been told yet. A worker with no alerts configured posts nothing.
func (a *Activities) SendDigest(ctx context.Context) (_ schemas.Sent, err error) {
	defer a.attend(ctx)(&err)
	if a.Alerts == nil {
		return schemas.Sent{}, nil
	}
	return a.Alerts.Send(ctx)
}
