package web

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

const (
	pageSize = 50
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
	Query url.Values
	// Filtered is true when the planner has narrowed the view.
	Filtered bool
	Entries  []worklist.Entry
	// Entries are numbers First to Last of Total.
	First, Last, Total   int
	Previous, Next       string
	CSV, XLSX            string
	Suppliers, Locations []string
	Meanings             []schemas.Meaning
}

func (s *server) list(l listing) handler {
	return func(w http.ResponseWriter, r *http.Request) (err error) {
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
		page, pageErr := whole(r.URL.Query(), "page", 1, 1, maxOffset/pageSize)
		if err := cmp.Or(filterErr, pageErr); err != nil {
			return err
		}
		if v.frame, err = s.frame(r, l.path, l.title); err != nil {
			return err
		}
		if page, err = s.readPage(r.Context(), &v, l, filter, page); err != nil {
			return err
		}
		if page > 1 {
			v.Previous = address(l.path, v.Query, l.always, "", "page", strconv.Itoa(page-1))
		}
		if v.Last < v.Total {
			v.Next = address(l.path, v.Query, l.always, "", "page", strconv.Itoa(page+1))
		}
		v.CSV, v.XLSX = address("/download/csv", v.Query), address("/download/xlsx", v.Query)
		if l == toOrder {
			if err := s.readChoices(r.Context(), &v); err != nil {
				return err
			}
		}
		return s.render(w, http.StatusOK, l.template, v)
	}
}

// readPage returns the page that it read: the last, if the one asked for has been emptied.
func (s *server) readPage(ctx context.Context, v *listView, l listing, filter ledger.Filter, page int) (_ int, err error) {
	// Counting reads as much as listing does, and the frame has the counts of whole views already.
	v.Total = map[listing]int{toOrder: v.Open, taken: v.Taken, snoozed: v.Snoozed, allItems: v.Items}[l]
	if v.Filtered {
		if v.Total, err = s.Worklist.Count(ctx, filter); err != nil {
			return 0, err
		}
	}
	if v.Total == 0 {
		return 1, nil
	}
	page = min(page, (v.Total-1)/pageSize+1)
	filter.Offset, filter.Limit = (page-1)*pageSize, pageSize
	v.Entries, err = ledger.Collect(s.Worklist.List(ctx, filter))
	v.First, v.Last = filter.Offset+1, filter.Offset+len(v.Entries)
	return page, err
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

// Stale reports whether an entry's stock is past its source's limit now. Its decision stands.
func (v listView) Stale(e worklist.Entry) bool {
	for _, source := range v.Sources {
		if source.Source == e.Source {
			return e.Age > source.MaxAge.Std()
		}
	}
	return false
}
