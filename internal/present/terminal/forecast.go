package terminal

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/replenish/replenish/internal/forecast"
	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/stages/learn"
	"github.com/replenish/replenish/internal/stages/predict"
	"github.com/replenish/replenish/schemas"
)

// fewForecasts is how many items are shown one by one, with their ranges.
const fewForecasts = 3

// Forecast shows up to limit items, the best sellers first, and then why others have no forecast. Zero is no limit.
func (t Printer) Forecast(r *predict.Report, limit int) error {
	var entries []learn.Entry
	var causes []string
	for _, e := range r.Entries {
		if cause := predict.Cause(e); cause != "" {
			causes = append(causes, e.String()+": "+cause)
		} else {
			entries = append(entries, e)
		}
	}
	slices.SortStableFunc(entries, func(a, b learn.Entry) int { return cmp.Compare(b.Forecast.Means[0], a.Forecast.Means[0]) })
	return t.write(func(s screen) {
		if len(entries) == 0 {
			s.say(0, bold, "There is nothing to forecast from.")
		} else {
			s.say(0, bold, "Expected demand by "+string(r.Period)+", from sales up to "+(r.Until-1).String())
		}
		if len(entries) > fewForecasts {
			shown := entries[:min(len(entries), cmp.Or(limit, len(entries)))]
			s.listing(len(shown), len(entries), func() { s.means(r, shown) })
			s.say(0, faint, "replenish forecast SKU adds the range, as do --format json, csv and xlsx.")
		} else {
			s.bands(r, entries)
		}
		s.causes("No forecast", causes)
	})
}

func (s screen) means(r *predict.Report, entries []learn.Entry) {
	type one = predict.Record
	records := make([]one, len(entries))
	for i, e := range entries {
		records[i] = r.Aligned(e)
	}
	columns := []*column[one]{
		{header: "SKU", value: func(o one) string { return string(o.SKU) }},
		{header: "Location", value: func(o one) string { return o.Location }, shared: after("at ")},
	}
	for i, start := range r.Starts() {
		columns = append(columns, &column[one]{
			header: present.PeriodLabel(start, r.Period), value: func(o one) string { return present.Figure(o.Forecast[i].Mean) }, number: true, expendable: i,
		})
	}
	grid(s, append(columns, &column[one]{header: "All " + strconv.Itoa(r.Periods), number: true, value: func(o one) string {
		total := 0.0
		for _, band := range o.Forecast {
			total += band.Mean
		}
		return present.Figure(total)
	}}), records, 0)
}

func (s screen) bands(r *predict.Report, entries []learn.Entry) {
	type one = forecast.Band
	for _, e := range entries {
		s.gap()
		s.say(0, plain, e.String()+": "+string(e.Units)+" sold, over "+schemas.Count(e.Forecast.Known, "known "+string(r.Basis)))
		grid(s, []*column[one]{
			{header: "From", value: func(b one) string { return b.Start.String() }},
			{header: "Expected", value: func(b one) string { return present.Figure(b.Mean) }, number: true},
			{header: "Low", value: func(b one) string { return present.Figure(b.Low) }, number: true},
			{header: "High", value: func(b one) string { return present.Figure(b.High) }, number: true},
		}, r.Record(e).Forecast, 2)
	}
	if len(entries) > 0 {
		s.say(0, faint, "One "+string(r.Period)+" in ten should fall below Low, and one above High.")
	}
}

// causes lists the first few items that have no answer.
func (s screen) causes(title string, causes []string) {
	const shown = 5
	if len(causes) == 0 {
		return
	}
	s.gap()
	s.say(0, warn, title+": "+schemas.Count(len(causes), "item"))
	for _, cause := range causes[:min(len(causes), shown)] {
		s.say(2, plain, cause)
	}
	if len(causes) > shown {
		s.say(2, faint, "--format json has the other "+schemas.Grouped(len(causes)-shown)+".")
	}
}

// Levels shows up to limit suggestions beside the levels that the items have now.
func (t Printer) Levels(levels *predict.Levels, limit int) error {
	type one = predict.Suggestion
	var rows []one
	var causes []string
	for _, o := range levels.Suggestions {
		if o.Cause != "" {
			causes = append(causes, o.Item().String()+": "+o.Cause)
		} else {
			rows = append(rows, o)
		}
	}
	return t.write(func(s screen) {
		s.say(0, bold, "Suggested levels: "+schemas.Count(len(rows), "item"))
		if shown := rows[:min(len(rows), cmp.Or(limit, len(rows)))]; len(shown) > 0 {
			s.listing(len(shown), len(rows), func() {
				grid(s, []*column[one]{
					{header: "SKU", value: func(o one) string { return string(o.SKU) }},
					{header: "Location", value: func(o one) string { return o.Location }, shared: after("at ")},
					{header: "Min", value: func(o one) string { return string(o.Min) }, number: true},
					{header: "Max", value: func(o one) string { return string(o.Max) }, number: true},
					{header: "Min now", value: func(o one) string { return string(o.TypedMin) }, number: true},
					{header: "Max now", value: func(o one) string { return string(o.TypedMax) }, number: true},
					{header: "Lead days", value: func(o one) string { return string(o.LeadDays) }, number: true, expendable: 1, shared: after("lead days ")},
					{header: "Review days", value: func(o one) string { return strconv.Itoa(o.ReviewDays) }, number: true, expendable: 2, shared: after("review days ")},
				}, shown, 0)
			})
			s.say(0, faint, "Min lasts through the lead time and one review at the service level, and Max is a review's demand more. "+
				"They follow the season, so make them again each month. --output FILE writes them for run --policy.")
		}
		s.causes("No suggestion", causes)
	})
}
