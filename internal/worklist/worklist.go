// Package worklist is what a planner has to do: current decisions seen through takes and snoozes.
// The commands and the web page both use it, so they cannot disagree.
package worklist

import (
	"cmp"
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

// The states.
const (
	Open        State = "open"
	Remainder   State = "remainder"   // taken, but not enough
	Unconfirmed State = "unconfirmed" // taken, and the stock may already include the take
	Overdue     State = "overdue"     // taken, but the stock has not shown it in time
	Taken       State = "taken"
	Snoozed     State = "snoozed"
	Held        State = "held"
	Settled     State = "settled"
	Forgotten   State = "forgotten"
)

// Entry is one line of the worklist.
type Entry struct {
	ledger.Row
	State State
	// ToOrder is supplied only when there is something to order.
	ToOrder schemas.Number
	// At is when the entry was read. Age is how old the stock was then, if there is a snapshot, and
	// Stale whether that is past the limit that it was decided under.
	At    time.Time
	Age   time.Duration
	Stale bool
	// Transfer is what another location could give in place of the order.
	Transfer Offer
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
	e := Entry{Row: row, At: now}
	if !row.AsOf.IsZero() {
		e.Age = now.Sub(row.AsOf)
		e.Stale = e.Age > row.MaxAge.Std()
	}
	if e.Snooze != nil && !e.Snooze.Due.After(now) {
		e.Snooze = nil
	}
	if !row.Dropped && e.Snooze == nil {
		e.ToOrder = row.Left(now)
	}
	overdue := slices.ContainsFunc(row.Takes, func(t ledger.Take) bool { return t.Overdue(now) })
	switch outcome := row.Outcome(); {
	case row.Dropped:
		e.State = Forgotten
	case e.Snooze != nil && (outcome == schemas.Accept || outcome == schemas.Hold || len(row.Takes) > 0 || row.Owed.Given()):
		e.State = Snoozed
	case outcome == schemas.Hold:
		e.State = Held
	case overdue && !e.ToOrder.Given():
		e.State = Overdue
	case slices.ContainsFunc(row.Takes, func(t ledger.Take) bool { return t.Unconfirmed }):
		e.State = Unconfirmed
	case outcome != schemas.Accept:
		e.State = Settled
	case len(row.Takes) == 0 && e.ToOrder.Given():
		e.State = Open
	case e.ToOrder.Given():
		e.State = Remainder
	default:
		e.State = Taken
	}
	return e
}

// List yields the entries that a filter picks, most urgent first.
func (w *Worklist) List(ctx context.Context, f ledger.Filter) iter.Seq2[Entry, error] {
	f.Now = w.Now()
	return func(yield func(Entry, error) bool) {
		var entries []Entry
		offered := newOffers()
		flush := func(err error) bool {
			if err = cmp.Or(err, w.offer(ctx, entries, offered)); err != nil {
				yield(Entry{}, err)
				return false
			}
			stopped := slices.ContainsFunc(entries, func(e Entry) bool { return !yield(e, nil) })
			entries = entries[:0]
			return !stopped
		}
		list := w.Ledger.ListAmid
		if f.Limit > 0 && f.Limit < editedAtOnce {
			list = w.Ledger.List
		}
		for row, err := range list(ctx, f) {
			if entries = append(entries, entryOf(row, f.Now)); (err != nil || len(entries) == editedAtOnce) && !flush(err) {
				return
			}
		}
		flush(nil)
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
	return entries, cmp.Or(err, w.offer(ctx, entries, newOffers()))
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
	ErrUnknownItem error = Refusal("no such item")
	ErrAmbiguous   error = Refusal("more than one item matches")
)

// Find returns every entry with a name. Forgotten ones count only when there is no other, and a
// location in another case only when none is exact.
func (w *Worklist) Find(ctx context.Context, name Name) ([]Entry, error) {
	if name.SKU == "" {
		return nil, fmt.Errorf("%w: the SKU is empty", ErrUnknownItem)
	}
	filters := []ledger.Filter{{Source: name.Source, SKU: name.SKU, Location: name.Location}}
	if name.Location != nil {
		filters = slices.Insert(filters, 0, ledger.Filter{Source: name.Source, Item: &schemas.Item{SKU: name.SKU, Location: *name.Location}})
	}
	for _, f := range filters {
		for _, f.WithDropped = range []bool{false, true} {
			if found, err := ledger.Collect(w.List(ctx, f)); err != nil || len(found) > 0 {
				return found, err
			}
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

// BySKU returns the entries of some SKUs, in every source, forgotten ones included.
func (w *Worklist) BySKU(ctx context.Context, skus []schemas.SKU) (map[schemas.SKU][]Entry, error) {
	found, now := map[schemas.SKU][]Entry{}, w.Now()
	for chunk := range slices.Chunk(slices.Compact(slices.Sorted(slices.Values(skus))), editedAtOnce) {
		for row, err := range w.Ledger.List(ctx, ledger.Filter{SKUs: chunk, WithDropped: true, Now: now}) {
			if err != nil {
				return nil, err
			}
			found[row.SKU] = append(found[row.SKU], entryOf(row, now))
		}
	}
	return found, nil
}

// Refusal is the worklist's answer to a person, as opposed to a failure.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// Refused reports whether an error is a Refusal.
func Refused(err error) bool {
	_, refused := errors.AsType[Refusal](err)
	return refused
}

// Signature is who did something and why.
type Signature struct{ Who, Why string }

// did finishes words such as "cancelled by ".
func (by Signature) did(what string) string {
	if what += remark(by.Who); by.Why != "" {
		what += ": " + remark(by.Why)
	}
	return what
}

func remark(text string) string { return schemas.Printable(schemas.Clip(text, 500)) }
