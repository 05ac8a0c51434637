package present

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/present/phrase"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

// Pressing reports whether an entry is to be shown as urgent: it has run out, or will before what is
// left to order could arrive.
func Pressing(e worklist.Entry) bool { return e.Urgent && (e.ToOrder.Given() || e.Owed.Given()) }

// StaleAdvice reports whether an entry offers an order from stock that is now past its limit.
func StaleAdvice(e worklist.Entry) bool { return e.Stale && e.ToOrder.Given() }

// Status is an entry's standing with all that a planner must not miss about it.
func Status(e worklist.Entry, zone *time.Location) string {
	standing := StateWords(e, zone)
	if e.State == worklist.Open && e.Urgent {
		standing = ""
	}
	return phrase.Join("; ", phrase.If(Pressing(e), "urgent"), standing, phrase.If(len(Earlier(e)) > 0, "taken before"), phrase.If(StaleAdvice(e), "stale"))
}

// StateWords says in a few words where an entry stands.
func StateWords(e worklist.Entry, zone *time.Location) string {
	title := phrase.Lower(e.Reason.Meaning().Title)
	awaited := func(picked func(ledger.Take) bool) string {
		var words []string
		for _, take := range e.Takes {
			if picked(take) {
				words = append(words, take.Unseen().String()+" due "+Day(take.Due, zone))
			}
		}
		return strings.Join(words, ", ")
	}
	overdue := phrase.Label("overdue: ", awaited(func(t ledger.Take) bool { return t.Overdue(e.At) }))
	coming := phrase.Label("taken: ", awaited(func(t ledger.Take) bool { return !t.Overdue(e.At) && !t.Unconfirmed }))
	unconfirmed := phrase.Label("unconfirmed: ", awaited(func(t ledger.Take) bool { return t.Unconfirmed }))
	owed := phrase.If(e.Owed.Given() && !e.ToOrder.Given(), "none left, "+string(e.Owed)+" owed")
	switch e.State {
	case worklist.Open:
		return "to order"
	case worklist.Remainder:
		return phrase.Join("; ", "remainder: "+string(AlreadyTaken(e))+" already taken", overdue)
	case worklist.Unconfirmed:
		return phrase.Join("; ", owed, unconfirmed, overdue, coming)
	case worklist.Overdue, worklist.Taken:
		return phrase.Join("; ", owed, overdue, unconfirmed, coming, phrase.If(len(e.Takes) == 0, "ordered "+Day(e.TakenAt, zone)+", and can wait for the next review"))
	case worklist.Snoozed:
		return "snoozed until " + Day(e.Snooze.Due, zone)
	case worklist.Held:
		return phrase.Join("; ", "held: "+title, overdue)
	case worklist.Forgotten:
		return "forgotten"
	default:
		return phrase.Join("; ", cmp.Or(phrase.If(owed != "", owed+"; enough on order"), awaiting(e), title), coming)
	}
}

// awaiting says why an item that needs no order is to be chased, if one of its order lines is the cause.
func awaiting(e worklist.Entry) string {
	switch {
	case e.Reason != schemas.StockSufficient || !e.ChaseFrom.Given() || e.ChaseFrom > schemas.DateOf(e.At.Local()):
		return ""
	case e.Urgent:
		return "enough on order, but it runs out first"
	}
	return "enough, with an order line to chase"
}

// Lasts says how long an entry's stock and order lines last, if that is known.
func Lasts(e worklist.Entry) string {
	const year = 365
	switch days := int(float(e.CoverDays)); {
	case !e.CoverDays.Given():
		return ""
	case days == 0:
		return "runs out now"
	case days > year:
		return "lasts over a year"
	default:
		return "lasts " + schemas.Count(days, "day")
	}
}

// AlreadyTaken adds up an entry's open takes. It is not supplied when there is none.
func AlreadyTaken(e worklist.Entry) schemas.Number {
	if len(e.Takes) == 0 {
		return ""
	}
	var sum decimal.Decimal
	for _, take := range e.Takes {
		sum = sum.Add(take.Quantity.Decimal())
	}
	return schemas.NumberOf(sum)
}

// Earlier returns the takes that an offer must name: closed, and not yet due. If the stock misled,
// such an order is still on its way.
func Earlier(e worklist.Entry) []ledger.Take {
	if !e.ToOrder.Given() {
		return nil
	}
	return e.Closed
}

// TakeState is where a take stands.
type TakeState string

// The states of a take. An overdue one may be unconfirmed too.
const (
	TakeOpen        TakeState = "open"
	TakeUnconfirmed TakeState = "unconfirmed"
	TakeOverdue     TakeState = "overdue"
	TakeClosed      TakeState = "closed"
)

// StateOf says where a take stands at a time.
func StateOf(take ledger.Take, now time.Time) TakeState {
	switch {
	case !take.Open(now):
		return TakeClosed
	case take.Overdue(now):
		return TakeOverdue
	case take.Unconfirmed:
		return TakeUnconfirmed
	default:
		return TakeOpen
	}
}

// Progress says how far a take has got, or nothing while it is simply awaited.
func Progress(take ledger.Take, now time.Time, zone *time.Location) string {
	if !take.Open(now) {
		return "closed " + Day(take.ClosesAt, zone) + ": " + take.ClosedWhy
	}
	return phrase.Join(", ", phrase.If(take.Overdue(now), "overdue"), phrase.If(take.Unconfirmed, "unconfirmed"), phrase.If(take.Seen != "0", string(take.Seen)+" seen"))
}

// TakeWords names a take, and says how far it has got.
func TakeWords(take ledger.Take, now time.Time, zone *time.Location) string {
	return phrase.Join(", ", worklist.Describe(take, cmp.Or(zone, time.Local)), Progress(take, now, zone), phrase.If(take.Choice, Choice))
}

// leaves says what a new or changed take leaves to order.
func leaves(e worklist.Entry) string {
	left := e.Left(e.At)
	switch {
	case !left.Given() || e.Dropped:
		return ""
	case e.ReorderPoint.Given() && slices.ContainsFunc(e.Takes, func(t ledger.Take) bool { return !t.Unconfirmed }):
		return " That does not clear its reorder point, so " + string(left) + " more stay open."
	default:
		return " That leaves " + string(left) + " to order."
	}
}

// Choice marks a take, or a top-up, that no decision has accepted.
const Choice = "planner's choice"

// Done says what an action did to one item, and what that leaves.
func Done(r worklist.Receipt, zone *time.Location) string {
	item := r.Entry.Item.String()
	switch r.Did {
	case ledger.Took:
		said := "Took " + taken(r, zone)
		if n := len(r.Entry.Takes); n > 1 {
			said += " It now has " + schemas.Count(n, "open take") + ", for " + string(AlreadyTaken(r.Entry)) + " in all."
		}
		return said + leaves(r.Entry)
	case ledger.Snooze:
		return "Snoozed " + item + " until " + When(r.Entry.Snooze.Due, zone) + "."
	case ledger.Woke:
		return item + " is no longer snoozed."
	case ledger.Forget:
		return "Forgot " + item + " until the source lists it again."
	case ledger.Undid:
		return item + " is as it was: " + StateWords(r.Entry, zone) + "."
	}
	return amendments[r.Did] + item + ": " + worklist.Describe(r.Take, zone) + "." + leaves(r.Entry)
}

// Rehearsed says what a take would be.
func Rehearsed(r worklist.Receipt, zone *time.Location) string { return "Would take " + taken(r, zone) }

func taken(r worklist.Receipt, zone *time.Location) string {
	take, packs := r.Take, Packs(r.Entry, r.Take.Quantity)
	what := string(take.Quantity) + " of " + r.Entry.Item.String() + phrase.If(packs != "" && !take.Transfer(), " ("+packs+")") + phrase.Label(" from ", take.From)
	return phrase.Join(" ", what+", due "+Day(take.Due, zone)+".", phrase.If(take.Choice, "It was not recommended, so it is marked as the "+Choice+"."), r.Remark,
		phrase.If(!take.Open(take.MadeAt), "The stock shows it already."), phrase.If(take.Unconfirmed, "The stock may include it already, so it is unconfirmed."))
}

var amendments = map[ledger.MarkKind]string{
	ledger.Corrected: "Corrected the take of ", ledger.Cancelled: "Cancelled the take of ",
	ledger.SaidShown: "Closed, as shown in the stock, the take of ", ledger.SaidNot: "Still awaiting the take of ",
}
