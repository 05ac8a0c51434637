package demand

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/table"
	"github.com/replenish/replenish/schemas"
)

// monday is when the tests' histories start, and later is long after they end.
var monday, later = date("2025-01-06"), date("2026-12-01")

func date(text string) schemas.Date {
	day, err := schemas.ParseDate(text)
	if err != nil {
		panic(err)
	}
	return day
}

// saved writes a file that settled long ago.
func saved(t testing.TB, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "sales.csv")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	require.NoError(t, os.Chtimes(path, time.Time{}, time.Now().Add(-time.Hour)))
	return path
}

func contents(text string) table.Contents {
	return table.Contents{File: table.File{Path: "sales.csv"}, Data: text}
}

func sales(t testing.TB, text string) *Sales {
	t.Helper()
	s, err := ParseSales(t.Context(), contents(text), Options{})
	require.NoError(t, err)
	return s
}

const (
	long    = "sku,date,quantity\n"
	located = "sku,location,date,quantity\n"
)

// rows has one for each value, a step of days apart.
func rows(key string, first schemas.Date, step int, values ...any) string {
	var text strings.Builder
	for i, value := range values {
		fmt.Fprintf(&text, "%s,%s,%v\n", key, first+schemas.Date(i*step), value)
	}
	return text.String()
}

func times(n int, value any) (values []any) {
	for range n {
		values = append(values, value)
	}
	return values
}

// merged lays files over a history, and checks what must hold of every merge.
func merged(t testing.TB, h *History, files ...string) *History {
	t.Helper()
	for _, file := range files {
		s := sales(t, file)
		before := h.Encode()
		next, change, err := h.Merge(s, MergeOptions{Today: later})
		require.NoError(t, err)
		require.Equal(t, before, h.Encode(), "the earlier history is left as it was")
		require.Equal(t, change.Changed, next.Digest() != h.Digest())

		h, err = DecodeHistory(next.Encode())
		require.NoError(t, err)
		require.Equal(t, next.Digest(), h.Digest())
		again, change, err := h.Merge(s, MergeOptions{Today: later})
		require.NoError(t, err)
		require.Same(t, h, again, "the same file again changes nothing")
		require.False(t, change.Changed)
	}
	return h
}

// summed spells each series on a line, with ? for what is unknown.
func summed(t testing.TB, o SumOptions, channels ...*History) string {
	t.Helper()
	d, err := Sum(channels, o)
	require.NoError(t, err)
	var lines []string
	for _, s := range d.Series {
		line := fmt.Sprintf("%s from %s by %s: %v", s.Item, s.First, d.Period, s.Values)
		lines = append(lines, strings.NewReplacer("NaN", "?", "[", "", "]", "").Replace(line))
	}
	return strings.Join(lines, "\n")
}

// figuresOf spells what a file says of each item, day by day.
func figuresOf(s *Sales) string {
	var items []string
	for _, series := range s.series {
		text := series.item.String()
		for _, f := range series.figures {
			text += fmt.Sprintf(" %s=%v", f.day.String()[5:], f.units)
		}
		if series.problems != nil {
			text += " !"
		}
		items = append(items, strings.ReplaceAll(text, "NaN", "?"))
	}
	return strings.Join(items, "; ")
}
