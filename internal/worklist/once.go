package worklist

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/replenish/replenish/internal/ledger"
)

// ErrRepeated is the kind of ErrAlreadyTaken in which the take that stands is just what was asked for.
var ErrRepeated = fmt.Errorf("%w", ErrAlreadyTaken)

// Conflict is a refusal because of a take that the item has, or had.
type Conflict struct {
	error
	Take ledger.Take
	// Correctable means that the take is open, and was made by an earlier version of this request.
	Correctable bool
}

func (c Conflict) Unwrap() error { return c.error }

const byHand = "list "

func (t Taking) origin() ledger.Origin {
	switch {
	case t.Seen.Decision != 0:
		return ledger.Origin(t.Seen.Decision.String() + " " + t.Seen.LastTake.String())
	case t.List != "":
		return ledger.Origin(byHand + t.List)
	default:
		return ""
	}
}

// once refuses a taking that would record an order a second time. It is given every take that the
// item has had: closing or cancelling one does not make an old list new.
func once(e Entry, takes []ledger.Take, t Taking, now time.Time) error {
	// A transfer is no second record of an order, and one that was undone is no record at all.
	takes = slices.DeleteFunc(slices.Clone(takes), func(take ledger.Take) bool { return take.Undone() || take.Transfer() != (t.From != nil) })
	i := slices.IndexFunc(takes, func(take ledger.Take) bool { return t.repeats(take, now) })
	if i >= 0 {
		return conflict(e, takes[i], t, now, true)
	}
	switch {
	case t.Seen.Decision != 0:
		// What the planner saw knew of every take from before its decision's read.
		known := max(t.Seen.LastTake, ledger.TakeID(t.Seen.Decision.Pass()))
		for j, take := range takes {
			if take.ID > known && take.ID <= e.LastTake {
				i = j
			}
		}
	case t.Terms == Terms{Due: t.Due} && !t.Due.IsZero():
		// A date alone may be meant for a take that is late, or that leaves nothing to order.
		i = slices.IndexFunc(takes, func(take ledger.Take) bool { return take.Overdue(now) || take.Open(now) && !e.Left(now).Given() })
	case !e.Left(now).Given():
		// Takes cover the item, so another needs a quantity, and must not look like a command run twice.
		i = slices.IndexFunc(takes, func(take ledger.Take) bool {
			return take.Open(now) && (!t.Quantity.Given() || t.Quantity == take.Quantity && (t.Ref == "" || t.Ref == take.Ref))
		})
	}
	if i >= 0 {
		return conflict(e, takes[i], t, now, false)
	}
	return nil
}

// repeats reports whether a take came from this row of this list. A list with no IDs is known by
// its contents and, once edited, by its reference; only a new reference makes it a new order.
func (t Taking) repeats(take ledger.Take, now time.Time) bool {
	sameList, sameRef := take.Origin == t.origin(), t.Ref == "" || t.Ref == take.Ref
	switch {
	case t.origin() == "":
		return false
	case t.Seen.Decision != 0:
		return sameList
	case take.Open(now):
		return sameList || sameRef || take.Ref == "" && take.Quantity == t.Quantity
	default:
		edited := strings.HasPrefix(string(take.Origin), byHand) && take.Quantity == t.Quantity && take.Due.After(now)
		return sameRef && (sameList || edited)
	}
}

func conflict(e Entry, take ledger.Take, t Taking, now time.Time, own bool) error {
	kind, words := ErrAlreadyTaken, Describe(take, now.Location())
	same := (!t.Quantity.Given() || t.Quantity == take.Quantity) && (t.Ref == "" || t.Ref == take.Ref) && (t.Due.IsZero() || t.Due.Equal(take.Due))
	switch {
	case !take.Open(now):
		words += ", closed since (" + take.ClosedWhy + ")"
	case own && same:
		kind = ErrRepeated
	}
	return Conflict{fmt.Errorf("%s is %w: %s", e.Item, kind, words), take, own && take.Open(now) && !errors.Is(kind, ErrRepeated)}
}

// Describe names a take so that a planner can tell it from the item's others.
func Describe(take ledger.Take, zone *time.Location) string {
	words := fmt.Sprintf("%s by %s, due %s", take.Quantity, take.Who, take.Due.In(zone).Format("2006-01-02 MST"))
	if take.Transfer() {
		words += ", from " + take.From
	}
	if take.Ref != "" {
		words += ", ref " + take.Ref
	}
	return words + " (" + take.ID.String() + ")"
}
