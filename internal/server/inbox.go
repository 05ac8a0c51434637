package server

import (
	"context"
	"time"

	"github.com/replenish/replenish/internal/server/upload"
	"github.com/replenish/replenish/internal/server/watch"
	"github.com/replenish/replenish/starter"
)

// openInbox takes the page's uploads. It first deletes those that an earlier process left unused.
func (s *Server) openInbox(ctx context.Context, client *starter.Client, watching *watch.Sources) (*upload.Inbox, error) {
	inbox := &upload.Inbox{App: s.App, Start: client.StartWith, Aside: watching.Aside, Zone: time.Local}
	return inbox, inbox.Tidy(ctx)
}
