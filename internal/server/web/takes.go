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

// readQuantity reads a quantity field, which held a figure when the page was shown. It takes either decimal mark.
func readQuantity(typed string, item schemas.Item, shown schemas.Number) (schemas.Number, error) {
	if typed = strings.TrimSpace(typed); typed == string(shown) && shown.Given() {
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
	}
	return quantity, nil
}

// quantityOf reads a row's quantity, and questions ten times the usual one unless the planner has vouched for it.
func quantityOf(r *http.Request, key string, item schemas.Item, shown, usual schemas.Number) (schemas.Number, error) {
	typed := strings.TrimSpace(r.PostForm.Get("quantity." + key))
	quantity, err := readQuantity(typed, item, shown)
	if err == nil && quantity != shown && usual.Given() && quantity.Decimal().GreaterThanOrEqual(usual.Decimal().Mul(questionedFactor)) && r.PostForm.Get("sure."+key) != typed {
		times := quantity.Decimal().Div(usual.Decimal()).Floor()
		return "", mistyped{fmt.Errorf("%s: %s is %s times the %s expected. If you mean it, tick Yes beside it and try again", item, quantity, times, usual), true}
	}
	return quantity, err
}

// shownQuantity is what a row's field held before the planner touched it.
func shownQuantity(r *http.Request, key string) schemas.Number {
	return cmp.Or(figure(r, "offered."+key), figure(r, "topup."+key))
}

func (s *server) due(r *http.Request) (time.Time, error) {
	day, err := s.date(r, "due")
	if day.IsZero() {
		return day, err
	}
	return worklist.DueOn(day), nil
}

// terms reads a form's due date and reference.
func (s *server) terms(r *http.Request) (terms worklist.Terms, err error) {
	terms.Ref = strings.TrimSpace(r.PostForm.Get("ref"))
	terms.Due, err = s.due(r)
	return terms, err
}

// wanted reads the takes that a form asks for, and the keys of their rows. A row that cannot be read is
// refused in the notice.
func (s *server) wanted(r *http.Request, said *notice) (wanted []worklist.Wanted, keys []string, err error) {
	terms, err := s.terms(r)
	if err != nil {
		return nil, nil, err
	}
	rows, err := s.picks(r, said)
	for _, p := range rows {
		taking := worklist.Taking{Seen: p.shown}
		// The due date and reference are the selection's, so a row that is not ticked has neither.
		if slices.Contains(r.PostForm["pick"], p.key) {
			taking.Terms = terms
		}
		taking.Offered = figure(r, "offered."+p.key)
		shown := shownQuantity(r, p.key)
		quantity, mistake := quantityOf(r, p.key, p.Item, shown, cmp.Or(p.Quantity, shown))
		if taking.Quantity = quantity; mistake != nil {
			_ = said.refuse(mistake, p.key) // It is no failure.
			continue
		}
		wanted, keys = append(wanted, worklist.Wanted{Entry: p.Entry, Taking: taking}), append(keys, p.key)
	}
	return wanted, keys, err
}

// figure reads a hidden field that holds a positive number, if there is one.
func figure(r *http.Request, field string) schemas.Number {
	if n, _ := schemas.ParseNumber(r.PostForm.Get(field)); n.Decimal().IsPositive() {
		return n
	}
	return ""
}

func (s *server) take(r *http.Request) (said notice, err error) {
	wanted, keys, err := s.wanted(r, &said)
	if err != nil {
		return said, err
	}
	result, err := s.Worklist.TakeAll(r.Context(), wanted, s.signature(r))
	err = said.report(result, err, keys, s.Zone)
	return said, err
}

// transfer records the offer of the row whose button was pressed, as it was shown.
func (s *server) transfer(r *http.Request) (notice, error) {
	return s.forPicked(r, func(rows selection, _ []worklist.Entry) (worklist.Result, error) {
		return s.Worklist.TakeAll(r.Context(), each(rows, func(p picked) worklist.Wanted {
			return worklist.Wanted{Entry: p.Entry, Taking: worklist.Taking{
				Terms: worklist.Terms{Quantity: figure(r, "spare."+p.key)}, From: new(r.PostForm.Get("from." + p.key)), Seen: p.shown, Offered: figure(r, "offered."+p.key),
			}}
		}), s.signature(r))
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
		return notice{Done: reworded(present.Done(receipt, s.Zone)), Undo: receipt.Action, acted: []string{decision, pick.ID.String()}}, nil
	}
}

func (s *server) amended(r *http.Request, did ledger.MarkKind, e worklist.Entry, pick worklist.Pick) (receipt worklist.Receipt, err error) {
	change := worklist.Amendment{Kind: did, Signature: worklist.Signature{Who: s.who(r)}}
	if did == ledger.Corrected {
		if change.Terms, err = s.correction(r, e, pick.ID); err != nil {
			return receipt, err
		}
	}
	return s.Worklist.Amend(r.Context(), e, pick, change)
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
	if r.PostForm.Has("quantity." + id.String()) {
		terms.Quantity, err = quantityOf(r, id.String(), e.Item, take.Quantity, take.Quantity)
	}
	return terms, err
}
