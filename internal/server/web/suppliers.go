package web

import (
	"context"
	"net/http"
	"slices"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/worklist"
)

// first shows who to order from. With a filter, or where no item names a supplier, it lists the items.
func (s *server) first(w http.ResponseWriter, r *http.Request) error {
	named, _, err := s.menus.read(r.Context(), s.Worklist.Ledger)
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
		all, err := s.suppliersOf(ctx, f)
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

// suppliersOf lets a search pick whole orders, since part of one cannot be set against a minimum.
func (s *server) suppliersOf(ctx context.Context, f ledger.Filter) ([]worklist.Supplier, error) {
	found, err := s.Worklist.Suppliers(ctx, f)
	if err != nil || f.Search == "" {
		return found, err
	}
	key := func(one worklist.Supplier) [2]string {
		return [2]string{string(one.Source), string(policy.KeyOf(one.Name))}
	}
	picked := map[[2]string]bool{}
	for _, one := range found {
		picked[key(one)] = true
	}
	f.Search = ""
	all, err := s.Worklist.Suppliers(ctx, f)
	return slices.DeleteFunc(all, func(one worklist.Supplier) bool { return !picked[key(one)] }), err
}
