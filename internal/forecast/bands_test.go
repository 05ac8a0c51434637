package forecast

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/replenish/replenish/schemas"
)

func TestBands(t *testing.T) {
	f := schemas.Forecast{Period: schemas.Weekly, Start: monday + 14, Means: []float64{7, 700}, Noise: 1, Whole: true, Peak: 700}
	// Poisson's tenth and ninetieth percentiles.
	assert.Equal(t, []Band{{monday + 14, 7, 4, 10}, {monday + 21, 700, 666, 734}}, Bands(&f, schemas.Weekly, 2))
	months := Bands(&f, schemas.Monthly, 2)
	assert.Equal(t, schemas.NewDate(2024, 2, 1), months[1].Start)
	assert.Equal(t, []float64{1007, 2900}, []float64{months[0].Mean, months[1].Mean})
}

func TestDoubtIsSharedByTheDays(t *testing.T) {
	f := schemas.Forecast{Period: schemas.Weekly, Start: monday, Means: []float64{100}, Noise: 2, Doubt: 0.04}
	assert.InDelta(t, 2*300+0.04*300*300, Over(&f, monday, monday+21).Variance, 1e-6)
}
