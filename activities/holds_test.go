package activities

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/replenish/replenish/schemas"
)

func TestASignalWakesHoldersAndReturnsTheRest(t *testing.T) {
	r := newRig(t, "A,North,", "A,South,4", "B,North,")
	r.sweep()

	woken := call(r, r.WakeHolders, schemas.Wake{Source: erp, Items: []schemas.Item{{SKU: "A"}, {SKU: "NEW"}}})
	assert.Equal(t, []schemas.Item{{SKU: "A", Location: "South"}, {SKU: "NEW"}}, woken.Rest)
	assert.Equal(t, schemas.Woken{Holders: 1}, call(r, r.WakeHolders, schemas.Wake{Source: erp, Everything: true}))
	assert.Equal(t, [][]schemas.Item{{{SKU: "A", Location: "North"}}, nil}, r.wakes)
}

func TestASKUWithManyLocationsStillFitsAPayload(t *testing.T) {
	r := newRig(t, slices.Concat(everywhere("HELD", "", 501), everywhere("SETTLED", "4", 501))...)
	r.sweep()

	woken := call(r, r.WakeHolders, schemas.Wake{Source: erp, Items: []schemas.Item{{SKU: "HELD"}, {SKU: "SETTLED"}}})
	assert.True(t, slices.Equal([]schemas.Item{{SKU: "SETTLED"}}, woken.Rest), "the rest are %d items, not the SKU as named", len(woken.Rest))
	var sizes []int
	for _, items := range r.wakes {
		sizes = append(sizes, len(items))
	}
	assert.Equal(t, []int{500, 1}, sizes)
}
