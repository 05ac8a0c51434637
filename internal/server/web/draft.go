package web

import (
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

// draft is what a planner had typed and ticked in a form, and its action did not use. The page
// that follows shows it again.
type draft struct {
	// rows go by item, which may have a new decision by then.
	rows  map[ledger.ItemID]typed
	takes map[ledger.TakeID]typed
	// Due and Ref are kept while there is a selection, an order or a correction that they belong to.
	Due, Ref string
}

// typed is the state of a quantity field, and of its row's tick.
type typed struct {
	// Key ends the names of its fields.
	Key, Quantity string
	Picked        bool
	// Questioned asks the planner to vouch for the quantity, and Sure is the answer.
	Questioned, Sure bool
}

func (s *server) draftOf(r *http.Request, said notice) (draft, error) {
	d, form := draft{rows: map[ledger.ItemID]typed{}, takes: map[ledger.TakeID]typed{}}, r.PostForm
	// A supplier's order may have been sent as it stood, so all of it is kept as it was shown.
	whole := form.Has("whole")
	// A row that is as it would be offered anyway is not kept. In an order, only a top-up starts unticked.
	untouched := map[bool]string{false: "offered.", true: "topup."}[whole]
	keepTerms, fields := whole, map[schemas.DecisionID]typed{}
	for name := range form {
		key, ok := strings.CutPrefix(name, "quantity.")
		if !ok || slices.Contains(said.acted, key) || len(fields)+len(d.takes) == maxRows {
			continue
		}
		field := typed{Key: key, Quantity: schemas.Clip(form.Get(name), 100), Picked: slices.Contains(form["pick"], key), Questioned: slices.Contains(said.questioned, key)}
		field.Sure = form.Has("sure."+key) && form.Get("sure."+key) == field.Quantity
		var take ledger.TakeID
		if take.UnmarshalText([]byte(key)) == nil {
			d.takes[take], keepTerms = field, true
		} else if id, err := parseID(key); err == nil && (field.Picked || field.Quantity != form.Get(untouched+key)) {
			fields[id], keepTerms = field, keepTerms || field.Picked
		}
	}
	if keepTerms {
		d.Due, d.Ref = schemas.Clip(form.Get("due"), 20), schemas.Clip(form.Get("ref"), 100)
	}
	entries, err := s.Worklist.ByDecision(r.Context(), slices.Collect(maps.Keys(fields)))
	for id, e := range entries {
		field := fields[id]
		// In a list, what was only offered gives way to what is offered now.
		if !whole && field.Quantity == form.Get("offered."+field.Key) {
			field.Quantity = string(e.ToOrder)
		}
		// Someone has ordered it meanwhile, so it must be ticked anew.
		if whole && e.LastTake != 0 && form.Get("take."+field.Key) != e.LastTake.String() {
			field.Picked = false
		}
		d.rows[e.ID] = field
	}
	return d, err
}

// row is a line of a form, with its quantity field.
type row struct {
	worklist.Line
	Field typed
}

func (d draft) row(line worklist.Line, picked bool) *row {
	field, kept := d.rows[line.ID]
	if !kept {
		field = typed{Quantity: string(line.Units), Picked: picked}
	}
	field.Key = line.Decision.String()
	return &row{line, field}
}

// Row returns an entry as a line of a form.
func (d draft) Row(e worklist.Entry) *row { return d.row(e.Line(), false) }

// Worth spells the value of the line as it was offered.
func (r *row) Worth() string { return present.Amount(r.Value(), r.Price.Currency) }

// Take returns a take's quantity field. Picked means that its correction was refused.
func (d draft) Take(take ledger.Take) typed {
	field, kept := d.takes[take.ID]
	if field.Key, field.Picked = take.ID.String(), kept; !kept {
		field.Quantity = string(take.Quantity)
	}
	return field
}
