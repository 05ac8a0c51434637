// Package worklist is what a planner has to do: current decisions seen through takes and snoozes.
// The commands and the web page both use it, so they cannot disagree.
package worklist

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/schemas"
)

// State is where an item stands on the worklist.
type State string

// The states. The first three are open: there is something to order.
const (
	Open      State = "open"
	Overdue   State = "overdue"   // taken, but the stock has not shown it in time
	Remainder State = "remainder" // taken, but no longer enough
	Taken     State = "taken"
	Snoozed   State = "snoozed"
	Held      State = "held"
	Settled   State = "settled"
	Forgotten State = "forgotten"
)

// Entry is one line of the worklist.
type Entry struct {
	ledger.Row
	State State
	// ToOrder is supplied only in an open state.
	ToOrder schemas.Number
	// Age is how old the stock is now, if there is a snapshot.
	Age time.Duration
}

// Worklist reads and changes the worklist in a ledger.
type Worklist struct {
	Ledger *ledger.Ledger
	Now    func() time.Time
}

// New returns the worklist of a ledger, on the system clock.
func New(l *ledger.Ledger) *Worklist { return &Worklist{Ledger: l, Now: time.Now} }

// entryOf must agree with ledger.Filter's Open.
func entryOf(row ledger.Row, now time.Time) Entry {
	e := Entry{Row: row}
	if !row.AsOf.IsZero() {
		e.Age = now.Sub(row.AsOf)
	}
	if e.Snooze != nil && !e.Snooze.Due.After(now) {
		e.Snooze = nil
	}
	switch outcome := row.Outcome(); {
	case row.Dropped:
		e.State = Forgotten
	case outcome != schemas.Accept && outcome != schemas.Hold:
		e.State = Settled
	case e.Snooze != nil:
		e.State = Snoozed
	case outcome == schemas.Hold:
		e.State = Held
	case row.Take == nil:
		e.State, e.ToOrder = Open, row.Quantity
	case !row.Take.Due.After(now):
		e.State, e.ToOrder = Overdue, row.Quantity
	case row.Take.Remainder.Given():
		e.State, e.ToOrder = Remainder, row.Take.Remainder
	default:
		e.State = Taken
	}
	return e
}

// List yields the entries that a filter picks, most urgent first.
func (w *Worklist) List(ctx context.Context, f ledger.Filter) iter.Seq2[Entry, error] {
	f.Now = w.Now()
	return func(yield func(Entry, error) bool) {
		for row, err := range w.Ledger.List(ctx, f) {
			if !yield(entryOf(row, f.Now), err) {
				return
			}
		}
	}
}

// Seek returns up to f.Limit of the entries that come just after a place or, backwards, just before it.
func (w *Worklist) Seek(ctx context.Context, f ledger.Filter, from ledger.Place, backwards bool) ([]Entry, error) {
	f.Now = w.Now()
	rows, err := w.Ledger.Seek(ctx, f, from, backwards)
	entries := make([]Entry, len(rows))
	for i, row := range rows {
		entries[i] = entryOf(row, f.Now)
	}
	return entries, err
}

// Count counts the entries that a filter picks.
func (w *Worklist) Count(ctx context.Context, f ledger.Filter) (int, error) {
	f.Now = w.Now()
	return w.Ledger.Count(ctx, f)
}

// Name is how a person names an item: the SKU, and only as much else as tells it apart.
type Name struct {
	Source   schemas.SourceName
	SKU      schemas.SKU
	Location *string
}

// Errors that say what the person should do differently.
var (
	ErrUnknownItem = errors.New("no such item")
	ErrAmbiguous   = errors.New("more than one item matches")
)

// Find returns every entry with a name. Forgotten ones count only when there is no other.
func (w *Worklist) Find(ctx context.Context, name Name) ([]Entry, error) {
	if name.SKU == "" {
		return nil, fmt.Errorf("%w: the SKU is empty", ErrUnknownItem)
	}
	for _, withDropped := range []bool{false, true} {
		found, err := ledger.Collect(w.List(ctx, ledger.Filter{Source: name.Source, SKU: name.SKU, Location: name.Location, WithDropped: withDropped}))
		if err != nil || len(found) > 0 {
			return found, err
		}
	}
	return nil, fmt.Errorf("%w: %q; SKUs are exact text, and replenish list --search finds part of one", ErrUnknownItem, name.SKU)
}

// FindOne returns the one entry with a name.
func (w *Worklist) FindOne(ctx context.Context, name Name) (Entry, error) {
	found, err := w.Find(ctx, name)
	if err != nil {
		return Entry{}, err
	}
	if len(found) == 1 {
		return found[0], nil
	}
	var choices []string
	for _, e := range found[:min(len(found), 10)] {
		choices = append(choices, fmt.Sprintf("--source %s --location %q", e.Source, e.Location))
	}
	return Entry{}, fmt.Errorf("%w %q; add one of: %s", ErrAmbiguous, name.SKU, strings.Join(choices, ", "))
}

// FindByDecision returns the entry that a decision, current or not, is about.
func (w *Worklist) FindByDecision(ctx context.Context, id schemas.DecisionID) (Entry, error) {
	d, err := w.Ledger.Decision(ctx, id)
	if errors.Is(err, ledger.ErrNotFound) {
		return Entry{}, fmt.Errorf("%w: decision %s has been pruned, or belongs to another ledger", ErrUnknownItem, id)
	}
	if err != nil {
		return Entry{}, err
	}
	return w.FindOne(ctx, Name{Source: d.Source, SKU: d.SKU, Location: &d.Location})
}

// Refused reports whether an error is the worklist's answer to a person, as opposed to a failure.
func Refused(err error) bool {
	return slices.ContainsFunc([]error{
		ErrUnknownItem, ErrAmbiguous, ErrNothingToTake, ErrAlreadyTaken, ErrSuperseded, ErrBadQuantity, ErrNothingToCancel, ErrPastDate, ErrFarDate,
	}, func(refusal error) bool { return errors.Is(err, refusal) })
}

// Signature is who did something and why.
type Signature struct{ Who, Why string }

// change runs an edit on an entry as it stands inside the transaction, which may differ from how
// the planner last saw it.
func (w *Worklist) change(ctx context.Context, seen Entry, edit func(*ledger.Tx, Entry) error) error {
	return w.Ledger.Update(ctx, seen.Source, func(tx *ledger.Tx) error {
		rows, err := ledger.Collect(tx.List(ctx, ledger.Filter{Source: seen.Source, SKU: seen.SKU, Location: &seen.Location, WithDropped: true}))
		if err != nil {
			return err
		}
		if len(rows) == 0 {
			return fmt.Errorf("%w: %s", ErrUnknownItem, seen.Item)
		}
		e := entryOf(rows[0], w.Now())
		e.Snooze = rows[0].Snooze // one that has run out is still open, and must be closed before another
		return edit(tx, e)
	})
}

func (w *Worklist) newMark(kind ledger.MarkKind, e Entry, by Signature) *ledger.Mark {
	return &ledger.Mark{Item: e.ID, Kind: kind, Decision: e.Decision, Who: remark(by.Who), Why: remark(by.Why), MadeAt: w.Now()}
}

// closeMark ends a mark, if there is one.
func (w *Worklist) closeMark(ctx context.Context, tx *ledger.Tx, mark *ledger.Mark, how string, by Signature) error {
	if mark == nil {
		return nil
	}
	mark.ClosedAt, mark.ClosedWhy = w.Now(), how+" by "+remark(by.Who)
	if by.Why != "" {
		mark.ClosedWhy += ": " + remark(by.Why)
	}
	return tx.SaveMark(ctx, mark)
}

func remark(text string) string { return schemas.Printable(schemas.Clip(text, 500)) }
