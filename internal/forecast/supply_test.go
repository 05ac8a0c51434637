package forecast

import (
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/schemas"
)

var bolt, nut = schemas.Item{SKU: "bolt"}, schemas.Item{SKU: "nut"}

// weekly is n orders of bolts from Acme, promised in 14 days, that came on time until changed.
func weekly(n int, change func(i int, d *Delivery)) (lines []Delivery) {
	for i := range n {
		ordered := monday - schemas.Date(60+7*i)
		d := Delivery{Item: bolt, Supplier: "Acme", Ordered: ordered, Due: ordered + 14, Received: ordered + 14, Quantity: "10"}
		change(i, &d)
		lines = append(lines, d)
	}
	return lines
}

func onTime(int, *Delivery) {}

func learned(t *testing.T, lines []Delivery, item schemas.Item, supplier string, promised int) (int, schemas.Supply) {
	lead, supply := LearnSupply(lines, monday).For(item, supplier, promised)
	require.NoError(t, supply.Validate())
	lines = slices.Clone(lines)
	slices.Reverse(lines)
	sameLead, same := LearnSupply(lines, monday).For(item, supplier, promised)
	require.Equal(t, []any{lead, supply}, []any{sameLead, same}, "the order of the lines")
	return lead, supply
}

func chanceOf(s schemas.Supply, delay int) float64 {
	if i := slices.Index(s.Delays, delay); i >= 0 {
		return s.Chances[i]
	}
	return 0
}

func TestLeadTime(t *testing.T) {
	undated := weekly(20, func(_ int, d *Delivery) { d.Due, d.Received = 0, d.Ordered+30 })
	for name, c := range map[string]struct {
		lines          []Delivery
		item           schemas.Item
		supplier       string
		promised, want int
	}{
		"nothing known":            {nil, bolt, "Acme", Unpromised, Unpromised},
		"only the promise":         {nil, bolt, "Acme", 0, 0},
		"the item's":               {weekly(3, onTime), bolt, "", Unpromised, 14},
		"else the supplier's":      {weekly(3, onTime), nut, "Acme", Unpromised, 14},
		"not another supplier's":   {weekly(3, onTime), bolt, "Zenith", Unpromised, Unpromised},
		"a stated one stands":      {weekly(20, onTime), bolt, "Acme", 5, 5},
		"no due dates":             {undated, bolt, "Acme", Unpromised, 30},
		"which lengthen a promise": {undated, bolt, "Acme", 14, 29},
		"but never shorten one":    {undated, bolt, "Acme", 60, 60},
		"received before ordered":  {weekly(3, func(_ int, d *Delivery) { d.Received = d.Ordered - 1 }), bolt, "Acme", Unpromised, Unpromised},
	} {
		lead, supply := learned(t, c.lines, c.item, c.supplier, c.promised)
		assert.Equal(t, c.want, lead, name)
		assert.Equal(t, schemas.Supply{Lines: supply.Lines}, supply, name)
	}
}

func TestDelaysAreShrunkTowardsThePromise(t *testing.T) {
	late := func(_ int, d *Delivery) { d.Received += 7 }
	_, one := learned(t, weekly(1, late), bolt, "Acme", 14)
	_, many := learned(t, weekly(30, late), bolt, "Acme", 14)
	assert.InDelta(t, 0.35, chanceOf(one, 7), 0.15)
	assert.Greater(t, chanceOf(many, 7), 0.95)
	assert.Equal(t, 30, many.Lines)

	var order []Delivery
	for i := range 200 {
		order = append(order, weekly(1, func(_ int, d *Delivery) { d.Item.SKU, d.Received = schemas.SKU(strconv.Itoa(i)), d.Due+7 })...)
	}
	_, shared := learned(t, order, nut, "Acme", 14)
	assert.InDelta(t, chanceOf(one, 7), chanceOf(shared, 7), 0.01, "one late order is one observation")
}

func TestAGoodSupplierIsNotBlamedForABadOne(t *testing.T) {
	lines := append(weekly(40, onTime), weekly(40, func(_ int, d *Delivery) { d.Item, d.Supplier, d.Received = nut, "Slow", d.Due+10 })...)
	_, good := learned(t, lines, bolt, "Acme", 14)
	assert.Less(t, chanceOf(good, 10), 0.12)
}

func TestANewSupplierIsJudgedByThoseWithItsLeadTimeElseByAll(t *testing.T) {
	far := func(_ int, d *Delivery) { d.Item, d.Supplier, d.Ordered, d.Received = nut, "Far", d.Due-90, d.Due+10 }
	lines, washer := append(weekly(30, onTime), weekly(30, far)...), schemas.Item{SKU: "washer"}
	for promised, want := range map[int]float64{14: 0.1, 35: 0.45, 90: 0.85} {
		_, supply := learned(t, lines, washer, "New", promised)
		assert.InDelta(t, want, chanceOf(supply, 10), 0.1, promised)
	}
}

func TestLinesThatNeverCome(t *testing.T) {
	for name, lose := range map[string]func(*Delivery){
		"left open":           func(d *Delivery) { d.Received = 0 },
		"closed with nothing": func(d *Delivery) { d.ReceivedQuantity = "0" },
	} {
		_, supply := learned(t, weekly(40, func(i int, d *Delivery) {
			if i%4 == 1 {
				lose(d)
			}
		}), bolt, "Acme", 14)
		assert.InDelta(t, 0.25, supply.Lost, 0.03, name)
	}
	_, supply := learned(t, weekly(40, func(_ int, d *Delivery) { d.ReceivedQuantity = "9" }), bolt, "Acme", 14)
	assert.Equal(t, schemas.Supply{Short: 0.1, Lines: 40}, supply)
}

func TestALineJustOverdueIsLateRatherThanLost(t *testing.T) {
	lines := append(weekly(3, onTime), Delivery{Item: bolt, Supplier: "Acme", Ordered: monday - 16, Due: monday - 2})
	_, supply := learned(t, lines, bolt, "Acme", 14)
	assert.Less(t, supply.Lost, 0.08)
	assert.InDelta(t, 0.8, chanceOf(supply, 0), 0.1)
}

func TestOpenLinesAloneShowNoReliability(t *testing.T) {
	_, supply := learned(t, weekly(9, func(_ int, d *Delivery) { d.Received = 0 }), bolt, "Acme", 14)
	assert.Equal(t, schemas.Supply{}, supply)
}
