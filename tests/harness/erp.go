package harness

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/replenish/replenish/internal/source/sourcetest"
)

// Quantities, against the reorder point of 10 in ERP.Config.
const (
	Low    = "3"
	Plenty = "30"
	Blank  = "null"
)

// ERP is a live source, with the tools get_stock and list_stock, whose stock a test changes.
type ERP struct {
	*sourcetest.Server
	URL string

	mu      sync.Mutex
	stock   map[string]string
	trouble func(sourcetest.Call) (sourcetest.Answer, bool)
}

// NewERP serves quantities by SKU until the test ends.
func NewERP(t testing.TB, stock map[string]string) *ERP {
	e := &ERP{stock: stock}
	e.Server = &sourcetest.Server{Intercept: e.intercept, Tools: map[string]sourcetest.Tool{"get_stock": {Answer: e.get}, "list_stock": {Answer: e.list}}}
	e.URL = e.Start(t)
	return e
}

// Config is a replenish.yaml that names it erp. Indented lines added to it belong to the source.
func (e *ERP) Config() string {
	return "policy: {reorder_point: 10}\nsources:\n  erp:\n    url: " + e.URL +
		"\n    as_of: read\n    get: {tool: get_stock}\n    list: {tool: list_stock}\n"
}

// Set changes the quantity of some SKUs.
func (e *ERP) Set(quantity string, skus ...string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, sku := range skus {
		e.stock[sku] = quantity
	}
}

// Trouble has a script see each tool call first, and perhaps answer it. Nil ends the trouble.
func (e *ERP) Trouble(script func(sourcetest.Call) (sourcetest.Answer, bool)) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.trouble = script
}

func (e *ERP) intercept(call sourcetest.Call) (sourcetest.Answer, bool) {
	e.mu.Lock()
	script := e.trouble
	e.mu.Unlock()
	if script == nil || call.Method != "tools/call" {
		return sourcetest.Answer{}, false
	}
	return script(call)
}

func (e *ERP) row(sku string) string {
	return fmt.Sprintf(`{"sku":%q,"stock_units":%s}`, sku, e.stock[sku])
}

func (e *ERP) get(call sourcetest.Call) sourcetest.Answer {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.stock[call.Text("sku")] == "" {
		return sourcetest.ToolError("no such item")
	}
	return sourcetest.Structured(e.row(call.Text("sku")))
}

func (e *ERP) list(sourcetest.Call) sourcetest.Answer {
	e.mu.Lock()
	defer e.mu.Unlock()
	var rows []string
	for _, sku := range slices.Sorted(maps.Keys(e.stock)) {
		rows = append(rows, e.row(sku))
	}
	return sourcetest.Structured(`{"items":[` + strings.Join(rows, ",") + `]}`)
}
