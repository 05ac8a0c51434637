package web

import (
	"strings"

	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/present/phrase"
	"github.com/replenish/replenish/internal/stages/backtest"
	"github.com/replenish/replenish/schemas"
)

// backtestWords name the page's fields in place of the command's flags.
var backtestWords = strings.NewReplacer("--service-level", "a service level of", "--review", "time between orders", " (give --lead-time)", "",
	", and --items plays more", "", "unit_cost", "unit cost")

// comparisonView is the forecast against one baseline.
type comparisonView struct {
	Title, Baseline, Finding, Tally, CostNote string
	Better                                    bool
	Scores                                    [][]string
	Charts                                    []pairChart
	Lists                                     []playedList
}

// pairChart is one measure of both ways of ordering, step by step.
type pairChart struct {
	plot
	Title, Summary     string
	Baseline, Forecast string
	Steps              []box
}

type playedList struct {
	Title string
	Items []playedItem
}

type playedItem struct {
	Link, Label, Name  string
	Fill, Short, Stock string
}

func comparisonOf(r *backtest.Result, c *backtest.Comparison) comparisonView {
	v := comparisonView{
		Title: present.Compared(c), Baseline: present.BaselineName(c.Against), Finding: backtestWords.Replace(present.Finding(c)),
		Tally: present.Tally(c), CostNote: backtestWords.Replace(present.CostNote(c)), Better: c.Verdict == backtest.Better,
		Scores: [][]string{{"", present.BaselineName(c.Against), "Forecast"}},
	}
	scores := []backtest.Score{c.Baseline, c.Forecast}
	if m := c.Match; m != nil {
		scores, v.Scores[0] = append(scores, m.Score), append(v.Scores[0], "Forecast at "+string(m.ServiceLevel))
	}
	for _, measure := range present.Measures(c) {
		row := []string{measure.Name}
		for _, score := range scores {
			row = append(row, measure.Of(score))
		}
		v.Scores = append(v.Scores, row)
	}
	stock := "Stock held"
	if c.ByValue {
		stock = "Value of the stock" + phrase.Label(" in ", c.Currency)
	}
	v.Charts = []pairChart{pairChartOf(r, c, stock, c.Stock), pairChartOf(r, c, "Units short", func(s backtest.Score) float64 { return s.LostUnits })}
	for _, list := range present.PlayedLists(c) {
		shown := playedList{Title: list.Title}
		for _, item := range list.Items {
			named := schemas.Item{SKU: item.SKU, Location: item.Location}
			pair := func(spell func(float64) string, baseline, forecast float64) string {
				return spell(baseline) + " → " + spell(forecast)
			}
			shown.Items = append(shown.Items, playedItem{
				Link: itemLink(r.Source, named), Label: named.String(), Name: item.Name,
				Fill:  pair(present.Percent, item.Baseline.FillRate, item.Forecast.FillRate),
				Short: pair(present.Figure, item.Baseline.LostUnits, item.Forecast.LostUnits),
				Stock: pair(present.Figure, item.Baseline.AverageStock, item.Forecast.AverageStock),
			})
		}
		v.Lists = append(v.Lists, shown)
	}
	return v
}

func pairChartOf(r *backtest.Result, c *backtest.Comparison, title string, of func(backtest.Score) float64) pairChart {
	high := 0.0
	for _, step := range c.Steps {
		high = max(high, of(step.Baseline), of(step.Forecast))
	}
	both := func(p backtest.Pair) string {
		return present.Figure(of(p.Forecast)) + " with the forecast, against " + present.Figure(of(p.Baseline))
	}
	chart := pairChart{plot: newPlot(r.From, r.Until, 0, high), Title: title + ", by " + string(r.Step), Summary: title + ": " + both(c.Pair) + "."}
	var baseline, forecast path
	for _, step := range c.Steps {
		from, until := chart.x(step.Start), chart.x(r.Step.Add(step.Start, 1))
		edges := []percent{(from + until) / 2}
		if len(c.Steps) == 1 { // a line needs two points
			edges = []percent{from, until}
		}
		for _, x := range edges {
			baseline.to(x, chart.y(of(step.Baseline)))
			forecast.to(x, chart.y(of(step.Forecast)))
		}
		chart.Steps = append(chart.Steps, box{from, plotTop, until - from, plotBottom - plotTop, "From " + step.Start.String() + ": " + both(step.Pair)})
	}
	chart.Baseline, chart.Forecast = baseline.String(), forecast.String()
	return chart
}
