package demand

import (
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/replenish/replenish/internal/table"
	"github.com/replenish/replenish/schemas"
)

// Limits on a history.
const (
	// KeptYears is how far back a history goes, and KeptMonthlyYears how far one of months does.
	KeptYears        = 5
	KeptMonthlyYears = 10
	// MaxFigures bounds the periods with demand, over all items.
	MaxFigures = 60_000_000
)

// MergeOptions say when a file is merged, and on whose word.
type MergeOptions struct {
	// Today is the date by the clock. Rows for later days are left out.
	Today schemas.Date
	// Confirmed lets the file replace all that it covers, however much is lost.
	Confirmed bool
}

// Change says what a merge did.
type Change struct {
	Changed bool
	// Remarks are sentences about what the file has and the history did not take.
	Remarks []string
}

func (c *Change) remark(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); len(c.Remarks) < rowsShown && !slices.Contains(c.Remarks, text) {
		c.Remarks = append(c.Remarks, text)
	}
}

// merger lays one file over a history.
type merger struct {
	MergeOptions
	Change
	stored *History
	sales  *Sales
	// series are the file's, in the periods of its span.
	series []series
	span
	unfinished bool
	// windows has, for each location that the file names, the days that it replaces there.
	windows map[string]*window
	scratch []figure
}

// Merge returns the history with a later file in place of the dates that it covers, at the locations
// that it names. That is h itself if nothing changes. A *WipeError asks for confirmation.
func (h *History) Merge(s *Sales, o MergeOptions) (*History, Change, error) {
	if !o.Today.Given() {
		return nil, Change{}, errors.New("a merge needs today's date")
	}
	m := &merger{MergeOptions: o, stored: h.orEmpty(), sales: s, series: s.series, span: span{s.From, s.Until, s.Period}}
	merged, err := m.merge()
	switch {
	case err != nil:
		return nil, Change{}, table.InFile(s.Path, err)
	case merged == nil || merged.equal(h.orEmpty()):
		return h, m.Change, nil
	}
	m.Changed = true
	return merged, m.Change, nil
}

func (m *merger) merge() (*History, error) {
	if m.empty() {
		return nil, nil
	}
	if err := m.matchLocations(); err != nil {
		return nil, err
	}
	if err := m.tellPeriods(); err != nil {
		return nil, err
	}
	if m.stopAtToday(); m.empty() {
		return nil, nil
	}
	m.openWindows()
	if !m.Confirmed {
		m.keepFullerEdges()
		if err := m.checkWipe(); err != nil {
			return nil, err
		}
	}
	return m.join()
}

// matchLocations keeps sales by location from being added to the same sales without one.
func (m *merger) matchLocations() error {
	var differs string
	switch had := m.stored.HasLocations(); {
	case had && !m.sales.located:
		differs = "has no locations, and the history so far has"
	case !had && m.sales.HasLocations && len(m.stored.places) > 0:
		differs = "has locations, and the history so far has none"
	default:
		return nil
	}
	if !m.Confirmed {
		from, until := m.stored.Span()
		return &WipeError{From: from, Until: until, differs: differs}
	}
	m.stored = &History{}
	return nil
}

// tellPeriods settles what a single date names, in the file or in the history, from the other.
func (m *merger) tellPeriods() error {
	day := m.from
	known := m.stored.nearest(day, m.sales.locations)
	switch {
	case known.empty(), known.period != "" && m.period != "", known == m.span:
		return nil
	case m.period != "":
		period := m.period
		if period == schemas.Weekly && m.floor(known.from) != known.from || period == schemas.Monthly && !namesMonth(known.from) {
			period = schemas.Daily
		}
		m.stored = m.stored.told(period)
		return nil
	case known.period == "":
		m.period, _ = spacing([]schemas.Date{min(day, known.from), max(day, known.from)})
		m.stored = m.stored.told(m.period)
	case known.floor(day) == day, known.period == schemas.Monthly && namesMonth(day):
		m.period = known.period
	case m.outsells(known.at(min(max(day, known.from), known.until-1))):
		return fmt.Errorf("its only date, %s, does not start one of the history's %ss, yet it has more than a day's sales. Date it by the first day of its %[2]s, or export more than one day", day, known.period)
	default:
		m.period = schemas.Daily
	}
	m.span = spanOf(m.period, day, day, day)
	m.series = moved(m.series, m.from)
	return nil
}

func namesMonth(day schemas.Date) bool { return day.Time().Day() == 1 || (day+1).Time().Day() == 1 }

// outsells reports whether the file has over half the sales of a stored period, at the locations that have that.
func (m *merger) outsells(period span) bool {
	var before, now float64
	for stored, read := range m.pairs() {
		if p := m.stored.place(stored.item.Location); p != nil {
			if s, _ := p.at(period.from); s.inStep(period) {
				before, now = before+sold(within(stored.figures, period)), now+sold(read.figures)
			}
		}
	}
	return before > 0 && now > before/2
}

// lastDays is how near its end a period must be for its sales so far to be worth keeping. Some
// export each Friday evening, or on a month's last working day, and never go back.
const lastDays = 3

// stopAtToday ends the span at what could be known when the file was saved.
func (m *merger) stopAtToday() {
	seen, dates := m.Today, m.sales.dates
	if saved := m.sales.Saved; saved >= m.from {
		seen = min(seen, saved)
	}
	if m.sales.Period == "" {
		dates = []schemas.Date{m.from}
	}
	if _, ahead := slices.BinarySearch(dates, seen+1); ahead && m.period == schemas.Daily { // it is tomorrow in the shop's time zone
		seen++
	}
	past, _ := slices.BinarySearch(dates, seen+1)
	if past < len(dates) {
		m.remark("%s has rows from %s on, which is in the future. They were left out.", m.sales.name(), dates[past])
	}
	if past == 0 {
		m.until = m.from
		return
	}
	last := m.at(dates[past-1])
	if m.until = last.until; last.until <= seen {
		return
	}
	if m.unfinished = last.until-seen <= lastDays; !m.unfinished {
		m.until = last.from
	}
	if m.period != "" {
		m.remark("The %s of %s was not over when %s was read or saved, so it does not count yet.", m.period, last.from, m.sales.name())
	}
}

// pairs yields each item's stored series with the file's, in order. Either may be empty.
func (m *merger) pairs() iter.Seq2[*series, *series] {
	return func(yield func(stored, read *series) bool) {
		var none series
		for old, added := m.stored.series, m.series; len(old)+len(added) > 0; {
			order := len(added) - len(old)
			if len(old) > 0 && len(added) > 0 {
				order = old[0].item.Compare(added[0].item)
			}
			stored, read := &none, &none
			if order <= 0 {
				stored, none.item, old = &old[0], old[0].item, old[1:]
			}
			if order >= 0 {
				read, none.item, added = &added[0], added[0].item, added[1:]
			}
			if !yield(stored, read) {
				return
			}
		}
	}
}
