package simulation

import (
	"strings"

	"github.com/replenish/replenish/schemas"
)

// lostHouse is the warehouse that a bad day leaves out.
const lostHouse = "West"

var warehouses = [][]string{{"North"}, {"North", "South"}, {"North", "South", lostHouse}, {"South", lostHouse}}

func (s scenario) warehousesOf(item int) []string {
	if !s.totals {
		return nil
	}
	return warehouses[item%len(warehouses)]
}

// parts are a record's rows: itself or, where it is a total, a row for each warehouse. The first has
// the total's time, which is the oldest, and the last has whatever is odd about its stock.
func (w *world) parts(at ref) (rows []record) {
	r, houses := w.record(at), w.warehousesOf(at.item)
	if r.omitted {
		return nil
	}
	if houses == nil {
		return []record{r}
	}
	for i, house := range houses {
		part := r
		part.item.Location = house
		part.stock, part.onOrder, part.committed = share(r.stock, i, len(houses)), share(r.onOrder, i, len(houses)), share(r.committed, i, len(houses))
		if i < len(houses)-1 && r.stock == "" {
			part.stock = "4"
		}
		if i > 0 && r.asOf.Before(w.counted(at.step)) {
			part.asOf = w.counted(at.step)
		}
		// Levels belong to the item, and some systems give them on only one of its rows.
		if i > 0 && at.item%3 == 0 {
			part.point, part.upTo, part.lot, part.minimum, part.multiple = "", "", "", "", ""
		}
		if house != lostHouse || w.badDays[at.step] != noWarehouse {
			rows = append(rows, part)
		}
	}
	return rows
}

// share is the i-th of n parts of a quantity. The last is the largest.
func share(total string, i, n int) string {
	whole := tenths(total)
	switch each := max(0, whole/(n+1)); {
	case total == "":
		return ""
	case i < n-1:
		return fromTenths(each)
	default:
		return fromTenths(whole - each*(n-1))
	}
}

// partReasons are the holds for what a sum would hide about one of its parts.
func (w *world) partReasons(at ref) (allowed reasons) {
	r := w.record(at)
	if len(w.warehousesOf(at.item)) < 2 {
		return nil
	}
	if (strings.HasPrefix(r.stock, "-") && !w.backorders) || strings.HasPrefix(r.onOrder, "-") {
		allowed = append(allowed, schemas.NegativeStock)
	}
	if r.asOf.After(w.starts[at.step].Add(w.skew)) {
		allowed = append(allowed, schemas.EvidenceFuture)
	}
	return allowed
}
