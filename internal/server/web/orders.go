package web

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/present/export"
	"github.com/replenish/replenish/internal/present/phrase"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

// orders lists what has been ordered, by reference.
func (s *server) orders(w http.ResponseWriter, r *http.Request) error {
	var v struct {
		listView
		Rows []worklist.Order
	}
	err := s.readList(r, ordered, &v.listView, func(ctx context.Context, f ledger.Filter, at cursor) error {
		all, err := s.Worklist.Orders(ctx, f)
		v.Rows, v.pages = pageOf("order", all, at)
		return err
	})
	if err != nil {
		return err
	}
	return s.render(w, http.StatusOK, "orders.html", v)
}

// orderOf names the order that a take is on.
func orderOf(e worklist.Entry, take ledger.Take) worklist.Order {
	if take.Transfer() {
		return worklist.Order{Source: e.Source, Ref: take.Ref, From: take.From}
	}
	return worklist.Order{Source: e.Source, Ref: take.Ref, Supplier: e.Supplier}
}

func orderLink(path string, o worklist.Order) string {
	return address(path, nil, "source", string(o.Source), "ref", o.Ref, "supplier", o.Supplier, "from", o.From)
}

// findOrder returns the order that orderLink names. It has no takes once they have all closed.
func (s *server) findOrder(ctx context.Context, query url.Values) (worklist.Order, error) {
	named := worklist.Order{Source: schemas.SourceName(query.Get("source")), Ref: query.Get("ref"), Supplier: query.Get("supplier"), From: query.Get("from")}
	f := ledger.Filter{Source: named.Source, Ref: &named.Ref}
	if named.From == "" {
		f.Supplier = &named.Supplier
	}
	orders, err := s.Worklist.Orders(ctx, f)
	if i := slices.IndexFunc(orders, func(o worklist.Order) bool { return o.From == named.From }); i >= 0 {
		return orders[i], err
	}
	return named, err
}

// fingerprint changes when any of an order's lines does.
func fingerprint(o worklist.Order) schemas.Digest {
	takes := make([]string, len(o.Takes))
	for i, line := range o.Takes {
		takes[i] = fmt.Sprint(line.Take.ID, line.Take.Quantity, " ", line.Take.Due.Unix(), " ", line.Take.Seen)
	}
	slices.Sort(takes)
	return schemas.DigestOf([]byte(strings.Join(takes, "\n")))
}

type orderView struct {
	frame
	pages
	Order worklist.Order
	Rows  []worklist.Line
	Seen  schemas.Digest
	// Due is empty unless every line has the same day.
	Due string
}

// Page returns the address of another page of the order's lines.
func (v orderView) Page(at *cursor) string {
	return orderLink("/order", v.Order) + "&" + cursorParameter + "=" + at.String()
}

func (s *server) order(w http.ResponseWriter, r *http.Request) error {
	at, err := cursorOf(r.URL.Query())
	if err != nil {
		return err
	}
	var v orderView
	var reads errgroup.Group
	reads.Go(func() (err error) {
		v.frame, err = s.frame(r, ordered.tab, "")
		return err
	})
	reads.Go(func() (err error) {
		v.Order, err = s.findOrder(r.Context(), r.URL.Query())
		return err
	})
	if err := reads.Wait(); err != nil {
		return err
	}
	v.Title, v.Seen = phrase.Join(", ", v.Order.Ref, present.Party(v.Order.Supplier, v.Order.From)), fingerprint(v.Order)
	v.Rows, v.pages = pageOf("line", v.Order.Takes, at)
	if !slices.ContainsFunc(v.Order.Takes, func(l worklist.Line) bool { return !l.Take.Due.Equal(v.Order.Due) }) {
		v.Due = v.Order.Due.In(s.Zone).Format(time.DateOnly)
	}
	return s.render(w, http.StatusOK, "order.html", v)
}

func (s *server) orderSheet(w http.ResponseWriter, r *http.Request) error {
	o, err := s.findOrder(r.Context(), r.URL.Query())
	if err != nil {
		return err
	}
	if len(o.Takes) == 0 || o.From != "" {
		return refuse(http.StatusNotFound, "That order has no open line for a supplier.")
	}
	return s.sendSheet(w, r, export.PlacedSheet(o, s.Zone))
}

// amendOrder returns the action that changes every line of the order that its address names.
func (s *server) amendOrder(did ledger.MarkKind) func(*http.Request) (notice, error) {
	return func(r *http.Request) (said notice, err error) {
		o, err := s.findOrder(r.Context(), r.URL.Query())
		if err != nil || string(fingerprint(o)) != r.PostForm.Get("seen") {
			return notice{Refused: []string{"The order has changed since it was shown. This is how it stands now."}}, err
		}
		change := worklist.Amendment{Kind: did, Signature: s.signature(r)}
		if did == ledger.Corrected {
			if change.Terms, err = s.terms(r); err != nil {
				return said, err
			}
			// A day that was left alone may be in the past.
			if r.PostForm.Get("due") == r.PostForm.Get("was") {
				change.Due = time.Time{}
			}
			if change.Due.IsZero() && (change.Ref == "" || change.Ref == o.Ref) {
				return notice{Refused: []string{"Give the order a new due date or reference first."}}, nil
			}
		}
		result, err := s.Worklist.AmendAll(r.Context(), o.Takes, change)
		if result.Done() > 0 && change.Ref != "" && policy.KeyOf(change.Ref) != policy.KeyOf(o.Ref) {
			o.Ref = change.Ref
			said.next = orderLink("/order", o)
		}
		err = said.report(result, err, nil, s.Zone)
		return said, err
	}
}
