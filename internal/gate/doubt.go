package gate

import (
	"cmp"
	"fmt"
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
	// nearlyEvery item must have sold out, but a common factor is so unlike trade that most will do.
	// Deliveries hide it in the rest.
	nearlyEvery, most = 0.9, 0.75
	largeFactor       = 4
	// sameFactor is how far apart two items' factors may be, given a day's sales, and still be one.
	sameFactor = 1.5
)

// Sign is one way to tell a bad day. Its detail follows the name of the reading.
type Sign struct {
	Name string
	look func(*Comparison) schemas.Doubt
}

// Signs are looked for in order.
var Signs = []Sign{
	{"most_items_gone", mostItemsGone},
	{"all_at_zero", allAtZero},
	{"unit_smaller", unitSmaller},
	{"unit_larger", unitLarger},
	{"too_few_to_tell", tooFewToTell},
	{"committed_gone", committedGone},
	{"on_order_gone", onOrderGone},
	{"location_gone", locationGone},
}

// Doubt says why the reading is not to be believed, if it is not. The name is the reading's, such as
// "The listing". A doubt about only some items leaves the others to the later signs.
func (c *Comparison) Doubt(name string) (all schemas.Doubt) {
	for _, sign := range Signs {
		switch d := sign.look(c); {
		case !d.Found():
		case !d.OnOrder && d.Gone == "":
			d.Detail = name + " " + d.Detail
			return d
		default:
			if all.Found() {
				name = all.Detail + " It also"
			}
			all = schemas.Doubt{Detail: name + " " + d.Detail, OnOrder: all.OnOrder || d.OnOrder, Gone: cmp.Or(all.Gone, d.Gone)}
		}
	}
	return all
}

// Covers reports whether a doubt holds an item. A total that has never been read may have been anywhere.
func Covers(d schemas.Doubt, b Before) bool {
	gone, had := d.Gone.Names(), b.Locations.Names()
	switch {
	case d.OnOrder && (b.OnOrder.Given() || b.Position.Given()):
		return true
	case gone != nil:
		return had == nil || slices.ContainsFunc(had, func(name string) bool { return slices.Contains(gone, name) })
	default:
		return d.Found() && !d.OnOrder
	}
}

func doubtIf(seen bool, format string, args ...any) schemas.Doubt {
	if !seen {
		return schemas.Doubt{}
	}
	return schemas.Doubt{Detail: fmt.Sprintf(format, args...)}
}

func (c *Comparison) large() bool { return c.known >= LeastCatalogue && c.stocked >= leastStocked }

// nearlyAll is of the items that had stock, and mostOfTheRest of those among them that still have some.
func (c *Comparison) nearlyAll(n int) bool {
	return c.large() && float64(n) >= nearlyEvery*float64(c.stocked)
}

func (c *Comparison) mostOfTheRest(n int) bool {
	return c.large() && float64(n) >= most*float64(c.stocked-c.zeros)
}

func (c *Comparison) ofStocked(n int) string {
	return schemas.Grouped(n) + " of the " + schemas.Count(c.stocked, "item") + " that had stock"
}

func mostItemsGone(c *Comparison) schemas.Doubt {
	d := doubtIf(c.missing*2 > c.known, "lacks %s of the %s that the source had.", schemas.Grouped(c.missing), schemas.Count(c.known, "item"))
	d.Short = d.Found()
	return d
}

func allAtZero(c *Comparison) schemas.Doubt {
	return doubtIf(c.nearlyAll(c.zeros), "has nothing on hand for %s.", c.ofStocked(c.zeros))
}

const unitChanged = " The unit or the decimal mark may have changed."

func unitSmaller(c *Comparison) schemas.Doubt {
	factor, near := commonFactor(c.rises)
	return doubtIf(c.mostOfTheRest(len(c.rises)) && near*2 > c.stocked,
		"has about %s times as much on hand for %s."+unitChanged, spell(factor), c.ofStocked(len(c.rises)))
}

// unitLarger also counts the items at zero, which is what a few units round down to.
func unitLarger(c *Comparison) schemas.Doubt {
	factor, near := commonFactor(c.falls)
	fallen := len(c.falls) + c.zeros
	return doubtIf(len(c.falls) > 0 && (c.mostOfTheRest(len(c.falls)) || c.nearlyAll(fallen)) && (near+c.zeros)*2 > c.stocked,
		"has about 1/%s as much on hand for %s."+unitChanged, spell(factor), c.ofStocked(fallen))
}

func tooFewToTell(c *Comparison) schemas.Doubt {
	return doubtIf(c.Broken && c.known >= LeastCatalogue && c.Unread() && c.stocked < leastStocked && c.Moved(),
		"has unusual figures, and it failed before enough items were read to compare.")
}

func committedGone(c *Comparison) schemas.Doubt {
	return doubtIf(c.lostCommitted >= leastStocked || c.lostCommitted > 0 && (c.hadCommitted == c.compared || c.NoCommittedColumn),
		"no longer gives any committed quantity, so stock that is owed to customers would count as free.")
}

func onOrderGone(c *Comparison) schemas.Doubt {
	d := doubtIf(c.lostOnOrder > 0, "no longer gives any quantity on order, so what is already ordered would be ordered again.")
	// Where only a few items ever gave it, their orders may just have been cancelled.
	d.OnOrder = d.Found() && !c.NoOnOrderColumn && c.hadOnOrder < c.compared && c.lostOnOrder < leastStocked
	return d
}

// locationGone passes over a place that had one item of a large catalogue. That is a bin, and many
// systems drop its row when it empties.
func locationGone(c *Comparison) schemas.Doubt {
	names := slices.DeleteFunc(slices.Collect(maps.Keys(c.gone)), func(name string) bool { return c.gone[name] == 1 && c.known >= LeastCatalogue })
	gone := schemas.LocationsOf(names...)
	d := doubtIf(len(names) > 0, "has no row for %s, which used to be part of this total.", schemas.Clip(gone.String(), 200))
	d.Gone = gone
	return d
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
