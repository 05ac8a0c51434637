package demand

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/replenish/replenish/schemas"
)

func mustMerge(t testing.TB, h *History, s *Sales, today schemas.Date) *History {
	t.Helper()
	h, _, err := h.Merge(s, MergeOptions{Today: today})
	require.NoError(t, err)
	return h
}

func TestALaterFileReplacesWhatItCovers(t *testing.T) {
	weeks := long + rows("A", monday, 7, 10, 11, 12, 13)
	for name, c := range map[string]struct {
		files []string
		want  string
	}{
		"overlap":       {[]string{weeks, long + rows("A", monday+14, 7, 12, 20, 14)}, "10 11 12 20 14"},
		"older export":  {[]string{weeks, long + rows("A", monday, 7, 10, 11)}, "10 11 12 13"},
		"gap":           {[]string{weeks, long + rows("A", monday+42, 7, 16, 17)}, "10 11 12 13 ? ? 16 17"},
		"no row":        {[]string{weeks, long + rows("A", monday+28, 14, 14, 16)}, "10 11 12 13 14 0 16"},
		"no rows":       {[]string{weeks, long, "[]"}, "10 11 12 13"},
		"one week":      {[]string{weeks, long + rows("A", monday+28, 7, 14)}, "10 11 12 13 14"},
		"week by week":  {[]string{long + rows("A", monday, 7, 10), long + rows("A", monday+7, 7, 11), long + rows("A", monday+14, 7, 12)}, "10 11 12"},
		"then the rest": {[]string{long + rows("A", monday, 7, 10), long + rows("A", monday+7, 7, 11, 12)}, "10 11 12"},
		"days after weeks, from the middle of one": {[]string{weeks, long + rows("A", monday+24, 1, times(13, 3)...)}, "10 11 12 13 21"},
		"day by day after weeks":                   {[]string{weeks, long + rows("A", monday+28, 1, 2, 2, 2), long + rows("A", monday+31, 1, 2), long + rows("A", monday+32, 1, 2, 2, 3)}, "10 11 12 13 15"},
		"weeks over days":                          {[]string{long + rows("A", monday, 1, times(17, 1)...), long + rows("A", monday+7, 7, 8, 9)}, "7 8 9"},
		"a first week that is cut short":           {[]string{weeks, long + rows("A", monday+7, 7, 4, 12, 13, 14)}, "10 11 12 13 14"},
		"an older export's last week":              {[]string{weeks, long + rows("A", monday, 7, 10, 11, 5)}, "10 11 12 13"},
		"a correction of every week":               {[]string{weeks, long + rows("A", monday+7, 7, 8, 9, 10)}, "10 8 9 10"},
		"a correction of the last week":            {[]string{weeks, long + rows("A", monday, 7, 10, 11, 12, 3)}, "10 11 12 3"},
	} {
		assert.Equal(t, "A from 2025-01-06 by week: "+c.want, summed(t, SumOptions{}, merged(t, nil, c.files...)), name)
	}
}

func TestOnlyTheLocationsNamedAreReplaced(t *testing.T) {
	h := merged(t, nil, located+rows("A,N", monday, 7, 1, 2, 3)+rows("A,S", monday, 7, 4, 5, 6), located+rows("A,N", monday+14, 7, 4, 5))
	assert.Equal(t, "A at N from 2025-01-06 by week: 1 2 4 5\nA at S from 2025-01-06 by week: 4 5 6", summed(t, SumOptions{ByLocation: true}, h))
	assert.Equal(t, []string{"N", "S"}, h.Locations())

	unplaced := sales(t, long+rows("A", monday+14, 7, 10, 11))
	_, _, err := h.Merge(unplaced, MergeOptions{Today: later})
	assert.ErrorAs(t, err, new(*WipeError))
	h, _, err = h.Merge(unplaced, MergeOptions{Today: later, Confirmed: true})
	require.NoError(t, err)
	assert.Equal(t, "A from 2025-01-20 by week: 10 11", summed(t, SumOptions{}, h))
}

func TestOneDateIsNotGuessedAt(t *testing.T) {
	h := merged(t, nil, long+"A,2025-01-31,70\n")
	d, err := Sum([]*History{h}, SumOptions{})
	require.NoError(t, err)
	assert.Empty(t, d.Series)
	assert.Contains(t, d.Problems[schemas.Item{SKU: "A"}], "could be a day, a week or a month")
	assert.Equal(t, "A from 2025-01-01 by month: 70 60", summed(t, SumOptions{}, merged(t, h, long+"A,2025-02-28,60\n")))
	assert.Equal(t, "A from 2025-01-31 by day: 70 60", summed(t, SumOptions{}, merged(t, h, long+"A,2025-02-01,60\n")))

	_, _, err = merged(t, nil, long+rows("A", monday, 7, 70, 70)).Merge(sales(t, long+rows("A", monday+15, 7, 70)), MergeOptions{Today: later})
	assert.ErrorContains(t, err, "does not start one of the history's weeks")
}

func TestAWipeMustBeConfirmed(t *testing.T) {
	item := func(sku string, units int) string { return rows(sku, monday, 7, times(6, units)...) }
	h := merged(t, nil, long+item("A", 100)+item("B", 5)+item("C", 5))
	for name, file := range map[string]string{
		"filtered to the best seller": item("A", 100),
		"without the best seller":     item("B", 5) + item("C", 5),
		"a smaller channel":           item("A", 20) + item("B", 1) + item("C", 1),
		"other items":                 item("X", 500),
	} {
		_, _, err := h.Merge(sales(t, long+file), MergeOptions{Today: later})
		wipe, ok := errors.AsType[*WipeError](err)
		require.True(t, ok, name)
		assert.Equal(t, []any{monday, monday + 42, 660.0}, []any{wipe.From, wipe.Until, wipe.Stored})
		confirmed, _, err := h.Merge(sales(t, long+file), MergeOptions{Today: later, Confirmed: true})
		require.NoError(t, err)
		assert.Equal(t, merged(t, nil, long+file).Digest(), confirmed.Digest())
	}
	merged(t, nil, long+rows("A", monday, 7, 9, 9, 90000, 9, 9), long+rows("A", monday, 7, 9, 9, 9, 9, 9))
}

func TestAProblemEndsWhenItsDatesAreCoveredCleanly(t *testing.T) {
	problem := func(h *History) string {
		d, err := Sum([]*History{h}, SumOptions{})
		require.NoError(t, err)
		return d.Problems[schemas.Item{SKU: "A"}]
	}
	h := merged(t, nil, long+rows("A", monday, 7, 5, "x", 5, 5, 5, 5), long+rows("A", monday+35, 7, 5, 5))
	assert.Equal(t, "sales.csv: On line 3, quantity is not a number.", problem(h))
	assert.Empty(t, problem(merged(t, h, long+rows("A", monday+7, 7, 1, 5, 5))))

	h = merged(t, nil, long+rows("A", monday, 7, times(8, 5)...)+"A,soon,5\n", long+rows("A", monday+49, 7, 5, 5))
	assert.Contains(t, problem(h), "line 10")
	assert.Empty(t, problem(merged(t, h, long+rows("A", monday+7, 7, times(9, 5)...))))
}

func TestAPeriodThatIsNotOverDoesNotCount(t *testing.T) {
	weeks := sales(t, long+rows("A", monday, 7, 10, 10, 4, 0, 0))
	h, change, err := (*History)(nil).Merge(weeks, MergeOptions{Today: monday + 16})
	require.NoError(t, err)
	assert.Equal(t, "A from 2025-01-06 by week: 10 10", summed(t, SumOptions{}, h))
	assert.Len(t, change.Remarks, 2)

	weeks.Saved = monday + 16
	assert.Same(t, h, mustMerge(t, h, weeks, later), "the file knows no more for being old")
	assert.Equal(t, "A from 2025-01-06 by week: 10", summed(t, SumOptions{Today: monday + 13}, h))

	// Each evening's export has that day alone.
	h = nil
	for day := monday; day < monday+4; day++ {
		evening := sales(t, long+rows("A", day, 1, 3))
		evening.Saved = day
		h = mustMerge(t, h, evening, day)
	}
	assert.Equal(t, "A from 2025-01-06 by day: 3 3 3", summed(t, SumOptions{}, h))
}

func TestHistoryIsBounded(t *testing.T) {
	start := date("2018-01-01")
	h := merged(t, nil, long+rows("GONE", start, 7, 1, 1)+rows("RARE", start, 7*400, 1, 1)+rows("A", start, 7, times(417, 2)...))
	from, until := h.Span()
	assert.Equal(t, []any{date("2021-01-04"), date("2025-12-29"), 2}, []any{from, until, h.Len()})
	assert.Contains(t, summed(t, SumOptions{}, h), "RARE from 2021-01-04")
}

func TestALedgersBalancesShowStockOuts(t *testing.T) {
	const header = "Date,Item,In Qty,Out Qty,Balance Qty,Voucher Type\n"
	move := func(day schemas.Date, item string, in, out, balance int) string {
		kind := map[bool]string{true: "Purchase Receipt", false: "Delivery Note"}[in > 0]
		return fmt.Sprintf("%s 10:%02d:00,%s,%d,%d,%d,%s\n", monday+day, day, item, in, -out, balance, kind)
	}
	h := merged(t, nil, header+move(0, "A", 0, 2, 3)+move(1, "MADE", 1, 0, 1)+move(1, "MADE", 0, 1, 0)+move(7, "A", 0, 3, 0)+move(9, "OTHER", 5, 0, 5))
	assert.Equal(t, "A from 2025-01-06 by day: 2 0 0 0 0 0 0 3 ? ?\nMADE from 2025-01-07 by day: 1 0 0 0 0 0 0 0 0", summed(t, SumOptions{}, h))
	h = merged(t, h, header+move(9, "OTHER", 5, 0, 5)+move(11, "A", 9, 0, 9)+move(12, "A", 0, 1, 8))
	assert.Contains(t, summed(t, SumOptions{}, h), "A from 2025-01-06 by day: 2 0 0 0 0 0 0 3 ? ? ? 0 1\n")
}

// Exports of the last so many hours start and end within a day, and must add up to the whole.
func TestRollingExportsLoseNothing(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		var lines []string
		for hour := range rapid.IntRange(20, 30).Draw(r, "days") * 4 {
			sku, units := rapid.SampledFrom([]string{"A", "B", "C"}).Draw(r, "sku"), rapid.IntRange(1, 9).Draw(r, "units")
			lines = append(lines, fmt.Sprintf("%s,%s %02d:00,%d\n", sku, monday+schemas.Date(hour/4), 9+hour%4, units))
		}
		length := rapid.IntRange(20, 60).Draw(r, "length")
		h := merged(t, nil, long+strings.Join(lines[:length], ""))
		for end := length + 4; end < len(lines); end += rapid.IntRange(4, length-8).Draw(r, "step") {
			h = merged(t, h, long+strings.Join(lines[end-length:end], ""))
		}
		h = merged(t, h, long+strings.Join(lines[len(lines)-length:], ""))
		require.Equal(r, merged(t, nil, long+strings.Join(lines, "")).Digest(), h.Digest())
	})
}

// Whatever files have gone before, merging one a second time changes nothing, and the history opens and adds up.
func TestAnyRunOfFilesLeavesASoundHistory(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		var h *History
		for range rapid.IntRange(1, 6).Draw(r, "files") {
			period := rapid.SampledFrom([]schemas.Period{schemas.Daily, schemas.Weekly, schemas.Monthly}).Draw(r, "period")
			first := period.Add(monday+schemas.Date(rapid.IntRange(0, 90).Draw(r, "first")), 0)
			text := located
			for range rapid.IntRange(1, 25).Draw(r, "rows") {
				key, units := rapid.SampledFrom([]string{"A,N", "A,S", "B,N"}).Draw(r, "item"), rapid.SampledFrom([]any{1, 4, 9, 2.5, 0, -3, "x"}).Draw(r, "units")
				text += rows(key, period.Add(first, rapid.IntRange(0, 9).Draw(r, "date")), 0, units)
			}
			s, err := ParseSales(t.Context(), contents(text), Options{})
			if err != nil {
				continue
			}
			o := MergeOptions{Today: monday + schemas.Date(rapid.IntRange(40, 300).Draw(r, "today")), Confirmed: rapid.Bool().Draw(r, "confirmed")}
			next, _, err := h.Merge(s, o)
			if err != nil {
				continue
			}
			h, err = DecodeHistory(next.Encode())
			require.NoError(r, err)
			_, change, err := h.Merge(s, MergeOptions{Today: o.Today})
			require.NoError(r, err)
			require.False(r, change.Changed, text)

			d, err := Sum([]*History{h}, SumOptions{Today: o.Today - 9, ByLocation: rapid.Bool().Draw(r, "by location")})
			require.NoError(r, err)
			for _, s := range d.Series {
				require.False(r, slices.ContainsFunc(s.Values, func(v float32) bool { return v < 0 }))
				require.True(r, len(s.Values) == 0 || d.Period.Add(s.First, len(s.Values)) <= o.Today-9)
			}
		}
	})
}
