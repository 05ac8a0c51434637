package policy

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/replenish/replenish/schemas"
)

var today = schemas.NewDate(2026, 1, 5)

// selling is an item that sells some units a week, with none in stock, two weeks' lead and a week's review.
func selling(weekly, noise, doubt, drift float64) *Situation {
	f := schemas.Forecast{Period: schemas.Weekly, Start: today, Means: []float64{weekly}, Noise: noise, Doubt: doubt, Drift: drift, Whole: true, Peak: 2 * weekly}
	return &Situation{Forecast: f, Start: today, LeadDays: 14, ReviewDays: 7}
}

func (s *Situation) with(stock int64, lines ...schemas.Line) *Situation {
	s.Stock, s.Lines = decimal.NewFromInt(stock), lines
	return s
}

func line(quantity schemas.Number, days schemas.Date) schemas.Line {
	return schemas.Line{Quantity: quantity, Due: today + days}
}

var erratic = schemas.Supply{Delays: []int{-7, 0, 7}, Chances: []float64{0.3, 0.4, 0.3}, Lost: 0.2}

func assess(t *testing.T, s *Situation) Need {
	t.Helper()
	need, err := Assess(s)
	require.NoError(t, err)
	return need
}

func (s *Situation) but(change func(*Situation)) *Situation {
	change(s)
	return s
}

func TestKnownDemandGivesTheOrderByHand(t *testing.T) {
	known := func() *Situation { return selling(70, 0, 0, 0) }
	backorder := func(s *Situation) { s.Unmet = schemas.Backorder }
	for name, c := range map[string]struct {
		s    *Situation
		want string
	}{
		"just gone at the arrival":      {known().with(140), "70"},
		"some left":                     {known().with(165), "45"},
		"enough":                        {known().with(210), "0"},
		"lost sales do not come back":   {known().with(0), "70"},
		"backorders do":                 {known().with(0).but(backorder), "210"},
		"what is owed stays owed":       {known().with(-30), "100"},
		"a line before the arrival":     {known().with(0, line("100", 7)), "40"},
		"a line on the day of arrival":  {known().with(0, line("70", 14)), "0"},
		"a line within the review":      {known().with(140, line("500", 17)), "30"},
		"a line after it":               {known().with(140, line("500", 21)), "70"},
		"no dates: the lead time":       {known().with(140, schemas.Line{Quantity: "50"}), "20"},
		"ordered a week ago":            {known().with(0, schemas.Line{Quantity: "100", Ordered: today - 7}), "40"},
		"a day overdue still counts":    {known().with(140, line("70", -1)), "0"},
		"months overdue does not":       {known().with(140, line("70", -90)), "70"},
		"no lead time":                  {known().with(20).but(func(s *Situation) { s.LeadDays = 0 }), "50"},
		"a daily review":                {known().with(0).but(func(s *Situation) { s.ReviewDays = 1 }), "10"},
		"a supplier who delivers short": {known().with(0).but(func(s *Situation) { s.Supply.Short = 0.3 }), "100"},
		"always a week late":            {known().with(210).but(func(s *Situation) { s.Supply = schemas.Supply{Delays: []int{7}, Chances: []float64{1}} }), "70"},
		"fractions":                     {selling(0.7, 0, 0, 0).but(func(s *Situation) { s.Forecast.Whole = false }), "0.7"},
		"a peak in the review":          {known().but(func(s *Situation) { s.Forecast.Means = []float64{7, 7, 140, 7} }), "140"},
		"a plan that starts later":      {known().but(func(s *Situation) { s.Forecast.Means, s.Start = []float64{7, 7, 7, 140, 7}, today+7 }), "140"},
		"never sold":                    {selling(0, 0, 0, 0), "0"},
		"never sold, but owed":          {selling(0, 0, 0, 0).with(-4), "4"},
	} {
		assert.Equal(t, c.want, assess(t, c.s).Quantity.String(), name)
	}
}

func TestNeedExplainsItself(t *testing.T) {
	s := selling(70, 0, 0, 0).with(35, line("60", 10), line("20", 30), line("90", 40), line("90", 50))
	need := assess(t, s)
	assert.Equal(t, "50", need.Quantity.String())
	assert.InDelta(t, 70, need.Weekly, 1e-9)
	assert.InDelta(t, 70, need.ReviewDemand, 1e-9)
	assert.InDelta(t, 20, need.StockAtArrival, 1e-9)
	assert.InDelta(t, 0.95, need.ServiceLevel, 1e-9)
	assert.Equal(t, []schemas.Date{today + 14, today + 3}, []schemas.Date{need.Arrival, need.StockOut})
	assert.True(t, need.Urgent)
	assert.Equal(t, &s.Lines[2], need.TooLate)

	need = assess(t, selling(70, 0, 0, 0).with(140))
	assert.Equal(t, today+14, need.StockOut)
	assert.False(t, need.Urgent)
	assert.Nil(t, need.TooLate)
	assert.False(t, assess(t, selling(70, 0, 0, 0).with(9000)).StockOut.Given())
}

func TestCostsSetTheServiceLevel(t *testing.T) {
	s := selling(70, 3, 0, 0).but(func(s *Situation) {
		s.LeadDays, s.ServiceLevel, s.HoldingCost, s.ShortageCost = 0, "0.5", "52.142857", "4"
	})
	assert.InDelta(t, 0.8, assess(t, s).ServiceLevel, 1e-6)
	s.LeadDays = 21 // a unit left over stays twice as long
	assert.InDelta(t, 4.0/6, assess(t, s).ServiceLevel, 1e-6)
	s.ShortageCost = "0"
	assert.True(t, assess(t, s).Quantity.IsZero())
	s.ShortageCost = ""
	assert.InDelta(t, 0.5, assess(t, s).ServiceLevel, 1e-6)
}

func TestABadSituationIsNamed(t *testing.T) {
	for want, change := range map[string]func(*Situation){
		"first day":      func(s *Situation) { s.Start = 0 },
		"lead_time_days": func(s *Situation) { s.LeadDays = -1 },
		"review_days":    func(s *Situation) { s.ReviewDays = 0 },
		"service_level":  func(s *Situation) { s.ServiceLevel = "95" },
		"holding_cost":   func(s *Situation) { s.HoldingCost = "-1" },
		"unmet":          func(s *Situation) { s.Unmet = "gone" },
		"most ever sold": func(s *Situation) { s.Forecast.Peak = 1 },
		"each delay":     func(s *Situation) { s.Supply.Delays = []int{1} },
	} {
		_, err := Assess(selling(70, 1, 0, 0).but(change))
		assert.ErrorContains(t, err, want)
	}
}

// anySituation ranges over every scale that is allowed.
func anySituation(r *rand.Rand) *Situation {
	scale := func(low, high float64) float64 { return low * math.Pow(high/low, r.Float64()) }
	weekly := scale(1e-3, 1e12)
	s := selling(weekly, weekly*scale(1e-6, 10), scale(1e-6, 10), scale(1e-6, 1))
	s.Forecast.Whole, s.Start = r.IntN(2) == 0, today+schemas.Date(r.IntN(60)-10)
	s.LeadDays, s.ReviewDays = int(scale(1, MaxDays))-1, int(scale(1, MaxDays))
	s.Stock = decimal.NewFromFloat(weekly * (scale(0.1, 30) - 0.5)).Round(3)
	s.Unmet = []schemas.Unmet{schemas.Lost, schemas.Backorder}[r.IntN(2)]
	s.Supply = []schemas.Supply{{}, erratic, {Delays: []int{-300, 365}, Chances: []float64{0.01, 1}, Lost: 0.5, Short: 0.5}}[r.IntN(3)]
	for range int(scale(1, 200)) - 1 {
		s.Lines = append(s.Lines, line(schemas.NumberOf(decimal.NewFromFloat(weekly*r.Float64()).Round(3)), schemas.Date(r.IntN(300)-40)))
	}
	return s
}

func TestOrdersMoveTheRightWay(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 400 {
		s := anySituation(r)
		need := assess(t, s)
		require.False(t, need.Quantity.IsNegative())
		require.True(t, need.Quantity.IsInteger() || !s.Forecast.Whole)

		other := *s
		other.Lines = slices.Clone(s.Lines)
		slices.Reverse(other.Lines)
		require.Equal(t, need, assess(t, &other), "the order of the lines")
		other.Stock = s.Stock.Add(need.Quantity)
		require.True(t, assess(t, &other).Quantity.LessThanOrEqual(need.Quantity), "more stock")
		other.Stock, other.ServiceLevel = s.Stock, "0.7"
		require.True(t, assess(t, &other).Quantity.LessThanOrEqual(need.Quantity), "a lower service level")
	}
}

// The item is played day by day on random demand and supply of the very kind that it expects.
func TestTheServiceLevelIsMet(t *testing.T) {
	spread := schemas.Supply{Delays: []int{-2, 0, 3, 10}, Chances: []float64{0.1, 0.5, 0.3, 0.1}}
	for name, c := range map[string]struct {
		s *Situation
		// over is how far above the level whole units or an uncertain supply may take it.
		over float64
	}{
		"fast":       {selling(200, 5, 0, 0), 0.015},
		"80 percent": {selling(200, 5, 0, 0).but(func(s *Situation) { s.ServiceLevel = "0.8" }), 0.03},
		"99 percent": {selling(200, 5, 0, 0).but(func(s *Situation) { s.ServiceLevel = "0.99" }), 0.006},
		"slow":       {selling(0.8, 1.5, 0, 0), 0.04},
		"lumpy":      {selling(10, 40, 0, 0), 0.03},
		"backorders": {selling(200, 5, 0, 0).but(func(s *Situation) { s.Unmet = schemas.Backorder }), 0.015},
		"long lead":  {selling(200, 5, 0, 0).but(func(s *Situation) { s.LeadDays = 60 }), 0.025},
		"short":      {selling(200, 5, 0, 0).but(func(s *Situation) { s.LeadDays, s.ReviewDays = 3, 2 }), 0.02},
		"late":       {selling(200, 5, 0, 0).but(func(s *Situation) { s.Supply = spread }), 0.025},
		"erratic":    {selling(200, 5, 0, 0).but(func(s *Situation) { s.Supply = erratic }), 0.025},
	} {
		const reviews = 6000
		s, r := c.s, rand.New(rand.NewPCG(2, 2))
		rate := distuv.Gamma{Alpha: s.Forecast.Means[0] / 7 / (s.Forecast.Noise - 1), Beta: 1 / (s.Forecast.Noise - 1), Src: r}
		arrives, stock, level := map[schemas.Date]schemas.Date{}, 0.0, 0.0
		short := map[int]bool{}
		for day := range reviews * s.ReviewDays {
			s.Start, s.Stock = today+schemas.Date(day), decimal.NewFromFloat(stock)
			if day%s.ReviewDays == 0 {
				need := assess(t, s)
				due := s.Start + schemas.Date(s.LeadDays)
				s.Lines, level = append(s.Lines, schemas.Line{Quantity: schemas.NumberOf(need.Quantity), Due: due}), need.ServiceLevel
				arrives[due] = due + schemas.Date(promised(0, &s.Supply).pick(r.Float64()))
			}
			s.Lines = slices.DeleteFunc(s.Lines, func(l schemas.Line) bool {
				if arrives[l.Due] == s.Start {
					stock += float(l.Quantity)
				}
				return arrives[l.Due] == s.Start || l.Due < s.Start-100
			})
			if stock -= (distuv.Poisson{Lambda: rate.Rand() + 1e-12, Src: r}).Rand(); stock < 0 && day > 100 {
				short[(day-s.LeadDays)/s.ReviewDays] = true
			}
			if s.Unmet != schemas.Backorder {
				stock = max(0, stock)
			}
		}
		met := 1 - float64(len(short))/reviews
		t.Logf("%s: %.3f for %.2f", name, met, level)
		assert.Greater(t, met, level-(1-level)/4, name)
		assert.Less(t, met, level+c.over, name)
	}
}

func TestProjectFollowsTheDays(t *testing.T) {
	s := selling(70, 0, 0, 0).with(15, line("40", 3))
	s.LeadDays = 4
	days, err := Project(s, decimal.NewFromInt(25), 5)
	require.NoError(t, err)
	assert.Equal(t, []ProjectedDay{
		{today, 0, 0, 10, 5}, {today + 1, 0, 0, 10, 0}, {today + 2, 0, 0, 10, 0}, {today + 3, 40, 0, 10, 30}, {today + 4, 0, 25, 10, 45},
	}, days)
}

func TestMinMaxLastsThroughLeadAndReview(t *testing.T) {
	levels := func(s *Situation) []float64 {
		low, high, err := MinMax(s)
		require.NoError(t, err)
		return []float64{low.InexactFloat64(), high.InexactFloat64()}
	}
	assert.Equal(t, []float64{210, 280}, levels(selling(70, 0, 0, 0).with(500)))
	assert.InDeltaSlice(t, []float64{234, 304}, levels(selling(70, 1, 0, 0)), 2) // 210 + 1.645 x sqrt(210)
	assert.Equal(t, []float64{280, 350}, levels(selling(70, 0, 0, 0).but(func(s *Situation) { s.Supply = erratic })))
	assert.Equal(t, []float64{0, 0}, levels(selling(0.001, 1, 0, 0)))
}

func BenchmarkAssess(b *testing.B) {
	unreliable := selling(70, 3, 0.02, 0.005).with(100, line("70", -3), line("70", 4), line("70", 11))
	unreliable.Supply = erratic
	strict := selling(70, 3, 0.02, 0.005).with(100, line("70", 7))
	strict.ServiceLevel = "0.99"
	worst := selling(1e9, 1e8, 0.5, 0.1)
	worst.LeadDays, worst.ReviewDays, worst.ServiceLevel, worst.Supply = MaxDays, 1, "0.9999", erratic
	for day := range schemas.Date(5000) {
		worst.Lines = append(worst.Lines, line("1000000", day/4))
	}
	for _, c := range []struct {
		name string
		s    *Situation
	}{
		{"plenty", selling(70, 3, 0.02, 0.005).with(900)},
		{"fast", selling(70, 3, 0.02, 0.005).with(100, line("70", 7))},
		{"slow", selling(1.5, 1.5, 0.1, 0.01).with(2, line("2", 7))},
		{"strict", strict}, {"unreliable", unreliable}, {"worst", worst},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				if _, err := Assess(c.s); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
