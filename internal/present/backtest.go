package present

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/replenish/replenish/internal/present/phrase"
	"github.com/replenish/replenish/internal/stages/backtest"
	"github.com/replenish/replenish/schemas"
)

// BaselineName heads the column of what the forecast was set against.
func BaselineName(b backtest.Baseline) string {
	if b == backtest.Rule {
		return "Rule of thumb"
	}
	return "Your levels"
}

// BacktestTitle says what was replayed.
func BacktestTitle(r *backtest.Result) string {
	return fmt.Sprintf("Backtest of %s over %s, %s to %s", schemas.Count(r.Played, "item"), schemas.Count(r.Step.Between(r.From, r.Until), string(r.Step)), r.From, r.Until-1)
}

// Compared says which items a comparison has, and what they were compared with.
func Compared(c *backtest.Comparison) string {
	if c.Against == backtest.Rule {
		return schemas.Count(len(c.Items), "item") + " with no typed levels, against a rule of thumb: the recent average over the lead time and a review, plus textbook safety stock"
	}
	return schemas.Count(len(c.Items), "item") + " with typed levels"
}

// Finding says how the forecast did, whether that was well or badly.
func Finding(c *backtest.Comparison) string {
	theirs := map[backtest.Baseline]string{backtest.Typed: "your levels", backtest.Rule: "the rule"}[c.Against]
	short, stock := shortChange(c), stockChange(c, c.Forecast)
	finding := map[backtest.Verdict]string{
		backtest.Better:      "The forecast did better than " + theirs + ": " + short + ", with " + stock + ".",
		backtest.Worse:       "The forecast did worse than " + theirs + ": " + short + ", with " + stock + ".",
		backtest.MoreService: "The forecast bought service with stock: " + short + " than " + theirs + ", but " + stock + ".",
		backtest.LessStock:   "The forecast gave up service for stock: " + stock + " than " + theirs + ", but " + short + ".",
		backtest.Same:        "The forecast did about as well as " + theirs + ".",
	}[c.Verdict]
	if ours, others := float64(c.Forecast.Orders), float64(c.Baseline.Orders); others > 0 && ours > 1.5*others {
		finding += " It ordered " + Figure(ours/others) + " times as often, which itself saves stock; a longer --review or a minimum order trades that back."
	}
	switch m := c.Match; {
	case m == nil:
	case m.Reached:
		finding += " With hindsight, --service-level " + string(m.ServiceLevel) + " would have filled at least as much as " + theirs + ", with " + stockChange(c, m.Score) + "."
	default:
		finding += " Even --service-level " + string(m.ServiceLevel) + " filled only " + Percent(m.FillRate) + ", with " + stockChange(c, m.Score) + "."
	}
	return finding
}

func shortChange(c *backtest.Comparison) string {
	ours, theirs := c.Forecast.LostUnits, c.Baseline.LostUnits
	if ours > 2*theirs {
		return Figure(ours-theirs) + " more units short"
	}
	return change(ours, theirs, "fewer", "as many") + " units short"
}

func stockChange(c *backtest.Comparison, s backtest.Score) string {
	switch ours, theirs := c.Stock(s), c.Stock(c.Baseline); {
	case ours <= 2*theirs:
		return change(ours, theirs, "less", "as much") + " stock"
	case theirs > 0:
		return Figure(ours/theirs) + " times the stock"
	}
	return "more stock"
}

// change compares in percent a figure that is at most double another.
func change(ours, theirs float64, less, same string) string {
	switch percent := int(math.Round(100 * (ours - theirs) / cmp.Or(theirs, 1))); {
	case percent < 0:
		return strconv.Itoa(-percent) + "% " + less
	case percent > 0:
		return strconv.Itoa(percent) + "% more"
	}
	return same
}

// Measure is one line of a comparison's scores.
type Measure struct {
	Name string
	Of   func(backtest.Score) string
}

// Measures are those that a comparison has.
func Measures(c *backtest.Comparison) []Measure {
	measures := []Measure{
		{"Fill rate", func(o backtest.Score) string { return Percent(o.FillRate) }},
		{"Units short, of " + Figure(c.Demand), func(o backtest.Score) string { return Figure(o.LostUnits) }},
		{"Average stock", func(o backtest.Score) string { return Figure(o.AverageStock) }},
	}
	if c.Costed > 0 {
		measures = append(measures, Measure{"Its value", func(o backtest.Score) string { return StockValue(c, o) }})
	}
	return append(measures, Measure{"Order lines", func(o backtest.Score) string { return schemas.Grouped(o.Orders) }})
}

// PlayedList is the items that gained or lost most in one way.
type PlayedList struct {
	Title string
	Items []backtest.ItemResult
}

// PlayedLists has the losers as well as the gainers, as far as there are any.
func PlayedLists(c *backtest.Comparison) []PlayedList {
	const gainers, losers = 5, 3
	return slices.DeleteFunc([]PlayedList{
		{"Short less often", c.ServedBetter(gainers)},
		{"Less stock, and served as well", c.StockedLess(gainers)},
		{"Short more often", c.ServedWorse(losers)},
		{"More stock, and served no better", c.StockedMore(losers)},
	}, func(l PlayedList) bool { return len(l.Items) == 0 })
}

// StockValue spells a score's, or nothing if no item has a cost.
func StockValue(c *backtest.Comparison, s backtest.Score) string {
	return phrase.If(c.Costed > 0, phrase.Join(" ", Figure(s.StockValue), c.Currency))
}

// CostNote says how stock was counted, unless every item has a cost.
func CostNote(c *backtest.Comparison) string {
	switch {
	case c.Costed == len(c.Items):
		return ""
	case c.Costed == 0:
		return "No item has a unit_cost, so stock is compared in units."
	}
	return fmt.Sprintf("The value is of the %s with a unit_cost%s, and stock is compared %s.", schemas.Count(c.Costed, "item"), phrase.Label(" in ", c.Currency),
		map[bool]string{true: "by that", false: "in units"}[c.ByValue])
}

// Tally counts a comparison's items by how the forecast did.
func Tally(c *backtest.Comparison) string {
	counts := map[backtest.Verdict]int{}
	for _, item := range c.Items {
		counts[item.Verdict]++
	}
	part := func(v backtest.Verdict, words string) string {
		return phrase.If(counts[v] > 0, schemas.Grouped(counts[v])+" "+words)
	}
	return "Item by item: " + phrase.Join(", ", part(backtest.Better, "better"), part(backtest.MoreService, "with more service for more stock"),
		part(backtest.LessStock, "with less stock for less service"), part(backtest.Worse, "worse"), part(backtest.Same, "the same")) + "."
}

// Caveats say what a backtest did not play, and how it played the rest.
func Caveats(r *backtest.Result) (caveats []string) {
	if r.Sampled {
		caveats = append(caveats, fmt.Sprintf("This is a sample: %s of %s items, those with typed levels first. The totals are the sample's own, and --items plays more.",
			schemas.Grouped(r.Played), schemas.Grouped(r.Eligible)))
	}
	var left []string
	for _, out := range r.LeftOut {
		left = append(left, out.String())
	}
	if left != nil {
		caveats = append(caveats, "Left out: "+strings.Join(left, "; ")+".")
	}
	return append(caveats, "Both ways had the same opening stock, reviews, lead times, delays, minimums and multiples, and a warm-up from "+r.WarmUp.String()+
		". Each forecast saw only earlier sales. Levels and lead times are today's. Periods that were out of stock are not scored"+
		phrase.If(r.Period != schemas.Daily, ", and each "+string(r.Period)+"'s sales are spread evenly over its days")+".")
}
