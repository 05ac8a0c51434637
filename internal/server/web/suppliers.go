package web

import (
	"context"
	"net/http"
	"slices"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/worklist"
)

// first shows who to order from. With a filter, or where no item names a supplier, it lists the items.
func (s *server) first(w http.ResponseWriter, r *http.Request) error {
	named, err := s.Worklist.Ledger.Suppliers(r.Context(), 1)
	if err != nil {
		return err
	}
	if query := r.URL.Query(); len(named) == 0 || query.Has(cursorParameter) || slices.ContainsFunc(filterParameters, query.Has) {
		return s.open(w, r)
	}
	return s.suppliers(w, r)
}

func (s *server) open(w http.ResponseWriter, r *http.Request) error {
	return s.entries(toOrder, "open.html", func(f frame) int { return f.Open })(w, r)
}

func (s *server) suppliers(w http.ResponseWriter, r *http.Request) error {
	var v struct {
		listView
		Rows  []worklist.Supplier
		Chase present.Chase
	}
	err := s.readList(r, bySupplier, &v.listView, func(ctx context.Context, f ledger.Filter, at cursor) error {
		all, err := s.Worklist.Suppliers(ctx, f)
		if v.Rows, v.pages = pageOf("supplier", all, at); err == nil {
			v.Chase, err = s.firstToChase(ctx, f, at)
		}
		return err
	})
	if err != nil {
		return err
	}
	return s.render(w, http.StatusOK, "suppliers.html", v)
}
