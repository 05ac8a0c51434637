package web

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/schemas"
)

const (
	pageSize = 50
	// chaseRows is how many items to chase are shown above those to order.
	chaseRows = 5
)

// listing is one of the views that can be filtered.
type listing struct {
	path, tab, title string
	// always and is are the parameter and the value that make the view, and its download, what it is.
	always, is string
}

var (
	bySupplier  = listing{"/suppliers", "/", "Who to order from", viewParameter, suppliersView}
	toOrder     = listing{"/open", "/", "Still to order", "open", "true"}
	ordered     = listing{"/taken", "/taken", "Ordered", "taken", "true"}
	toChase     = listing{"/chase", "/chase", "To chase", "chase", "true"}
	heldItems   = listing{"/held", "/held", "Needs attention", "outcome", string(schemas.Hold)}
	allItems    = listing{"/items", "/items", "All items", viewParameter, ""}
	overstocked = listing{"/overstock", "/items", "Overstock", viewParameter, overstockView}
	snoozed     = listing{"/snoozed", "/items", "Snoozed", "snoozed", "true"}
)

// listView is what every listing shows around its rows.
type listView struct {
	frame
	pages
	Query url.Values
	// Filtered is true when the planner has narrowed the view.
	Filtered             bool
	Suppliers, Locations []string
	Meanings             []schemas.Meaning
}

// readList fills a view, and has its rows read meanwhile.
func (s *server) readList(r *http.Request, l listing, v *listView, rows func(context.Context, ledger.Filter, cursor) error) error {
	v.Query, v.Meanings = url.Values{}, schemas.Meanings
	for name, values := range r.URL.Query() {
		if slices.Contains(filterParameters, name) && name != l.always {
			v.Query[name], v.Filtered = values, v.Filtered || values[0] != ""
		}
	}
	v.Query.Set(l.always, l.is)
	filter, filterErr := filterOf(v.Query)
	at, cursorErr := cursorOf(r.URL.Query())
	if err := cmp.Or(filterErr, cursorErr); err != nil {
		return err
	}

	// Each of these may read every item, so they go side by side.
	var reads errgroup.Group
	reads.Go(func() (err error) {
		v.frame, err = s.frame(r, l.tab, l.title)
		v.Path = l.path
		return err
	})
	reads.Go(func() error {
		suppliers, locations, err := s.menus.read(r.Context(), s.Worklist.Ledger)
		v.Suppliers, v.Locations = including(suppliers, v.Query.Get("supplier")), including(locations, v.Query.Get("location"))
		return err
	})
	reads.Go(func() error { return rows(r.Context(), filter, at) })
	return reads.Wait()
}

// Page returns the address of another page of the same list.
func (v listView) Page(at *cursor) string {
	return address(v.Path, v.Query, cursorParameter, at.String())
}

// Alike returns the address of another list, or of a part of one, under the same menus.
func (v listView) Alike(path string, pairs ...string) string {
	return address(path, url.Values{"source": v.Query["source"], "supplier": v.Query["supplier"], "location": v.Query["location"], "search": v.Query["search"]}, pairs...)
}

// Unshown returns the view's filters that have no control, which its form must send all the same.
func (v listView) Unshown() map[string]string {
	shown := map[string]bool{
		"search": true, "source": true, "supplier": true, "location": true,
		"reason": v.Path == allItems.path, "urgent": v.HasUrgent(),
	}
	unshown := map[string]string{}
	for name := range v.Query {
		if value := v.Query.Get(name); !shown[name] && value != "" {
			unshown[name] = value
		}
	}
	return unshown
}

// HasUrgent reports whether the view offers to show only what is urgent.
func (v listView) HasUrgent() bool { return v.Path == toOrder.path || v.Path == allItems.path }

// entriesView is a page of items.
type entriesView struct {
	listView
	window
	Chase present.Chase
}

// entries returns the handler of a list of items. Total gives its length when it is not filtered.
func (s *server) entries(l listing, template string, total func(frame) int) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		var v entriesView
		err := s.readList(r, l, &v.listView, func(ctx context.Context, f ledger.Filter, at cursor) (err error) {
			if v.window, v.pages, err = s.read(ctx, f, at, pageSize); err != nil || l != toOrder {
				return err
			}
			// Only what is to order is cheap enough to count again under a filter.
			if v.Filtered {
				if v.Total, err = s.Worklist.Count(ctx, f); err != nil {
					return err
				}
			}
			v.Chase, err = s.firstToChase(ctx, f, at)
			return err
		})
		if err != nil {
			return err
		}
		if !v.Filtered {
			v.Total = total(v.frame)
		}
		return s.render(w, http.StatusOK, template, v)
	}
}
