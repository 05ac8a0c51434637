package policy

import (
	"cmp"
	"strconv"
	"time"

	"github.com/replenish/replenish/schemas"
)

// UnderTerms gives a policy its supplier's terms. They fill in what the item's own levels leave out, and
// come before the defaults. Review is how long an order must last by the supplier's order days.
func UnderTerms(p *schemas.Policy, own *schemas.Levels, terms schemas.SupplierTerms, review int) {
	p.Terms, p.LeadTimeDays = terms, cmp.Or(own.LeadTimeDays, terms.LeadDays, p.LeadTimeDays)
	p.ReviewDays = cmp.Or(own.ReviewDays, terms.ReviewDays, p.ReviewDays)
	if p.Terms.SetsReview = terms.OrderDays != 0 && !own.ReviewDays.Given(); p.Terms.SetsReview {
		p.ReviewDays = schemas.Number(strconv.Itoa(review))
	}
}

// UntilNextOrder counts the days from a count of stock until the order after the one that is placed from it.
// That one is placed today, which may be some days after the count. On the eve of an order day, a list that
// is still fresh tomorrow may be the one that is ordered from, so it must not last only until then.
func UntilNextOrder(days schemas.Weekdays, counted, now time.Time, maxAge time.Duration) int {
	const week = 7
	day, today := schemas.DateOf(counted), schemas.DateOf(now)
	placed := day
	if today > day && today < day+week {
		placed = today
	}
	if !days.Has(placed) && days.Has(placed+1) && schemas.DateOf(counted.Add(maxAge)) > placed {
		placed++
	}
	return int(days.From(placed+1) - day)
}

// NextReview is the day of the regular order that follows one placed on a day.
func NextReview(p *schemas.Policy, ordered schemas.Date) schemas.Date {
	if p.Terms.SetsReview {
		return p.Terms.OrderDays.From(ordered + 1)
	}
	return ordered + schemas.Date(ReviewDays(p.Levels))
}

// LongestGap is the most days from one order day to the next.
func LongestGap(days schemas.Weekdays) schemas.Number {
	var longest schemas.Date
	for day := range schemas.Date(7) {
		longest = max(longest, days.From(day+1)-day)
	}
	return schemas.Number(strconv.Itoa(int(longest)))
}
