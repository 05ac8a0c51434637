// Package handin reads a list back after a planner has edited it, and plans the takes that it asks for.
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

// Plan is what handing in a row would do: make a take, or be refused.
type Plan struct {
	Row
	Entry   worklist.Entry
	Taking  worklist.Taking
	Take    ledger.Take
	Refusal error
}

// Plan tries every row, and changes nothing. Source and shared fill in what a row does not say.
func (l List) Plan(ctx context.Context, w *worklist.Worklist, source schemas.SourceName, shared worklist.Taking) ([]Plan, error) {
	plans, digest := make([]Plan, len(l.Rows)), l.digest()
	first := map[ledger.ItemID]string{}
	for i, row := range l.Rows {
		row.Source = cmp.Or(row.Source, source)
		p := Plan{Row: row, Taking: worklist.Taking{
			Terms: worklist.Terms{Quantity: row.Quantity, Due: cmp.Or(row.Due, shared.Due), Ref: cmp.Or(row.Ref, shared.Ref)},
			Seen:  row.Sight, List: digest, Signature: shared.Signature,
		}}
		if p.Entry, p.Refusal = row.Find(ctx, w); p.Refusal == nil {
			p.Take, p.Refusal = w.Rehearse(ctx, p.Entry, p.Taking)
		}
		switch earlier, twice := first[p.Entry.ID]; {
		case p.Refusal != nil && !worklist.Refused(p.Refusal):
			return nil, p.Refusal
		case p.Refusal == nil && twice:
			p.Refusal = fmt.Errorf("%s is %w by %s; keep one row, with the whole quantity", p.Entry.Item, worklist.ErrAlreadyTaken, earlier)
		case p.Refusal == nil:
			first[p.Entry.ID] = row.Where
		}
		plans[i] = p
	}
	return plans, nil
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

// Outline says what the plans will take from a sheet.
func (s Sheet) Outline(plans []Plan) string {
	taken, refused := 0, 0
	for _, p := range plans {
		switch {
		case p.Sheet != s.Name:
		case p.Refusal == nil:
			taken++
		default:
			refused++
		}
	}
	said := "The list: "
	if s.Name != "" {
		said = "Sheet " + s.Name + ": "
	}
	if said += schemas.Count(taken, "row") + " to take"; refused > 0 {
		said += ", " + schemas.Grouped(refused) + " not to be taken"
	}
	if s.Hidden > 0 {
		said += ", " + schemas.Count(s.Hidden, "hidden row") + " skipped"
	}
	return said + "."
}
