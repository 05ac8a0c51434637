package stockmcp

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/replenish/replenish/schemas"
)

// filter is a value of the argument "only".
type filter string

const (
	everything filter = "all"
	inStock    filter = "in_stock"
	outOfStock filter = "out_of_stock"
	unknown    filter = "unknown"
)

// replyBudget leaves room for what the protocol wraps around a page.
const replyBudget = schemas.MaxJSONBytes - 64<<10

var (
	errChanged = errors.New("the file has changed since this cursor was given; start again with no cursor")
	errCursor  = errors.New("the cursor is not one that this server gave; pass a next_cursor unchanged, or start again with no cursor")
)

func listStock(stock *Stock, args arguments) ([]byte, error) {
	return listWith(newEncoder(), stock, args)
}

func listWith(encoder *encoder, stock *Stock, args arguments) ([]byte, error) {
	offset, err := stock.offset(args.text("cursor"))
	if err != nil {
		return nil, err
	}
	chosen := choose(stock, args)
	limit := DefaultPage
	if given, ok := args["limit"].(json.Number); ok {
		size, _ := given.Float64() // 5e2 is an integer too
		limit = int(size)
	} else if args["items"] != nil {
		limit = chosen.total
	}

	first := chosen.from(offset)
	last := min(first+limit, chosen.total)
	page := append(make([]byte, 0, 256*min(last-first+1, MaxPage)), `{"items":[`...)
	spent, next := 0, "null"
	for n := first; n < last; n++ {
		before := len(page)
		if n > first {
			page = append(page, ',')
		}
		record := stock.Table.Snapshot(chosen.at(n))
		if encoder.public() || stock.Stamp.AsOf.IsZero() {
			record = stock.complete(record)
		}
		if page, err = encoder.append(page, record); err != nil {
			return nil, err
		}
		if spent += wireSize(page[before:]); spent > replyBudget {
			page, last = page[:before], n
		}
	}
	if last < chosen.total {
		next = strconv.Quote(Cursor(stock, chosen.at(last)))
	}
	return fmt.Appendf(page, `],"next_cursor":%s,"total":%d}`, next, chosen.total), nil
}

// wireSize is the most that encoded JSON takes in a reply: once as it is and once inside a string,
// with the characters that encoding/json escapes for HTML's sake grown to six bytes.
func wireSize(encoded []byte) int {
	size := 2 * len(encoded)
	for _, b := range encoded {
		switch b {
		case '"', '\\':
			size++
		case '<', '>', '&':
			size += 2 * 5
		case 0xe2: // which may start a line or paragraph separator
			size += 2 * 3
		}
	}
	return size
}

// selection is the items that a call asks for, in the file's order.
type selection struct {
	total int
	// some is nil when it is all of them.
	some []int
}

func (s selection) at(n int) int {
	if s.some == nil {
		return n
	}
	return s.some[n]
}

// from counts the selected items that come before the table's item of that number.
func (s selection) from(offset int) int {
	if s.some == nil {
		return min(offset, s.total)
	}
	n, _ := slices.BinarySearch(s.some, offset)
	return n
}

func choose(stock *Stock, args arguments) selection {
	chosen := selection{total: stock.Table.Len()}
	if items, ok := args["items"].([]any); ok {
		wanted := make(map[schemas.Item]bool, len(items))
		for _, item := range items {
			fields, _ := item.(map[string]any)
			wanted[arguments(fields).item()] = true
		}
		var found []int
		for item := range wanted {
			found = append(found, matching(stock, item)...)
		}
		slices.Sort(found)
		found = slices.Compact(found)
		chosen = selection{len(found), found}
	}
	only := cmp.Or(filter(args.text("only")), everything)
	if only == everything {
		return chosen
	}
	var kept []int
	for n := range chosen.total {
		if classify(stock.Table.Snapshot(chosen.at(n))) == only {
			kept = append(kept, chosen.at(n))
		}
	}
	return selection{len(kept), kept}
}

func classify(s schemas.Snapshot) filter {
	switch {
	case !s.StockUnits.Given() || s.Problem.Found() && s.Problem.Reason != schemas.PolicyInvalid:
		return unknown
	case s.StockUnits == "0" || s.StockUnits.Negative():
		return outOfStock
	}
	return inStock
}
