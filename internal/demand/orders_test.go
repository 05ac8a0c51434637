package demand

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/table/layout"
	"github.com/replenish/replenish/schemas"
)

func orders(t testing.TB, text string) *Orders {
	t.Helper()
	o, err := ParseOrders(t.Context(), contents(text), Options{})
	require.NoError(t, err)
	return o
}

func linesOf(o *Orders) string {
	var lines []string
	for _, l := range o.Open {
		lines = append(lines, fmt.Sprintf("%s %s %s %s %s", l.Item, l.Open, l.Due, l.Ref, l.Supplier))
	}
	for _, l := range o.Closed {
		lines = append(lines, fmt.Sprintf("%s got %s/%s %s", l.Item, l.ReceivedQuantity, l.Quantity, l.Received))
	}
	for _, p := range o.problems {
		lines = append(lines, p.item.String()+" !")
	}
	return strings.ReplaceAll(strings.Join(strings.Fields(strings.Join(lines, " ; ")), " "), " ;", ";")
}

var orderExports = []struct{ layout, text, want string }{
	{"ERPNext Purchase Order Analysis", `Date,Required By,Purchase Order,Status,Supplier,Item Code,Qty,Received Qty,Pending Qty,Billed Qty,Qty to Bill,Warehouse
2025-01-02,2025-01-20,P1,To Receive,Acme,A,10,12,-2,0,10,W
2025-01-02,2025-01-21,P1,To Receive,Acme,B,10,4,6,10,0,
2025-01-03,2025-01-22,P2,Closed,Acme,B,10,0,10,0,10,W
Total,,,,,,30,16,14,10,20,
`, "B 6 2025-01-21 P1 Acme"},
	{"Odoo purchase lines", `Order Reference,Partner,Product,Quantity,Total Quantity,Received Qty,Expected Arrival,Status
P1,Acme,[A] Pan,3.0,36.0,1.0,2025-01-20 09:00:00,Locked
P1,Acme,,0.0,0.0,0.0,,Locked
P2,Acme,[A] Pan,3.0,3.0,0.0,2025-01-21 09:00:00,RFQ Sent
`, "A 24 2025-01-20 P1 Acme"},
	{"Odoo purchase lines", `Order Reference,Vendor,Expected Arrival,Status,Order Lines/Product,Order Lines/Quantity,Order Lines/Unit of Measure,Order Lines/Received Qty
P1,Acme,2025-01-20 09:00:00,Purchase Order,[A] Pan,2,Dozens,0
,,,,[B] Lid,5,Units,1
P2,Acme,2025-01-21 09:00:00,Cancelled,[A] Pan,3,Units,0
,,,,[B] Lid,5,Units,0
`, "A 24 2025-01-20 P1 Acme; B 4 2025-01-20 P1 Acme"},
	{"Zoho purchase orders", `Purchase Order ID,Purchase Order Date,Purchase Order Number,Purchase Order Status,Delivery Date,Expected Arrival Date,Vendor Name,Item Name,SKU,QuantityOrdered,QuantityCancelled,QuantityReceived,QuantityBilled
91,2025-01-02,P1,Issued,2025-01-20,2025-01-25,Acme,Pan,A,10,2,3,0
92,2025-01-02,P2,Billed,2025-01-21,,Acme,Lid,B,10,0,0,10
93,2025-01-02,P3,Draft,2025-01-21,,Acme,Lid,B,10,0,0,0
94,2025-01-02,P4,Closed,2025-01-21,,Acme,Lid,B,10,0,0,0
`, "A 5 2025-01-25 P1 Acme; B 10 2025-01-21 P2 Acme"},
	{"QuickBooks Open Purchase Orders Detail", `,Date,Num,Name,Deliv Date,Qty,Rcv'd,Backordered,Amount,Open Balance
Inventory,,,,,,,,,
A (Pan),,,,,,,,,
,01/02/2025,1,Acme,02/03/2025,10,4,6,50.00,30.00
,01/03/2025,2,Acme,,5,0,5,25.00,25.00
Total A (Pan),,,,,15,4,11,75.00,55.00
TOTAL,,,,,15,4,11,75.00,55.00
`, "A 5 2 Acme; A 6 2025-02-03 1 Acme"},
	{"plain", `sku,location,ref,quantity,ordered,due,received,received_quantity
A,N,P1,10,2025-01-02,2025-01-20,2025-01-22,8
A,N,P2,10,2025-01-03,2025-01-21,,2.5
A,S,P3,10,2025-01-03,TBC,0000-00-00,
A,S,P4,10,2025-01-03,Feb 2025,,
`, "A at N 7.5 2025-01-21 P2; A at S 10 P3; A at S 10 2025-02-28 P4; A at N got 8/10 2025-01-22"},
	{"plain", "PO,Item,Ordered,Received,ETA\n1,A,10,4,2025-01-20\n2,B,10,10,2025-01-20\n", "A 6 2025-01-20 1"},
	{"plain", "PO,Item,Qty,Received\n1,A,10,no\n2,B,10,yes\n", "A 10 1"},
	{"plain", "PO,Item,Qty,Qty received,Date received,Status\n1,A,10,4,2025-01-20,Partially received\n", "A 6 1"},
	{"plain", "sku,quantity,due\n", ""},
	{"QuickBooks Open Purchase Orders Detail", ",Date,Num,Name,Deliv Date,Qty,Rcv'd,Backordered\n", ""},
}

func TestOrderExports(t *testing.T) {
	for _, export := range orderExports {
		t.Run(export.layout, func(t *testing.T) {
			o := orders(t, export.text)
			assert.Equal(t, export.layout, o.Layout)
			assert.Equal(t, export.want, linesOf(o))
			_, err := ParseSales(t.Context(), contents(export.text), Options{})
			assert.ErrorAs(t, err, new(*layout.OtherReport), "it is not sales")
		})
	}
	assert.Empty(t, linesOf(orders(t, "[]")))
}

func TestABadLineHoldsOnlyItsItem(t *testing.T) {
	const good = "sku,quantity,due,status\nA,5,2025-01-20,Open\n"
	for row, want := range map[string]string{
		"B,lots,2025-01-20,":      "On line 3, quantity is not a number.",
		"B,,2025-01-20,":          "On line 3, quantity is blank.",
		"B,-5,2025-01-20,":        "On line 3, quantity is below zero.",
		"B,5,2025-02-30,":         "On line 3, due is not a date.",
		"B,1,250,2025-01-20,Open": "Line 3 has 5 cells but the header has 4",
		"B,5,2025-01-20,Disputed": `On line 3, status is "Disputed", which may or may not be open. If it is not, add --orders-column closed=status=Disputed;`,
	} {
		o := orders(t, good+row+"\n")
		assert.Equal(t, "A 5 2025-01-20; B !", linesOf(o))
		assert.Contains(t, o.ForSKU("B").Problem, "sales.csv: "+want)
	}
	for answer, want := range map[string]int{"status=Disputed": 1, "status=closed": 2} {
		o, err := ParseOrders(t.Context(), contents(good+"B,5,,Disputed\nC,5,,Draft\n"), Options{FileFormat: config.FileFormat{Columns: config.Columns{"closed": {answer}}}})
		require.NoError(t, err)
		assert.Len(t, o.Open, want)
		assert.Empty(t, o.problems)
	}
}

func TestAWrongFileIsNotOrders(t *testing.T) {
	for text, looks := range map[string]string{
		"sku,stock_units\nA,1\n":                            "stock",
		"SKU,Qty,Supplier,Reorder point\nA,1,Acme,5\n":      "stock",
		long + "A,2025-01-06,1\n":                           "a list of sales",
		"SKU,Jan 2025,Feb 2025\nA,1,2\n":                    "a list of sales",
		"Order,SKU,Qty,Customer,Vendor\n1,A,1,Pat Doe,Acme": "a list of sales",
	} {
		_, err := ParseOrders(t.Context(), contents(text), Options{})
		refusal, ok := errors.AsType[*layout.OtherReport](err)
		require.True(t, ok, "%s: %v", text, err)
		assert.Equal(t, looks, refusal.Looks)
	}
	o, err := ParseOrders(t.Context(), contents(long+"A,2025-01-06,1\n"), Options{FileFormat: config.FileFormat{Columns: config.Columns{"due": {"date"}}}})
	require.NoError(t, err)
	assert.Equal(t, "A 1 2025-01-06", linesOf(o))

	_, err = ParseOrders(t.Context(), contents("PO,SKU,Qty,Booked in so far\n1,A,10,4\n"), Options{})
	assert.ErrorContains(t, err, "--orders-column received_quantity='Booked in so far'")
}

func TestOrdersAreFoundByItemAndBySKU(t *testing.T) {
	const header, a, b = "sku,location,quantity,due\n", "A,N,1.5,2025-01-21\nA,,2,\nAA,N,9,\n", "A,N,3,2025-01-20\nB,S,x,\n"
	o, err := ReadOrders(t.Context(), saved(t, header+a+b), Options{})
	require.NoError(t, err)
	stored, err := DecodeOrders(o.Encode())
	require.NoError(t, err)
	assert.Equal(t, o.Digest(), stored.Digest())
	for _, o := range []*Orders{o, stored} {
		assert.Equal(t, []schemas.Line{{Quantity: "3", Due: date("2025-01-20")}, {Quantity: "1.5", Due: date("2025-01-21")}}, o.For(schemas.Item{SKU: "A", Location: "N"}).Pending())
		assert.EqualValues(t, "2", o.For(schemas.Item{SKU: "A"}).Total())
		assert.EqualValues(t, "6.5", o.ForSKU("A").Total())
		assert.Empty(t, o.For(schemas.Item{SKU: "B"}).Problem)
		assert.NotEmpty(t, o.ForSKU("B").Problem)
		assert.Len(t, o.Items(), 4)
	}
	assert.EqualValues(t, "0", (*Orders)(nil).ForSKU("A").Total())
	assert.Equal(t, orders(t, header+a+"C,,1,\n").Digest(), orders(t, header+"C,,1,\n"+a).Digest())
}

func TestOrdersFromATool(t *testing.T) {
	tool, err := NewOrderRows("get_orders", config.FileFormat{})
	require.NoError(t, err)
	for _, row := range []map[string]any{
		{"sku": "A", "quantity": json.Number("10"), "received_quantity": 4, "due": "2025-01-20T23:00:00-05:00", "ref": 17, "supplier": "Acme"},
		{"sku": "A", "quantity": 5, "received": "2025-01-10", "ordered": "2025-01-02"},
		{"sku": "B", "quantity": 5, "status": "cancelled"},
		{"sku": "C"},
	} {
		require.NoError(t, tool.Add(row))
	}
	o, err := tool.Orders()
	require.NoError(t, err)
	assert.Equal(t, "A 6 2025-01-20 17 Acme; A got /5 2025-01-10; C !", linesOf(o))
}

func TestClosedLinesAccumulateOnce(t *testing.T) {
	const header = "sku,location,ref,quantity,ordered,due,received\n"
	const first, second = "A,N,P1,10,2025-01-02,2025-01-20,2025-01-22\n", "A,N,P1,10,2025-01-02,2025-02-20,2025-02-21\n"
	r := (*Receipts)(nil).Merge(orders(t, header+first+first), later)
	assert.Equal(t, 2, r.Len(), "two lines alike in one file are two")
	assert.Same(t, r, r.Merge(orders(t, header+"B,N,P9,1,,,\n"+first+first), later))
	assert.Same(t, r, r.Merge(orders(t, header), later))
	r = r.Merge(orders(t, header+second), later).Merge(orders(t, header+strings.Replace(second, "02-21", "02-23", 1)), later)
	assert.Equal(t, 3, r.Len(), "a corrected date is the same line")

	open := orders(t, header+strings.Replace(second, "2025-02-21", "", 1))
	r, err := DecodeReceipts(r.Merge(open, later).Encode())
	require.NoError(t, err)
	deliveries := Deliveries(r, open, false)
	require.Len(t, deliveries, 3, "a line that is open again has not come")
	assert.Equal(t, []any{schemas.Item{SKU: "A"}, schemas.Date(0)}, []any{deliveries[2].Item, deliveries[2].Received})

	many := header
	for day := monday; day < monday+MaxReceiptsOfItem+20; day++ {
		many += fmt.Sprintf("A,N,,1,%s,,%s\n", day, day+5)
	}
	r = r.Merge(orders(t, many), later)
	assert.Equal(t, MaxReceiptsOfItem, r.Len())
	assert.Same(t, r, r.Merge(orders(t, many), later))
}

func FuzzOrders(f *testing.F) {
	for _, export := range orderExports {
		f.Add(export.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		o, err := ParseOrders(t.Context(), contents(text), Options{})
		if err != nil {
			return
		}
		for _, l := range o.Open {
			require.True(t, l.Item.Valid() && l.Open.Decimal().IsPositive())
		}
		_, err = DecodeOrders(o.Encode())
		require.NoError(t, err)
		_, err = DecodeReceipts((*Receipts)(nil).Merge(o, later).Encode())
		require.NoError(t, err)
	})
}
