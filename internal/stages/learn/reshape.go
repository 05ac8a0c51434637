package learn

import (
	"cmp"
	"math"
	"slices"

	"github.com/replenish/replenish/internal/forecast"
	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/schemas"
)

// Shape is how a policy file changes what is learned from an item's sales. A fit keeps it, so that it
// can be fitted again without that file.
type Shape struct {
	// Heir is the SKU that inherits the sales.
	Heir    schemas.SKU      `json:"heir,omitempty"`
	Uplifts []schemas.Uplift `json:"uplifts,omitempty"`
}

// Reshape takes promotions out of the sales, and gives those of replaced items to their heirs.
func (s *Sold) Reshape(shapeOf func(schemas.Item) Shape) {
	s.shapes = map[schemas.Item]Shape{}
	for item := range s.Units {
		if shape := shapeOf(item); shape.Heir != "" || shape.Uplifts != nil {
			s.shapes[item] = shape
		}
	}
	if len(s.shapes) == 0 {
		return
	}
	var replaced []forecast.Series
	kept := s.Series[:0]
	for _, series := range s.Series {
		shape := s.shapes[series.Item]
		if series.Values = unpromoted(series, s.Period, shape.Uplifts); shape.Heir == "" {
			kept = append(kept, series)
		} else {
			replaced = append(replaced, series)
		}
	}
	for _, series := range replaced {
		series.Item.SKU = s.shapes[series.Item].Heir
		if i, found := slices.BinarySearchFunc(kept, series, func(a, b forecast.Series) int { return a.Item.Compare(b.Item) }); found {
			kept[i] = joined(series, kept[i], s.Period)
		} else {
			kept = slices.Insert(kept, i, series)
		}
	}
	s.Series = kept
	for item, shape := range s.shapes {
		if heir := (schemas.Item{SKU: shape.Heir, Location: item.Location}); shape.Heir != "" {
			s.Units[heir] = cmp.Or(s.Units[heir], "0")
			if problem := s.Problems[item]; problem != "" {
				s.Problems[heir] = min(cmp.Or(s.Problems[heir], problem), problem) // the same one every time
			}
		}
	}
}

// unpromoted makes a period unknown if a promotion had most of it, since what was planned says little of
// what was sold. Other periods, and all those of an item that has mostly been promoted, are scaled back.
func unpromoted(series forecast.Series, period schemas.Period, uplifts []schemas.Uplift) []float32 {
	if uplifts == nil {
		return series.Values
	}
	values, mostly, whole := slices.Clone(series.Values), []int(nil), true
	ordinary := 0
	for i, value := range values {
		whole = whole && (forecast.IsUnknown(value) || value == float32(math.Round(float64(value))))
		from := period.Add(series.First, i)
		days := slices.Repeat([]float64{1}, int(period.Add(from, 1)-from))
		policy.Lift(days, from, uplifts)
		lifted, sum := 0, 0.0
		for _, day := range days {
			if sum += day; day != 1 {
				lifted++
			}
		}
		if 2*lifted > len(days) {
			mostly = append(mostly, i)
		} else if value > 0 {
			ordinary++
		}
		if lifted > 0 {
			values[i] = forecast.Unknown
			if sum > 0 {
				values[i] = float32(float64(value) * float64(len(days)) / sum)
			}
		}
	}
	for i := range values {
		if whole { // so that it is still ordered in whole units, and is not taken never to have sold
			values[i] = float32(math.Ceil(float64(values[i])))
		}
	}
	for _, i := range mostly {
		if ordinary >= len(mostly) {
			values[i] = forecast.Unknown
		}
	}
	return values
}

// joined adds a predecessor's sales to its heir's. While one is out of stock, the other's sales are those of
// both. A predecessor that has run out for good says nothing.
func joined(earlier, heir forecast.Series, period schemas.Period) forecast.Series {
	first := min(earlier.First, heir.First)
	from, heirFrom := period.Between(first, earlier.First), period.Between(first, heir.First)
	values := make([]float32, max(from+len(earlier.Values), heirFrom+len(heir.Values)))
	for i := range values {
		values[i] = forecast.Unknown
	}
	copy(values[from:], earlier.Values)
	for i, value := range heir.Values {
		switch sum := &values[heirFrom+i]; {
		case !forecast.IsUnknown(value) && !forecast.IsUnknown(*sum):
			*sum += value
		case !(*sum > 0):
			*sum = value
		}
	}
	heir.First, heir.Values = first, values
	return heir
}
