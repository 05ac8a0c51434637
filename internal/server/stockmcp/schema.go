package stockmcp

import (
	"encoding/json"
	"fmt"

	"github.com/replenish/replenish/schemas"
)

// The sizes of a page of list_stock.
const (
	DefaultPage = 500
	MaxPage     = 10_000
)

var (
	itemProperties = fmt.Sprintf(`
		"sku": {"type": "string", "minLength": 1, "maxLength": %[1]d, "description": "The item's code, as exact text: 007 is not 7."},
		"location": {"type": ["string", "null"], "maxLength": %[1]d, "description": "Where the stock is. Empty or absent means any location."}`,
		schemas.MaxKeyLength)

	getStockInput = fmt.Sprintf(`{"type": "object", "additionalProperties": false, "required": ["sku"], "properties": {%s}}`, itemProperties)

	getEvidenceInput = fmt.Sprintf(`{"type": "object", "additionalProperties": false, "required": ["evidence_id"], "properties": {
		"evidence_id": {"type": "string", "minLength": 1, "maxLength": %d, "description": "The evidence_id of a record from get_stock or list_stock."}}}`,
		schemas.MaxKeyLength)

	listStockInput = fmt.Sprintf(`{"type": "object", "additionalProperties": false, "properties": {
		"cursor": {"type": ["string", "null"], "maxLength": 100, "description": "The last page's next_cursor, with the other arguments unchanged. Absent or null starts the list."},
		"limit": {"type": "integer", "minimum": 1, "maximum": %[1]d, "description": "The most records in a page: by default %[2]d, or with items, all that match."},
		"items": {"type": "array", "maxItems": %[1]d, "description": "List only these items. Any that are unknown are left out.",
			"items": {"type": "object", "additionalProperties": false, "required": ["sku"], "properties": {%[3]s}}},
		"only": {"type": "string", "enum": [%[4]q, %[5]q, %[6]q, %[7]q], "default": %[4]q,
			"description": "List only records with units on hand, with none, or whose quantity is blank or cannot be relied on."}}}`,
		MaxPage, DefaultPage, itemProperties, everything, inStock, outOfStock, unknown)
)

// listStockOutput is a page of INVENTORY-v2 records.
func listStockOutput() json.RawMessage {
	var record map[string]json.RawMessage
	must(json.Unmarshal(schemas.InventoryV2.Text, &record))
	delete(record, "$schema") // which belongs only at a schema's root
	text, err := json.Marshal(record)
	must(err)
	return fmt.Appendf(nil, `{"type": "object", "required": ["items", "next_cursor", "total"], "properties": {
		"items": {"type": "array", "items": %s},
		"next_cursor": {"type": ["string", "null"], "description": "Pass this as cursor for the next page. Null ends the list."},
		"total": {"type": "integer", "minimum": 0, "description": "How many records match, over all pages."}}}`, text)
}

// must is for the schemas, which are constants.
func must(err error) {
	if err != nil {
		panic(err)
	}
}
