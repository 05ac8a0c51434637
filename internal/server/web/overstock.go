package web

import (
	"context"
	"net/http"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/worklist"
)

func (s *server) overstock(w http.ResponseWriter, r *http.Request) error {
	var v struct {
		listView
		Over worklist.Overstock
	}
	err := s.readList(r, overstocked, &v.listView, func(ctx context.Context, f ledger.Filter, at cursor) (err error) {
		f.Offset, f.Limit = max(0, at.Skipped), pageSize
		if v.Over, err = s.Worklist.Overstock(ctx, f); err == nil && f.Offset > 0 && f.Offset >= v.Over.Lines {
			f.Offset = 0
			v.Over, err = s.Worklist.Overstock(ctx, f)
		}
		v.pages = counted("item", v.Over.Lines, at)
		return err
	})
	if err != nil {
		return err
	}
	return s.render(w, http.StatusOK, "overstock.html", v)
}
