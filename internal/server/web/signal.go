package web

import (
	"context"
	"net/http"

	"github.com/replenish/replenish/internal/server/exchange"
	"github.com/replenish/replenish/schemas"
)

func (s *server) signal(ctx context.Context, source schemas.SourceName, items []schemas.Item) error {
	if err := exchange.Notify(s.Notify).Send(ctx, s.Log, source, items); err != nil {
		return refuse(http.StatusServiceUnavailable, "%v", err)
	}
	return nil
}
