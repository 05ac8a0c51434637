package schemas

import (
	"cmp"
	"fmt"
	"regexp"
)

type (
	// SourceName names an inventory system or a series of exports.
	SourceName string
	// SKU is exact text: 007 is not 7.
	SKU string
	// EvidenceID names one record of one item's stock at one time.
	EvidenceID string
	// WorkflowID names a Temporal workflow.
	WorkflowID string
	// Digest is a SHA-256 sum in hexadecimal.
	Digest string
)

// MaxKeyLength is the longest SKU, location or evidence ID, in characters.
const MaxKeyLength = 200

// Item is one SKU at one location of a source. The location may be empty.
type Item struct {
	SKU      SKU    `json:"sku"`
	Location string `json:"location"`
}

func (i Item) String() string {
	if i.Location == "" {
		return string(i.SKU)
	}
	return string(i.SKU) + " at " + i.Location
}

// Compare orders items by SKU, then location.
func (i Item) Compare(other Item) int {
	return cmp.Or(cmp.Compare(i.SKU, other.SKU), cmp.Compare(i.Location, other.Location))
}

// Valid reports whether the item could be one that a source holds.
func (i Item) Valid() bool {
	return i.SKU != "" && validKey(string(i.SKU)) && validKey(i.Location)
}

func validKey(text string) bool {
	length := 0
	for _, r := range text {
		if r == 0 {
			return false
		}
		length++
	}
	return length <= MaxKeyLength
}

// FreshSnapshot is the payload of the fresh-snapshot signal: a prompt to read again, never
// evidence. An item with no location means every location of its SKU; no items means every
// held item.
type FreshSnapshot struct {
	Items []Item `json:"items,omitempty"`
}

// A source's name goes into workflow IDs, URLs and metric labels.
var sourceName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.-]{0,49}$`)

// Check says why a source cannot have this name.
func (n SourceName) Check() error {
	if !sourceName.MatchString(string(n)) {
		return fmt.Errorf("%q cannot name a source; use up to 50 letters, digits, dots, dashes and underscores", Clip(string(n), 60))
	}
	return nil
}
