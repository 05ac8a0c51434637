package present

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/replenish/replenish/internal/forecast"
	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/internal/present/phrase"
	"github.com/replenish/replenish/schemas"
)

// The points of an argument that rest on sales and purchase orders.

func linesPoint(d *schemas.Decision) Point {
	const shown = 8
	p := Point{Label: "On order"}
	if d.Timing == nil {
		return p
	}
	lines, beyond := policy.OpenLines(&d.Facts), []schemas.Line(nil)
	if !d.FromForecast() {
		beyond = policy.Beyond(&d.Facts)
	}
	for _, line := range lines[:min(len(lines), shown)] {
		remark := phrase.If(!line.Due.Given(), "no date, so it is taken to come after the lead time")
		if late := int(d.Timing.Day - line.Due); line.Due.Given() && late > 0 {
			remark = schemas.Count(late, "day") + " overdue" + phrase.If(d.FromForecast(), ", so it counts by the chance that it still comes")
		} else if slices.Contains(beyond, line) {
			remark = "too late to count"
		}
		p.Lines = append(p.Lines, phrase.Upper(policy.Describe(line))+phrase.Label(": ", remark)+".")
	}
	if len(lines) > shown {
		p.Lines = append(p.Lines, "And "+policy.Outstanding(lines[shown:]).String()+" in "+schemas.Count(len(lines)-shown, "more line")+".")
	}
	return p
}

func salesPoint(d *schemas.Decision) Point {
	p := Point{Label: "Sales"}
	if d.Demand == nil || !d.Demand.Sold() || d.Demand.Forecast.Validate() != nil {
		return p
	}
	f := d.Demand.Forecast
	p.Lines = []string{fmt.Sprintf("Forecast from %s, up to %s.", schemas.Count(f.Known, "known "+string(f.Period)), f.Start-1)}
	if j := d.Projection; j != nil {
		until := j.Arrival + schemas.Date(policy.ReviewDays(d.Policy.Levels))
		ahead := bandOf(&d.Facts, d.Timing.Day, until)
		p.Lines = append(p.Lines, fmt.Sprintf("Expected from %s to %s: %s, and 8 times in 10 from %s to %s.", d.Timing.Day, until-1, Figure(ahead.Mean), Figure(ahead.Low), Figure(ahead.High)))
	}
	if !d.FromForecast() {
		p.Lines = append(p.Lines, "The item has typed levels, so this only says how urgent it is.")
	}
	return p
}

// bandOf is the demand from one day and before another, with any promotion.
func bandOf(f *schemas.Facts, from, until schemas.Date) forecast.Band {
	demand, days, lifted := forecast.Over(f.Demand.Forecast, from, until), make([]float64, until-from), 0.0
	f.Demand.Forecast.ByDay(from, days)
	policy.Lift(days, from, f.Uplifts)
	for _, mean := range days {
		lifted += mean
	}
	if demand.Mean > 0 && len(f.Uplifts) > 0 {
		demand.Variance, demand.Mean = demand.Variance*lifted/demand.Mean, lifted
	}
	return forecast.Band{Start: from, Mean: demand.Mean, Low: min(demand.Mean, demand.Quantile(0.1)), High: max(demand.Mean, demand.Quantile(0.9))}
}

func leadPoint(d *schemas.Decision) Point {
	t := d.Timing
	if t == nil || !t.LeadDays.Given() {
		return Point{}
	}
	days := func(n schemas.Number) string { return string(n) + " day" + phrase.If(n != "1", "s") }
	from := "the default, which --lead-time sets"
	switch own := d.Policy.LeadTimeDays; {
	case t.Learned:
		from = "learned from " + schemas.Count(t.Supply.Lines, "past order line")
	case d.Policy.Change.Set.LeadTimeDays.Given():
		from = "from a planner's change"
	case own.Given() && d.Snapshot != nil && own == d.Snapshot.LeadTimeDays:
		from = "from the stock row"
	case own.Given() && own == d.Policy.Terms.LeadDays:
		from = "from " + d.Policy.Terms.Origin
	case own.Given():
		from = "from " + schemas.Origin{File: d.Policy.Origin.File, Line: d.Policy.Origin.Line}.String()
	}
	if t.Stated.Given() {
		from = "since received lines took longer than the " + days(t.Stated) + " that is " + from
	}
	return Point{Label: "Lead time", Lines: []string{days(t.LeadDays) + ", " + from + ".", supplyWords(t.Supply, d.FromForecast())}}
}

// supplyWords says how deliveries have failed their promises, if often enough to matter.
func supplyWords(s schemas.Supply, allowed bool) string {
	const often = 0.03
	var late, within float64
	for i, delay := range s.Delays {
		if delay > 0 {
			late += s.Chances[i]
		}
	}
	usual := 0 // the delay that nine late lines in ten are within
	for i, delay := range s.Delays {
		if delay > 0 && within < 0.9*late {
			usual, within = delay, within+s.Chances[i]
		}
	}
	percent := func(share float64) string { return strconv.Itoa(int(math.Round(100*share))) + "%" }
	words := phrase.Join("; ",
		phrase.If(late >= often, "about "+percent(late)+" of deliveries are late, mostly by up to "+schemas.Count(usual, "day")),
		phrase.If(s.Lost >= often, "about "+percent(s.Lost)+" of lines never come"),
		phrase.If(s.Short >= often, "lines come "+percent(s.Short)+" short on average"))
	return phrase.If(words != "", phrase.Upper(words)+"."+phrase.If(allowed, " The order allows for that."))
}

// needLines are a forecast's rule: its need, and then the steps that make an order of that.
func needLines(d *schemas.Decision, steps []string) []string {
	p := d.Projection
	aim := "a service level of " + Percent(float(p.ServiceLevel))
	if d.Policy.HoldingCost.Given() && d.Policy.ShortageCost.Given() {
		aim += ", which its costs set,"
	}
	needed := fmt.Sprintf("Needed for %s over the %s from %s: %s", aim, schemas.Count(policy.ReviewDays(d.Policy.Levels), "day"), p.Arrival, p.Need)
	if len(steps) == 0 {
		return []string{needed}
	}
	if !d.Policy.OrderQuantity.Decimal().IsPositive() {
		steps = steps[1:] // it only restates the need
	}
	for i, step := range steps {
		steps[i] = asNeed.Replace(step)
	}
	return append([]string{needed}, steps...)
}

// asNeed rewords the steps of a plan, to which a need is given as a reorder point.
var asNeed = strings.NewReplacer("clear the reorder point", "meet that need")
