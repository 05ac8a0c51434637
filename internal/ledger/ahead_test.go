package ledger

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRowsReadAheadComeInOrderAndThenTheirError(t *testing.T) {
	broken := errors.New("broken")
	rows, stop := Ahead(func(yield func(int, error) bool) {
		for n := 0; n < 1000 && yield(n, nil); n++ {
			continue
		}
		yield(0, broken)
	}, 300)
	defer stop()
	next := 0
	for n, err := range rows {
		if next++; next > 1000 {
			assert.ErrorIs(t, err, broken)
		} else if assert.NoError(t, err) {
			assert.Equal(t, next-1, n)
		}
	}
	assert.Equal(t, 1001, next)
}

func TestStoppingEndsTheReadingAhead(t *testing.T) {
	ended := false
	_, stop := Ahead(func(yield func(int, error) bool) {
		for !ended {
			ended = !yield(7, nil)
		}
	}, 1000)
	stop()
	assert.True(t, ended)
}

func TestAPanicAheadIsTheCallersAndNoShortList(t *testing.T) {
	rows, _ := Ahead(func(func(int, error) bool) { panic("bad row") }, 1000)
	assert.PanicsWithValue(t, "bad row", func() { _, _ = Collect(rows) })
}
