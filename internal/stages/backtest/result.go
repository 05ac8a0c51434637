package backtest

import (
	"cmp"
	"slices"

	"github.com/replenish/replenish/schemas"
)

// Result is a whole backtest.
type Result struct {
	Source schemas.SourceName `json:"source"`
	// Period is that of the sales, and Step that of each Comparison's Steps.
	Period schemas.Period `json:"period"`
	Step   schemas.Period `json:"step"`
	// Play begins on WarmUp. The days from From, and before Until, are scored.
	WarmUp schemas.Date `json:"warm_up"`
	From   schemas.Date `json:"from"`
	Until  schemas.Date `json:"until"`
	// Items counts the source's. Played is fewer than Eligible if it is a sample, whose totals are its own.
	Items    int       `json:"items"`
	Eligible int       `json:"eligible"`
	Played   int       `json:"played"`
	Sampled  bool      `json:"sampled"`
	LeftOut  []LeftOut `json:"left_out,omitempty"`
	// Comparisons has one for the items with typed levels, then one for the rest, as far as there are any.
	Comparisons []Comparison `json:"comparisons"`
}

// LeftOut counts the items that could not be played, for one cause.
type LeftOut struct {
	Why   Why `json:"why"`
	Items int `json:"items"`
}

// Why is such a cause.
type Why string

// The causes.
const (
	Excluded   Why = "excluded"
	NoSales    Why = "no_sales"
	BadSales   Why = "demand_invalid"
	BadPolicy  Why = "policy_invalid"
	NoLeadTime Why = "no_lead_time"
	TooNew     Why = "too_new"
)

var whyWords = map[Why]string{
	Excluded: "discontinued or not tracked", NoSales: "with no sales", BadSales: "with sales that cannot be read",
	BadPolicy: "with levels that cannot be used", NoLeadTime: "with no lead time (give --lead-time)", TooNew: "first sold too lately for an order to come",
}

func (l LeftOut) String() string { return schemas.Count(l.Items, "item") + " " + whyWords[l.Why] }

// Baseline is what the forecast is set against.
type Baseline string

// The baselines.
const (
	Typed Baseline = "typed"
	// Rule is the textbook's: order up to the recent average over the lead time and a review, plus safety stock.
	Rule Baseline = "rule"
)

// Verdict is how the forecast did beside the baseline.
type Verdict string

// The verdicts. Better and Worse mean so in service or in stock, and not the opposite in the other.
const (
	Better      Verdict = "better"
	Worse       Verdict = "worse"
	MoreService Verdict = "more_service_more_stock"
	LessStock   Verdict = "less_stock_less_service"
	Same        Verdict = "same"
)

// Score is how one way of ordering did.
type Score struct {
	// FillRate is the share of the units demanded that were in stock. It is 1 where there was no demand.
	FillRate float64 `json:"fill_rate"`
	// LostUnits found no stock, whether the sale was lost or the customer waited.
	LostUnits    float64 `json:"lost_units"`
	AverageStock float64 `json:"average_stock"`
	// StockValue is that of the average stock of the items that have a cost.
	StockValue float64 `json:"stock_value,omitempty"`
	Orders     int     `json:"orders,omitempty"`
}

// Pair is both ways' scores on the same demand.
type Pair struct {
	Demand   float64 `json:"demand"`
	Baseline Score   `json:"baseline"`
	Forecast Score   `json:"forecast"`
}

// Comparison is the result for the items that have one baseline.
type Comparison struct {
	Against Baseline `json:"against"`
	Verdict Verdict  `json:"verdict"`
	Pair
	// Costed counts the items with a cost in Currency. If they are most, ByValue is set and stock is judged by its value.
	Costed   int    `json:"costed"`
	Currency string `json:"currency,omitempty"`
	ByValue  bool   `json:"by_value"`
	// Match is set where the forecast traded stock against service.
	Match *Match       `json:"match,omitempty"`
	Steps []Step       `json:"steps"`
	Items []ItemResult `json:"items"`
}

// Match is the forecast at the lowest service level that fills as much as the baseline, which only hindsight
// can pick. If none does, it is at the highest that was tried.
type Match struct {
	ServiceLevel schemas.Number `json:"service_level"`
	Reached      bool           `json:"reached"`
	Score
}

// Step is one week or month.
type Step struct {
	Start schemas.Date `json:"start"`
	Pair
}

// ItemResult is one item's. Averages are over all the scored days, so the items' add up to the whole's.
type ItemResult struct {
	SKU      schemas.SKU `json:"sku"`
	Location string      `json:"location"`
	Name     string      `json:"name,omitempty"`
	Verdict  Verdict     `json:"verdict"`
	Pair
}

// Stock is a score's stock, as the comparison judges it.
func (c *Comparison) Stock(s Score) float64 {
	if c.ByValue {
		return s.StockValue
	}
	return s.AverageStock
}

// ServedBetter returns up to n items, those for which the forecast lost the most units fewer.
func (c *Comparison) ServedBetter(n int) []ItemResult {
	return c.top(n, []Verdict{Better, MoreService}, func(r ItemResult) float64 { return r.Baseline.LostUnits - r.Forecast.LostUnits })
}

// StockedLess returns those for which it saved the most stock, and served as well.
func (c *Comparison) StockedLess(n int) []ItemResult {
	return c.top(n, []Verdict{Better}, func(r ItemResult) float64 { return c.Stock(r.Baseline) - c.Stock(r.Forecast) })
}

// ServedWorse returns those for which it lost the most units more.
func (c *Comparison) ServedWorse(n int) []ItemResult {
	return c.top(n, []Verdict{Worse, LessStock}, func(r ItemResult) float64 { return r.Forecast.LostUnits - r.Baseline.LostUnits })
}

// StockedMore returns those for which it held the most stock more, and served no better.
func (c *Comparison) StockedMore(n int) []ItemResult {
	return c.top(n, []Verdict{Worse}, func(r ItemResult) float64 { return c.Stock(r.Forecast) - c.Stock(r.Baseline) })
}

func (c *Comparison) top(n int, verdicts []Verdict, by func(ItemResult) float64) []ItemResult {
	items := slices.DeleteFunc(slices.Clone(c.Items), func(r ItemResult) bool { return by(r) <= 0 || !slices.Contains(verdicts, r.Verdict) })
	slices.SortStableFunc(items, func(a, b ItemResult) int { return cmp.Compare(by(b), by(a)) })
	return items[:min(n, len(items))]
}
