package terminal

import (
	"cmp"
	"context"
	"slices"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/present/phrase"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

const (
	summaryRows     = 20
	summaryExamples = 3
)

// summary is where a source stands.
type summary struct {
	source               schemas.SourceName
	first                []worklist.Entry
	open, taken, snoozed int
	chase                present.Chase
	census               ledger.Census
	holds                []present.Hold
	// examples has a few items for each of holds.
	examples [][]*ledger.Standing
}

// Summary says what to order, what is held and what would release it, and counts the rest. An empty
// source means all.
func (t Printer) Summary(ctx context.Context, w *worklist.Worklist, source schemas.SourceName) error {
	sum, err := summarise(ctx, w, source)
	if err != nil {
		return err
	}
	return t.write(func(s screen) {
		if sum.census.Items == 0 {
			s.say(0, plain, "There are no items yet. replenish run FILE reads an export; replenish doctor checks a configured source.")
			return
		}
		s.toOrder(sum)
		s.chase(sum.chase)
		s.held(sum)
		s.rest(sum)
	})
}

func summarise(ctx context.Context, w *worklist.Worklist, source schemas.SourceName) (summary, error) {
	sum, open := summary{source: source}, ledger.Filter{Source: source, Open: true, Limit: summaryRows}
	var errs [6]error
	sum.first, errs[0] = ledger.Collect(w.List(ctx, open))
	sum.open, errs[1] = w.Count(ctx, open)
	sum.taken, sum.snoozed, errs[2] = w.Ledger.CountMarked(ctx, source, w.Now())
	sum.census, errs[3] = w.Ledger.Census(ctx, source, w.Now())
	sum.holds, errs[4] = present.Holds(ctx, w, source)
	sum.chase, errs[5] = present.ToChase(ctx, w, ledger.Filter{Source: source, Limit: summaryRows})
	for _, hold := range sum.holds {
		items, err := hold.Items(ctx, w, summaryExamples)
		if err != nil {
			return sum, err
		}
		sum.examples = append(sum.examples, items)
	}
	return sum, cmp.Or(errs[:]...)
}

// more says how many items were not shown, and which flags list them.
func (s screen) more(indent, count int, flags string, source schemas.SourceName) {
	if source == config.DefaultSource {
		source = ""
	}
	s.say(indent, plain, phrase.If(count > 0, "and "+schemas.Grouped(count)+" more: replenish list "+flags+phrase.Label(" --source ", source)))
}

func (s screen) toOrder(sum summary) {
	if sum.open == 0 {
		if len(sum.holds) > 0 {
			// A hold is not an answer, so this must not read as "all is well".
			s.say(0, bold, "Nothing is ready to order, but held items may need ordering.")
		} else {
			s.say(0, bold, "Nothing to order.")
		}
		return
	}
	s.say(0, bold, "To order: "+schemas.Count(sum.open, "item"))
	s.table(sum.first, 2)
	s.more(2, sum.open-len(sum.first), "--open", sum.source)
	if slices.ContainsFunc(sum.first, func(e worklist.Entry) bool { return e.Supplier != "" }) {
		s.say(2, faint, "replenish suppliers shows who to order from, and makes the sheets to send.")
	}
}

func (s screen) held(sum summary) {
	if len(sum.holds) == 0 {
		return
	}
	s.gap()
	s.say(0, bold, "Held: "+schemas.Count(present.CountHeld(sum.holds), "item"))
	for i, hold := range sum.holds {
		meaning := hold.Reason.Meaning()
		heading := meaning.Title + ": " + schemas.Count(hold.Count, "item")
		if sum.source == "" && hold.Source != config.DefaultSource {
			heading += " of " + string(hold.Source)
		}
		s.say(2, warn, heading)
		for _, item := range sum.examples[i] {
			s.say(4, plain, item.String()+": "+item.Detail)
		}
		s.more(4, hold.Count-len(sum.examples[i]), "--reason "+string(hold.Reason), hold.Source)
		s.say(4, faint, "Released by: "+hold.Release)
	}
}

func (s screen) rest(sum summary) {
	count := func(n int, what string) string { return phrase.If(n > 0, schemas.Grouped(n)+" "+what) }
	s.gap()
	s.say(0, plain, schemas.Count(sum.census.Items, "item")+" in all"+phrase.Label(": ", phrase.Join(", ",
		count(sum.census.Sufficient, "with enough stock"), count(sum.census.Excluded, "excluded"),
		count(sum.taken, "taken"), count(sum.snoozed, "snoozed")))+".")
	if sum.open > 0 {
		s.say(0, faint, "replenish explain SKU shows why; replenish take SKU marks it as taken into planning.")
	}
}
