package source

import (
	"slices"

	"github.com/replenish/replenish/schemas"
)

// index finds items among observations.
type index struct {
	byItem map[schemas.Item]*Observation
	// located holds each SKU's observations that have a location.
	located map[schemas.SKU][]*Observation
}

func newIndex(observations []Observation) index {
	x := index{make(map[schemas.Item]*Observation, len(observations)), map[schemas.SKU][]*Observation{}}
	for i := range observations {
		o := &observations[i]
		if x.byItem[o.Item] = o; o.Location != "" {
			x.located[o.SKU] = append(x.located[o.SKU], o)
		}
	}
	return x
}

// findings are the observations of the items asked for, and of the locations that some expand to.
type findings struct{ asked, extra []Observation }

// find looks each item up. One that is not there gets the absent observation.
func (x index) find(found *findings, items []schemas.Item, absent Observation) {
	for _, item := range items {
		if o := x.byItem[item]; o != nil {
			found.asked = append(found.asked, *o)
			continue
		}
		o := absent
		o.Item = item
		if unplaced := x.byItem[schemas.Item{SKU: item.SKU}]; unplaced != nil && unplaced.Fault.Reason == schemas.SnapshotInvalid && o.Fault.Reason == schemas.ItemMissing {
			o.Fault, o.Replies = unplaced.Fault, unplaced.Replies // What cannot be read may be its location.
		}
		// From part of a listing, an expansion would lose the locations in the rest.
		if locations := x.located[item.SKU]; item.Location == "" && len(locations) > 0 && o.Fault.Reason == schemas.ItemMissing {
			o.Expanded, o.Fault = true, schemas.Faultf(schemas.ItemMissing, "The source keeps this SKU by location, at %s.", schemas.Count(len(locations), "location"))
			for _, location := range locations {
				found.extra = append(found.extra, *location)
			}
		}
		found.asked = append(found.asked, o)
	}
}

// observations lists what was found. Where an item was both asked for and expanded to, the answer
// to its own question stands, if there was one.
func (f findings) observations() []Observation {
	if len(f.extra) == 0 {
		return f.asked
	}
	all, asked := slices.Clip(f.asked), newIndex(f.asked).byItem
	var added []Observation
	for _, o := range f.extra {
		if own := asked[o.Item]; own == nil {
			added = append(added, o)
		} else if own.Snapshot == nil && len(own.Replies) == 0 {
			*own = o
		}
	}
	return append(all, added...)
}

// absence says what it means that an item is not among some rows.
func absence(failure schemas.Fault, truncated bool, rows, noSKU int) schemas.Fault {
	switch {
	case failure.Found():
		return failure
	case truncated:
		return protocolFault("The item is not in the result, but the result may be cut short. Raise the limit in args, or page with next.")
	case noSKU > 0 && rows == 0:
		return schemas.Faultf(schemas.SnapshotInvalid, "The result has %s with no usable SKU and no others, so it may be an error. Check rows, and say what an error is with error.", schemas.Count(noSKU, "row"))
	case noSKU > 0:
		return schemas.Faultf(schemas.ItemMissing, "The source has no row for this item, and %s with no usable SKU.", schemas.Count(noSKU, "row"))
	}
	return schemas.Faultf(schemas.ItemMissing, "The source has no row for this item.")
}
