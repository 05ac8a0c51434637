package web

import (
	"context"
	"net/http"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/worklist"
)

// chasePageSize is large, so that one call to a supplier seldom needs two pages.
const chasePageSize = 150

func (s *server) chase(w http.ResponseWriter, r *http.Request) error {
	var v struct {
		listView
		Groups []worklist.Chasing
	}
	err := s.readList(r, toChase, &v.listView, func(ctx context.Context, f ledger.Filter, at cursor) (err error) {
		var page window
		if page, v.pages, err = s.read(ctx, f, at, chasePageSize); err == nil {
			v.Groups, err = s.Worklist.Chase(ctx, page.Entries)
		}
		return err
	})
	if err != nil {
		return err
	}
	if !v.Filtered {
		v.Total = v.Late
	}
	return s.render(w, http.StatusOK, "chase.html", v)
}

// firstToChase finds what goes above the first page of what is to order.
func (s *server) firstToChase(ctx context.Context, f ledger.Filter, at cursor) (present.Chase, error) {
	if at != (cursor{}) {
		return present.Chase{}, nil
	}
	f.Limit = chaseRows
	return present.ToChase(ctx, s.Worklist, f)
}
