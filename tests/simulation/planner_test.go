package simulation

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

// plannerArrives is how far into a day the planner opens the worklist. The morning's work is over by then.
const plannerArrives = 8 * time.Hour

var planner = worklist.Signature{Who: "planner"}

// look is an item as the worklist showed it, before the planner acted on it.
type look struct {
	at       time.Time
	decision schemas.DecisionID
	state    worklist.State
	toOrder  schemas.Number
	// takes are open, and named are closed ones that an offer names.
	takes, named []ledger.Take
	chased       bool
	// closed are the takes that the planner then closed.
	closed []ledger.TakeID
}

// plan is the activity in which the planner goes down the worklist.
func (s *simulation) plan(ctx context.Context, day int) error {
	s.turn.Lock()
	defer s.turn.Unlock()
	w := s.app.Worklist
	if err := s.meddleWithTakes(ctx); err != nil {
		return err
	}
	entries, err := ledger.Collect(w.List(ctx, ledger.Filter{WithDropped: true}))
	if err != nil {
		return err
	}
	looks := make([]look, s.items)
	s.looks = append(s.looks, looks)
	for e, err := range w.List(ctx, ledger.Filter{Chase: true}) {
		if err != nil {
			return err
		}
		looks[s.places[e.Item]].chased = true
	}
	for _, e := range entries {
		item, stocked := s.places[e.Item]
		if !stocked {
			continue
		}
		l := &looks[item]
		*l = look{at: e.At, decision: e.Decision, state: e.State, toOrder: e.ToOrder, takes: e.Takes, named: e.Closed, chased: l.chased}
		d := s.dice("planner", item, day)
		if err := s.followUp(ctx, e, l, d); err != nil {
			return err
		}
		if err := s.buy(ctx, e, d); err != nil {
			return err
		}
	}
	return nil
}

// followUp sometimes answers for a take that is in question or overdue, and then tells the truth.
func (s *simulation) followUp(ctx context.Context, e worklist.Entry, l *look, d *rand.Rand) (err error) {
	w, item, day := s.app.Worklist, s.places[e.Item], s.now()
	for _, take := range e.Takes {
		o, pick := s.shop.orderOf(item, take.ID), worklist.Pick{ID: take.ID}
		// The planner checks against today's stock, so replenish must have read that too.
		if overdue := !o.due.After(e.At); (!take.Unconfirmed && !overdue) || e.Last.AsOf.Before(s.counted(day)) || chance(d, 0.4) {
			continue
		}
		switch shown, coming := s.shown(o, ref{item, day}), o.received(never); {
		case shown >= coming && shown > 0:
			l.closed = append(l.closed, take.ID)
			_, err = w.Settle(ctx, e, pick, true, planner)
		case coming == 0 && o.open(day) == 0:
			l.closed = append(l.closed, take.ID)
			_, err = w.Cancel(ctx, e, pick, planner)
		case take.Unconfirmed && shown*10 <= tenths(string(take.Seen)):
			_, err = w.Settle(ctx, e, pick, false, planner)
		case !take.Unconfirmed:
			o.due = s.endOf(day + 2)
			_, err = w.Correct(ctx, e, pick, worklist.Terms{Due: o.due}, planner)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// buy orders most of what is offered, though not always as offered, or through replenish.
func (s *simulation) buy(ctx context.Context, e worklist.Entry, d *rand.Rand) error {
	item, day, offered := s.places[e.Item], s.now(), (tenths(string(e.ToOrder))+9)/10
	if chance(d, 0.02/float64(s.fastOneIn)) {
		s.shop.place(item, day, 1+d.IntN(80), 1+d.IntN(5), d)
	} else if s.sells && chance(d, 0.02/float64(s.fastOneIn)) {
		s.shop.place(item, day, 1+d.IntN(80), longestLead-d.IntN(12), d)
	}
	if offered == 0 || e.State == worklist.Unconfirmed || len(s.looks[day][item].closed) > 0 {
		return nil
	}
	quantities := oneOf(d, []int{offered}, []int{offered}, []int{offered}, []int{offered}, []int{offered},
		nil, []int{(offered + 1) / 2}, []int{2*offered + 3}, []int{offered/3 + 1, offered - offered/3})
	outside, late := chance(d, 0.05), chance(d, 0.05)
	for _, quantity := range quantities {
		lead := 1 + d.IntN(5)
		o := s.shop.place(item, day, quantity, lead, d)
		if o.due, o.recordedLate = s.endOf(day+lead), late && !outside; !outside && !late {
			if err := s.take(ctx, e, o); err != nil {
				return err
			}
		}
	}
	return nil
}

// catchUp records last night's orders, after this morning's count and before replenish has read it.
func (s *simulation) catchUp(ctx context.Context) error {
	for item, orders := range s.shop.orders {
		for _, o := range orders {
			if !o.recordedLate || o.take != 0 {
				continue
			}
			e, err := s.app.Worklist.FindOne(ctx, worklist.Name{SKU: s.catalogue[item].SKU, Location: &s.catalogue[item].Location})
			if err == nil {
				err = s.take(ctx, e, o)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *simulation) take(ctx context.Context, e worklist.Entry, o *order) error {
	terms := worklist.Terms{Quantity: schemas.Number(fromTenths(o.quantity * 10)), Due: o.due, Ref: o.ref}
	receipt, err := s.app.Worklist.Take(ctx, e, worklist.Taking{Terms: terms, Signature: planner})
	o.take = receipt.Take.ID
	return err
}

// endOf is when an order that is due on a day becomes late.
func (s *simulation) endOf(day int) time.Time {
	return epoch.AddDate(0, 0, day+1).Add(-2 * time.Hour)
}

func (s *shop) orderOf(item int, take ledger.TakeID) *order {
	return s.orders[item][slices.IndexFunc(s.orders[item], func(o *order) bool { return o.take == take })]
}

// shown is how much of an order a record reflects, on hand or on order.
func (w *world) shown(o *order, at ref) int {
	if w.record(at).onOrder == "" && !w.sells {
		return o.received(at.step)
	}
	return o.received(at.step) + o.open(at.step)
}
