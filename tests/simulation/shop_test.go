package simulation

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/replenish/replenish/internal/ledger"
)

// shop is a business as it really is: its shelves, its sales and its purchase orders. Quantities are
// whole units. Its source is only a view of it.
type shop struct {
	scenario
	// days are each item's, so far, and orders are those placed for it, oldest first.
	days   [][]tradingDay
	orders [][]*order
	// past is what each item sold on the days before the first.
	past [][]int
	// exports are the stock files of past days, for one to be copied back.
	exports map[int][][]string
}

// tradingDay is what happened to an item before a morning's count, and what was then on its shelf.
type tradingDay struct{ sold, returned, stock int }

// order is a purchase order, and what will really become of it. Days are those of the counts that
// first reflect each event.
type order struct {
	ref              string
	quantity, placed int
	// promised is the day that the supplier gave.
	promised int
	// entered is when the source has it on order, and ended when it has struck off whatever did not come.
	entered, ended int
	deliveries     []delivery

	// take is 0 for an order that replenish has not been told of. due is when the planner expects it.
	take ledger.TakeID
	due  time.Time
	// recordedLate means that the planner makes its take only the next morning.
	recordedLate bool
}

type delivery struct{ day, units int }

const never = 1 << 20

func newShop(s scenario) *shop {
	sh := &shop{scenario: s, days: make([][]tradingDay, s.items), orders: make([][]*order, s.items), exports: map[int][][]string{}}
	for item := 0; s.sells && item < s.items; item++ {
		d, sold := s.dice("past", item, 0), make([]int, pastDays)
		rate, slow := sh.rate(item)
		for day := max(0, s.firstSale(item)+pastDays); day < pastDays; day++ {
			if sold[day] = d.IntN(2*rate + 1); slow {
				sold[day] = d.IntN(2)
			}
		}
		sh.past = append(sh.past, sold)
	}
	return sh
}

// received is how much has been delivered by a day.
func (o *order) received(day int) (units int) {
	for _, d := range o.deliveries {
		if d.day <= day {
			units += d.units
		}
	}
	return units
}

// open is how much the source has on order on a day.
func (o *order) open(day int) int {
	if day < o.entered || day >= o.ended {
		return 0
	}
	return max(0, o.quantity-o.received(day))
}

// place orders an item on the evening of a day, to come in so many days, and settles its fate.
func (s *shop) place(item, day, quantity, lead int, d *rand.Rand) *order {
	o := &order{ref: fmt.Sprintf("PO-%d-%d", item, len(s.orders[item])), quantity: quantity, placed: day, promised: day + lead, entered: day + oneOf(d, 1, 1, 1, 2), ended: never}
	arrives, most := day+lead, max(1, quantity*(3+d.IntN(7))/10)
	switch fate := d.IntN(20); fate {
	case 0: // lost: it never reached the supplier
		o.entered = never
	case 1: // cancelled by the supplier
		o.ended = day + 1 + d.IntN(lead)
	case 2, 3: // short
		o.deliveries, o.ended = []delivery{{arrives, most}}, arrives+d.IntN(2)
	case 4, 5: // split
		o.deliveries = []delivery{{arrives - d.IntN(lead), most}, {arrives + d.IntN(3), quantity - most}}
	case 6, 7, 8: // late
		o.deliveries = []delivery{{arrives + 1 + d.IntN(3), quantity}}
	case 9: // rounded up
		o.deliveries = []delivery{{arrives, quantity + 1 + quantity/10}}
	default:
		o.deliveries = []delivery{{arrives - d.IntN(lead)/2, quantity}}
	}
	s.orders[item] = append(s.orders[item], o)
	return o
}

// rate is what an item sells in a day, unless it is one of those that hardly move.
func (s *shop) rate(item int) (units int, slow bool) {
	d := s.dice("rate", item, 0)
	return 2 + d.IntN(12), item%s.fastOneIn != 0
}

func (s *shop) levels(item int, d *rand.Rand) values {
	rate, _ := s.rate(item)
	point := rate * (4 + d.IntN(3))
	v := values{point: strconv.Itoa(point), multiple: sometimes(d, 0.3, "5", "12"), minimum: sometimes(d, 0.1, "20")}
	if chance(d, 0.7) {
		v.upTo = strconv.Itoa(point + rate*(1+d.IntN(7)))
	} else {
		v.lot = strconv.Itoa(rate * (2 + d.IntN(5)))
	}
	if s.forecasts(item) {
		v.point, v.upTo = "", ""
	}
	return v
}

// trade plays an item's day, and returns what a sound source says of it.
func (s *shop) trade(item, day int) values {
	d := s.dice("trade", item, day)
	rate, slow := s.rate(item)
	today, onOrder := tradingDay{stock: rate * (3 + d.IntN(7))}, 0
	if day > 0 {
		today = tradingDay{stock: s.days[item][day-1].stock, returned: sometimes(d, 0.02, 1, 1, rate)}
	} else if slow && chance(d, 0.8) {
		today.stock += 6 * rate
	} else if chance(d, 0.2) {
		s.place(item, -1, rate*5, 1+d.IntN(4), d)
	}
	for _, o := range s.orders[item] {
		today.stock += o.received(day) - o.received(day-1)
		onOrder += o.open(day)
	}
	if today.sold = d.IntN(2*rate + 1); slow {
		today.sold = d.IntN(2)
	}
	// On a rush day up to a third of the catalogue sells out, which is news and no fault of the source.
	if item%(3*s.fastOneIn/2) == 0 && day > 0 && !s.fairWeather && chance(s.dice("rush", 0, day), 0.08) {
		today.sold = never
	}
	if day <= s.firstSale(item) {
		today.sold = 0
	}
	today.sold = min(today.sold, today.stock)
	today.stock += today.returned - today.sold
	s.days[item] = append(s.days[item], today)

	v := s.levels(item, s.dice("levels", item, 0))
	v.stock, v.committed = strconv.Itoa(today.stock), strconv.Itoa(sometimes(d, 0.3, d.IntN(rate)))
	if s.onOrder == withZeros || (s.onOrder == withBlanks && onOrder > 0) {
		v.onOrder = strconv.Itoa(onOrder)
	}
	return v
}
