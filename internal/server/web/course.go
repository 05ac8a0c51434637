package web

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/replenish/replenish/internal/forecast"
	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/present/phrase"
	"github.com/replenish/replenish/schemas"
)

// plot is the frame of a drawing over days. Its paths are in a box of 100 by 100, which is stretched to fit.
type plot struct {
	Grid  []gridLine
	Ticks []tick

	from, until schemas.Date
	y           func(float64) percent
}

type tick struct {
	X     percent
	Label string
}

func newPlot(from, until schemas.Date, low, high float64) plot {
	p := plot{from: from, until: until}
	p.Grid, p.y = ruled(low, high)
	// At most six labels, which is what fits on a phone.
	const most = 6
	if days := int(until - from); days <= 14*most {
		for day, every := from, schemas.Date(7*((days+7*most-1)/(7*most))); day < until; day += every {
			p.Ticks = append(p.Ticks, tick{p.x(day), present.PeriodLabel(day, schemas.Daily)})
		}
		return p
	}
	everies := []int{1, 2, 3, 4, 6, 12, 24, 60}
	every := everies[max(0, slices.IndexFunc(everies, func(n int) bool { return schemas.Monthly.Between(from, until) <= n*most }))]
	for day := schemas.Monthly.Add(from-1, 1); day < until; day = schemas.Monthly.Add(day, 1) {
		if year, month, _ := day.Time().Date(); (12*year+int(month)-1)%every == 0 {
			p.Ticks = append(p.Ticks, tick{p.x(day), day.Time().Format(map[bool]string{true: "2006", false: "Jan"}[month == 1])})
		}
	}
	return p
}

func (p *plot) x(day schemas.Date) percent {
	return 100 * percent(day-p.from) / percent(p.until-p.from)
}

// path is an SVG path being drawn.
type path struct{ strings.Builder }

func (d *path) to(x, y percent) {
	fmt.Fprintf(&d.Builder, "%s%.2f %.2f", map[bool]string{true: "M", false: "L"}[d.Len() == 0], float64(x), float64(y))
}

// box is a rectangle, and what it says when it is pointed at.
type box struct {
	X, Y, Width, Height percent
	Title               string
}

// demandChart is the sales so far, and then the forecast in its band.
type demandChart struct {
	plot
	Step schemas.Period
	// Ahead covers each step of the forecast.
	Sold, Unseen, Ahead []box
	Band, Mean          string
	Now                 percent
	Summary             string
}

func demandChartOf(c *present.Course) *demandChart {
	start, end := c.Bands[0].Start, c.Step.Add(c.Bands[0].Start, len(c.Bands))
	high := slices.MaxFunc(c.Bands, func(a, b forecast.Band) int { return cmp.Compare(a.High, b.High) }).High
	for _, units := range c.Sold {
		if !forecast.IsUnknown(units) {
			high = max(high, float64(units))
		}
	}
	d := &demandChart{plot: newPlot(c.First, end, 0, high), Step: c.Step}
	d.Now = d.x(start)
	column := func(from schemas.Date, top percent, words string) box {
		width, name := d.x(c.Step.Add(from, 1))-d.x(from), "Week of "+present.DayWords(from, 0)
		if c.Step == schemas.Monthly {
			name = present.PeriodLabel(from, c.Step)
		}
		return box{d.x(from) + width/10, top, width * 0.8, d.y(0) - top, name + ": " + words}
	}
	for n, units := range c.Sold {
		if from := c.Step.Add(c.First, n); forecast.IsUnknown(units) {
			d.Unseen = append(d.Unseen, column(from, plotTop, "out of stock, or not exported"))
		} else if units > 0 {
			d.Sold = append(d.Sold, column(from, d.y(float64(units)), present.Figure(float64(units))+" sold"))
		}
	}
	trace := func(line *path, bands []forecast.Band, edges [2]percent, of func(forecast.Band) float64) {
		line.to(edges[0], d.y(of(bands[0])))
		for _, band := range bands {
			line.to((d.x(band.Start)+d.x(c.Step.Add(band.Start, 1)))/2, d.y(of(band)))
		}
		line.to(edges[1], d.y(of(bands[len(bands)-1])))
	}
	var mean, band path
	back := slices.Clone(c.Bands)
	slices.Reverse(back)
	trace(&mean, c.Bands, [2]percent{d.Now, 100}, func(b forecast.Band) float64 { return b.Mean })
	trace(&band, c.Bands, [2]percent{d.Now, 100}, func(b forecast.Band) float64 { return b.High })
	trace(&band, back, [2]percent{100, d.Now}, func(b forecast.Band) float64 { return b.Low })
	words := func(b forecast.Band) string {
		return "about " + present.Figure(b.Mean) + ", likely " + present.Figure(b.Low) + " to " + present.Figure(b.High)
	}
	for _, b := range c.Bands {
		d.Ahead = append(d.Ahead, column(b.Start, plotTop, words(b)))
	}
	d.Mean, d.Band = mean.String(), band.String()+"Z"
	d.Summary = "Sales for " + schemas.Count(len(c.Sold), string(c.Step)) + ", and the forecast. The first " + string(c.Step) + " is " + words(c.Bands[0]) + "."
	return d
}

// stockChart is the stock of each coming day, with what arrives.
type stockChart struct {
	plot
	Stock, Area, Without string
	// Empty covers the days on which it is expected to be out of stock.
	Empty    []box
	Receipts []receipt
	Lines    bool
	Order    schemas.Number
	Summary  string
}

// receipt is a day's delivery, as a rise from Foot to Y. It has no label if it would touch the one before.
type receipt struct {
	X, Y, Foot   percent
	Label, Title string
	Ordered      bool
}

func stockChartOf(c *present.Course) *stockChart {
	if len(c.Days) == 0 {
		return nil
	}
	low, high, stock := min(0, c.Opening), c.Opening, c.Opening
	for _, day := range c.Days {
		low, high, stock = min(low, day.Stock), max(high, stock+day.Received+day.Ordered), day.Stock
	}
	for _, day := range c.Without {
		low = min(low, day.Stock)
	}
	last := c.Days[len(c.Days)-1]
	s := &stockChart{plot: newPlot(c.Days[0].Date, last.Date+1, low, high), Order: c.Order}
	s.Stock, s.Without = s.trace(c.Opening, c.Days), s.trace(c.Opening, c.Without)
	s.Area = fmt.Sprintf("%sV%.2fH0Z", s.Stock, float64(s.y(0)))
	s.Summary = "Stock goes from " + present.Figure(c.Opening) + " to about " + present.Figure(last.Stock) + " by " + present.DayWords(last.Date, last.Date) + "."
	stock = c.Opening
	for _, day := range c.Days {
		s.receive(day.Date, stock, day.Received, false)
		s.receive(day.Date, stock+day.Received, day.Ordered, true)
		if x, next := s.x(day.Date), s.x(day.Date+1); stock+day.Received+day.Ordered < day.Demand {
			if n := len(s.Empty) - 1; n >= 0 && x-s.Empty[n].X-s.Empty[n].Width < 0.01 {
				s.Empty[n].Width = next - s.Empty[n].X
			} else {
				s.Empty = append(s.Empty, box{x, plotTop, next - x, plotBottom - plotTop, "Out of stock from " + present.DayWords(day.Date, day.Date)})
			}
		}
		stock = day.Stock
	}
	return s
}

func (s *stockChart) trace(stock float64, days []policy.ProjectedDay) string {
	var line path
	for _, day := range days {
		if arriving := day.Received + day.Ordered; line.Len() == 0 || arriving > 0 {
			line.to(s.x(day.Date), s.y(stock))
			line.to(s.x(day.Date), s.y(stock+arriving))
		}
		line.to(s.x(day.Date+1), s.y(day.Stock))
		stock = day.Stock
	}
	return line.String()
}

func (s *stockChart) receive(day schemas.Date, stock, units float64, ordered bool) {
	const apart = 10
	if units < 0.005 {
		return
	}
	r := receipt{X: s.x(day), Y: s.y(stock + units), Foot: s.y(stock), Label: "+" + present.Figure(units), Ordered: ordered}
	r.Title = present.DayWords(day, day) + ": " + present.Figure(units) + phrase.If(ordered, " from this order") + phrase.If(!ordered, " expected from what is on order")
	for i := range s.Receipts {
		if before := &s.Receipts[i]; before.Label != "" && r.X-before.X < apart && math.Abs(float64(r.Y-before.Y)) < apart {
			if ordered {
				before.Label = ""
			} else {
				r.Label = ""
			}
		}
	}
	s.Receipts, s.Lines = append(s.Receipts, r), s.Lines || !ordered
}
