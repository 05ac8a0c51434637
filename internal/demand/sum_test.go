package demand

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/forecast"
	"github.com/replenish/replenish/schemas"
)

func TestChannelsAddUp(t *testing.T) {
	shop := long + rows("A", monday, 7, 70, 70, 70, 70, 70)
	for name, c := range map[string]struct{ other, want string }{
		"alike":                 {rows("A", monday, 7, 1, 2, 3, 4, 5), "2025-01-06 by week: 71 72 73 74 75"},
		"by day":                {rows("A", monday, 1, times(35, 1)...), "2025-01-06 by week: 77 77 77 77 77"},
		"a shorter file":        {rows("A", monday+21, 7, 10, 10), "2025-01-06 by week: 80 80 80 80 80"},
		"new to that channel":   {rows("Z", monday, 7, 0) + rows("A", monday+21, 7, 10, 10), "2025-01-06 by week: 70 70 70 80 80"},
		"a small one is behind": {rows("A", monday, 7, 10, 10, 10), "2025-01-06 by week: 80 80 80 80 80"},
		"a large one is behind": {rows("A", monday, 7, 90, 90, 90), "2025-01-06 by week: 160 160 160"},
		"a large one is short":  {rows("A", monday+21, 7, 90, 90), "2025-01-06 by week: ? ? ? 160 160"},
		"weeks from Sunday":     {rows("A", monday-1, 7, 7, 7, 7, 7, 7), "2025-01-06 by week: 77 77 77 77 77"},
	} {
		got := summed(t, SumOptions{}, merged(t, nil, shop), nil, merged(t, nil, long+c.other))
		assert.Equal(t, "A from "+c.want, strings.Split(got, "\n")[0], name)
	}
	weeks, months := merged(t, nil, long+rows("A", date("2024-12-30"), 7, times(9, 70)...)), merged(t, nil, "SKU,Jan 2025,Feb 2025\nA,1,2\n")
	assert.Equal(t, "A from 2025-01-01 by month: 311 282", summed(t, SumOptions{Period: schemas.Weekly}, weeks, months))

	stopped := summed(t, SumOptions{}, merged(t, nil, long+rows("A", monday, 7, times(30, 70)...)), merged(t, nil, long+rows("A", monday, 7, 5, 5)))
	assert.Equal(t, "A from 2025-01-06 by week:"+strings.Repeat(" 75", 15), stopped, "a channel is not estimated for ever")
}

func TestLocationsAddUp(t *testing.T) {
	const header = "sku,location,date,quantity,in_stock\n"
	h := merged(t, nil, header+rows("A,N", monday, 7, "20,yes", "20,yes", "0,no", "20,yes")+rows("A,S", monday, 7, "5,yes", "0,no", "5,yes", "x,yes"))
	assert.Equal(t, "A from 2025-01-06 by week: 25 25 ? 25", summed(t, SumOptions{}, h))
	d, err := Sum([]*History{h}, SumOptions{})
	require.NoError(t, err)
	assert.Contains(t, d.Problems[schemas.Item{SKU: "A"}], "line 9")
	_, err = forecast.Fit(t.Context(), d.History, nil)
	require.NoError(t, err)

	h = merged(t, nil, located+rows("A,N", monday, 7, 1, 1)+rows("A,SHUT", monday, 7, 9, 9), located+rows("A,N", monday+14, 7, times(14, 1)...))
	assert.Equal(t, "A from 2025-01-06 by week: 10 10"+strings.Repeat(" 1", 14), summed(t, SumOptions{}, h))
}

func TestOnlyWholePeriodsCount(t *testing.T) {
	h := merged(t, nil, long+rows("A", monday-2, 1, times(19, 1)...)+rows("NEW", monday+9, 1, 4)+rows("TOO NEW", monday+15, 1, 4))
	assert.Equal(t, "A from 2025-01-06 by week: 7 7\nNEW from 2025-01-13 by week: 4\nTOO NEW from 2025-01-20 by week: ", summed(t, SumOptions{Period: schemas.Weekly}, h))

	days := append(append(times(6, "2,yes"), times(5, "0,no")...), times(3, "2,yes")...)
	h = merged(t, nil, "sku,date,quantity,in_stock\n"+rows("A", monday, 1, days...))
	assert.Equal(t, "A from 2025-01-06 by week: 14 ?", summed(t, SumOptions{Period: schemas.Weekly}, h), "a week goes by its days in stock")
}

func TestADayThatNoExportReachesMayBeKnown(t *testing.T) {
	h := merged(t, nil, long+rows("A", monday, 1, 1, 1, 1, 1, 1), long+rows("A", monday+7, 1, 1, 1), long+rows("A", monday+10, 1, 1, 1))
	assert.Equal(t, "A from 2025-01-06 by day: 1 1 1 1 1 0 0 1 1 ? 1 1", summed(t, SumOptions{}, h), "the weekend, but not the Wednesday")

	both := func(day schemas.Date) string { return located + rows("A,N", day, 1, 5) + rows("A,S", day, 1, 1) }
	h = merged(t, nil, both(monday), located+rows("A,N", monday+1, 1, 5), both(monday+2))
	assert.Contains(t, summed(t, SumOptions{ByLocation: true}, h), "A at S from 2025-01-06 by day: 1 0 1")
}

func TestAWeekIsWholeWithoutTheDaysThatAShopIsShut(t *testing.T) {
	text := long
	for week := range schemas.Date(4) {
		text += rows("A", monday+7*week, 1, times(5, 2)...)
	}
	h := merged(t, nil, text)
	assert.Equal(t, "A from 2025-01-06 by week: 10 10 10 10", summed(t, SumOptions{Period: schemas.Weekly}, h))
	h = merged(t, h, long+rows("A", monday+28, 1, times(4, 2)...))
	assert.Equal(t, "A from 2025-01-06 by week: 10 10 10 10", summed(t, SumOptions{Period: schemas.Weekly}, h), "its Friday is still to come")
}

func TestReturnsNetOff(t *testing.T) {
	for want, units := range map[string][]any{
		"5 4 6 0 5": {5, 904, 6, -900, 5},
		"5 1 0 0 5": {5, 4, 3, -6, 5},
		"0 0 2":     {1, -3, 2},
	} {
		assert.Equal(t, "A from 2025-01-06 by week: "+want, summed(t, SumOptions{}, merged(t, nil, long+rows("A", monday, 7, units...))))
	}
}
