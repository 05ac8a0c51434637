// Package quality measures forecasts and orders on public and made-up demand. See docs/forecast.md.
package quality

import (
	"compress/gzip"
	"encoding/csv"
	"encoding/json"
	"hash/crc32"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/forecast"
	"github.com/replenish/replenish/schemas"
)

func open(t *testing.T, name string) io.Reader {
	file, err := os.Open(filepath.Join("../../../shared/data/demand", name))
	if os.IsNotExist(err) {
		t.Skip("../shared/data is absent")
	}
	require.NoError(t, err)
	t.Cleanup(func() { _ = file.Close() })
	text, err := gzip.NewReader(file)
	require.NoError(t, err)
	return text
}

func records[T any](t *testing.T, name string) (all []T) {
	for decoder := json.NewDecoder(open(t, name)); decoder.More(); {
		var record T
		require.NoError(t, decoder.Decode(&record))
		all = append(all, record)
	}
	return all
}

// heldOut picks the half of some names that no choice of method or constant was scored on.
func heldOut(name string) bool { return crc32.ChecksumIEEE([]byte(name))>>8&1 == 1 }

type instance struct {
	Name          string
	Demand        []float32
	Lead          int
	ActualLeads   []*int `json:"actual_leads"`
	Profit        float64
	PublishedBest float64 `json:"published_best"`
}

var vn2Start = schemas.NewDate(2021, 4, 12)

// vn2 is the competition's history. Its weeks out of stock are unknown.
func vn2(t *testing.T) forecast.History {
	h := forecast.History{Period: schemas.Weekly}
	for _, row := range records[struct {
		Store, Product, Category string
		Demand                   []float32
		InStock                  string `json:"in_stock"`
	}](t, "vn2.jsonl.gz") {
		for week := range row.Demand {
			if row.InStock[week] == '0' {
				row.Demand[week] = forecast.Unknown
			}
		}
		item := schemas.Item{SKU: schemas.SKU(row.Product), Location: row.Store}
		h.Series = append(h.Series, forecast.Series{Item: item, Category: row.Category, First: vn2Start, Values: row.Demand})
	}
	return h
}

// retail is the Online Retail lines, net of reversals, by day.
func retail(t *testing.T) forecast.History {
	rows, err := csv.NewReader(open(t, "online-retail.csv.gz")).ReadAll()
	require.NoError(t, err)
	end := schemas.NewDate(2011, 12, 9) // the last day is not whole
	all := map[string]*forecast.Series{}
	for _, row := range rows[1:] {
		day, err := schemas.ParseDate(row[4][:10])
		require.NoError(t, err)
		units, err := strconv.ParseFloat(row[3], 32)
		require.NoError(t, err)
		if price, _ := strconv.ParseFloat(row[5], 64); price == 0 || day >= end {
			continue
		}
		if all[row[1]] == nil {
			all[row[1]] = &forecast.Series{Item: schemas.Item{SKU: schemas.SKU(row[1])}, First: day, Values: make([]float32, end-day)}
		}
		all[row[1]].Values[day-all[row[1]].First] += float32(units)
	}
	h := forecast.History{Period: schemas.Daily}
	for _, sku := range slices.Sorted(maps.Keys(all)) {
		for i, units := range all[sku].Values {
			all[sku].Values[i] = max(0, units)
		}
		h.Series = append(h.Series, *all[sku])
	}
	return h
}

// summed gives a history in longer periods from a day, sharing out a week that spans two months.
func summed(h forecast.History, period schemas.Period, start schemas.Date) forecast.History {
	longer, days := forecast.History{Period: period}, h.Period.Add(0, 1)
	for _, s := range h.Series {
		first := period.Add(start, max(0, period.Between(start, s.First)))
		values := make([]float32, max(0, period.Between(first, h.Period.Add(s.First, len(s.Values)))))
		for i, units := range s.Values {
			day := h.Period.Add(s.First, i)
			for n := range int(days) {
				if at := period.Between(first, day+schemas.Date(n)); at >= 0 && at < len(values) {
					// Whole units stay whole: each day takes the next share of them. Unknown stays unknown.
					values[at] += float32(int(units)*(n+1)/int(days)-int(units)*n/int(days)) + 0*units
				}
			}
		}
		s.First, s.Values = first, values
		longer.Series = append(longer.Series, s)
	}
	return longer
}
