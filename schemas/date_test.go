package schemas

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestDatesFollowTheCalendar(t *testing.T) {
	for day := time.Date(1968, 1, 1, 23, 30, 0, 0, time.FixedZone("", -5*3600)); day.Year() < 2030; day = day.AddDate(0, 0, 11) {
		date, err := ParseDate(day.Format(time.DateOnly))
		require.NoError(t, err)
		require.Equal(t, DateOf(day), date)
		require.Equal(t, day.AddDate(0, 0, 1).Format(time.DateOnly), (date + 1).String())
		require.Equal(t, (int(day.Weekday())+6)%7, date.Weekday())
	}
	for _, text := range []string{"", "2026-02-30", "0000-12-31", "31/01/2026"} {
		_, err := ParseDate(text)
		assert.ErrorContains(t, err, "not a date")
	}
}

func TestALineLeavesOutAbsentDates(t *testing.T) {
	const text = `{"quantity":2.5,"due":"2026-01-31"}`
	var line Line
	require.NoError(t, json.Unmarshal([]byte(text), &line))
	assert.Equal(t, Line{Quantity: "2.5", Due: NewDate(2026, 1, 31)}, line)
	again, err := json.Marshal(line)
	require.NoError(t, err)
	assert.Equal(t, text, string(again))
}

func TestBetweenUndoesAdd(t *testing.T) {
	start := NewDate(2024, 1, 1)
	for _, period := range []Period{Daily, Weekly, Monthly} {
		for n := -30; n < 30; n++ {
			require.Equal(t, n, period.Between(start, period.Add(start, n)))
			require.Equal(t, n, period.Between(start, period.Add(start, n+1)-1))
		}
	}
}
