package demand

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/table/layout"
	"github.com/replenish/replenish/schemas"
)

var salesExports = []struct{ layout, text, want string }{
	{"Shopify orders", `Name,Email,Financial Status,Created at,Lineitem quantity,Lineitem sku,Billing Name,Cancelled at,Location
#3,,,2025-03-04 09:00:00 -0500,7,B,,,
#1,pat@example.com,paid,2025-03-03 23:50:00 -0500,2,'007,Pat Doe,,Till
#1,,,2025-03-03 23:50:00 -0500,1,B,,
#2,,refunded,2025-03-04 08:00:00 -0500,1,,,,
#2,,,2025-03-04 08:00:00 -0500,5,B,,,
#3,,paid,2025-03-04 09:00:00 -0500,4,'007,,2025-03-05 10:00:00 -0500,
#4,,partially_refunded,2025-03-10 09:00:00 -0400,3,B,,,
`, "007 03-03=2; B 03-03=1 03-10=3"},
	{"Amazon all orders", "amazon-order-id\tpurchase-date\tlast-updated-date\torder-status\tproduct-name\tsku\titem-status\tquantity\n" +
		"1\t2025-03-03T10:00:00+00:00\t2025-03-09T10:00:00+00:00\tShipped\t\"Big\" pan\tA\tShipped\t2\n" +
		"1\t2025-03-03T10:00:00+00:00\t2025-03-09T10:00:00+00:00\tShipped\tLid\tB\tCancelled\t\n" +
		"2\t2025-03-05T10:00:00+00:00\t2025-03-05T10:00:00+00:00\tPending\tLid\tB\t\t1\n", "A 03-03=2; B 03-05=1"},
	{"Square item sales", `Date,Time,Item,Qty,SKU,Transaction ID,Event Type,Location,Count
03/14/2025,10:00:00,Jam,-1.0,A,t1,Refund,Quay,-1
03/03/2025,09:00:00,Jam,1.0,A,t1,Payment,Quay,1
03/03/2025,09:00:00,Jam,1.0,A,t1,Payment,Quay,1
03/03/2025,09:00:00,Nuts,0.25,B,t2,Payment,Hill,1
`, "A at Quay 03-03=2 03-14=-1; B at Hill 03-03=0.25"},
	{"WooCommerce orders", `Order Number,Order Status,Order Date,SKU,Item Name,Quantity,Quantity (- Refund)
11,Completed,2025-03-03 10:00,A,Pan,3,2
,,,B,Lid,1,1
12,Failed,2025-03-04 10:10,A,Pan,9,9
,,,B,Lid,9,9
13,Refunded,2025-03-04 11:00,A,Pan,1,0
14,On hold,2025-03-05 12:00,A,Pan,4,4
`, "A 03-03=2 03-05=4; B 03-03=1"},
	{"Odoo sale order lines", `Order Reference,Customer,Product,Quantity,Delivery Quantity,Unit of Measure,Order Status,Order Reference/Order Date
S1,Pat Doe,[A] Pan,2.0,0.0,Dozens,Sales Order,2025-03-03 10:00:00
S1,Pat Doe,[B] Lid,3.0,3.0,Pack of 6,Sales Order,2025-03-03 10:00:00
S2,Pat Doe,[A] Pan,9.0,0.0,Units,Quotation Sent,2025-03-04 10:00:00
S3,Pat Doe,[C] Sand,1.5,1.5,kg,Locked,2025-03-05 10:00:00
`, "A 03-03=24; B 03-03=18; C 03-05=1.5"},
	{"ERPNext Stock Ledger", `Date,Item,In Qty,Out Qty,Balance Qty,Voucher #,Warehouse,Voucher Type,Voucher #
,'Opening',0,0,5,,,,
2025-03-03 09:00:00,A,20,0,25,R1,W,Purchase Receipt,R1
2025-03-04 10:00:00,A,0,-6,19,D1,W,Delivery Note,D1
2025-03-05 11:00:00,A,0,-9,10,E1,W,Stock Entry,E1
2025-03-06 12:00:00,A,1,0,11,I1,W,Sales Invoice,I1
`, "A at W 03-04=6 03-06=-1"},
	{"ERPNext Item-wise Sales Register", `Item Code,Item Name,Invoice,Posting Date,Customer,Stock Qty,Stock UOM
A,Pan,I1,03-03-2025,Pat Doe,4,Nos
A,Pan,I2,14-03-2025,Pat Doe,-1,Nos
A,,,,,3,
Total,,,,,3,
`, "A 03-03=4 03-14=-1"},
	{"QuickBooks Sales by Item Detail", `,Type,Date,Num,Name,Qty,Sales Price,Amount,Balance
Inventory,,,,,,,,
A (Pan),,,,,,,,
,Invoice,03/04/2025,1,Pat Doe,5,2.00,10.00,10.00
,Credit Memo,03/06/2025,2,Pat Doe,-1,2.00,-2.00,8.00
Total A (Pan),,,,,4,,8.00,8.00
"B (Lid, glass)",,,,,,,,
,Sales Receipt,03/04/2025,3,Pat Doe,2,1.00,2.00,2.00
"Total B (Lid, glass)",,,,,2,,2.00,2.00
TOTAL,,,,,6,,10.00,10.00
`, "A 03-04=5 03-06=-1; B 03-04=2"},
	{"QuickBooks Sales by Item Detail", `,Type,Date,Num,Name,Item,Qty,Sales Price,Amount,Balance
Pat Doe,,,,,,,,,
,Invoice,03/14/2025,1,Pat Doe,A (Pan),5,2.00,10.00,10.00
Total Pat Doe,,,,,,5,,10.00,10.00
`, "A 03-14=5"},
	{"invoice lines", `InvoiceNo,StockCode,Quantity,InvoiceDate,UnitPrice
1,A,800,3/14/2025 9:00,1.5
C2,A,-800,3/14/2025 9:10,1.5
3,POST,1,3/15/2025 9:20,9
3,A,4,3/15/2025 9:20,1.5
4,A,-30,3/16/2025 9:30,£0.00
5,A,-7,3/16/2025 9:40,0E-01
`, "A 03-14=0 03-15=4"},
	{"series", "unique_id,ds,y\nA,2025-01-31,3\nA,2025-02-28,4.5\n", "A 01-01=3 02-01=4.5"},
}

func TestSalesExports(t *testing.T) {
	for _, export := range salesExports {
		t.Run(export.layout, func(t *testing.T) {
			s := sales(t, export.text)
			assert.Equal(t, export.layout, s.Layout)
			assert.Equal(t, export.want, figuresOf(s))
			assert.NotContains(t, fmt.Sprintf("%+v", *s), "Doe")
			_, err := ParseOrders(t.Context(), contents(export.text), Options{})
			assert.Error(t, err, "it is not orders")
		})
	}
}

func TestDatesNameTheirPeriods(t *testing.T) {
	const months, weeks = "month A 01-01=1 02-01=2 03-01=3", "week A 01-06=1 01-13=2 01-20=3"
	for text, want := range map[string]string{
		long + "A,2025-01-01,1\nA,2025-02-01,2\nA,2025-03-01,3":                               months,
		long + "A,2025-01-31,1\nA,2025-02-28,2\nA,2025-03-31,3":                               months,
		long + "A,2025-01,1\nA,Feb 2025,2\nA,03/2025,3":                                       months,
		"Item,Year,Month,Units sold\nA,2025,1,1\nA,2025,Feb,2\nA,2025,March,3":                months,
		"SKU,Name,Jan 2025,Feb 2025,Mar 2025,Apr 2025,Total\nA,Pan,1,2,3,,6\nTotal,,1,2,3,,6": months,
		"SKU,Jan-25,Feb-25,Mar-25,Qty\nA,1,2,3,6":                                             months,
		",2025-01,2025-02,2025-03\nA,1,2,3":                                                   months,
		"SKU,2025-03,2025-02,2025-01\nA,3,2,1":                                                months,
		"SKU,Qty 202501,Qty 202502,Qty 202503\nA,1,2,3":                                       months,
		"SKU,Year,Jan,Feb,Mar\nA,2025,1,2,3":                                                  months,
		long + "A,1/11/2024,1\nA,1/12/2024,2\nA,1/1/2025,3":                                   "month A 11-01=1 12-01=2 01-01=3",
		long + "A,11/1/2024,1\nA,12/1/2024,2\nA,1/1/2025,3":                                   "month A 11-01=1 12-01=2 01-01=3",

		long + "A,2025-01-06,1\nA,2025-01-13,2\nA,2025-01-20,3":                                               weeks,
		long + "A,2025-01-06T00:00:00Z,1\nA,2025-01-13T00:00:00Z,2\nA,2025-01-20T00:00:00Z,3":                 weeks,
		long + "A,2025-W02,1\nA,Week 3 2025,2\nA,2025W04,3":                                                   weeks,
		"SKU,Week,Qty\nA,202502,1\nA,202503,2\nA,202504,3":                                                    weeks,
		"SKU,Year,Week,Qty\nA,2025,2,1\nA,2025,3,2\nA,2025,4,3":                                               weeks,
		"SKU,Week ending,Qty\nA,2025-01-12,1\nA,2025-01-19,2\nA,2025-01-26,3":                                 weeks,
		"SKU;06.01.2025;13.01.2025;20.01.2025\nA;1;2;3":                                                       weeks,
		"SKU,01/06/2025,01/13/2025,01/20/2025\nA,1,2,3":                                                       weeks,
		"SKU,w/c 6 Jan 2025,w/c 13 Jan 2025,W/E 26 Jan 2025\nA,1,2,3":                                         weeks,
		`[{"sku": "A", "2025-01-06": 1, "2025-01-13": 2, "2025-01-20": 3}]`:                                   weeks,
		long + "A,2025-01-01,9\n" + rows("A", monday, 7, 1, 2, 3, 0, 0, 0, 0):                                 weeks,
		"SKU,Week,Qty\nA,2025-01-06,1":                                                                        "week A 01-06=1",
		long + "A,2025-01-06 09:10,1\nA,2025-01-13 11:00,2\nA,2025-01-20 23:59:59 -0800,3":                    "day A 01-06=1 01-13=2 01-20=3",
		"SKU,Invoice,Date,Qty\nA,7,2025-01-06,1\nA,8,2025-01-20,3":                                            "day A 01-06=1 01-20=3",
		"SKU,Date,Week,Month,Qty\nA,2025-01-07,2025-01-06,Jan 2025,1\nA,2025-01-08,2025-01-06,Jan 2025,3":     "day A 01-07=1 01-08=3",
		long + "A,2025-01-06,1\nA,2025-01-06,2":                                                               " A 01-06=3",
		"sku,date,quantity,in_stock\nA,2025-01-06,1,yes\nA,2025-01-13,,no\nA,2025-01-20,3,\nA,2025-01-27,2,0": "week A 01-06=1 01-13=? 01-20=3 01-27=?",
	} {
		s := sales(t, text)
		assert.Equal(t, want, string(s.Period)+" "+figuresOf(s), text)
	}
}

func TestWorkbookWithDatesForHeaders(t *testing.T) {
	book := excelize.NewFile()
	month := func(m time.Month) time.Time { return time.Date(2025, m, 1, 0, 0, 0, 0, time.UTC) }
	require.NoError(t, errors.Join(
		book.SetSheetRow("Sheet1", "A1", &[]any{"Units sold"}),
		book.SetSheetRow("Sheet1", "A3", &[]any{"Item", "Store", month(1), month(2), month(3)}),
		book.SetSheetRow("Sheet1", "A4", &[]any{7, "N", nil, 1.125, 3}),
		book.SetSheetRow("Sheet1", "A5", &[]any{"B", "N", 4}),
	))
	data, err := book.WriteToBuffer()
	require.NoError(t, err)
	s, err := ReadSales(t.Context(), saved(t, data.String()), Options{})
	require.NoError(t, err)
	assert.Equal(t, "7 at N from 2025-02-01 by month: 1.125 3\nB at N from 2025-01-01 by month: 4 0 0", summed(t, SumOptions{ByLocation: true}, mustMerge(t, nil, s, later)))
	assert.Equal(t, schemas.DigestOf(data.Bytes()), s.Digest)
}

func TestNotationIsSettledByTheWholeFile(t *testing.T) {
	assert.Equal(t, "A 01-02=1250 01-13=2.5", figuresOf(sales(t, "sku;date;quantity\nA;01/02/2025;1.250\nA;01/13/2025;2,5\n")))
	assert.Equal(t, "A 01-13=2.5 02-01=1250", figuresOf(sales(t, "sku;date;quantity\nA;01/02/2025;1,250\nA;13/01/2025;2.5\n")))
	assert.Equal(t, "A 01-06=? 01-07=2.5 01-08=1.5 !", figuresOf(sales(t, "sku;date;quantity\nA;2025-01-06;1,5\nA;2025-01-07;2.5\nA;2025-01-08;1.5\n")))

	const doubtful = "Artikel;Datum;Menge\nA;01/02/2025;1.250\n"
	o := Options{}
	_, err := ParseSales(t.Context(), contents(doubtful), o)
	assert.ErrorContains(t, err, "--demand-column date=Datum")
	o.Columns = config.Columns{"sku": {"Artikel"}, "date": {"Datum"}, "quantity": {"Menge"}}
	_, err = ParseSales(t.Context(), contents(doubtful), o)
	assert.ErrorContains(t, err, "--decimal")
	assert.ErrorContains(t, err, "--date-order")
	o.Decimal, o.DateOrder = ",", "mdy"
	s, err := ParseSales(t.Context(), contents(doubtful), o)
	require.NoError(t, err)
	assert.Equal(t, "A 01-02=1250", figuresOf(s))
}

func TestARefundIsTakenOffOnce(t *testing.T) {
	s := sales(t, `Order,Date,SKU,Qty,Status,Type
1,2025-01-06,A,5,Paid,Sale
2,2025-01-06,A,2,Refunded,Sale
2,2025-01-07,A,-2,Paid,Refund
1,2025-01-08,A,1,Paid,Refund
3,2025-01-08,A,40,Paid,Transfer
`)
	assert.Equal(t, "A 01-06=5 01-08=-1", figuresOf(s))
	assert.Equal(t, "A 01-06=4", figuresOf(sales(t, "SKU,Date,Qty,Returned qty\nA,2025-01-06,5,-1\n")))
	assert.Equal(t, "A 01-06=4", figuresOf(sales(t, "SKU,Date,Qty,Returned qty,Net quantity\nA,2025-01-06,5,1,4\n")))
}

func TestReportSaysWhatWasRead(t *testing.T) {
	s := sales(t, "Sales\n\nsku,date,quantity,colour\n"+strings.ReplaceAll(rows("A", monday, 1, 0.1, 0.2, 3, 4, 5, 6)+rows("", monday, 1, 1)+rows("B", monday, 1, -2), "\n", ",red\n")+"A Total,,18.3,\n")
	assert.Equal(t, []any{7, monday, monday + 6, []string{"colour"}}, []any{s.Rows, s.From, s.Until, s.Unread})
	assert.Equal(t, []LeftOut{{NoSKU, 1, []int{10}}, {NotALine, 1, []int{12}}}, s.LeftOut)
	assert.Len(t, s.First, 5)
	assert.Equal(t, Sale{Line: 4, Item: schemas.Item{SKU: "A"}, Date: monday, Quantity: "0.1"}, s.First[0])
	assert.Equal(t, []ItemRead{{Item: schemas.Item{SKU: "A"}, Units: "18.3"}, {Item: schemas.Item{SKU: "B"}, Units: "-2"}}, slices.Collect(s.Items()))
}

func TestABadRowHoldsItsItemAndNamesNoCustomer(t *testing.T) {
	const header = "customer,sku,date,quantity,in_stock\n"
	good := strings.ReplaceAll(rows("Pat Doe,A", monday, 1, times(15, 1)...)+rows("Pat Doe,B", monday, 1, times(15, 1)...), "\n", ",yes\n")
	for row, want := range map[string]string{
		"x,B,2025-01-07,Pat Doe,yes":       "On line 32, quantity is not a number.",
		"x,B,2025-01-07,,yes":              "On line 32, quantity is blank.",
		"x,B,2025-01-07,4006381333931,yes": "On line 32, quantity is more than 1,000,000,000.",
		"x,B,Pat Doe,1,yes":                "On line 32, date is not a date.",
		"x,B,,1,yes":                       "On line 32, date is blank.",
		"x,B,2025-01-07,1,Pat Doe":         "On line 32, in_stock is not yes or no.",
		"Doe, Pat,B,2025-01-07,1,yes":      "Line 32 has 6 cells but the header has 5",
		"x,B,2025-01-07,1,250,yes":         "Line 32 has 6 cells but the header has 5",
		"x,B,2052-01-07,1,yes":             "On line 32, the date is 2052-01-07, far from the others (2025-01-06 to 2025-01-20).",
		"x,B,2024-01-07,1,yes":             "On line 32, the date is 2024-01-07, far from the others",
		"x,B,2024-10-07,1,yes":             "",
		"1 High St,Pat Doe,Leeds,UK,":      "",
	} {
		s := sales(t, header+good+row+"\n")
		items := slices.Collect(s.Items())
		require.Len(t, items, 2, row)
		assert.Empty(t, items[0].Problem)
		if assert.Equal(t, want == "", items[1].Problem == "", row); want != "" {
			assert.Contains(t, items[1].Problem, "sales.csv: "+want)
		}
		assert.Equal(t, []any{monday, monday + 15, 30}, []any{s.From, s.Until, s.Rows}, row)
		assert.NotContains(t, fmt.Sprintf("%+v", *s), "Doe")
	}
	assert.Equal(t, "A 01-06=1; B !", figuresOf(sales(t, long+"A,2025-01-06,1\nB,2025-01-06,1,250\n")), "there is no cell for a customer")
	assert.Equal(t, "A 01-01=1 02-01=2; B !", figuresOf(sales(t, "SKU,Jan 2025,Feb 2025\nA,1,2\nB,1\n")))
	for _, text := range []string{
		"Pat Doe,A,2025-01-06,1\nPat Doe,A,2025-01-07,1\n", "Pat Doe,Product,2025-01-06,1\n", "Pat Doe,Leeds\n", "Pat Doe,item,pat@example.com\n",
		long + strings.Repeat("Pat Doe,Pat Doe,Pat Doe\n", 20),
	} {
		_, err := ParseSales(t.Context(), contents(text), Options{})
		require.Error(t, err)
		assert.NotContains(t, err.Error(), "Doe")
	}
}

func TestAWrongFileIsNotSales(t *testing.T) {
	for text, looks := range map[string]string{
		"sku,stock_units,reorder_point\nA,1,2\n":                          "stock",
		"SKU,Date,Qty,Min,Max\nA,2025-01-06,1,2,3\n":                      "stock",
		"sku,quantity,due,ref\nA,1,2025-01-06,PO-1\n":                     "purchase orders",
		"SKU,Date,Qty,PO number,Supplier\nA,2025-01-06,1,7,Acme\n":        "purchase orders",
		"Item,Date,Qty,Movement type\nA,2025-01-06,1,311\n":               "stock movements",
		"Invoice,Posting Date,Customer,Grand Total\n1,2025-01-06,P,9.5\n": "no items",
		"SKU,Units sold,Net sales\nA,5,20\n":                              "no dates",
		"SKU,Jan,Feb\nA,1,2\n":                                            "no year",
	} {
		_, err := ParseSales(t.Context(), contents(text), Options{})
		refusal, ok := errors.AsType[*layout.OtherReport](err)
		require.True(t, ok, "%s: %v", text, err)
		assert.Contains(t, refusal.Looks, looks)
	}
	for text, message := range map[string]string{
		long + rows("A", monday, 1, times(12, -3)...):   "most of its quantities are below zero",
		"SKU,Jan-12,Jan-19,Jan-26\nA,1,2,3\n":           "its year in full",
		"SKU,Qty Jan 2025,Sales Jan 2025\nA,1,20\n":     "are for the same period",
		"SKU,Date,Sales\nA,2025-01-06,19.99\n":          "--demand-column quantity=Sales",
		"SKU,Date,Qty,Return units\nA,2025-01-06,5,1\n": "--demand-column returned='Return units'",
		long + ",2025-01-06,1\n":                        "the SKU is blank in every row",
	} {
		_, err := ParseSales(t.Context(), contents(text), Options{})
		assert.ErrorContains(t, err, message)
	}
	o := Options{FileFormat: config.FileFormat{Columns: config.Columns{"ignore": {"Due date"}}}}
	_, err := ParseSales(t.Context(), contents("SKU,Date,Qty,Due date\nA,2025-01-06,1,2025-02-01\n"), o)
	assert.NoError(t, err, "the user has the last word")
}

func TestSalesFromATool(t *testing.T) {
	tool, err := NewSalesRows("get_sales", config.FileFormat{})
	require.NoError(t, err)
	for _, row := range []map[string]any{
		{"sku": "A", "date": "2025-01-06", "quantity": json.Number("2.5"), "customer": "Pat Doe"},
		{"sku": "A", "date": "13/01/2025", "quantity": "3", "in_stock": true},
		{"sku": 7, "date": "2025-01-20T00:00:00Z", "quantity": big.NewInt(4), "location": nil},
		{"sku": "A", "date": "2025-01-20", "quantity": 0.0, "in_stock": false},
		{"sku": "B", "date": "2025-01-20", "quantity": map[string]any{"name": "Pat Doe"}},
		{"sku": "C", "date": "01/02/2025", "quantity": 1},
		{"date": "2025-01-20", "quantity": 1},
	} {
		require.NoError(t, tool.Add(row))
	}
	s, err := tool.Sales()
	require.NoError(t, err)
	assert.Equal(t, "7 01-20=4; A 01-06=2.5 01-13=3 01-20=?; B 01-20=? !; C !", figuresOf(s))
	assert.Equal(t, "get_sales: On line 5, quantity is not a number.", s.series[2].problem())
	assert.Equal(t, schemas.Weekly, s.Period)
	assert.NotContains(t, fmt.Sprintf("%+v", *s), "Doe")
}

// FuzzSales holds any file that is accepted to merging, being stored and adding up.
func FuzzSales(f *testing.F) {
	for _, export := range salesExports {
		f.Add(export.text, long+rows("A", monday, 7, 1, 2, "x", 4))
	}
	f.Add("SKU,Store,Jan 2025,Feb 2025\nA,N,1,x\n", located+"A,N,2025-03-01,2\n")
	f.Fuzz(func(t *testing.T, first, second string) {
		var h *History
		for _, text := range []string{first, second} {
			s, err := ParseSales(t.Context(), contents(text), Options{})
			if err != nil {
				continue
			}
			if next, _, err := h.Merge(s, MergeOptions{Today: later, Confirmed: true}); err == nil {
				h, err = DecodeHistory(next.Encode())
				require.NoError(t, err)
			}
		}
		for _, period := range []schemas.Period{"", schemas.Weekly, schemas.Monthly} {
			d, err := Sum([]*History{h, h}, SumOptions{Period: period, Today: date("2025-03-05")})
			require.NoError(t, err)
			for _, s := range d.Series {
				require.True(t, s.Item.Valid())
				require.False(t, slices.ContainsFunc(s.Values, func(v float32) bool { return v < 0 }))
			}
		}
	})
}
