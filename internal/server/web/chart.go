package web

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/present/phrase"
	"github.com/replenish/replenish/schemas"
)

// percent is a place in a drawing. With no fixed scale a drawing fits any width, and its text keeps its size.
type percent float64

func (p percent) String() string { return strconv.FormatFloat(float64(p), 'f', 1, 64) + "%" }

func float(n schemas.Number) float64 { return n.Decimal().InexactFloat64() }

// pointOnGauge is where every gauge has its reorder point, so that a column of them can be compared.
const pointOnGauge = 75

// gaugeOf is how much of its bar a position fills.
func gaugeOf(position, reorderPoint schemas.Number) percent {
	if float(position) <= 0 {
		return 0
	}
	return percent(min(100, pointOnGauge*float(position)/max(0, float(reorderPoint))))
}

// chart is an item's position over time against its reorder point.
type chart struct {
	From, To         string
	Grid             []gridLine
	Position, Levels []segment
	Marks            []chartMark
	// Gaps is true when some marks are under the plot.
	Gaps bool
}

type gridLine struct {
	Y     percent
	Label string
}

type segment struct{ X1, Y1, X2, Y2 percent }

// chartMark is a decision. One with no position is drawn under the plot, so as not to look like zero.
type chartMark struct {
	ledger.Step
	X, Y  percent
	Shown bool
}

// The plot's edges.
const (
	plotLeft, plotRight = 3, 97
	plotTop, plotBottom = 6, 84
	underPlot           = 95
)

// chartOf draws a history, which is newest first. It returns nil if no step has a position.
func chartOf(history []ledger.Step, shown schemas.DecisionID, zone *time.Location) *chart {
	if !slices.ContainsFunc(history, func(step ledger.Step) bool { return step.Position.Given() }) {
		return nil
	}
	steps := slices.Clone(history)
	slices.Reverse(steps)
	slices.SortStableFunc(steps, func(a, b ledger.Step) int { return a.DecidedAt.Compare(b.DecidedAt) })
	first, last := steps[0].DecidedAt, steps[len(steps)-1].DecidedAt
	c := &chart{From: present.When(first, zone), To: present.When(last, zone)}
	y := c.scale(steps)
	c.Gaps = slices.ContainsFunc(steps, func(step ledger.Step) bool { return !step.Position.Given() })
	x := func(step ledger.Step) percent {
		if !last.After(first) {
			return 50
		}
		return plotLeft + (plotRight-plotLeft)*percent(step.DecidedAt.Sub(first))/percent(last.Sub(first))
	}
	levelFrom := percent(0)
	for i, step := range steps {
		mark := chartMark{Step: step, X: x(step), Y: underPlot, Shown: step.ID == shown}
		if step.Position.Given() {
			if mark.Y = y(float(step.Position)); i > 0 && steps[i-1].Position.Given() {
				c.Position = append(c.Position, segment{c.Marks[i-1].X, c.Marks[i-1].Y, mark.X, mark.Y})
			}
		}
		c.Marks = append(c.Marks, mark)
		// A reorder point holds until a decision has another.
		levelTo := percent(100)
		if i+1 < len(steps) {
			if levelTo = x(steps[i+1]); steps[i+1].ReorderPoint == step.ReorderPoint {
				continue
			}
		}
		if level := y(float(step.ReorderPoint)); step.ReorderPoint.Given() {
			c.Levels = append(c.Levels, segment{levelFrom, level, levelTo, level})
		}
		levelFrom = levelTo
	}
	return c
}

// scale rules the chart from zero, and returns where a value goes.
func (c *chart) scale(steps []ledger.Step) func(float64) percent {
	var low, high float64
	for _, step := range steps {
		low, high = min(low, float(step.Position), float(step.ReorderPoint)), max(high, float(step.Position), float(step.ReorderPoint))
	}
	var y func(float64) percent
	c.Grid, y = ruled(low, high)
	return y
}

// ruled gives lines at round values that take in a range, and where a value goes.
func ruled(low, high float64) (grid []gridLine, y func(float64) percent) {
	if high <= low {
		high = low + 1
	}
	unit := math.Pow(10, math.Floor(math.Log10((high-low)/4)))
	for _, multiple := range []float64{1, 2, 5, 10} {
		if (high-low)/(unit*multiple) <= 4 || multiple == 10 {
			unit *= multiple
			break
		}
	}
	bottom, top := math.Floor(low/unit), math.Ceil(high/unit)
	y = func(value float64) percent {
		return plotBottom - (plotBottom-plotTop)*percent((value/unit-bottom)/(top-bottom))
	}
	for line := bottom; line <= top; line++ {
		grid = append(grid, gridLine{y(line * unit), axisLabel(line*unit, unit)})
	}
	return grid, y
}

// axisLabel writes a value out in full, with as many decimals as the lines' spacing has.
func axisLabel(value, spacing float64) string {
	digits := strconv.FormatFloat(math.Abs(value), 'f', max(0, -int(math.Floor(math.Log10(spacing)+1e-9))), 64)
	whole, fraction, _ := strings.Cut(digits, ".")
	return phrase.If(value < 0, "-") + present.Thousands(whole) + phrase.Label(".", strings.TrimRight(fraction, "0"))
}
