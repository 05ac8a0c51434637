package simulation

import (
	"fmt"
	"strconv"

	"github.com/replenish/replenish/internal/forecast"
	"github.com/replenish/replenish/schemas"
)

// The faults of a whole sales or orders file, beside missing and garbled.
const (
	foreign   fault = "another firm's items"
	wrongFile fault = "the other report"
	fewItems  fault = "a fifth of the items"
	unchanged fault = "not exported again"
)

const (
	// pastDays is how long a shop had traded before its first day.
	pastDays = 42
	// stalledAt is the day on which a stalled exporter's sales stop. They are stale from the fifth day.
	stalledAt = -10
)

func dateOf(day int) schemas.Date { return schemas.DateOf(epoch) + schemas.Date(day) }

// stopsRun reports whether a sweep must refuse the day's sales or purchase orders.
func (w weather) stopsRun() bool {
	return w.sales != "" && w.sales != missing || w.orders != "" && w.orders != unchanged
}

// forecasts reports whether nobody has typed levels for an item.
func (s scenario) forecasts(item int) bool { return s.sells && item%5 != 4 }

// firstSale is the day before which an item does not sell. Some are new, and some never sell.
func (s scenario) firstSale(item int) int {
	switch {
	case s.sells && item%13 == 7:
		return never
	case s.sells && item%13 == 10:
		return item%9 - 3
	}
	return -never
}

// span is the days of one row of the sales file.
func (s scenario) span() int {
	if s.weekly {
		return 7
	}
	return 1
}

// salesUntil is the day after the last of a day's sales file.
func (s scenario) salesUntil(day int) int {
	until := min(day, s.storm)
	if day < s.stall {
		until = stalledAt
	}
	return until - (until+pastDays)%s.span()
}

// soldIn is what an item sold in the period from a day, net of returns, and whether it ran out.
func (s *shop) soldIn(item, from int) (units int, ranOut bool) {
	for day := from; day < from+s.span(); day++ {
		if day < 0 {
			units += s.past[item][day+pastDays]
			continue
		}
		next := s.days[item][day+1] // the morning's count tells of the day before
		units, ranOut = units+next.sold, ranOut || next.stock == next.returned && next.sold > 0
	}
	return units, ranOut
}

// mergedBefore is the last day before one whose sales file was certainly read, or -1.
func (w *world) mergedBefore(day int) int {
	for day = w.sweptBefore(day); day >= 0 && w.weather[day].sales != ""; {
		day = w.sweptBefore(day)
	}
	return day
}

// badSale reports whether a day's sales file has a row of an item that cannot be read.
func (w *world) badSale(item, day int) bool {
	return day > 0 && w.stormy(day) && item >= len(awkward) && w.firstSale(item) < -pastDays && chance(w.dice("bad sale", item, day), w.trouble)
}

// salesRows are a day's export: lines that overlap what has been read by a few periods.
func (w *world) salesRows(day int, f fault) [][]string {
	from, until := -pastDays, w.salesUntil(day)
	if read := w.mergedBefore(day); read >= 0 {
		from = max(from, w.salesUntil(read)-3*w.span())
	}
	rows := [][]string{{"Customer", "SKU", "Location", "Date", "Quantity", "In stock"}}
	for place, item := range w.catalogue {
		if f == fewItems && place%5 != 1 {
			continue
		}
		if f == foreign {
			item.SKU += "-THEIRS"
		}
		row := func(day int, units, inStock string) {
			if houses := w.warehousesOf(place); houses != nil {
				item.Location = houses[(day+pastDays)%len(houses)]
			}
			rows = append(rows, []string{"A. Customer", string(item.SKU), item.Location, dateOf(day).String(), units, inStock})
		}
		for at := from; at < until; at += w.span() {
			switch units, ranOut := w.shop.soldIn(place, at); {
			case ranOut && !w.totals:
				row(at, strconv.Itoa(units), "no")
			case units > 8 && at%4 == 0: // one customer brings some back
				row(at, strconv.Itoa(units+2), "yes")
				row(at, "-2", "yes")
			case units > 0 || place < len(awkward): // these show how far the file runs at each location
				row(at, strconv.Itoa(units), "yes")
			}
		}
		if w.badSale(place, day) {
			row(until-w.span(), "a few", "yes")
		}
	}
	return rows
}

func (w *world) exportSales(path string) error {
	day := w.now()
	f := w.weather[day].sales
	if f == wrongFile {
		return w.save(path, "", w.orderRows(day, ""))
	}
	return w.save(path, f, w.salesRows(day, f))
}

// salesFiles are the days whose sales file may be the last that was merged by some day.
func (w *world) salesFiles(day int) (days []int) {
	if w.weather[day].sales == "" {
		return []int{day}
	}
	for earlier := max(0, w.mergedBefore(day)); earlier < day; earlier++ {
		if w.weather[earlier].sales == "" {
			days = append(days, earlier)
		}
	}
	return days
}

// history is what an item really sold, from its first row until a day.
func (w *world) history(item, until int) (s forecast.Series, sold bool) {
	for at := -pastDays; at < until; at += w.span() {
		units, ranOut := w.shop.soldIn(item, at)
		if !s.First.Given() && (units > 0 || item < len(awkward)) {
			s.First = dateOf(at)
		}
		if ranOut && !w.totals {
			s.Values = append(s.Values, forecast.Unknown)
		} else if s.First.Given() {
			s.Values, sold = append(s.Values, float32(units)), sold || units > 0
		}
	}
	return s, sold
}

// demandReason is why no order can be worked out from the sales of a day's file, or "".
func (w *world) demandReason(item, file, day int) schemas.Reason {
	until := w.salesUntil(file)
	switch _, sold := w.history(item, until); {
	case w.badSale(item, file):
		return schemas.DemandInvalid
	case day-until > 14:
		return schemas.DemandStale
	case !sold:
		return schemas.NoDemand
	}
	return ""
}

// judgeHistory returns what is wrong with the history that a forecast was fitted to, or "".
func (w *world) judgeHistory(f *schemas.Forecast, item, file int) string {
	if s, _ := w.history(item, w.salesUntil(file)); f.History != s.Digest() || f.Start != dateOf(w.salesUntil(file)) {
		return fmt.Sprintf("its forecast from %s is not of what was sold: %v from %s", f.Start, s.Values, s.First)
	}
	return ""
}
