package web

import (
	"net/http"
	"slices"
	"strings"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

// draft is what a planner had typed and ticked in a form, and its action did not use. The page
// that follows shows it again.
type draft struct {
	// rows go by item, which may have a new decision by then.
	rows  map[ledger.ItemID]typed
	takes map[ledger.TakeID]typed
	// Due and Ref are kept while there is a selection, or a correction, that they belong to.
	Due, Ref string
}

// typed is the state of a quantity field, and of its row's tick.
type typed struct {
	// Key ends the names of its fields.
	Key, Quantity      string
	Picked, Questioned bool
}

func (s *server) draftOf(r *http.Request, said notice) draft {
	d := draft{rows: map[ledger.ItemID]typed{}, takes: map[ledger.TakeID]typed{}}
	form, looked := r.PostForm, 0
	for name := range form {
		key, ok := strings.CutPrefix(name, "quantity.")
		if !ok || slices.Contains(said.acted, key) {
			continue
		}
		field := typed{Quantity: schemas.Clip(form.Get(name), 100), Picked: slices.Contains(form["pick"], key), Questioned: slices.Contains(said.questioned, key)}
		if field.Quantity == form.Get("offered."+key) && !field.Picked {
			continue
		}
		if looked++; looked > pageSize {
			break
		}
		var take ledger.TakeID
		if take.UnmarshalText([]byte(key)) == nil {
			d.takes[take] = field
		} else if e, err := s.entry(r.Context(), key); err == nil {
			// What was only offered gives way to what is offered now.
			if field.Quantity == form.Get("offered."+key) {
				field.Quantity = string(e.ToOrder)
			}
			d.rows[e.ID] = field
		}
		if field.Picked || take != 0 {
			d.Due, d.Ref = schemas.Clip(form.Get("due"), 20), schemas.Clip(form.Get("ref"), 100)
		}
	}
	return d
}

// Row returns an entry's quantity field.
func (d draft) Row(e worklist.Entry) typed {
	field, kept := d.rows[e.ID]
	if field.Key = e.Decision.String(); !kept {
		field.Quantity = string(e.ToOrder)
	}
	return field
}

// Take returns a take's quantity field. Picked means that its correction was refused.
func (d draft) Take(take ledger.Take) typed {
	field, kept := d.takes[take.ID]
	if field.Key, field.Picked = take.ID.String(), kept; !kept {
		field.Quantity = string(take.Quantity)
	}
	return field
}
