package simulation

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// misspelt is the fault of a policy row whose SKU is in another case than the stock's.
const misspelt fault = "misspelt"

// policyRow is what the policy file says of an item. Only its levels, and discontinued, are used.
type policyRow struct {
	values
	fault fault
}

// revisePolicies edits a few rows of the policy file.
func (w *world) revisePolicies(step int) {
	if !w.policyFile {
		return
	}
	if !w.stormy(step) {
		w.policies[step] = w.policies[step-1]
		return
	}
	w.policies[step] = make([]policyRow, w.items)
	for item := range w.items {
		row, d := &w.policies[step][item], w.dice("policy", item, step)
		if step > 0 && w.policies[step-1][item].fault == "" && chance(d, 0.85) {
			*row = w.policies[step-1][item]
			continue
		}
		if w.trades {
			row.values = w.shop.levels(item, d)
		} else {
			row.values = w.inventValues(item, step+1000)
		}
		// A row may leave the size of an order to the stock's row, or give a mistyped reorder point.
		if chance(d, 0.1) {
			row.upTo, row.lot = "", ""
		}
		row.point = cmp.Or(sometimes(d, 0.05, "0"), row.point)
		row.discontinued = chance(d, w.trouble/3)
		// The awkward SKUs are each other's misspellings, so each needs its row.
		if item >= len(awkward) && !row.discontinued {
			row.fault = cmp.Or(sometimes(d, w.trouble, invalid, misspelt, doubled), sometimes(d, 0.1, missing))
		}
	}
}

func (w *world) exportPolicies(path string) error {
	step := w.now()
	if w.stalePolicy {
		step = 0
	}
	lines := [][]string{{"SKU", "Location", "Min", "Max", "Lot size", "MOQ", "Case pack", "Discontinued"}}
	for place, row := range w.policies[step] {
		item := w.catalogue[place]
		cells := []string{string(item.SKU), item.Location, row.point, row.upTo, row.lot, row.minimum, row.multiple, strconv.FormatBool(row.discontinued)}
		switch row.fault {
		case missing:
			continue
		case invalid:
			cells[2] = "ask"
		case misspelt:
			cells[0] = strings.ToLower(cells[0])
		case doubled:
			lines = append(lines, slices.Clone(cells))
			cells[2] = "999"
		}
		lines = append(lines, cells)
	}
	return w.save(path, w.weather[w.now()].policy, lines)
}

// withLevels lays a stock row over the configured reorder point, and a step's policy file over both.
func (w *world) withLevels(v values, policy ref) values {
	if w.defaultPoint {
		v.point = cmp.Or(v.point, defaultPoint)
	}
	if !w.policyFile {
		return v
	}
	switch row := w.policies[policy.step][policy.item]; {
	case w.weather[policy.step].policy != "", row.fault != "" && row.fault != missing:
		v.unusable = true
	case row.fault == "":
		v.point, v.minimum, v.multiple = cmp.Or(row.point, v.point), cmp.Or(row.minimum, v.minimum), cmp.Or(row.multiple, v.multiple)
		if v.discontinued = v.discontinued || row.discontinued; row.upTo != "" || row.lot != "" {
			v.upTo, v.lot = row.upTo, row.lot
		}
	}
	return v
}
