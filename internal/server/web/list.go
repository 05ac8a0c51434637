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
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

const (
	pageSize = 50
	// chaseRows is how many items to chase are shown above those to order.
	chaseRows = 5
	// maxChoices bounds a filter's menu. Search finds the rest.
	maxChoices = 500
)

// listing is one of the views that page through entries.
type listing struct {
	path, title, template string
	// always is the filter that makes the view what it is.
	always string
}

var (
	toOrder  = listing{"/", "To order", "order.html", "open"}
	taken    = listing{"/taken", "Taken", "taken.html", "taken"}
	snoozed  = listing{"/snoozed", "Snoozed", "snoozed.html", "snoozed"}
	allItems = listing{"/items", "All items", "items.html", ""}
)

type listView struct {
	frame
	window
	Query url.Values
	// Filtered is true when the planner has narrowed the view.
	Filtered bool
	// Total is 0 when it was not counted.
	Total                int
	Chase                present.Chase
	Suppliers, Locations []string
	Meanings             []schemas.Meaning
}

func (s *server) list(l listing) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		v := listView{Query: url.Values{}, Meanings: schemas.Meanings}
		for name, values := range r.URL.Query() {
			if slices.Contains(filterParameters, name) && name != l.always {
				v.Query[name], v.Filtered = values, v.Filtered || values[0] != ""
			}
		}
		if l.always != "" {
			v.Query.Set(l.always, "true")
		}
		filter, filterErr := filterOf(v.Query)
		at, cursorErr := cursorOf(r.URL.Query())
		if err := cmp.Or(filterErr, cursorErr); err != nil {
			return err
		}

		// Each of these may read every item, so they go side by side.
		var reads errgroup.Group
		reads.Go(func() (err error) {
			v.frame, err = s.frame(r, l.path, l.title)
			return err
		})
		reads.Go(func() error { return s.readEntries(r.Context(), &v, l, filter, at) })
		if err := reads.Wait(); err != nil {
			return err
		}
		if !v.Filtered {
			v.Total = map[listing]int{toOrder: v.Open, taken: v.Taken, snoozed: v.Snoozed, allItems: v.Items}[l]
		}
		return s.render(w, http.StatusOK, l.template, v)
	}
}

func (s *server) readEntries(ctx context.Context, v *listView, l listing, filter ledger.Filter, at cursor) (err error) {
	v.window, err = s.read(ctx, filter, at, pageSize)
	if err == nil && len(v.Entries) == 0 && at.ID != 0 {
		// The page has been emptied, as it is by taking its last items.
		v.window, err = s.read(ctx, filter, cursor{}, pageSize)
	}
	if err != nil || l != toOrder {
		return err
	}
	// Only what is to order is cheap enough to count again under a filter.
	if v.Filtered {
		if v.Total, err = s.Worklist.Count(ctx, filter); err != nil {
			return err
		}
	}
	if filter.Limit = chaseRows; at.ID == 0 {
		if v.Chase, err = present.ToChase(ctx, s.Worklist, filter); err != nil {
			return err
		}
	}
	return s.readChoices(ctx, v)
}

// Page returns the address of another page of the same list.
func (v listView) Page(at *cursor) string {
	return address(v.Tab, v.Query, cursorParameter, at.String())
}

// Showing says which of the entries the page has.
func (v listView) Showing() string {
	if v.Previous == nil && v.Next == nil {
		return schemas.Count(len(v.Entries), "item")
	}
	showing := "Items " + schemas.Grouped(v.Skipped+1) + " to " + schemas.Grouped(v.Skipped+len(v.Entries))
	if v.Total > 0 {
		showing += " of " + schemas.Grouped(v.Total)
	}
	return showing
}

// readChoices fills the menus, which always have what is chosen.
func (s *server) readChoices(ctx context.Context, v *listView) error {
	with := func(choices []string, chosen string) []string {
		if chosen != "" && !slices.Contains(choices, chosen) {
			return append(choices, chosen)
		}
		return choices
	}
	suppliers, suppliersErr := s.Worklist.Ledger.Suppliers(ctx, maxChoices)
	locations, locationsErr := s.Worklist.Ledger.Locations(ctx, maxChoices)
	v.Suppliers, v.Locations = with(suppliers, v.Query.Get("supplier")), with(locations, v.Query.Get("location"))
	return cmp.Or(suppliersErr, locationsErr)
}

// Mixed reports whether the page has entries of more than one source.
func (v listView) Mixed() bool {
	return slices.ContainsFunc(v.Entries, func(e worklist.Entry) bool { return e.Source != v.Entries[0].Source })
}

// AllToChase returns the address of everything to chase under the view's filters.
func (v listView) AllToChase() string {
	return address(allItems.path, v.Query, "open", "", "chase", "true")
}

// Unshown returns the view's filters that have no control, which its form must send all the same.
func (v listView) Unshown() map[string]string {
	shown := map[string]bool{
		"search": true, "source": true, "supplier": len(v.Suppliers) > 0, "location": len(v.Locations) > 0,
		"reason": v.Tab == allItems.path, "chase": v.Tab == allItems.path, "urgent": v.Tab == toOrder.path,
	}
	unshown := map[string]string{}
	for name := range v.Query {
		if !shown[name] {
			unshown[name] = v.Query.Get(name)
		}
	}
	return unshown
}
