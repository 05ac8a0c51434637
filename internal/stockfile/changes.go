package stockfile

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/replenish/replenish/internal/table"
	"github.com/replenish/replenish/internal/table/layout"
	"github.com/replenish/replenish/internal/table/notation"
	"github.com/replenish/replenish/schemas"
)

// Changes are what a policy file says is to happen to an item, besides its levels.
type Changes struct {
	// Successor is ordered in the item's place, at the same location.
	Successor schemas.SKU
	// Uplifts are in order, and do not overlap.
	Uplifts []schemas.Uplift

	// line is the first that has either, and fault says why they cannot be used.
	line  int
	fault string
}

// readChanges reads them for every item that has any. There are few, and finding a predecessor takes them all.
func (p *Policies) readChanges() {
	if !slices.ContainsFunc(p.rows.columns, func(c column) bool { return c.Field == layout.Successor || c.Field == layout.Uplift }) {
		return
	}
	p.changes, p.replaces = map[schemas.Item]*Changes{}, map[schemas.SKU][]schemas.SKU{}
	for i := range p.rows.All {
		r := &p.rows.All[i]
		successor, uplift := p.rows.said(r, layout.Successor), notation.Undefuse(p.rows.said(r, layout.Uplift))
		if r.Fault != nil || successor+uplift == "" {
			continue
		}
		c := cmp.Or(p.changes[r.Item], &Changes{line: int(r.Line)})
		p.changes[r.Item] = c
		var err error
		if uplift != "" {
			err = c.addUplift(p.rows, r, uplift)
		}
		switch heir := schemas.SKU(successor); {
		case heir == "":
		case c.Successor != "" && c.Successor != heir:
			err = fmt.Errorf("the successor is %q, and on an earlier line %q; keep one", schemas.Clip(successor, 60), schemas.Clip(string(c.Successor), 60))
		case !slices.Contains(p.replaces[heir], r.SKU):
			p.replaces[heir] = append(p.replaces[heir], r.SKU)
			fallthrough
		default:
			c.Successor = heir
		}
		if err != nil && c.fault == "" {
			c.fault = fmt.Sprintf("On line %d, %s.", r.Line, err)
		}
	}
}

// said returns a cell's text, unless that is a way of writing nothing.
func (t *rows) said(r *table.Row, field layout.Field) string {
	if text := t.Text(r, field); !slices.Contains(blanks, layout.Fold(text)) {
		return text
	}
	return ""
}

// maxUplift is the most that a promotion may add, as a share of demand.
var maxUplift = decimal.NewFromInt(99)

var (
	percentage = regexp.MustCompile(`^\+?(-?\d+(?:[.,]\d\d?)?) ?%$`)
	factor     = regexp.MustCompile(`^(?:[xX×] ?(\d+(?:[.,]\d\d?)?)|(\d+(?:[.,]\d\d?)?) ?[xX×])$`)
)

func (c *Changes) addUplift(t *rows, r *table.Row, text string) error {
	if i := slices.IndexFunc(t.columns, func(c column) bool { return c.Field == layout.Uplift }); strings.Contains(t.columns[i].Header, "%") && !strings.ContainsAny(text, "%xX×") {
		text += "%"
	}
	number := func(digits string) decimal.Decimal {
		return cmp.Or(first(notation.Point.Read(digits)), first(notation.Comma.Read(digits))).Decimal()
	}
	var share decimal.Decimal
	if parts := percentage.FindStringSubmatch(text); parts != nil {
		share = number(parts[1]).Shift(-2)
	} else if parts := factor.FindStringSubmatch(text); parts != nil {
		share = number(parts[1] + parts[2]).Sub(decimal.NewFromInt(1))
	} else {
		return fmt.Errorf("the uplift is %q; write half as much again as 50%% or x1.5", schemas.Clip(text, 40))
	}
	if share.LessThan(decimal.NewFromInt(-1)) || share.GreaterThan(maxUplift) {
		return fmt.Errorf("the uplift is %s, which is not from -100%% to x100", schemas.Clip(text, 40))
	}
	from, fromErr := t.times.Read(t.Text(r, layout.UpliftFrom))
	until, untilErr := t.times.Read(t.Text(r, layout.UpliftUntil))
	u := schemas.Uplift{From: schemas.DateOf(from), Until: schemas.DateOf(until), Share: schemas.NumberOf(share)}
	switch {
	case fromErr != nil || untilErr != nil:
		return errors.New("the uplift needs its first and last day, such as 2026-11-27, under Uplift from and Uplift until")
	case u.Until < u.From:
		return fmt.Errorf("the uplift ends on %s, before it begins on %s", u.Until, u.From)
	case slices.Contains(c.Uplifts, u):
		return nil
	case slices.ContainsFunc(c.Uplifts, func(other schemas.Uplift) bool { return other.From <= u.Until && u.From <= other.Until }):
		return errors.New("the uplift has days in common with an earlier line's; give each day one")
	}
	c.Uplifts = append(c.Uplifts, u)
	slices.SortFunc(c.Uplifts, func(a, b schemas.Uplift) int { return cmp.Compare(a.From, b.From) })
	return nil
}

func first[A, B any](a A, _ B) A { return a }

// stated takes each from the item's location's rows, or else from its SKU's rows with no location.
func (p *Policies) stated(item schemas.Item) (c Changes) {
	for _, from := range [...]*Changes{p.changes[item], p.changes[schemas.Item{SKU: item.SKU}]} {
		if from == nil {
			continue
		}
		if c.Uplifts == nil {
			c.Uplifts = from.Uplifts
		}
		c.Successor, c.line, c.fault = cmp.Or(c.Successor, from.Successor), cmp.Or(c.line, from.line), cmp.Or(c.fault, from.fault)
	}
	return c
}

// maxChain is how many items may have replaced each other in turn.
const maxChain = 50

// ChangesOf returns an item's changes. Those that cannot be used are left out, and hold the item. The file may be nil.
func (p *Policies) ChangesOf(item schemas.Item) Changes {
	if p == nil || p.changes == nil {
		return Changes{}
	}
	c := p.stated(item)
	for chain, next := []schemas.SKU{item.SKU}, c.Successor; next != "" && c.fault == ""; next = p.stated(schemas.Item{SKU: next, Location: item.Location}).Successor {
		if chain = append(chain, next); slices.Index(chain, next) < len(chain)-1 {
			c.fault = fmt.Sprintf("From line %d the successors go round in a loop, so none would be ordered: %s. Clear one.", c.line, schemas.Clip(spelled(chain), 300))
		} else if len(chain) > maxChain {
			c.fault = fmt.Sprintf("From line %d more than %d successors follow each other, which is the limit. Name the last directly.", c.line, maxChain)
		}
	}
	if c.fault != "" {
		c.Successor, c.Uplifts = "", nil
	}
	return c
}

func spelled(chain []schemas.SKU) string {
	words := string(chain[0])
	for _, sku := range chain[1:] {
		words += " to " + string(sku)
	}
	return words
}

// Heir returns the item that is ordered in the end in another's place, which is itself if it has no successor.
func (p *Policies) Heir(item schemas.Item) schemas.Item {
	for next := p.ChangesOf(item).Successor; next != ""; next = p.ChangesOf(item).Successor {
		item.SKU = next
	}
	return item
}

// Predecessors returns every item whose heir an item is. The file may be nil.
func (p *Policies) Predecessors(item schemas.Item) (all []schemas.Item) {
	if p == nil || p.replaces[item.SKU] == nil || p.ChangesOf(item).Successor != "" {
		return nil
	}
	for i, sku := 0, item.SKU; ; i, sku = i+1, all[i].SKU {
		for _, earlier := range p.replaces[sku] {
			if candidate := (schemas.Item{SKU: earlier, Location: item.Location}); p.ChangesOf(candidate).Successor == sku {
				all = append(all, candidate)
			}
		}
		if i == len(all) {
			return all
		}
	}
}

// ChangesDigest is the same for files that have the same changes, and empty if there is none. The file may be nil.
func (p *Policies) ChangesDigest() schemas.Digest {
	if p == nil {
		return ""
	}
	return p.digest
}

func (p *Policies) digestChanges() schemas.Digest {
	if len(p.changes) == 0 {
		return ""
	}
	var lines []string
	for item, c := range p.changes {
		lines = append(lines, fmt.Sprintf("%q %q %q %v %t", item.SKU, item.Location, c.Successor, c.Uplifts, c.fault == ""))
	}
	slices.Sort(lines)
	return schemas.DigestOf([]byte(strings.Join(lines, "\n")))[:16]
}
