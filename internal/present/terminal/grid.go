package terminal

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/replenish/replenish/schemas"
)

// column is one column of a table of T, and how it gives way when there is no room.
type column[T any] struct {
	header string
	value  func(T) string
	number bool
	// least is the width it may be cut to. Zero means that it is never cut.
	least int
	// expendable columns are left out, highest first. Zero means never.
	expendable int
	// shared, if set, words a value that every row has, so that it is said once under the table.
	shared func(string) string
	// brief, if set, gives what stands in for a cell that does not fit, and whether it must.
	brief func(T) (string, bool)
	style func(T) ansi.Style

	cells []string
	width int
}

func after(label string) func(string) string {
	return func(value string) string { return label + value }
}

// unsaid leaves out a column that never varies.
func unsaid(string) string { return "" }

// fill reads the columns' cells. It drops empty columns, and words those that never vary.
func fill[T any](columns []*column[T], rows []T) (kept []*column[T], shared []string) {
	for _, c := range columns {
		c.width = len(c.header)
		varies := false
		for _, row := range rows {
			cell := schemas.Printable(c.value(row))
			c.cells, c.width = append(c.cells, cell), max(c.width, ansi.StringWidth(cell))
			if c.brief != nil {
				brief, _ := c.brief(row)
				c.least = max(c.least, len(brief))
			}
			varies = varies || cell != c.cells[0]
		}
		switch {
		case !varies && (c.cells[0] == "" || c.shared != nil && c.shared(c.cells[0]) == ""):
		case !varies && c.shared != nil && len(rows) > 1:
			shared = append(shared, c.shared(c.cells[0]))
		default:
			kept = append(kept, c)
		}
	}
	return kept, shared
}

const gutter = 2

// fit leaves columns out until the rest could fit, then cuts the widest text until they do. What
// names an item or a quantity stays whole, even if the line overflows.
func fit[T any](columns []*column[T], room int) []*column[T] {
	excess := func(tight bool) int {
		used := -gutter
		for _, c := range columns {
			if used += gutter + c.width; tight && c.least > 0 {
				used -= max(0, c.width-c.least)
			}
		}
		return used - room
	}
	for excess(true) > 0 {
		next := slices.MaxFunc(columns, func(a, b *column[T]) int { return a.expendable - b.expendable })
		if next.expendable == 0 {
			break
		}
		columns = slices.DeleteFunc(columns, func(c *column[T]) bool { return c == next })
	}
	slack := func(c *column[T]) int { return min(c.least, 1) * (c.width - c.least) }
	for range excess(false) {
		if widest := slices.MaxFunc(columns, func(a, b *column[T]) int { return slack(a) - slack(b) }); slack(widest) > 0 {
			widest.width--
		}
	}
	return columns
}

// grid prints rows, of which there is at least one.
func grid[T any](s screen, columns []*column[T], rows []T, indent int) {
	columns, shared := fill(columns, rows)
	if s.Width > 0 {
		columns = fit(columns, s.Width-indent)
	}
	line := func(cell func(*column[T]) string) {
		cells := make([]string, len(columns))
		for i, c := range columns {
			cells[i] = pad(cell(c), c.width, c.number)
		}
		s.line(strings.Repeat(" ", indent) + strings.Join(cells, strings.Repeat(" ", gutter)))
	}
	line(func(c *column[T]) string { return s.paint(faint, c.header) })
	for i, row := range rows {
		line(func(c *column[T]) string {
			if c.style == nil {
				return c.cut(i, row)
			}
			return s.paint(c.style(row), c.cut(i, row))
		})
	}
	if len(shared) > 0 {
		s.say(indent, faint, "All of these: "+strings.Join(shared, "; ")+".")
	}
}

// cut fits a cell to its column.
func (c *column[T]) cut(i int, row T) string {
	if c.brief != nil && ansi.StringWidth(c.cells[i]) > c.width {
		if brief, must := c.brief(row); must {
			return brief
		}
	}
	return ansi.Truncate(c.cells[i], c.width, "…")
}
