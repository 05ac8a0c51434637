package layout

import "slices"

// The fields of purchase orders, besides Quantity.
const (
	Due              Field = "due"
	Ref              Field = "ref"
	Ordered          Field = "ordered"
	Received         Field = "received"
	ReceivedQuantity Field = "received_quantity"
	// CancelledQuantity will never come, and OpenQuantity is the system's own figure for what will.
	CancelledQuantity Field = "cancelled_quantity"
	OpenQuantity      Field = "open_quantity"
	// Closed is the flag of a line that is not open. Its words may also mean Cancelled, or Open.
	Closed Field = "closed"
	Open   Field = "open"
	// BaseQuantity is the quantity in the item's own unit, where the others count packs.
	BaseQuantity Field = "base_quantity"
)

// Orders is the purpose of a file of purchase orders.
var Orders = Purpose{
	Flag: "--orders-column",
	// A header such as Received holds a flag or a quantity if its cells say so, and otherwise a date.
	fields: []Field{SKU, Location, Closed, Quantity, ReceivedQuantity, CancelledQuantity, OpenQuantity, Due, Ordered, Received, Ref, Supplier},
	needs:  []Field{Quantity, OpenQuantity}, needed: "the quantity ordered",
	layouts: orderLayouts, plain: plainOrders, statuses: orderStatuses,
	topics: []topic{
		about(`amount|total|bill|invoic`, nil),
		about(`to (be )?(receive|deliver|come)|outstanding|remain|pending|\bopen\b|undeliver|unreceiv|back ?order|offen`, isAmountOverZero, OpenQuantity, ReceivedQuantity),
		about(`receiv|rcv|\brec d\b|recd|deliver|arrived|booked in|geliefert`, isAmountOverZero, ReceivedQuantity, OpenQuantity),
		about(`cancel`, isAmountOverZero, CancelledQuantity),
	},
	subject: &ordersSubject,
}

var plainOrders = slices.Concat(lineKeys, []Rule{
	{Field: Quantity, Headers: "Quantity ordered|Qty ordered|Ordered quantity|Ordered qty|Units ordered|Order quantity|Order qty|PO quantity|PO qty"},
	{Field: Quantity, Headers: "Quantity|Qty"},
	{Field: Quantity, Headers: "Ordered|Units", Holds: isAmount},
	{Field: ReceivedQuantity, Headers: "Received quantity|Received qty|Quantity received|Qty received|Units received|Rcv'd|Qty rcvd|" +
		"Delivered quantity|Delivered qty|Quantity delivered|Qty delivered"},
	{Field: ReceivedQuantity, Headers: "Received|Delivered", Holds: isAmount},
	{Field: CancelledQuantity, Headers: "Cancelled quantity|Cancelled qty|Quantity cancelled|Qty cancelled|Canceled quantity|Canceled qty|Quantity canceled|Qty canceled"},
	{Field: OpenQuantity, Headers: spelled("Open|Pending|Outstanding|Remaining|Backordered", "_ quantity|_ qty|Quantity _|Qty _") + "|Qty to receive|Quantity to receive"},
	{Field: OpenQuantity, Headers: "Open|Pending|Outstanding|Remaining|Backordered|To receive", Holds: isAmount},

	{Field: Due, Headers: "Due|Due date|Date due|Due on"},
	{Field: Due, Headers: "ETA|Expected|Expected date|Date expected|Expected on|Expected arrival|Expected arrival date|Expected delivery|Expected delivery date|" +
		"Expected receipt date|Estimated arrival|Estimated delivery|Estimated delivery date"},
	{Field: Due, Headers: "Promised|Promised date|Promise date|Promised receipt date|Confirmed date|Confirmed delivery date"},
	{Field: Due, Headers: "Delivery date|Deliv date|Arrival date|Arrives"},
	{Field: Due, Headers: "Required by|Required date|Need by|Need by date|Requested date|Scheduled date|Target date"},
	{Field: Ordered, Headers: "Ordered|Ordered on|Ordered at|Ordered date|Date ordered|Order date|PO date|Purchase order date|Placed|Placed on"},
	{Field: Ordered, Headers: "Date|Document date|Issue date|Issued|Created|Created at|Date created"},
	{Field: Received, Headers: "Received|Received on|Received at|Received date|Date received|Receipt date|Delivered|Delivered on|Date delivered|Arrived|Arrived on|Actual delivery date"},
	{Field: Ref, Headers: "Ref|PO|PO number|PO no|PO ref|PO reference|PO ID|Purchase order|Purchase order number|Purchase order no|Purchase order ID|Purchasing document"},
	{Field: Ref, Headers: "Order|Order number|Order no|Order ref|Order reference|Order ID"},
	{Field: Ref, Headers: "Reference|Document number|Document no|Num"},
	{Field: Supplier, Headers: "Supplier|Vendor"},
	{Field: Supplier, Headers: "Supplier name|Vendor name"},

	{Field: Closed, Headers: asked("Closed|Complete|Completed"), Words: wordsFor(Closed, yes, no+"|")},
	{Field: Closed, Headers: asked("Received|Delivered"), Holds: isAnswer, Words: wordsFor(Closed, yes, no+"|")},
	{Field: Closed, Headers: asked("Cancelled|Canceled|Void"), Holds: isAnswer, Words: wordsFor(Cancelled, yes, no+"|")},
	{Field: Closed, Headers: cancelledAt, Words: wordsFor(Cancelled, anyOther, "")},
	{Field: Closed, Headers: "Status|State|Order status|PO status|Line status|Purchase order status", Words: orderStatuses()},
})

// orderStatuses leaves out what could go either way, so that such a line holds its item.
func orderStatuses() Words {
	return wordsFor(Cancelled, void+"|RFQ|RFQ sent|To approve|Pending approval|Awaiting approval|Unapproved|Proposed|Planned|Lost", "").
		with(Closed, "Closed|Complete|Completed|Done|Received|Fully received|Delivered|Fulfilled|Finished|To bill|Pending bill|Returned").
		with(Open, "Open|Ordered|On order|Issued|Sent|Placed|Submitted|Approved|Authorised|Authorized|Released|Confirmed|Accepted|Acknowledged|Active|New|"+
			"Pending|Outstanding|Overdue|Late|Delayed|On hold|In progress|Processing|In production|Shipped|In transit|Backordered|Backorder|Awaiting delivery|"+
			"Partial|Partially received|Partly received|Part received|Partially delivered|Not received|Receiving|Pending receipt|To receive|To receive and bill|"+
			"Purchase order|Purchase|Locked")
}

var orderLayouts = []Layout{
	{
		Name:  "ERPNext Purchase Order Analysis",
		Marks: []string{"Purchase Order + Required By|Qty to Bill + Pending Qty"},
		Columns: []Rule{
			{Field: SKU, Headers: "Item Code"},
		},
		Caveat:  "Its quantities are in each order's own unit, which it does not show. They are taken to be in the stock's.",
		Lacking: "Export the report without Group by Purchase Order.",
	},
	{
		Name: "Odoo purchase lines",
		Marks: []string{
			"Order Reference + " + odooLineProduct + " + Expected Arrival|Received Qty|Total Quantity|Billed Qty|Vendor|Order Lines/Received Qty",
		},
		Columns: []Rule{
			{Field: SKU, Headers: "Product/Internal Reference|Order Lines/Product/Internal Reference"},
			{Field: SKU, Headers: odooLineProduct, Unless: itemCode + "|Product/Internal Reference|Order Lines/Product/Internal Reference", Spelling: bracketed},
			{Field: Ref, Headers: "Order Reference", Inherited: true},
			{Field: Supplier, Headers: "Partner|Vendor", Inherited: true},
			{Field: Quantity, Headers: "Quantity|Order Lines/Quantity"},
			{Field: BaseQuantity, Headers: "Total Quantity|Order Lines/Total Quantity"},
			{Field: Unit, Headers: odooLineUnit, Unless: "Total Quantity|Order Lines/Total Quantity"},
			{Field: ReceivedQuantity, Headers: "Received Qty|Received|Order Lines/Received Qty"},
			{Field: Due, Headers: "Order Lines/Expected Arrival|Expected Arrival|Delivery Date", Inherited: true},
			{Field: Ordered, Headers: "Confirmation Date|Order Date|Order Reference/Confirmation Date", Inherited: true},
			// Done is Odoo's own name for Locked, and Sent for a request that is not yet an order.
			{Field: Closed, Headers: "Status|Order Reference/Status", Words: orderStatuses().with(Open, "Done").with(Cancelled, "Sent"), Inherited: true},
		},
		Headings: Counted,
	},
	{
		Name:  "Zoho purchase orders",
		Marks: []string{"Purchase Order Number + QuantityOrdered + Purchase Order Status|QuantityCancelled|QuantityReceived"},
		Columns: []Rule{
			{Field: Ref, Headers: "Purchase Order Number"},
			{Field: Due, Headers: "Expected Arrival Date"},
			{Field: Due, Headers: "Delivery Date"},
			// A bill is the only sign of a delivery where receipts are not recorded.
			{Field: Closed, Headers: "Purchase Order Status", If: "QuantityReceived", Words: orderStatuses().with("", "Billed|Partially billed")},
			{Field: Closed, Headers: "Purchase Order Status", Words: orderStatuses().with(Closed, "Billed").with("", "Partially billed")},
			{Field: ReceivedQuantity, Headers: "QuantityReceived|QuantityBilled"},
		},
	},
	{
		Name:  "QuickBooks Open Purchase Orders Detail",
		Marks: []string{"Num + Qty + Rcv'd", "Num + Qty + Received Qty + Backordered|Backordered Qty|Open Balance"},
		Columns: slices.Concat(quickBooksKeys, []Rule{
			{Field: OpenQuantity, Headers: "Backordered|Backordered Qty"},
			{Field: Supplier, Headers: "Source Name|Vendor|Supplier|Name"},
			{Field: Due, Headers: "Deliv Date"},
		}),
		Harmless: "Open Balance",
		Headings: Headed, MonthFirst: true,
	},
	{Name: "plain"},
}
