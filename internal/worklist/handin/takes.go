package handin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/replenish/replenish/internal/table/notation"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

// Row is one line of an edited list.
type Row struct {
	// Where is "line 4" or "sheet X, row 4".
	Where, Sheet string
	// Name is as the file spells it, which a spreadsheet may have changed.
	worklist.Name
	// Sight is what the list showed. It is zero in a hand-made list.
	worklist.Sight
	// Terms have the quantity in Unit, if the row names one.
	worklist.Terms
	Unit, Description string
	// Dated is the end of the day on which the list was made, if it says.
	Dated time.Time
}

// inOwnUnit converts the row's quantity. A sheet's unit says how much it holds, so that an order for cases
// of 12 stays one if the item now comes in cases of 24.
func (r Row) inOwnUnit(e worklist.Entry) (schemas.Number, error) {
	if r.Unit == "" {
		return r.Quantity, nil
	}
	quantity, known := e.Pack.InOwnUnit(r.Quantity, r.Unit, e.UoM)
	switch packed := e.Pack.Size.Given() || r.Decision != 0; {
	case known && (packed || quantity == r.Quantity):
		return quantity, nil
	case !known && !packed && !strings.ContainsAny(r.Unit, "0123456789"):
		return r.Quantity, nil // it is another word for the stock's own
	}
	return "", fmt.Errorf("%s: %w of the stock's own unit, and it is not clear how many %q is; clear the row's unit, and write that number",
		e.Item, errUnit, schemas.Clip(r.Unit, 40))
}

var errUnit = worklist.Refusal("a take is a number")

// Find returns the row's item. The decision ID says which it is, but a row that plainly names
// another item is refused: it was copied and typed over, or comes from another ledger.
func (r Row) Find(ctx context.Context, w *worklist.Worklist) (worklist.Entry, error) {
	if r.Decision == 0 {
		return w.FindOne(ctx, r.Name)
	}
	e, err := w.FindByDecision(ctx, r.Decision)
	if err != nil {
		return e, err
	}
	sku := compareKeys(string(r.SKU), string(e.SKU))
	location := sameKey
	if r.Location != nil {
		location = compareKeys(*r.Location, e.Location)
	}
	likeness := max(sku, location)
	if likeness == perhapsMangled {
		if _, err := w.Find(ctx, r.Name); err == nil {
			likeness = otherKey
		} else if !errors.Is(err, worklist.ErrUnknownItem) {
			return e, err
		}
	}
	if likeness == otherKey {
		named := schemas.Item{SKU: r.SKU, Location: *cmp.Or(r.Location, new(""))}
		return e, fmt.Errorf("%w: the row names %s, but decision %s is about %s; clear its %s cell to go by the name",
			worklist.ErrAmbiguous, named, r.Decision, e.Item, ColumnDecision)
	}
	return e, nil
}

// likeness is how a key in a file compares with the one that was exported.
type likeness int

const (
	sameKey likeness = iota
	// perhapsMangled has the look of a date or a rounded number, as 3-4 or a barcode gets.
	perhapsMangled
	otherKey
)

var mangled = regexp.MustCompile(`^(?:\d(?:[.,]\d+)?[Ee]\+\d+|[\pL\d]{1,4}(?:[-/. ]+[\pL\d]{1,4}){1,2}(?:T[\d:.]+Z?)?)$`)

// looksNumeric matches the keys that a spreadsheet would not leave as text.
var looksNumeric = regexp.MustCompile(`(?i)^(?:[\d\s.,/:+E-]|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)+$`)

func compareKeys(written, exported string) likeness {
	exported = strings.TrimSpace(schemas.Printable(exported))
	if written == "" || written == exported || written == notation.Undefuse(exported) {
		return sameKey
	}
	if number, ok := notation.Point.Read(exported); ok {
		asPoint, _ := notation.Point.Read(written)
		asComma, _ := notation.Comma.Read(written)
		if number == asPoint || number == asComma {
			return sameKey
		}
	}
	if looksNumeric.MatchString(exported) && mangled.MatchString(written) {
		return perhapsMangled
	}
	return otherKey
}
