package gate

import (
	"hash/maphash"
	"strconv"

	"github.com/replenish/replenish/schemas"
)

// Before is an item as it last stood. Its figures are blank if it has had no usable reading.
type Before struct {
	schemas.Item
	OnHand, OnOrder, Committed, Position schemas.Number
	Locations                            schemas.Locations
	// Recommended is what it was last told to order, which may since have come.
	Recommended schemas.Number
}

// Comparison sets a reading against what the items were before. Give it every row with See, and
// then every known item with Recall. It keeps a few bytes a row.
type Comparison struct {
	// Partial means that an item's absence from the reading says nothing. So does Broken, for a
	// reading that was meant to be whole.
	Partial, Broken bool
	// These mean that the reading is a table with no such column, so that a blank cannot stand for none.
	NoOnOrderColumn, NoCommittedColumn bool
	// HasOrders means that what is on order comes from elsewhere.
	HasOrders bool

	rows                     map[uint64]figures
	anyOnOrder, anyCommitted bool
	locations                map[string]bool

	known, missing, unread, compared int
	// These count the items that gave a figure before, and those of them that its loss would mislead.
	hadOnOrder, hadCommitted   int
	lostOnOrder, lostCommitted int
	// gone counts the totals that each vanished location was part of.
	gone map[string]int
	// Of the items that had stock, zeros have none now, and rises and falls moved by these large factors.
	stocked, zeros int
	rises, falls   []float64
}

type figures struct {
	onHand float32
	state  rowState
}

type rowState uint8

const (
	noRow     rowState = iota
	unread             // the source failed on it
	byPlace            // not a row: its SKU has rows with locations
	uncounted          // a row with no quantity to compare
	counted
)

var seed = maphash.MakeSeed()

func keyOf(item schemas.Item) uint64 { return maphash.Comparable(seed, item) }

// See takes in what the source said of an item: a snapshot, a fault, or both.
func (c *Comparison) See(item schemas.Item, s *schemas.Snapshot, fault schemas.Fault) {
	if c.rows == nil {
		c.rows, c.locations, c.gone = map[uint64]figures{}, map[string]bool{}, map[string]int{}
	}
	row := figures{state: uncounted}
	switch {
	case fault.Reason == schemas.ItemMissing:
		return
	case s == nil:
		row.state = unread
	case s.StockUnits.Given() && !s.Problem.Found() && !s.Discontinued && !s.Untracked:
		row = figures{float32(approximate(s.StockUnits)), counted}
	}
	c.rows[keyOf(item)] = row
	if whole := keyOf(schemas.Item{SKU: item.SKU}); item.Location != "" && c.rows[whole].state == noRow {
		c.rows[whole] = figures{state: byPlace}
	}
	if s != nil {
		c.anyOnOrder = c.anyOnOrder || c.HasOrders || s.OnOrder.Given() || s.Position.Given()
		c.anyCommitted = c.anyCommitted || s.Committed.Given() || s.Position.Given()
		for _, name := range s.Locations.Names() {
			c.locations[name] = true
		}
	}
}

// Recall sets one known item against its row.
func (c *Comparison) Recall(b Before) {
	row := c.rows[keyOf(b.Item)]
	// A SKU that is now counted in total, and was by location, is not missing.
	if total := c.rows[keyOf(schemas.Item{SKU: b.SKU})]; row.state == noRow && total.state > byPlace {
		row.state = uncounted
	}
	switch c.known++; {
	case row.state == unread, row.state == noRow && (c.Partial || c.Broken):
		c.unread++
	case row.state == noRow:
		c.missing++
	case row.state == counted && b.OnHand.Given():
		c.compare(b, float64(row.onHand))
	}
}

func (c *Comparison) compare(b Before, now float64) {
	was, onOrder := float64(float32(approximate(b.OnHand))), approximate(b.OnOrder)
	c.compared++
	// A source may leave a figure out once it is nothing, as after a delivery or a dispatch.
	if b.OnOrder.Given() || b.Position.Given() {
		if c.hadOnOrder++; !c.anyOnOrder && (onOrder == 0 || now <= was || c.NoOnOrderColumn) {
			c.lostOnOrder++
		}
	}
	if b.Committed.Given() {
		committed := approximate(b.Committed)
		if c.hadCommitted++; !c.anyCommitted && !b.Position.Given() && (committed == 0 || now >= was || c.NoCommittedColumn) {
			c.lostCommitted++
		}
	}
	for _, name := range b.Locations.Names() {
		if !c.locations[name] {
			c.gone[name]++
		}
	}

	switch expected := was + onOrder + approximate(b.Recommended); {
	case was <= 0, now >= was*largeFactor && now <= 2*expected: // a delivery says nothing either way
		return
	case now <= 0:
		c.zeros++
	case now >= was*largeFactor:
		c.rises = append(c.rises, now/was)
	case now*largeFactor <= was:
		c.falls = append(c.falls, was/now)
	}
	c.stocked++
}

// Moved reports whether any item's stock has vanished, or moved by a large factor.
func (c *Comparison) Moved() bool { return c.moved() > 0 }

// Lacks reports whether an item, a figure or a location has gone.
func (c *Comparison) Lacks() bool { return c.missing+c.lostOnOrder+c.lostCommitted+len(c.gone) > 0 }

func (c *Comparison) moved() int { return c.zeros + len(c.rises) + len(c.falls) }

// Unread reports whether the source failed on most items, so that the rest prove little.
func (c *Comparison) Unread() bool { return c.unread*2 > c.known }

// Clears reports whether this sample of the catalogue shows that what is odd about some items is
// their own news, and not the source's bad day.
func (c *Comparison) Clears(odd *Comparison) bool {
	for name := range odd.gone {
		if !c.locations[name] {
			return false
		}
	}
	return (c.missing+c.unread)*4 < c.known && c.moved()*2 <= c.stocked && c.lostOnOrder+c.lostCommitted+len(c.gone) == 0 &&
		(odd.lostOnOrder == 0 || c.anyOnOrder) && (odd.lostCommitted == 0 || c.anyCommitted)
}

func approximate(n schemas.Number) float64 {
	if !n.Given() {
		return 0
	}
	value, _ := strconv.ParseFloat(string(n), 64)
	return value
}
