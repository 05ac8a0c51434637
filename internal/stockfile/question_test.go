package stockfile

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/table"
	"github.com/replenish/replenish/internal/table/layout"
	"github.com/replenish/replenish/schemas"
)

func asked(t *testing.T, text string, o Options) *layout.Question {
	t.Helper()
	_, err := Read(t.Context(), saved(t, text), o)
	question, ok := errors.AsType[*layout.Question](err)
	require.True(t, ok, "%s gave %v", text, err)
	return question
}

func with(columns config.Columns) Options { return format(config.FileFormat{Columns: columns}) }

// earlier is with, for columns that were named for another file.
func earlier(columns config.Columns) Options {
	o := with(columns)
	for field := range columns {
		o.Memory.Columns = append(o.Memory.Columns, field)
	}
	return o
}

func TestAnUnknownColumnThatCouldChangeTheOrderIsAskedAbout(t *testing.T) {
	for likely, headers := range map[layout.Field]string{
		layout.OnOrder: "Qty on supplier order|Open POs|PO qty|Ordered|qtyOnOrder2|OPENORDERQTY|Expected units|Due in 30 days|On the water|Awaiting delivery|" +
			"Inbound (sea)|Goods in transit|Not yet received|Supplier backorder|No. on order|Outstanding|In production|Bestellt|" +
			"Reordered|Restock incoming|Next delivery qty|With supplier|Scheduled receipts|Qty purchased|At sea",
		layout.Committed: "Owed to customers|Backordered|Back orders|Reserved for web|Alloc.|Open sales orders|Customer orders|Pre-orders|Unfulfilled|To ship|" +
			"Sold not shipped|On hold|Rsvd|Reserviert",
		layout.Position:      "Projected|Projected stock|Forecast|Net stock|ATP|Proj. balance|Virtual quantity",
		layout.OrderQuantity: "Reorder amount|Standard order size",
		layout.MinimumOrder:  "Min order units",
		layout.ReorderPoint:  "Low stock threshold",
	} {
		for header := range strings.SplitSeq(headers, "|") {
			// Only a late row shows that the column holds anything.
			text := "SKU,On hand," + header + "\n" + strings.Repeat("A,5,0\n", 2*table.SampleRows) + "B,5,95\n"
			doubts := asked(t, text, Options{}).Doubts
			require.Len(t, doubts, 1, header)
			assert.Equal(t, []any{layout.Unknown, likely, []string{header}}, []any{doubts[0].Kind, doubts[0].Likely, doubts[0].Headers})
			choices := doubts[0].Choices
			assert.Contains(t, brief(t, mustRead(t, text, with(choices[0].Columns)))[1], "95", header)
			assert.Equal(t, "B=5", brief(t, mustRead(t, text, with(choices[len(choices)-1].Columns)))[1], header)
		}
	}
}

func TestHarmlessColumnsCostNoQuestion(t *testing.T) {
	for header, value := range map[string]string{
		"Price": "4.5", "Delivery days": "3", "Delivery cost": "4", "Supplier item no": "12", "Sort order": "3", "Last order date": "20261001", "Last order qty": "40", "Purchase price": "2", "PO number": "1182", "Order #": "7",
		"Open PO": "PO-1182", "Next PO": "2026-12-01", "Expected": "1 Dec 2026", "Due": "01.12.2026", "Order notes": "2 weeks", "Value on order": "90", "On order $": "90",
		"Backorders allowed?": "1", "Order lead time": "7", "Days to order": "3", "Orders last 30 days": "12", "Suggested order": "9", "To order": "9", "Reorder?": "1",
		"Sales forecast": "30", "Border width": "2", "Recorder model": "2", "Preservative": "2", "Tax status": "taxable", "State": "TX", "Active ingredient": "0",
		"Qty on supplier order": "0.00", "Owed": "", "Listing status": "Active", "Available": "5", "Available from": "2027", "Reorder trigger level": "4", "Date": "2026-10-01",
	} {
		assert.Equal(t, []string{"A=5 min 9"}, brief(t, mustRead(t, "SKU,On hand,Min,"+header+"\nA,5,9,"+value+"\n", Options{})), header)
	}
	assert.Len(t, asked(t, "SKU,On hand,Expected\nA,5,7\n", Options{}).Doubts, 1)
	assert.Equal(t, brief(t, mustRead(t, "SKU,On hand,On order\nA,5,2\n", Options{})), brief(t, mustRead(t, "SKU,On hand,On order,Expected\nA,5,2,7\n", Options{})))
	// The system's own position has counted them.
	assert.Equal(t, []string{"A=5 position 7"}, brief(t, mustRead(t, "SKU,On hand,Inventory position,Open POs\nA,5,7,2\n", Options{})))
}

func TestOneQuestionNamesEverythingInDoubt(t *testing.T) {
	const text = "SKU;On hand;On order;In transit;Open POs;Owed;Status\nA;1.250;1;2;4;8;Active\nB;1;0;0;0;0;Run out\n"
	_, err := Read(t.Context(), saved(t, text), Options{})
	assert.ErrorContains(t, err, `if it is on its way in, on top of "On order": --column on_order='On order' --column on_order='In transit'`)
	assert.ErrorContains(t, err, "--decimal")

	answer := config.Columns{}
	for _, doubt := range asked(t, text, Options{}).Doubts {
		for field, headers := range doubt.Choices[0].Columns {
			answer[field] = append(answer[field], headers...)
		}
	}
	assert.Equal(t, []string{"A=1250 +7 -8", "B=1 +0 -0 discontinued"}, brief(t, mustRead(t, text, format(config.FileFormat{Columns: answer, Decimal: ","}))))

	// So does one about a file that is not yet a table.
	assert.Len(t, asked(t, "Artikel;Bestand;Bestellt\nA;1;2\n", Options{}).Doubts, 3)
}

func TestChoosingOneColumnDoesNotDropAnother(t *testing.T) {
	const text = "SKU,On hand,On order,Open POs\nA,1,2,4\n"
	assert.Equal(t, []string{"On order"}, asked(t, text, with(config.Columns{"on_order": {"Open POs"}})).Doubts[0].Headers)
	assert.Equal(t, []string{"A=1 +4"}, brief(t, mustRead(t, text, with(config.Columns{"on_order": {"Open POs"}, "ignore": {"On order"}}))))
	assert.Equal(t, []string{"A=1"}, brief(t, mustRead(t, text, with(config.Columns{"on_order": {""}}))))

	const amazon = "sku,afn-fulfillable-quantity,afn-inbound-shipped-quantity,On order\nA,1,2,4\n"
	assert.Equal(t, []string{"A=1 +6"}, brief(t, mustRead(t, amazon, with(asked(t, amazon, Options{}).Doubts[0].Choices[0].Columns))))
	assert.Equal(t, []string{"afn-inbound-shipped-quantity"}, asked(t, amazon, with(config.Columns{"on_order": {"On order"}})).Doubts[0].Headers)
}

func TestColumnsAddUp(t *testing.T) {
	table := mustRead(t, "SKU,Front,Back,PO,Transit\nA,1,2,4,8\nB,1,,,8\n", with(config.Columns{"stock_units": {"Front", "Back"}, "on_order": {"PO", "Transit", "po"}}))
	assert.Equal(t, []string{"A=3 +12", "B= +8"}, brief(t, table))
}

func TestAvailableThatNothingExplains(t *testing.T) {
	const text = "SKU,On hand,Available\nA,10,10\nB,10,3\n"
	assert.Equal(t, []string{"A=10 -0", "B=10 -7"}, brief(t, mustRead(t, text, with(asked(t, text, Options{}).Doubts[0].Choices[0].Columns))))
}

func TestOneQuantityBesideSeveralLocations(t *testing.T) {
	assert.ErrorContains(t, asked(t, "Handle,Title,SKU,North,South,On order\nh,Hat,A,1,2,9\n", Options{}), "at each location")
}

func TestStatusesThatAreNotKnown(t *testing.T) {
	const text = "SKU,Qty,Status\nA,1,Active\nB,1,Obsolete\nC,1,Clearance\nD,1,Core\n"
	var got [][]string
	for _, choice := range asked(t, text, Options{}).Doubts[0].Choices {
		got = append(got, brief(t, mustRead(t, text, with(choice.Columns))))
	}
	assert.Equal(t, [][]string{
		{"A=1", "B=1 discontinued", "C=1 discontinued", "D=1"}, {"A=1", "B=1 discontinued", "C=1", "D=1 discontinued"},
		{"A=1", "B=1 discontinued", "C=1", "D=1"}, {"A=1", "B=1", "C=1", "D=1"},
	}, got)

	for header, values := range map[string][2]string{"Listing status": {"Live", "Inactive"}, "Blocked": {"no", "yes"}, "Web active": {"1", "0"}, "Stage": {"Growth", "EOL"}} {
		text := "SKU,Qty," + header + "\nA,1," + values[0] + "\nB,1," + values[1] + "\n"
		assert.Equal(t, []string{"A=1", "B=1 discontinued"}, brief(t, mustRead(t, text, with(asked(t, text, Options{}).Doubts[0].Choices[0].Columns))), header)
	}
}

func TestAnEarlierAnswerAndAFileWithoutItsColumn(t *testing.T) {
	answers := config.Columns{"sku": {"Artikel"}, "stock_units": {"Menge"}, "name": {"Text"}, "on_order": {"Bestellt"}, "ignore": {"Alt"}}
	assert.Equal(t, []string{"A=1 +2"}, brief(t, mustRead(t, "SKU,On hand,On order\nA,1,2\n", earlier(answers))))
	assert.Len(t, asked(t, "SKU,On hand,On order\nA,1,2\n", with(answers)).Doubts, 4, "a header that was just typed must be there")

	doubts := asked(t, "SKU,On hand\nA,1\n", earlier(answers)).Doubts
	require.Len(t, doubts, 1)
	assert.Equal(t, []any{layout.Absent, layout.OnOrder}, []any{doubts[0].Kind, doubts[0].Likely})
	assert.Equal(t, []string{"A=1"}, brief(t, mustRead(t, "SKU,On hand\nA,1\n", earlier(doubts[0].Choices[0].Columns.Over(answers)))))

	assert.Equal(t, []string{"Transit"}, asked(t, "SKU,On hand,PO\nA,1,2\n", earlier(config.Columns{"on_order": {"PO", "Transit"}})).Doubts[0].Headers)
}

func TestNotationIsRememberedForOneShape(t *testing.T) {
	o := format(config.FileFormat{Decimal: ",", DateOrder: "dmy", TimeZone: "UTC"})
	shapes := []schemas.Digest{mustRead(t, "SKU;Qty;As of\nA;1.250;01/02/2026\n", o).Shape}
	o.Memory = config.Memory{DecimalFor: shapes, DateOrderFor: shapes}
	assert.Equal(t, []string{"B=2500"}, brief(t, mustRead(t, "SKU;Qty;As of\nB;2.500;03/04/2026\n", o)))
	for _, other := range []string{"SKU,Qty,As of\nB,2.500,03/04/2026\n", "Item;Qty;As of\nB;2.500;03/04/2026\n"} {
		_, err := Read(t.Context(), saved(t, other), o)
		assert.ErrorContains(t, err, "say which is the decimal mark")
		assert.ErrorContains(t, err, "--date-order")
	}
}

func TestOtherReportsAreRefused(t *testing.T) {
	for text, looks := range map[string]string{
		"PO No,Vendor,SKU,Qty,Min,Max\nP1,Acme,A,4,9,20\n":                           "a list of purchase orders",
		"sku,quantity,due\nA,4,2026-12-01\n":                                         "a list of purchase orders",
		"Purchase Order Number,Item Name,SKU,QuantityOrdered\nP1,Ink,A,4\n":          "a list of purchase orders",
		"Order Reference,Product,Quantity,Received Qty,Billed Qty\nP1,[A] B,4,0,0\n": "a list of purchase orders",
		"InvoiceNo,StockCode,Quantity\n1,A,4\n":                                      "a list of sales",
		"Item Code,Invoice,Stock Qty\nA,S-1,4\n":                                     "a list of sales",
		"Name,Lineitem quantity,Lineitem sku\n#1,4,A\n":                              "a list of sales",
		"SKU,Qty,Net Sales\nA,4,80\n":                                                "a list of sales",
		"SKU,Units sold\nA,4\n":                                                      "a list of sales",
		"Order Number,SKU,Quantity\n1,A,4\n":                                         "a list of orders or sales",
		"Item,Warehouse,Balance Qty,Voucher Type\nA,S,4,Delivery Note\n":             "a list of stock movements",
		"sku,date,quantity\nA,2026-10-01,4\nB,2026-10-02,1\n":                        "a history of sales or orders, day by day",
	} {
		// A header chosen for another file is no word on this one.
		for _, o := range []Options{{}, earlier(config.Columns{"stock_units": {"Qty"}})} {
			_, err := Read(t.Context(), saved(t, text), o)
			refusal, ok := errors.AsType[*layout.OtherReport](err)
			require.True(t, ok, "%s gave %v", text, err)
			assert.Equal(t, looks, refusal.Looks, text)
			assert.NotContains(t, err.Error(), "stock_units=")
			if refusal.Quantity != "" {
				mustRead(t, text, with(config.Columns{"ignore": refusal.Signs}))
			}
		}
	}
	for _, text := range []string{
		"SKU,On hand,PO number,Customer,Date\nA,4,P1,Acme,2026-10-01\nB,4,,,2026-10-02\n", "SKU,Qty,On order,ETA\nA,4,2,2026-12-01\n",
		"SKU,Qty,Date\nA,4,2026-10-01\nB,4,2026-10-01\n", "SKU,Qty,Units sold,Last order date,Date received\nA,4,9,2026-10-01,2026-10-09\n",
	} {
		assert.EqualValues(t, "4", mustRead(t, text, Options{}).Snapshot(0).StockUnits)
	}
}

func TestARefusalSuggestsNoWrongColumn(t *testing.T) {
	for text, want := range map[string]config.Columns{
		"Handle,Title,Variant SKU,Variant Grams\nrug,Rug,R,300\n":                          nil,
		"SKU,Handle,Country,Discount,Stock value,Min stock,Qty sold out\nA,h,US,5,9,3,1\n": nil,
		"SKU,Stock note,Mindestbestand,Opening count,Lagerbestand\nA,x,1,2,3\n":            {"stock_units": {"Lagerbestand"}},
		"Product name,Zip code,Supplier item,Ref,Qty\nInk,1,2,A,3\n":                       {"sku": {"Ref"}},
	} {
		var got config.Columns
		if choices := asked(t, text, Options{}).Doubts[0].Choices; choices != nil {
			got = choices[0].Columns
		}
		assert.Equal(t, want, got, text)
	}
}

func TestAFileWhoseSKUsAreAllBlank(t *testing.T) {
	_, err := Read(t.Context(), saved(t, "SKU,Name,Qty\n,Ink,1\n,Nib,2\n"), Options{})
	assert.ErrorContains(t, err, `the SKU is blank in every row, under "SKU"`)
}
