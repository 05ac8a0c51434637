package gate

import (
	"fmt"
	"hash/maphash"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/replenish/replenish/schemas"
)

// What makes a whole reading suspect. Fewer items than these can sell out together by chance.
const (
	// LeastCatalogue is the smallest catalogue whose quantities are judged as a whole.
	LeastCatalogue = 20
	leastStocked   = 10
	nearlyEvery    = 0.9
	largeFactor    = 4
	// sameFactor is how far apart two items' factors may be, given a day's sales, and still be one.
	sameFactor = 1.5
)

// Covers reports whether a doubt holds an item.
func Covers(d schemas.Doubt, b Before) bool {
	if gone := d.Gone.Names(); gone != nil {
		return slices.ContainsFunc(b.Locations.Names(), func(name string) bool { return slices.Contains(gone, name) })
	}
	return d.Found() && (!d.OnOrder || b.OnOrder.Given() || b.Position.Given())
}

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
	// Partial means that an item's absence from the reading says nothing.
	Partial bool
	// HasOrders means that what is on order comes from elsewhere.
	HasOrders bool

	rows                     map[uint64]figures
	anyOnOrder, anyCommitted bool
	locations                map[string]bool

	known, missing, unread, compared int
	// These count the items that gave a figure before, and those of them that its loss would mislead.
	hadOnOrder, hadCommitted   int
	lostOnOrder, lostCommitted int
	gone                       map[string]bool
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
		c.rows, c.locations, c.gone = map[uint64]figures{}, map[string]bool{}, map[string]bool{}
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
	case row.state == unread, row.state == noRow && c.Partial:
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
		if c.hadOnOrder++; !c.anyOnOrder && (onOrder == 0 || now <= was) {
			c.lostOnOrder++
		}
	}
	if b.Committed.Given() {
		if c.hadCommitted++; !c.anyCommitted && !b.Position.Given() && approximate(b.Committed) > 0 && now >= was {
			c.lostCommitted++
		}
	}
	for _, name := range b.Locations.Names() {
		if !c.locations[name] {
			c.gone[name] = true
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

// Doubt says why the reading is not to be believed, if it is not. The name is the reading's, such as
// "The listing".
func (c *Comparison) Doubt(name string) schemas.Doubt {
	doubt := func(format string, args ...any) schemas.Doubt {
		return schemas.Doubt{Detail: name + " " + fmt.Sprintf(format, args...)}
	}
	most := func(n int) bool {
		return c.known >= LeastCatalogue && c.stocked >= leastStocked && float64(n) >= nearlyEvery*float64(c.stocked)
	}
	of := func(n int) string {
		return schemas.Grouped(n) + " of the " + schemas.Count(c.stocked, "item") + " that had stock"
	}
	rise, risen := commonFactor(c.rises)
	fall, fallen := commonFactor(c.falls)

	switch {
	case c.missing*2 > c.known:
		short := doubt("lacks %s of the %s that the source had.", schemas.Grouped(c.missing), schemas.Count(c.known, "item"))
		short.Short = true
		return short
	case most(c.zeros):
		return doubt("has nothing on hand for %s.", of(c.zeros))
	case most(len(c.rises)) && risen*2 > c.stocked:
		return doubt("has about %s times as much on hand for %s. The unit or the decimal mark may have changed.", spell(rise), of(len(c.rises)))
	case most(len(c.falls)+c.zeros) && (fallen+c.zeros)*2 > c.stocked:
		return doubt("has about 1/%s as much on hand for %s. The unit or the decimal mark may have changed.", spell(fall), of(len(c.falls)+c.zeros))
	case c.lostOnOrder > 0:
		lost := doubt("no longer gives any quantity on order, so what is already ordered would be ordered again.")
		// Where only a few items ever gave it, their orders may just have been cancelled.
		lost.OnOrder = c.hadOnOrder < c.compared && c.lostOnOrder < leastStocked
		return lost
	case c.lostCommitted >= leastStocked, c.lostCommitted > 0 && c.hadCommitted == c.compared:
		return doubt("no longer gives any committed quantity, so stock that is owed to customers would count as free.")
	case len(c.gone) > 0:
		gone := schemas.LocationsOf(slices.Collect(maps.Keys(c.gone))...)
		partial := doubt("has no row for %s, which used to be part of this total.", schemas.Clip(gone.String(), 200))
		partial.Gone = gone
		return partial
	}
	return schemas.Doubt{}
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

// commonFactor returns the median of the factors, and how many are near it.
func commonFactor(factors []float64) (median float64, near int) {
	if len(factors) == 0 {
		return 0, 0
	}
	slices.Sort(factors)
	median = factors[len(factors)/2]
	for _, factor := range factors {
		if factor <= median*sameFactor && factor*sameFactor >= median {
			near++
		}
	}
	return median, near
}

// spell rounds a factor to two figures.
func spell(factor float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(factor, 'e', 1, 64), 64)
	return schemas.Grouped(int(math.Round(min(rounded, 1e15))))
}

func approximate(n schemas.Number) float64 {
	if !n.Given() {
		return 0
	}
	value, _ := strconv.ParseFloat(string(n), 64)
	return value
}
