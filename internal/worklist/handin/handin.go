// Package handin reads a list back after a planner has edited it, and makes the takes that it asks for.
package handin

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

// List is an edited list, read back.
type List struct {
	Rows []Row
	// Sheets are those that have a quantity. Delimited text has one, with no name.
	Sheets []Sheet
}

// Sheet is a sheet of a list.
type Sheet struct {
	Name string
	// Hidden counts the rows that have a quantity, and that are left out because they are hidden.
	Hidden int
}

// Options fill in what a row does not say.
type Options struct {
	Source schemas.SourceName
	Due    time.Time
	Ref    string
	worklist.Signature
	// Rehearse changes nothing.
	Rehearse bool
}

// Take takes every row that can be taken, as one action. The result has a receipt for each row.
func (l List) Take(ctx context.Context, w *worklist.Worklist, o Options) (worklist.Result, error) {
	found, err := l.lookUp(ctx, w)
	if err != nil {
		return worklist.Result{}, err
	}
	receipts, digest := make([]worklist.Receipt, len(l.Rows)), l.digest()
	first := map[ledger.ItemID]string{}
	var wanted []worklist.Wanted
	for i, row := range l.Rows {
		row.Source = cmp.Or(row.Source, o.Source)
		t := worklist.Taking{Terms: worklist.Terms{Due: cmp.Or(row.Due, o.Due), Ref: cmp.Or(row.Ref, o.Ref)}, Seen: row.Sight, List: digest, Dated: row.Dated}
		e, err := found.entry(ctx, row)
		if err == nil {
			t.Quantity, err = row.inOwnUnit(e)
		}
		switch earlier, twice := first[e.ID]; {
		case err != nil && !worklist.Refused(err):
			return worklist.Result{}, err
		case err != nil:
			receipts[i].Refusal = err
		case twice:
			receipts[i].Refusal = fmt.Errorf("%s is %w by %s; keep one row, with the whole quantity", e.Item, worklist.ErrAlreadyTaken, earlier)
		default:
			first[e.ID], wanted = row.Where, append(wanted, worklist.Wanted{Entry: e, Taking: t})
		}
	}
	act := w.TakeAll
	if o.Rehearse {
		act = w.Rehearse
	}
	result, err := act(ctx, wanted, o.Signature)
	if err != nil {
		return result, err
	}
	for i := range receipts {
		if receipts[i].Refusal == nil {
			receipts[i], result.Receipts = result.Receipts[0], result.Receipts[1:]
		}
	}
	result.Receipts = receipts
	return result, nil
}

// digest is the same for the same rows, in any order and however the file is saved.
func (l List) digest() schemas.Digest {
	rows := make([]string, len(l.Rows))
	for i, row := range l.Rows {
		rows[i] = fmt.Sprintf("%q %q %s %s", row.SKU, *cmp.Or(row.Location, new("")), row.Quantity, row.Due.UTC().Format(time.DateOnly))
	}
	slices.Sort(rows)
	return schemas.DigestOf([]byte(strings.Join(rows, "\n")))
}

// Outline says, in a sentence for each sheet, what Take's result takes from it.
func (l List) Outline(result worklist.Result) (sentences []string) {
	taken, refused := map[string]int{}, map[string]int{}
	for i, row := range l.Rows {
		if result.Receipts[i].Refusal == nil {
			taken[row.Sheet]++
		} else {
			refused[row.Sheet]++
		}
	}
	for _, s := range l.Sheets {
		said := "The list: "
		if s.Name != "" {
			said = "Sheet " + s.Name + ": "
		}
		if said += schemas.Count(taken[s.Name], "row") + " to take"; refused[s.Name] > 0 {
			said += ", " + schemas.Grouped(refused[s.Name]) + " not to be taken"
		}
		if s.Hidden > 0 {
			said += ", " + schemas.Count(s.Hidden, "hidden row") + " skipped"
		}
		sentences = append(sentences, said+".")
	}
	return sentences
}
