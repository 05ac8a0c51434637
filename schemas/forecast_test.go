package schemas

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAForecastByDay(t *testing.T) {
	days := func(f Forecast, from Date, n int) []float64 {
		means := make([]float64, n)
		f.ByDay(from, means)
		return means
	}
	friday := NewDate(2026, 1, 2)
	weeks := Forecast{Period: Weekly, Start: friday, Means: []float64{7, 14}}
	assert.Equal(t, []float64{1, 2}, days(weeks, friday+6, 2))
	assert.Equal(t, []float64{1}, days(weeks, friday-30, 1), "before the start")
	assert.Equal(t, []float64{2}, days(weeks, friday+900, 1), "the last holds")

	shop := Forecast{Period: Daily, Start: friday, Means: []float64{80}, Weekdays: []float64{1, 1, 1, 1, 1, 3, 0}}
	assert.Equal(t, []float64{10, 30, 0, 10}, days(shop, friday, 4))

	year := Forecast{Period: Monthly, Start: NewDate(2026, 1, 1), Means: []float64{31, 56, 11: 93}}
	assert.Equal(t, []float64{1, 2}, days(year, NewDate(2026, 1, 31), 2))
	assert.Equal(t, []float64{3, 1}, days(year, NewDate(2026, 12, 31), 2), "a whole year repeats")
}

func TestAForecastIsChecked(t *testing.T) {
	for want, change := range map[string]func(*Forecast){
		"not day, week or month":   func(f *Forecast) { f.Period = "" },
		"needs a start":            func(f *Forecast) { f.Means = nil },
		"weekdays":                 func(f *Forecast) { f.Weekdays = []float64{1} },
		"negative or too large":    func(f *Forecast) { f.Noise = math.NaN() },
		"the most ever sold is 10": func(f *Forecast) { f.Means[0] = 51 },
	} {
		f := Forecast{Period: Weekly, Start: 1, Means: []float64{50}, Peak: 10}
		assert.NoError(t, f.Validate())
		change(&f)
		assert.ErrorContains(t, f.Validate(), want)
	}
}
