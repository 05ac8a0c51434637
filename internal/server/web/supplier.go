package web

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/present/export"
	"github.com/replenish/replenish/internal/present/phrase"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

const (
	// draftRows is how many of a supplier's lines can be edited at once.
	draftRows = 250
	// foundRows is how many of its other items a search offers.
	foundRows = 10
)

type supplierView struct {
	frame
	Order worklist.Draft
	Query url.Values
	// Others are the items that the planner has looked for, or added.
	Lines, TopUps, Others []*row
	Sum                   sum
	Doubts                []string
}

// lineTable is one of an order's tables. All labels the box that ticks every row.
type lineTable struct {
	Rows []*row
	All  string
	Sums map[string]rowSum
}

func (v supplierView) Table(rows []*row, all string) lineTable {
	return lineTable{rows, all, v.Sum.Rows}
}

// sum is what the ticked lines of an order come to, in words.
type sum struct {
	Total   string `json:"total"`
	Minimum string `json:"minimum"`
	Short   bool   `json:"short"`
	// Rows go by their fields' key.
	Rows map[string]rowSum `json:"rows"`
}

type rowSum struct {
	Value string `json:"value"`
	Packs string `json:"packs"`
}

// supplierFilter picks a supplier's items. An empty name means those that have none.
func supplierFilter(query url.Values) (ledger.Filter, error) {
	f, err := filterOf(url.Values{"source": query["source"], "location": query["location"], "supplier": query["name"]})
	f.Supplier = new(query.Get("name"))
	return f, err
}

// supplier shows the order that could be sent to one supplier.
func (s *server) supplier(w http.ResponseWriter, r *http.Request) (err error) {
	v := supplierView{Query: r.URL.Query()}
	f, err := supplierFilter(v.Query)
	if err != nil {
		return err
	}
	var reads errgroup.Group
	reads.Go(func() (err error) {
		v.frame, err = s.frame(r, "/", present.SupplierName(*f.Supplier))
		return err
	})
	reads.Go(func() (err error) {
		v.Order, err = s.draftFor(r.Context(), f)
		return err
	})
	if err := reads.Wait(); err != nil {
		return err
	}
	for _, line := range v.Order.Open {
		v.Lines = append(v.Lines, v.Draft.row(line, true))
	}
	for _, line := range v.Order.TopUps {
		v.TopUps = append(v.TopUps, v.Draft.row(line, false))
	}
	if err := s.readOthers(r.Context(), &v, f); err != nil {
		return err
	}
	for _, doubt := range present.DraftDoubts(v.Order) {
		v.Doubts = append(v.Doubts, reworded(doubt))
	}
	v.Sum = sumOf(v.Order.Supplier, slices.Concat(v.Lines, v.TopUps, v.Others))
	return s.render(w, http.StatusOK, "supplier.html", v)
}

// draftFor gives an empty draft for a supplier that has nothing left to order.
func (s *server) draftFor(ctx context.Context, f ledger.Filter) (worklist.Draft, error) {
	f.Limit = draftRows
	d, err := s.Worklist.Draft(ctx, f)
	switch {
	case errors.Is(err, worklist.ErrUnknownSupplier):
		return worklist.Draft{Supplier: worklist.Supplier{Source: f.Source, Name: *f.Supplier}}, nil
	case errors.Is(err, worklist.ErrAmbiguous):
		return d, refuse(http.StatusBadRequest, "Several sources order from that supplier. Choose one under To order.")
	}
	return d, err
}

// readOthers finds the supplier's other items that were ticked, and those that a search finds.
func (s *server) readOthers(ctx context.Context, v *supplierView, f ledger.Filter) error {
	listed := map[ledger.ItemID]bool{}
	for _, row := range slices.Concat(v.Lines, v.TopUps) {
		listed[row.ID] = true
	}
	ticked, sought := f, f
	for id, field := range v.Draft.rows {
		if field.Picked && !listed[id] {
			ticked.Only = append(ticked.Only, id)
		}
	}
	sought.Search, sought.Limit = strings.TrimSpace(v.Query.Get("add")), len(listed)+foundRows
	for _, wanted := range []ledger.Filter{ticked, sought} {
		if wanted.Only == nil && wanted.Search == "" {
			continue
		}
		for e, err := range s.Worklist.List(ctx, wanted) {
			if err != nil {
				return err
			}
			if !listed[e.ID] && len(v.Others) < len(ticked.Only)+foundRows {
				listed[e.ID], v.Others = true, append(v.Others, v.Draft.Row(e))
			}
		}
	}
	return nil
}

// sumOf adds up rows as they are typed. A quantity that cannot be read counts for nothing.
func sumOf(supplier worklist.Supplier, rows []*row) sum {
	all := sum{Rows: map[string]rowSum{}}
	var ticked []worklist.Line
	for _, shown := range rows {
		r := *shown
		r.Units, _ = readQuantity(r.Field.Quantity, r.Item, r.Units)
		if all.Rows[r.Field.Key] = (rowSum{}); !r.Units.Given() {
			continue
		}
		_, whole := r.Pack.Count(r.Units)
		packs := cmp.Or(phrase.If(!whole && r.Pack.Size.Given(), "splits a "+r.Pack.Name), present.Packs(r.Entry, r.Units))
		if all.Rows[r.Field.Key] = (rowSum{r.Worth(), packs}); r.Field.Picked {
			ticked = append(ticked, r.Line)
		}
	}
	if all.Total = "No line is ticked"; ticked != nil {
		supplier = supplier.With(ticked)
		all.Total, all.Minimum, all.Short = present.TotalWords(supplier.Total), present.MinimumWords(supplier), supplier.Short()
	}
	return all
}

// draftTotal lets the page's script show what an order comes to while it is being edited.
func (s *server) draftTotal(w http.ResponseWriter, r *http.Request) error {
	f, err := supplierFilter(r.PostForm)
	if err != nil {
		return err
	}
	var keys []string
	for name := range r.PostForm {
		if key, ok := strings.CutPrefix(name, "quantity."); ok {
			keys = append(keys, key)
		}
	}
	ids, err := parseIDs(keys)
	if err != nil {
		return err
	}
	entries, entriesErr := s.Worklist.ByDecision(r.Context(), ids)
	suppliers, suppliersErr := s.Worklist.Suppliers(r.Context(), f)
	if err := cmp.Or(entriesErr, suppliersErr); err != nil {
		return err
	}
	var rows []*row
	for id, e := range entries {
		key := id.String()
		rows = append(rows, &row{worklist.Line{Entry: e, Units: shownQuantity(r, key)}, typed{Key: key, Quantity: r.PostForm.Get("quantity." + key), Picked: slices.Contains(r.PostForm["pick"], key)}})
	}
	w.Header().Set("Content-Type", "application/json")
	return json.NewEncoder(w).Encode(sumOf(append(suppliers, worklist.Supplier{})[0], rows))
}

// findMore looks for other items to add to an order, and keeps what has been typed.
func (s *server) findMore(r *http.Request) (notice, error) {
	form := r.PostForm
	return notice{next: address("/supplier", nil, "source", form.Get("source"), "name", form.Get("name"), "location", form.Get("location"), "add", schemas.Clip(form.Get("add"), 200))}, nil
}

// soundOrder reads a supplier's order. It is sent and recorded whole, so it has no lines if any would be refused.
func (s *server) soundOrder(r *http.Request, said *notice) ([]worklist.Wanted, error) {
	wanted, _, err := s.wanted(r, said)
	if err != nil {
		return nil, err
	}
	result, err := s.Worklist.Rehearse(r.Context(), wanted, s.signature(r))
	for _, receipt := range result.Receipts {
		if receipt.Refusal != nil {
			_ = said.refuse(receipt.Refusal, "") // It is no failure.
		}
	}
	if err != nil || said.Refused != nil {
		return nil, err
	}
	return wanted, nil
}

// recordDraft records the ticked lines as one order, and goes on to it.
func (s *server) recordDraft(r *http.Request) (said notice, err error) {
	wanted, err := s.soundOrder(r, &said)
	if wanted == nil {
		return said, err
	}
	result, err := s.Worklist.TakeAll(r.Context(), wanted, s.signature(r))
	if i := slices.IndexFunc(result.Receipts, func(r worklist.Receipt) bool { return r.Refusal == nil }); i >= 0 {
		said.next = orderLink("/order", orderOf(result.Receipts[i].Entry, result.Receipts[i].Take))
	}
	err = said.report(result, err, nil, s.Zone)
	return said, err
}

// draftSheet gives the ticked lines as the sheet to send. It records nothing.
func (s *server) draftSheet(w http.ResponseWriter, r *http.Request) error {
	var said notice
	wanted, err := s.soundOrder(r, &said)
	if err != nil {
		return err
	}
	if wanted == nil {
		return s.goBack(w, r, said)
	}
	d := worklist.Draft{Supplier: worklist.Supplier{Name: r.PostForm.Get("name")}}
	for _, one := range wanted {
		d.Open = append(d.Open, worklist.Line{Entry: one.Entry, Units: one.Quantity})
	}
	return s.sendSheet(w, r, export.DraftSheet(d, false, wanted[0].Terms, s.Worklist.Now()))
}

// wholeSheet gives all of a supplier's lines as they are recommended, however many they are.
func (s *server) wholeSheet(w http.ResponseWriter, r *http.Request) error {
	f, err := supplierFilter(r.URL.Query())
	if err != nil {
		return err
	}
	d, err := s.Worklist.Draft(r.Context(), f)
	if worklist.Refused(err) {
		return refuse(http.StatusNotFound, "There is nothing to order from that supplier.")
	} else if err != nil {
		return err
	}
	return s.sendSheet(w, r, export.DraftSheet(d, false, worklist.Terms{}, s.Worklist.Now()))
}
