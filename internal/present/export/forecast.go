package export

import (
	"slices"
	"strconv"
	"strings"

	"github.com/replenish/replenish/internal/forecast"
	"github.com/replenish/replenish/internal/present/phrase"
	"github.com/replenish/replenish/internal/stages/backtest"
	"github.com/replenish/replenish/internal/stages/predict"
	"github.com/replenish/replenish/internal/stockfile"
	"github.com/replenish/replenish/schemas"
)

func figure(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

// Forecast has a row for each item, and a column for each period: the means, then the lows, then the highs.
func Forecast(report *predict.Report) Download {
	type r = predict.Record
	columns := []column[r]{
		text("sku", 18, func(r *r) string { return string(r.SKU) }),
		text("location", 14, func(r *r) string { return r.Location }),
		number("units_read", func(r *r) schemas.Number { return r.UnitsRead }),
		text("period", 8, func(r *r) string { return string(r.Period) }),
	}
	for _, part := range []struct {
		prefix string
		of     func(forecast.Band) float64
	}{
		{"", func(b forecast.Band) float64 { return b.Mean }},
		{"low ", func(b forecast.Band) float64 { return b.Low }},
		{"high ", func(b forecast.Band) float64 { return b.High }},
	} {
		for i, start := range report.Starts() {
			columns = append(columns, number(part.prefix+start.String(), func(r *r) string {
				if r.Cause != "" {
					return ""
				}
				return figure(part.of(r.Forecast[i]))
			}))
		}
	}
	columns = append(columns, text("cause", 60, func(r *r) string { return r.Cause }))
	return table[r]{columns, convert(Values(report.Entries), report.Aligned), func(*r) string { return "Forecast" }}
}

// Policy is a policy file, with the columns that any of its rows has.
func Policy(rows []stockfile.PolicyRow) Download {
	type r = stockfile.PolicyRow
	columns := []column[r]{
		text("SKU", 18, func(r *r) string { return string(r.SKU) }),
		text("Location", 14, func(r *r) string { return r.Location }),
	}
	headers := map[string]string{"reorder_point": "Min", "order_up_to": "Max"}
	for _, field := range schemas.Fields {
		if len(field.Headers) == 0 {
			continue
		}
		header, value := headers[field.Name], func(r *r) string { return *field.In(&r.Levels) }
		if header == "" {
			header = field.Name
		}
		if field.Kind == schemas.Word || field.Kind == schemas.Text {
			columns = append(columns, text(header, 16, value))
		} else {
			columns = append(columns, number(header, func(r *r) string { return unambiguous(value(r)) }))
		}
	}
	columns = append(columns,
		text("supplier", 22, func(r *r) string { return r.Supplier }),
		text("note", 30, func(r *r) string { return r.Note }),
		text("discontinued", 14, func(r *r) string { return phrase.If(r.Discontinued, "yes") }),
		text("successor", 18, func(r *r) string { return string(r.Successor) }),
		text("uplift", 10, func(r *r) string {
			return phrase.If(r.Uplifts != nil, upliftOf(r).Share.Decimal().Shift(2).String()+"%")
		}),
		date("uplift_from", func(r *r) string { return upliftOf(r).From.String() }),
		date("uplift_until", func(r *r) string { return upliftOf(r).Until.String() }),
	)
	rows = rowForEachUplift(rows)
	columns = slices.DeleteFunc(columns, func(c column[r]) bool {
		return !slices.Contains([]string{"SKU", "Min", "Max"}, c.header) && !slices.ContainsFunc(rows, func(row r) bool { return c.value(&row) != "" })
	})
	return table[r]{columns, Values(rows), func(*r) string { return "Levels" }}
}

func upliftOf(row *stockfile.PolicyRow) schemas.Uplift {
	if row.Uplifts == nil {
		return schemas.Uplift{}
	}
	return row.Uplifts[0]
}

func rowForEachUplift(rows []stockfile.PolicyRow) (all []stockfile.PolicyRow) {
	for _, row := range rows {
		all = append(all, row)
		for i := 1; i < len(row.Uplifts); i++ {
			all = append(all, stockfile.PolicyRow{Item: row.Item, Changes: stockfile.Changes{Uplifts: row.Uplifts[i:]}})
		}
	}
	return all
}

// unambiguous adds a zero to three decimal places, which a reader could take for a group of thousands.
func unambiguous(number string) string {
	_, places, _ := strings.Cut(number, ".")
	return number + phrase.If(len(places) == 3, "0")
}

// Backtest has a row for each item that was played.
func Backtest(result *backtest.Result) Download {
	type r struct {
		backtest.ItemResult
		against backtest.Baseline
	}
	var rows []r
	for _, c := range result.Comparisons {
		for _, item := range c.Items {
			rows = append(rows, r{item, c.Against})
		}
	}
	columns := []column[r]{
		text("sku", 18, func(r *r) string { return string(r.SKU) }),
		text("location", 14, func(r *r) string { return r.Location }),
		text("name", 34, func(r *r) string { return r.Name }),
		text("against", 9, func(r *r) string { return string(r.against) }),
		text("verdict", 24, func(r *r) string { return string(r.Verdict) }),
		number("demand", func(r *r) string { return figure(r.Demand) }),
	}
	both := func(name string, value func(backtest.Score) string) {
		columns = append(columns,
			number("baseline_"+name, func(r *r) string { return value(r.Baseline) }),
			number("forecast_"+name, func(r *r) string { return value(r.Forecast) }))
	}
	both("fill_rate", func(s backtest.Score) string { return figure(s.FillRate) })
	both("lost_units", func(s backtest.Score) string { return figure(s.LostUnits) })
	both("average_stock", func(s backtest.Score) string { return figure(s.AverageStock) })
	both("stock_value", func(s backtest.Score) string { return phrase.If(s.StockValue > 0, figure(s.StockValue)) })
	both("orders", func(s backtest.Score) string { return strconv.Itoa(s.Orders) })
	return table[r]{columns, Values(rows), func(*r) string { return "Backtest" }}
}
