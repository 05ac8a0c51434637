package schemas

import (
	"encoding/json"
	"slices"
	"strings"
)

// Locations is a set of location names, which can be compared with ==. In JSON it is an array.
type Locations string

// between parts the names. No location has one in it.
const between = "\x00"

// LocationsOf makes a set of the names that are not empty.
func LocationsOf(names ...string) Locations {
	return Locations(strings.TrimPrefix(strings.Join(slices.Compact(slices.Sorted(slices.Values(names))), between), between))
}

// Names lists the locations in order.
func (l Locations) Names() []string {
	if l == "" {
		return nil
	}
	return strings.Split(string(l), between)
}

func (l Locations) String() string { return strings.Join(l.Names(), ", ") }

// MarshalJSON writes the names, or null for none.
func (l Locations) MarshalJSON() ([]byte, error) { return json.Marshal(l.Names()) }

// UnmarshalJSON reads names in any order, or null.
func (l *Locations) UnmarshalJSON(data []byte) error {
	var names []string
	err := json.Unmarshal(data, &names)
	*l = LocationsOf(names...)
	return err
}
