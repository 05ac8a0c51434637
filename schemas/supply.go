package schemas

import (
	"errors"
	"slices"
)

// Line is an open line of a purchase order.
type Line struct {
	// Quantity is what is still to come.
	Quantity Number `json:"quantity"`
	Due      Date   `json:"due,omitzero"`
	Ordered  Date   `json:"ordered,omitzero"`
	Ref      string `json:"ref,omitempty"`
}

// Supply is how an item's orders have kept their promises. The zero Supply always keeps them.
type Supply struct {
	// Delays are the days by which a line may miss its date, in rising order. Early is negative.
	Delays []int `json:"delays,omitempty"`
	// Chances has the chance of each delay, for a line that does come.
	Chances []float64 `json:"chances,omitempty"`
	// Lost is the chance that a line never comes.
	Lost float64 `json:"lost,omitempty"`
	// Short is the share of its quantity that a line comes without, on average.
	Short float64 `json:"short,omitempty"`
	// Lines counts the closed and overdue lines of the item, or else of its supplier.
	Lines int `json:"lines,omitempty"`
}

// The limits of a Supply.
const (
	MaxDelayDays = 365
	// MaxLost also bounds Short. A supplier who fails more often needs replacing, not larger orders.
	MaxLost = 0.5
)

// Validate says why a supply cannot be planned from.
func (s *Supply) Validate() error {
	switch {
	case len(s.Delays) != len(s.Chances) || slices.ContainsFunc(s.Chances, func(c float64) bool { return !(c > 0 && c <= 1) }):
		return errors.New("each delay needs a chance above 0 and at most 1")
	case len(s.Delays) > 2*MaxDelayDays+1 || !slices.IsSorted(s.Delays) ||
		slices.ContainsFunc(s.Delays, func(d int) bool { return d < -MaxDelayDays || d > MaxDelayDays }):
		return errors.New("delays must be in rising order, and within a year")
	case !(s.Lost >= 0 && s.Lost <= MaxLost && s.Short >= 0 && s.Short <= MaxLost):
		return errors.New("the shares lost and short must be from 0 to a half")
	}
	return nil
}

// Unmet says what becomes of demand that finds no stock.
type Unmet string

// What may become of it.
const (
	Lost      Unmet = "lost"
	Backorder Unmet = "backorder"
)
