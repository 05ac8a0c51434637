package handin

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

// lookUp holds what a list's rows are about, read at one go.
type lookUp struct {
	*worklist.Worklist
	decisions map[schemas.DecisionID]*schemas.Decision
	entries   map[schemas.SKU][]worklist.Entry
}

func (l List) lookUp(ctx context.Context, w *worklist.Worklist) (found lookUp, err error) {
	var ids []schemas.DecisionID
	var skus []schemas.SKU
	for _, row := range l.Rows {
		if skus = append(skus, row.spellings()...); row.Decision != 0 {
			ids = append(ids, row.Decision)
		}
	}
	found.Worklist = w
	if found.decisions, err = w.Ledger.Decisions(ctx, ids); err == nil {
		found.entries, err = w.BySKU(ctx, skus)
	}
	return found, err
}

// longestCode is that of the longest barcode.
const longestCode = 14

// spellings are the SKUs that a row may have had. A supplier's CSV sheet has no IDs, and a spreadsheet that
// opens it drops the zeros from 007.
func (r Row) spellings() []schemas.SKU {
	all := []schemas.SKU{r.SKU}
	if r.Decision == 0 && !r.Dated.IsZero() && r.SKU != "" && r.SKU[0] != '0' && strings.Trim(string(r.SKU), "0123456789") == "" {
		for sku := "0" + r.SKU; len(sku) <= longestCode; sku = "0" + sku {
			all = append(all, sku)
		}
	}
	return all
}

// unpadded is what tells apart two rows whose SKUs may have become the same.
func (r Row) unpadded() string {
	if len(r.spellings()) == 1 {
		return ""
	}
	return r.Description
}

// entry leaves to Find any row that it cannot place.
func (f lookUp) entry(ctx context.Context, r Row) (worklist.Entry, error) {
	d := f.decisions[r.Decision]
	var found []worklist.Entry
	for _, sku := range r.spellings() {
		found = append(found, f.entries[sku]...)
	}
	found = slices.DeleteFunc(found, func(e worklist.Entry) bool {
		if r.Decision != 0 && (d == nil || d.Item != e.Item || d.Source != e.Source) {
			return true
		}
		return e.Dropped || r.Location != nil && *r.Location != e.Location || r.Decision == 0 && r.Source != "" && r.Source != e.Source
	})
	if last := len(found) - 1; last > 0 && found[0].SKU != found[last].SKU {
		named := slices.DeleteFunc(slices.Clone(found), func(e worklist.Entry) bool { return schemas.Printable(e.Name) != r.Description })
		if len(named) != 1 {
			return worklist.Entry{}, fmt.Errorf("%w: the row may be for %s or %s, since a spreadsheet drops zeros; hand in the xlsx sheet, or take it by name",
				worklist.ErrAmbiguous, found[0].SKU, found[last].SKU)
		}
		found = named
	}
	if len(found) == 1 {
		return found[0], nil
	}
	return r.Find(ctx, f.Worklist)
}
