package present

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/internal/present/phrase"
	"github.com/replenish/replenish/schemas"
)

// Story tells a decision from sales or dated lines in a planner's words. It is empty for any other, and for a hold.
func (x *Explanation) Story(zone *time.Location) string {
	d := x.Decision
	if d.Timing == nil || d.Outcome != schemas.Accept && d.Outcome != schemas.NoReplenishment || d.Projection == nil && len(policy.OpenLines(&d.Facts)) == 0 {
		return ""
	}
	t := teller{&d.Facts, d.Timing.Day, schemas.DateOf(x.Now.In(cmp.Or(zone, time.Local)))}
	return phrase.Join(" ", t.selling(), t.arrivals(), t.order(), t.pullForward(), x.sinceTaken(t, zone))
}

// Lead is what goes under the verdict: the story if there is one, which says all that the detail does.
func (x *Explanation) Lead(zone *time.Location) string {
	return cmp.Or(x.Story(zone), x.Decision.Detail)
}

// teller words some facts, whose plan starts on day.
type teller struct {
	*schemas.Facts
	day, today schemas.Date
}

func (t teller) on(day schemas.Date) string { return DayWords(day, t.today) }

func (t teller) selling() string {
	if t.Projection == nil {
		return ""
	}
	f, weekly := t.Demand.Forecast, float(t.Projection.Weekly)
	return "You sell " + rateWords(weekly, f.Step()) + phrase.Label(", ", seasonWords(f, t.day, weekly/7)) + "."
}

// rateWords picks the shortest period in which at least one is sold.
func rateWords(weekly float64, step schemas.Period) string {
	const weeksInYear = 365.0 / 7
	switch yearly := weekly * weeksInYear; {
	case weekly >= 1 && step != schemas.Monthly:
		return "about " + Figure(weekly) + " a week"
	case yearly >= 12:
		return "about " + Figure(yearly/12) + " a month"
	case yearly >= 1:
		return "about " + Figure(math.Round(yearly)) + " a year"
	}
	return "almost none at present"
}

// seasonWords says how the coming year's months differ from a daily rate, if by a fifth or more.
func seasonWords(f *schemas.Forecast, from schemas.Date, now float64) string {
	const months, notable = 11, 1.2
	first, rates := schemas.Monthly.Add(from, 1), make([]float64, months)
	for n := range rates {
		start := schemas.Monthly.Add(first, n)
		days := make([]float64, schemas.Monthly.Add(start, 1)-start)
		f.ByDay(start, days)
		for _, mean := range days {
			rates[n] += mean / float64(len(days))
		}
	}
	most, least := slices.Max(rates), slices.Min(rates)
	in := func(rate float64) string {
		return schemas.Monthly.Add(first, slices.Index(rates, rate)).Time().Month().String()
	}
	more, less, last := most > now*notable, least*notable < now, rates[months-1]
	// A season comes back to where it began, or is over within a few months. A trend does neither.
	gradual := math.Abs(rates[2]-now) < 0.9*math.Abs(last-now)
	switch {
	case more && !less && gradual && last-now > 0.8*(most-now):
		return "and rising"
	case less && !more && gradual && now-last > 0.8*(now-least):
		return "and falling"
	}
	return phrase.Join(" and ", phrase.If(more, "more in "+in(most)), phrase.If(less, "less in "+in(least)))
}

// byDue returns the item's lines, with anything else that is on its way as one that has no date, last.
func (t teller) byDue() []schemas.Line {
	lines := policy.OpenLines(t.Facts)
	if t.Projection != nil {
		lines = policy.SituationOf(t.Facts).Lines
	}
	return slices.SortedStableFunc(slices.Values(lines), func(a, b schemas.Line) int {
		return cmp.Compare(cmp.Or(a.Due, math.MaxInt32), cmp.Or(b.Due, math.MaxInt32))
	})
}

func (t teller) arrivals() string {
	const told = 3
	lines := t.byDue()
	var sentences []string
	for _, line := range lines[:min(len(lines), told)] {
		one := line.Quantity == "1"
		switch verb := map[bool][3]string{true: {" is", " was", " arrives"}, false: {" are", " were", " arrive"}}[one]; {
		case !line.Due.Given():
			sentences = append(sentences, string(line.Quantity)+verb[0]+" on order, with no date.")
		case line.Due < t.day:
			sentences = append(sentences, string(line.Quantity)+verb[1]+" due on "+t.on(line.Due)+", and"+verb[0]+" late.")
		default:
			sentences = append(sentences, string(line.Quantity)+verb[2]+" on "+t.on(line.Due)+".")
		}
	}
	if len(lines) > told {
		sentences = append(sentences, "Another "+policy.Outstanding(lines[told:]).String()+" are on order.")
	}
	return strings.Join(sentences, " ")
}

func (t teller) order() string {
	p := t.Projection
	position, levels := policy.Reckon(t.Facts)
	quantity := policy.Plan(position, levels).Quantity
	if !t.FromForecast() {
		late := phrase.If(len(policy.Beyond(t.Facts)) > 0, "What is due after "+t.on(t.horizon())+" comes too late to count. ")
		typed := late + policy.Against(position, levels) + phrase.If(quantity.IsPositive(), ", which calls for "+quantity.String()) + "."
		if p == nil || !quantity.IsPositive() {
			return phrase.Join(" ", typed, t.runsOut())
		}
		return typed + " " + t.comes()
	}
	odds := oddsWords(float(p.ServiceLevel), policy.ReviewDays(t.Policy.Levels))
	if !quantity.IsPositive() {
		next := p.Arrival + schemas.Date(policy.ReviewDays(t.Policy.Levels))
		if p.Urgent() {
			return "You run out about " + t.on(p.StockOut) + ", before any order could come. From " + t.on(p.Arrival) + ", what is on order lasts until a later one, " + odds + "."
		}
		return phrase.Join(" ", "There is enough until an order placed at the next review would come, on "+t.on(next)+", at least "+odds+".", t.runsOut())
	}
	rounded := phrase.If(quantity.String() != string(p.Need), " As it is bought, that is an order of "+quantity.String()+".")
	return t.comes() + " " + string(p.Need) + " lasts until the next one, " + odds + "." + rounded
}

// horizon is when an order placed at the next review would come.
func (t teller) horizon() schemas.Date {
	lead, _ := policy.LeadDays(t.Facts)
	return t.day + schemas.Date(lead+policy.ReviewDays(t.Policy.Levels))
}

func (t teller) runsOut() string {
	if t.Projection == nil || !t.Projection.StockOut.Given() {
		return ""
	}
	return "With no further order, you run out about " + t.on(t.Projection.StockOut) + "."
}

func (t teller) comes() string {
	p, placed := t.Projection, "today"
	if t.day != t.today {
		placed = "on " + t.on(t.day)
	}
	comes := "An order placed " + placed + " comes on " + t.on(p.Arrival)
	if p.Arrival == t.day {
		comes = "An order placed " + placed + " comes the same day"
	}
	left, out := float(p.LeftThen), "you run out about "+t.on(p.StockOut)
	if t.Demand.Forecast.Whole {
		left = math.Round(left)
	}
	if p.StockOut == t.day {
		out = "there is too little for the day's sales already"
	}
	switch {
	case left < 0:
		return comes + ", when about " + Figure(-left) + " will be owed."
	case p.Urgent() && left > 0:
		return comes + ", when about " + Figure(left) + " will be left; but " + out + ", before a delivery."
	case p.Urgent():
		return comes + ", and " + out + "."
	case left == 0:
		return comes + ", when about none will be left."
	}
	return comes + ", when about " + Figure(left) + " will be left."
}

// oddsWords puts a service level as the simplest count of reviews that is close to it, such as "19 weeks in 20".
func oddsWords(chance float64, reviewDays int) string {
	unit := "time"
	switch {
	case reviewDays == 1:
		unit = "day"
	case reviewDays == 7:
		unit = "week"
	case reviewDays >= 28 && reviewDays <= 31:
		unit = "month"
	}
	var good, all float64
	for _, all = range []float64{2, 3, 4, 5, 10, 20, 25, 30, 40, 50, 100, 200, 500, 1000, 2000} {
		if good = math.Round(chance * all); math.Abs(good/all-chance) <= 0.1*min(chance, 1-chance) {
			break
		}
	}
	return schemas.Count(int(good), unit) + " in " + schemas.Grouped(int(all))
}

func (t teller) pullForward() string {
	line, late := policy.TooLate(t.Facts)
	if !late {
		return ""
	}
	return fmt.Sprintf("Or pull forward the %s%s, due on %s.", line.Quantity, phrase.Label(" of ", schemas.Clip(line.Ref, 60)), t.on(line.Due))
}

// sinceTaken says what the planner's own orders, which the decision does not show, leave of it.
func (x *Explanation) sinceTaken(t teller, zone *time.Location) string {
	e := x.Entry
	if !x.Current() || e.Dropped {
		return ""
	}
	left := ""
	if e.Outcome() == schemas.Accept {
		left = ", which leaves " + string(cmp.Or(e.Left(e.At), "nothing")) + " to order"
	}
	switch lines := x.takenLines(); {
	case len(lines) == 1:
		return "You have taken " + string(lines[0].Quantity) + ", due on " + t.on(lines[0].Due) + left + "."
	case len(lines) > 1:
		return "You have taken " + policy.Outstanding(lines).String() + " in " + strconv.Itoa(len(lines)) + " orders" + left + "."
	case e.Outcome() == schemas.Accept && !e.Left(e.At).Given():
		return "But you ordered it on " + t.on(schemas.DateOf(e.TakenAt.In(cmp.Or(zone, time.Local)))) + ", and it should last until your next regular order, so it is not offered yet."
	}
	return ""
}

// takenLines are the open takes that count towards the current decision.
func (x *Explanation) takenLines() (lines []schemas.Line) {
	for _, take := range x.Entry.Takes {
		if x.Current() && !take.Unconfirmed {
			lines = append(lines, take.Line())
		}
	}
	return lines
}
