package demand

import (
	"slices"

	"github.com/replenish/replenish/internal/forecast"
	"github.com/replenish/replenish/schemas"
)

// shelf is what a stock ledger's balances show of one item: the days on which there was none to sell.
type shelf struct {
	// balances has one for each movement until finish, which leaves moved and empty.
	balances []figure
	// moved is the day of the first movement.
	moved schemas.Date
	empty []span
}

// heldDays is how long stock must have been held for running out to be a loss. What is bought to
// order is out of stock nearly always, and misses no sale by it.
const heldDays = 7

func (t *tally) shelve(item schemas.Item, day schemas.Date, balance float64) {
	s := t.shelves[item]
	if s == nil {
		s = &shelf{}
		t.shelves[own(item)] = s
	}
	s.balances = append(s.balances, figure{day, float32(balance)})
}

func (s *shelf) finish(b body, descending bool) {
	balances := slices.DeleteFunc(s.balances, func(f figure) bool { return !b.has(f.day) })
	if s.balances, s.moved = nil, b.until; len(balances) == 0 {
		return
	}
	if descending {
		slices.Reverse(balances)
	}
	slices.SortStableFunc(balances, byDay)
	// What is sold below zero is not lost for want of stock.
	if s.moved = balances[0].day; slices.ContainsFunc(balances, func(f figure) bool { return f.units < 0 }) {
		return
	}
	since := balances[0].day
	if balances[0].units == 0 { // it was there before the file begins
		since -= heldDays
	}
	for i, f := range balances {
		next := b.until
		if i+1 < len(balances) {
			next = balances[i+1].day
		}
		if f.units > 0 {
			continue
		}
		if f.day-since >= heldDays && f.day+1 < next {
			s.empty = append(s.empty, span{f.day + 1, next, schemas.Daily})
		}
		since = next
	}
}

// withStockOuts marks the days in a window on which the balances show no stock. An item that was out
// when the window began stays out until it moves, which a ledger of that window alone cannot show.
func (s *Sales) withStockOuts(merged []figure, stored *series, window span) []figure {
	if len(s.shelves) == 0 || len(merged) == 0 || window.period != schemas.Daily {
		return merged
	}
	var empty []span
	moved := window.until
	if shelf := s.shelves[stored.item]; shelf != nil {
		empty, moved = slices.Clip(shelf.empty), shelf.moved
	}
	before := within(stored.figures, span{from: window.from - 1, until: window.from + 1})
	if len(before) > 0 && before[len(before)-1].unknown() && stored.problems == nil {
		empty = append(empty, span{from: window.from, until: moved})
	}
	began := merged[0].day
	for _, out := range empty {
		for day := max(out.from, window.from, began); day < min(out.until, window.until); day++ {
			merged = append(merged, figure{day, forecast.Unknown})
		}
	}
	return sumByDay(merged)
}
