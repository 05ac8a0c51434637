package source

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestListingLimitsAtTheirEdges(t *testing.T) {
	t.Parallel()
	for title, c := range map[string]struct {
		from    place
		next    any
		stopped bool
	}{
		"the last row":             {place{Rows: MaxListingRows - 1}, "x", false},
		"one row more":             {place{Rows: MaxListingRows}, "x", true},
		"before the last page":     {place{Short: MaxListingPages - 2}, "x", false},
		"more after the last page": {place{Short: MaxListingPages - 1}, "x", true},
		"the last page ends it":    {place{Short: MaxListingPages - 1}, nil, false},
		"the longest cursor":       {place{}, strings.Repeat("x", MaxCursorBytes-2), false},
		"a longer one":             {place{}, strings.Repeat("x", MaxCursorBytes-1), true},
	} {
		from, err := c.from.cursor().place()
		require.NoError(t, err)
		_, fault := from.advance(sheet{noSKU: 1}, onward{cursor: c.next}, 100)
		assert.Equal(t, c.stopped, fault.Found(), title)
	}
}
