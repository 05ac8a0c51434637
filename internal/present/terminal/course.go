package terminal

import (
	"math"
	"slices"
	"strings"

	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/present/phrase"
	"github.com/replenish/replenish/schemas"
)

// The cells that a line of bars may take, beside a field's label on a screen of 80.
const (
	soldCells  = 40
	aheadCells = 18
)

// course draws the sales and the forecast on one line, and the projected stock on another.
func (s screen) course(c *present.Course) {
	if c == nil {
		return
	}
	var values []float64
	for _, units := range c.Sold[max(0, len(c.Sold)-soldCells):] {
		values = append(values, float64(units))
	}
	sold, ahead := len(values), c.Bands[:min(len(c.Bands), aheadCells)]
	for _, band := range ahead {
		values = append(values, band.Mean)
	}
	cells, most := bars(values)
	s.gap()
	s.field("Demand", plain, string(cells[:sold])+"│"+string(cells[sold:]))
	s.field("", faint, schemas.Count(sold, string(c.Step))+" sold│"+schemas.Count(len(ahead), string(c.Step))+" forecast. The tallest is "+present.Figure(most)+
		phrase.If(slices.ContainsFunc(values, math.IsNaN), "; ? was not seen")+".")
	if len(c.Days) == 0 {
		return
	}
	values = nil
	each := (len(c.Days) + soldCells + aheadCells - 1) / (soldCells + aheadCells)
	for days := range slices.Chunk(c.Days, each) {
		values = append(values, days[0].Stock)
	}
	cells, most = bars(values)
	s.field("Stock ahead", plain, string(cells))
	s.field("", faint, c.Days[0].Date.String()+" to "+c.Days[len(c.Days)-1].Date.String()+phrase.Label(", with an order of ", c.Order)+". The tallest is "+present.Figure(most)+".")
}

// bars scales values to the greatest. Only nothing is drawn as a dot.
func bars(values []float64) (cells []rune, most float64) {
	heights := []rune("·▁▂▃▄▅▆▇█")
	for _, value := range values {
		if value > most {
			most = value
		}
	}
	var line strings.Builder
	for _, value := range values {
		switch {
		case math.IsNaN(value):
			line.WriteByte('?')
		case value <= 0:
			line.WriteRune(heights[0])
		default:
			line.WriteRune(heights[max(1, int(math.Round(value/most*8)))])
		}
	}
	return []rune(line.String()), most
}
