package forecast

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"slices"

	"github.com/replenish/replenish/schemas"
)

// History is a catalogue's demand, in whole periods.
type History struct {
	Period schemas.Period
	Series []Series
}

// Series is one item's demand.
type Series struct {
	Item     schemas.Item
	Category string
	// First is the first day of the first period. A month's is the 1st.
	First schemas.Date
	// Values has one for each period until the history ends. Less than zero counts as zero.
	Values []float32
}

// Unknown marks a period whose demand was not seen: the item was out of stock, or no file covers
// it. It is NaN, so test for it with IsUnknown.
var Unknown = float32(math.NaN())

// IsUnknown reports whether a value is Unknown.
func IsUnknown(value float32) bool { return math.IsNaN(float64(value)) }

// Digest identifies a series' first day and values.
func (s *Series) Digest() schemas.Digest {
	data := binary.LittleEndian.AppendUint32(make([]byte, 0, 4+4*len(s.Values)), uint32(s.First))
	for _, value := range s.Values {
		bits := math.Float32bits(max(0, value))
		if IsUnknown(value) {
			bits = math.MaxUint32
		}
		data = binary.LittleEndian.AppendUint32(data, bits)
	}
	sum := sha256.Sum256(data)
	return schemas.Digest(hex.EncodeToString(sum[:8]))
}

// Until returns the periods that were over before a day. It shares the values, and keeps every
// series in its place: one that has not begun has none.
func (h History) Until(day schemas.Date) History {
	cut := History{h.Period, slices.Clone(h.Series)}
	for i, s := range cut.Series {
		cut.Series[i].Values = s.Values[:max(0, min(len(s.Values), h.Period.Between(s.First, day)))]
	}
	return cut
}

// sorted checks the history, and returns the series' places in order of item.
func (h History) sorted() ([]int, error) {
	if !h.Period.Valid() {
		return nil, fmt.Errorf("the history's period is %q, not day, week or month", h.Period)
	}
	places := make([]int, len(h.Series))
	for i, s := range h.Series {
		if !s.First.Given() || h.Period.Add(s.First, 0) != s.First {
			return nil, fmt.Errorf("the history of %s does not begin on the first day of a %s", s.Item, h.Period)
		}
		places[i] = i
	}
	slices.SortFunc(places, func(a, b int) int { return cmp.Or(h.Series[a].Item.Compare(h.Series[b].Item), a-b) })
	for i := 1; i < len(places); i++ {
		if item := h.Series[places[i]].Item; item == h.Series[places[i-1]].Item {
			return nil, fmt.Errorf("the history has two series for %s", item)
		}
	}
	return places, nil
}
