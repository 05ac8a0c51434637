package schemas_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/replenish/replenish/schemas"
)

func TestItemValid(t *testing.T) {
	longest := strings.Repeat("é", schemas.MaxKeyLength)
	assert.True(t, schemas.Item{SKU: schemas.SKU(longest), Location: longest}.Valid())
	for _, item := range []schemas.Item{{}, {SKU: "a\x00"}, {SKU: schemas.SKU(longest + "x")}, {SKU: "a", Location: longest + "x"}} {
		assert.False(t, item.Valid(), item)
	}
}

func TestItemsSortAsText(t *testing.T) {
	want := []schemas.Item{{SKU: "007"}, {SKU: "007", Location: "North"}, {SKU: "10"}, {SKU: "7"}}
	assert.Equal(t, want, slices.SortedFunc(slices.Values([]schemas.Item{want[3], want[1], want[2], want[0]}), schemas.Item.Compare))
	assert.Equal(t, "007 at North", want[1].String())
}
