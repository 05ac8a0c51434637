package demand

import (
	"cmp"
	"context"
	"slices"
	"sort"

	"github.com/shopspring/decimal"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/forecast"
	"github.com/replenish/replenish/internal/table"
	"github.com/replenish/replenish/internal/table/layout"
	"github.com/replenish/replenish/schemas"
)

// MaxOrderRows bounds a file of purchase orders.
const MaxOrderRows = 2_000_000

// Line is a line of a purchase order, in the item's own unit.
type Line struct {
	Item                       schemas.Item
	Ref, Supplier              string
	Ordered, Due, Received     schemas.Date
	Quantity, ReceivedQuantity schemas.Number
	// Open is what is still to come. A closed line has none, and has its Received date.
	Open schemas.Number
	// Row is its line in the file.
	Row int
}

// Pending is the line as a plan counts it.
func (l Line) Pending() schemas.Line {
	return schemas.Line{Quantity: l.Open, Due: l.Due, Ordered: l.Ordered, Ref: l.Ref}
}

// Delivery is the line as lead times are learned from it.
func (l Line) Delivery() forecast.Delivery {
	return forecast.Delivery{
		Item: l.Item, Supplier: l.Supplier, Ordered: l.Ordered, Due: l.Due, Received: l.Received, Quantity: l.Quantity, ReceivedQuantity: l.ReceivedQuantity,
	}
}

// compare orders lines by item and then by due date, and ties only those that say the same.
func (l Line) compare(other Line) int {
	if order := l.Item.Compare(other.Item); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(l.Due, other.Due), cmp.Compare(l.Ordered, other.Ordered), cmp.Compare(l.Received, other.Received),
		cmp.Compare(l.Ref, other.Ref), cmp.Compare(l.Supplier, other.Supplier),
		cmp.Compare(l.Quantity, other.Quantity), cmp.Compare(l.ReceivedQuantity, other.ReceivedQuantity), cmp.Compare(l.Open, other.Open))
}

// Orders is what one file, or one listing of a tool, says of purchase orders. A nil Orders has none.
type Orders struct {
	Report
	// First has the first rows that were used.
	First []Line
	// Open and Closed are sorted by item, and then by due date.
	Open, Closed []Line
	HasLocations bool

	// problems are sorted by item, which has at most one.
	problems []itemProblem
}

type itemProblem struct {
	item schemas.Item
	text string
}

// ReadOrders reads a file once it has settled. A bad row does not fail it, but gives its item a problem.
func ReadOrders(ctx context.Context, path string, o Options) (*Orders, error) {
	var orders *Orders
	digest, err := table.Stream(ctx, path, func(contents table.Contents) (err error) {
		orders, err = parseOrders(ctx, contents, o)
		return err
	})
	if err != nil {
		return nil, err
	}
	orders.File.Digest = digest
	return orders, nil
}

// ParseOrders is ReadOrders for a file that is already loaded.
func ParseOrders(ctx context.Context, contents table.Contents, o Options) (*Orders, error) {
	orders, err := parseOrders(ctx, contents, o)
	return orders, table.InFile(contents.Path, err)
}

func parseOrders(ctx context.Context, contents table.Contents, o Options) (*Orders, error) {
	return collect(ctx, contents, o, layout.Orders, MaxOrderRows/1_000_000, newOrdersReader)
}

// OrderFields are the keys of a tool's row.
var OrderFields = []string{"sku", "location", "quantity", "due", "ref", "supplier", "ordered", "received", "received_quantity", "status"}

// OrderRows reads order lines that come one at a time, as from a tool.
type OrderRows struct {
	feed   *table.Feed
	reader *ordersReader
}

// NewOrderRows takes what problems are to call the tool, and how it writes any numbers and dates that are text.
func NewOrderRows(name string, format config.FileFormat) (*OrderRows, error) {
	feed, err := table.NewFeed(name, layout.Orders, OrderFields, format)
	if err != nil {
		return nil, table.InFile(name, err)
	}
	reader := newOrdersReader(feed.Reader)
	reader.mapped = true
	return &OrderRows{feed, reader}, nil
}

// Add reads a row. It fails only past a limit.
func (r *OrderRows) Add(row map[string]any) error {
	record, err := r.feed.Record(row, MaxOrderRows/1_000_000)
	if err == nil {
		err = r.reader.add(record)
	}
	return table.InFile(r.feed.Path, err)
}

// Orders ends the reading.
func (r *OrderRows) Orders() (*Orders, error) {
	orders, err := r.reader.finish()
	return orders, table.InFile(r.feed.Path, err)
}

func (o *Orders) orEmpty() *Orders {
	if o == nil {
		return &Orders{}
	}
	return o
}

// OnOrder is what is on its way for an item or a SKU.
type OnOrder struct {
	Lines []Line
	// Problem names the file and the line of a row that could not be read, if any. Lines may then lack that one.
	Problem string
}

// For returns the open lines at exactly the item's location.
func (o *Orders) For(item schemas.Item) OnOrder {
	return o.find(func(other schemas.Item) int { return other.Compare(item) })
}

// ForSKU returns the open lines at every location.
func (o *Orders) ForSKU(sku schemas.SKU) OnOrder {
	return o.find(func(other schemas.Item) int { return cmp.Compare(other.SKU, sku) })
}

func (o *Orders) find(compare func(schemas.Item) int) OnOrder {
	o = o.orEmpty()
	from := sort.Search(len(o.Open), func(i int) bool { return compare(o.Open[i].Item) >= 0 })
	until := sort.Search(len(o.Open), func(i int) bool { return compare(o.Open[i].Item) > 0 })
	found := OnOrder{Lines: o.Open[from:until:until]}
	if i, ok := sort.Find(len(o.problems), func(i int) int { return -compare(o.problems[i].item) }); ok {
		found.Problem = o.problems[i].text
	}
	return found
}

// Total sums what is still to come.
func (n OnOrder) Total() schemas.Number {
	total := decimal.Zero
	for _, l := range n.Lines {
		total = total.Add(l.Open.Decimal())
	}
	return schemas.NumberOf(total)
}

// Pending returns the lines as a plan counts them.
func (n OnOrder) Pending() (lines []schemas.Line) {
	for _, l := range n.Lines {
		lines = append(lines, l.Pending())
	}
	return lines
}

// Items returns, in order, those with a line or a problem.
func (o *Orders) Items() (items []schemas.Item) {
	o = o.orEmpty()
	for _, lines := range [...][]Line{o.Open, o.Closed} {
		for _, l := range lines {
			items = append(items, l.Item)
		}
	}
	for _, p := range o.problems {
		items = append(items, p.item)
	}
	slices.SortFunc(items, schemas.Item.Compare)
	return slices.Compact(items)
}
