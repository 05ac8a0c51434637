package schemas

import (
	"fmt"
	"slices"
	"strings"
)

// SupplierTerms is a supplier's row of the suppliers file.
type SupplierTerms struct {
	// Name is the supplier as that file spells it.
	Name string `json:"name"`
	// Minimum is the least that an order may be worth, in Currency.
	Minimum  Number `json:"minimum_order_value,omitempty"`
	Currency string `json:"currency,omitempty"`
	LeadDays Number `json:"lead_time_days,omitempty"`
	// OrderDays are when orders are placed. ReviewDays is given instead where that is every so many days.
	OrderDays  Weekdays `json:"order_days,omitempty"`
	ReviewDays Number   `json:"review_days,omitempty"`
	// SetsReview means that the order days gave the item its review_days.
	SetsReview bool `json:"sets_review,omitempty"`
	// Origin names the file and the line.
	Origin string `json:"origin,omitempty"`
}

// Weekdays is a set of days of the week. Monday is its lowest bit.
type Weekdays uint8

var weekdayNames = []string{"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"}

// Has reports whether a date falls on one of the days.
func (w Weekdays) Has(day Date) bool { return w&(1<<day.Weekday()) != 0 }

// From returns the first such day that is not before a date. With no days, any day will do.
func (w Weekdays) From(day Date) Date {
	for w != 0 && !w.Has(day) {
		day++
	}
	return day
}

func (w Weekdays) String() string {
	var names []string
	for i, name := range weekdayNames {
		if w&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, " ")
}

// MarshalText writes the days as "Mon Thu".
func (w Weekdays) MarshalText() ([]byte, error) { return []byte(w.String()), nil }

// UnmarshalText reads what MarshalText wrote.
func (w *Weekdays) UnmarshalText(text []byte) error {
	*w = 0
	for name := range strings.FieldsSeq(string(text)) {
		i := slices.Index(weekdayNames, name)
		if i < 0 {
			return fmt.Errorf("%q is not a day such as Mon", Clip(name, 40))
		}
		*w |= 1 << i
	}
	return nil
}

// Predecessor is an item that another has replaced, and whose remaining stock counts as that one's.
type Predecessor struct {
	Item
	// Snapshot is nil if the source no longer has the item, or if there is a Fault.
	Snapshot *Snapshot `json:"snapshot,omitempty"`
	Read     *Read     `json:"read,omitempty"`
	// Decision is set in place of Read where part of the stock was exported, and an earlier reading stands.
	Decision DecisionID `json:"decision,omitzero"`
	Fault    Fault      `json:"fault,omitzero"`
	Orders   *Orders    `json:"orders,omitempty"`
}

// Uplift is a promotion: demand on the days From and through Until is greater by a share of itself.
type Uplift struct {
	From  Date `json:"from"`
	Until Date `json:"until"`
	// Share is 0.5 for half as much again.
	Share Number `json:"share"`
}
