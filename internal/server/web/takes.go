package web

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/table/notation"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

// questionedFactor is what one zero too many makes of a quantity.
var questionedFactor = decimal.NewFromInt(10)

// mistyped is a field that cannot be used as it was typed.
type mistyped struct {
	error
	// questioned means that it could be, if the planner is sure.
	questioned bool
}

// quantityOf reads a quantity field, which held a figure when the page was shown. It takes either
// decimal mark, and questions ten times the usual quantity unless the planner has vouched for it.
func quantityOf(r *http.Request, key string, item schemas.Item, shown, usual schemas.Number) (schemas.Number, error) {
	typed := strings.TrimSpace(r.PostForm.Get("quantity." + key))
	if typed == string(shown) && shown.Given() {
		return shown, nil
	}
	asPoint, _ := notation.Point.Read(typed)
	asComma, _ := notation.Comma.Read(typed)
	quantity := cmp.Or(asPoint, asComma)
	switch {
	case !quantity.Decimal().IsPositive():
		// A quantity that was cleared must not fall back to the recommended one.
		return "", mistyped{error: fmt.Errorf("%s: the quantity must be a number, and more than zero", item)}
	case asComma.Given() && asComma != quantity:
		small, large := decimal.Min(asPoint.Decimal(), asComma.Decimal()), decimal.Max(asPoint.Decimal(), asComma.Decimal())
		return "", mistyped{error: fmt.Errorf("%s: %s could be read in two ways; type %s, or %s for the fraction", item, typed, large, small.StringFixed(4))}
	case usual.Given() && quantity.Decimal().GreaterThanOrEqual(usual.Decimal().Mul(questionedFactor)) && r.PostForm.Get("sure."+key) != typed:
		times := quantity.Decimal().Div(usual.Decimal()).Floor()
		return "", mistyped{fmt.Errorf("%s: %s is %s times the %s expected. If you mean it, tick Yes beside it and try again", item, quantity, times, usual), true}
	}
	return quantity, nil
}

func (s *server) due(r *http.Request) (time.Time, error) {
	day, err := s.date(r, "due")
	if day.IsZero() {
		return day, err
	}
	return worklist.DueOn(day), nil
}

func (s *server) take(r *http.Request) (notice, error) {
	due, err := s.due(r)
	if err != nil {
		return notice{}, err
	}
	return s.forPicked(r, "Took", func(p picked) (string, error) {
		id := p.shown.Decision.String()
		taking := worklist.Taking{Seen: p.shown, Signature: p.by}
		taking.Offered, _ = schemas.ParseNumber(r.PostForm.Get("offered." + id))
		// The due date and reference are the selection's, so a row that is not ticked has neither.
		if slices.Contains(r.PostForm["pick"], id) {
			taking.Due, taking.Ref = due, strings.TrimSpace(r.PostForm.Get("ref"))
		}
		var err error
		if taking.Quantity, err = quantityOf(r, id, p.Item, taking.Offered, p.Quantity); err != nil {
			return "", err
		}
		receipt, err := s.Worklist.Take(r.Context(), p.Entry, taking)
		return present.Done(receipt, s.Zone), err
	})
}

// takeToken names a take just as a page shows it.
func takeToken(e worklist.Entry, take ledger.Take) string {
	return fmt.Sprintf("%s %d %d", e.Decision, take.ID, take.Revision)
}

// amend returns the action that changes the take whose button was pressed.
func (s *server) amend(did ledger.MarkKind) func(*http.Request) (notice, error) {
	return func(r *http.Request) (said notice, err error) {
		var decision string
		pick := worklist.Pick{Revision: new(int64)}
		if _, err := fmt.Sscanf(r.PostForm.Get("take"), "%s %d %d", &decision, &pick.ID, pick.Revision); err != nil || pick.ID == 0 {
			return notice{Refused: []string{"That page was out of date. Try again from this one."}}, nil //nolint:nilerr // it is shown on the page
		}
		e, err := s.entry(r.Context(), decision)
		var receipt worklist.Receipt
		if err == nil {
			receipt, err = s.amended(r, did, e, pick)
		}
		if err != nil {
			err = said.refuse(err, pick.ID.String())
			return said, err
		}
		return notice{Done: present.Done(receipt, s.Zone), acted: []string{decision, pick.ID.String()}}, nil
	}
}

func (s *server) amended(r *http.Request, did ledger.MarkKind, e worklist.Entry, pick worklist.Pick) (worklist.Receipt, error) {
	ctx, by := r.Context(), worklist.Signature{Who: s.who(r)}
	switch did {
	case ledger.Cancelled:
		return s.Worklist.Cancel(ctx, e, pick, by)
	case ledger.Corrected:
		terms, err := s.correction(r, e, pick.ID)
		if err != nil {
			return worklist.Receipt{}, err
		}
		return s.Worklist.Correct(ctx, e, pick, terms, by)
	default:
		return s.Worklist.Settle(ctx, e, pick, did == ledger.SaidShown, by)
	}
}

// correction reads the terms of a take's form. A due day that was left alone may be in the past.
func (s *server) correction(r *http.Request, e worklist.Entry, id ledger.TakeID) (terms worklist.Terms, err error) {
	var take ledger.Take
	if i := slices.IndexFunc(e.Takes, func(t ledger.Take) bool { return t.ID == id }); i >= 0 {
		take = e.Takes[i]
	}
	if r.PostForm.Get("due") != take.Due.In(s.Zone).Format(time.DateOnly) {
		if terms.Due, err = s.due(r); err != nil {
			return terms, err
		}
	}
	terms.Ref = strings.TrimSpace(r.PostForm.Get("ref"))
	terms.Quantity, err = quantityOf(r, id.String(), e.Item, take.Quantity, take.Quantity)
	return terms, err
}
