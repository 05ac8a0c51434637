package stockmcp

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/replenish/replenish/internal/server/mcptool"
	"github.com/replenish/replenish/schemas"
)

// arguments have been checked against their tool's input schema.
type arguments map[string]any

func (a arguments) text(key string) string {
	text, _ := a[key].(string)
	return text
}

func (a arguments) item() schemas.Item {
	return schemas.Item{SKU: schemas.SKU(a.text("sku")), Location: a.text("location")}
}

// answer returns a tool's structured result, encoded.
type answer func(*Stock, arguments) ([]byte, error)

func (s *Server) addTools() {
	s.addTool(GetStock, "Get one item's stock",
		"Returns the stock record of one SKU. Give the location when the SKU has several.",
		getStockInput, schemas.InventoryV2.Text, getStock)
	s.addTool(ListStock, "List stock",
		"Returns stock records in the file's order, a page at a time. A page may be shorter than the limit: go on until next_cursor is null.",
		listStockInput, listStockOutput(), listStock)
	s.addTool(GetEvidence, "Look up a cited record",
		"Returns the stock record that has this evidence_id, from the file as it is now or as it was before its last change.",
		getEvidenceInput, schemas.InventoryV2.Text, s.evidence.get)
}

func (s *Server) addTool(name, title, description, input string, output json.RawMessage, answer answer) {
	mcptool.Add(s.Server, mcptool.Tool{
		Name: name, Title: title, Description: description, Input: json.RawMessage(input), Output: output,
		Answer: func(ctx context.Context, values map[string]any) ([]byte, error) {
			stock, err := s.current(ctx)
			if err != nil {
				return nil, err
			}
			s.evidence.serving(stock)
			return answer(stock, values)
		},
	})
}

func getStock(stock *Stock, args arguments) ([]byte, error) {
	item := args.item()
	found := matching(stock, item)
	if len(found) == 1 {
		return newEncoder().append(nil, stock.Snapshot(found[0]))
	}
	everywhere := stock.Table.Find(item.SKU)
	switch {
	case len(everywhere) == 0:
		return nil, fmt.Errorf("there is no SKU %q; SKUs are exact text, and %s shows them all", item.SKU, ListStock)
	case len(found) == 0:
		return nil, fmt.Errorf("the SKU %q is not at %q; its locations are %s", item.SKU, item.Location, locations(stock, everywhere))
	}
	return nil, fmt.Errorf("the SKU %q is at %s; give one as location, or pass the SKU in the items of %s", item.SKU, locations(stock, everywhere), ListStock)
}

// matching finds the item, or with no location, its SKU everywhere.
func matching(stock *Stock, item schemas.Item) []int {
	if item.Location == "" {
		return stock.Table.Find(item.SKU)
	}
	if i, ok := stock.Table.Lookup(item); ok {
		return []int{i}
	}
	return nil
}

func locations(stock *Stock, found []int) string {
	const shown = 10
	var names []string
	for _, i := range found[:min(len(found), shown)] {
		names = append(names, strconv.Quote(stock.Table.Item(i).Location))
	}
	if len(found) > shown {
		names = append(names, fmt.Sprintf("and %d more", len(found)-shown))
	}
	return strings.Join(names, ", ")
}
