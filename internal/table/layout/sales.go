package layout

import (
	"slices"

	"github.com/replenish/replenish/schemas"
)

// The fields of sales, some of which orders have too.
const (
	Date     Field = "date"
	Quantity Field = "quantity"
	InStock  Field = "in_stock"
	// Returned is taken off the quantity, whatever its sign.
	Returned Field = "returned"
	// Cancelled is the flag of a row that came to nothing.
	Cancelled Field = "cancelled"
	// Year completes a date that is only a month or a week.
	Year Field = "year"
	// Price is read only because, in some exports, a row without one is no sale.
	Price Field = "price"
)

// What the words of a sale may mean, besides Cancelled.
const (
	OutOfStock Field = "out_of_stock"
	// NotSold is a movement of another kind, such as a transfer.
	NotSold Field = "not_sold"
	// Refunded is a sale that was undone. Return is the undoing, whatever the sign of its quantity.
	Refunded Field = "refunded"
	Return   Field = "return"
)

// Sales is the purpose of a file of demand.
var Sales = Purpose{
	Flag:   "--demand-column",
	fields: []Field{SKU, Location, Date, Quantity, Returned, InStock, Cancelled},
	needs:  []Field{Quantity}, needed: "the quantity sold", dated: true,
	layouts: salesLayouts, plain: plainSales, statuses: saleStatuses,
	topics:  []topic{about(`(return|refund|cancel)\w* (qty|quantity|units)|(qty|quantity|units) (return|refund|cancel)`, isCount, Returned)},
	subject: &salesSubject,
}

// lineKeys are the everyday names of an item, in sales and in orders.
var lineKeys = []Rule{
	{Field: SKU, Headers: itemCode},
	{Field: SKU, Headers: "Item SKU|Product SKU|Seller SKU|Merchant SKU|Variant SKU|Product variant SKU|Lineitem sku|MSKU", Spelling: guarded},
	{Field: SKU, Headers: "Item ID|Product ID|Material|Material number"},
	{Field: SKU, Headers: "Item|Product|Product Variant|Product/Service|Code|Part|Article|Row labels", Spelling: bracketed},
	{Field: Location, Headers: "Location|Location name|Location code|Location ID|Warehouse|Warehouse name|Warehouse code"},
	{Field: Location, Headers: "Site|Store|Store ID|Store name|Depot|Branch|Outlet"},
}

var plainSales = slices.Concat(lineKeys, []Rule{
	{Field: Date, Headers: "Date"},
	{Field: Date, Headers: "Order date|Sale date|Sales date|Date sold|Sold on|Sold at|Date of sale|Transaction date|Order created at"},
	{Field: Date, Headers: "Invoice date|Posting date|Document date|Created at|Date created|Date/time|Timestamp"},
	{Field: Date, Headers: "Ship date|Shipped date|Date shipped|Shipment date"},
	{Field: Date, Headers: "Day", Holds: isDate, Period: schemas.Daily},
	{Field: Date, Headers: "Week start|Week starting|Week commencing|Week beginning|Week of|Week start date", Period: schemas.Weekly},
	{Field: Date, Headers: "Week end|Week ending|Week end date|Week ending date", Period: schemas.Weekly, Ends: true},
	{Field: Date, Headers: "Week|Year week|ISO week", Holds: isDate, Period: schemas.Weekly},
	{Field: Date, Headers: "Week|Week number|Week no|ISO week", If: "Year", Unless: "Day", Period: schemas.Weekly},
	{Field: Date, Headers: "Month|Month start|Month end|Year month", Holds: isDate, Period: schemas.Monthly},
	{Field: Date, Headers: "Month", If: "Year", Unless: "Day", Period: schemas.Monthly},
	{Field: Date, Headers: "Period|Period start", Holds: isDate},
	{Field: Year, Headers: "Year"},

	{Field: Quantity, Headers: "Net quantity|Net qty|Net units|Net items sold|Net units sold|Net quantity sold", Net: true},
	{Field: Quantity, Headers: "Quantity sold|Qty sold|Units sold|Items sold|Sold quantity|Sold qty|Sold|Sales quantity|Sales qty|Sales units|Unit sales|Demand|Demand qty"},
	{Field: Quantity, Headers: "Quantity|Qty"},
	{Field: Quantity, Headers: "Quantity ordered|Qty ordered|Ordered quantity|Ordered qty|Units ordered|Order quantity|Order qty|Quantity purchased|Item quantity|Lineitem quantity"},
	{Field: Quantity, Headers: "Quantity shipped|Qty shipped|Shipped quantity|Shipped qty|Quantity invoiced|Qty invoiced|Invoiced quantity|Invoiced qty"},
	{Field: Quantity, Headers: "Units|Usage|Consumption", Holds: isNumber},
	// Sales is as often money, which is seldom whole.
	{Field: Quantity, Headers: "Sales", Holds: isWhole},
	{Field: Returned, Headers: "Returned quantity|Returned qty|Returned units|Quantity returned|Qty returned|Units returned|Return quantity|Return qty|" +
		"Refunded quantity|Refunded qty|Quantity refunded|Qty refunded"},
	{Field: Returned, Headers: "Returned", Holds: isAmount},

	{Field: InStock, Headers: asked("In stock") + "|Was in stock", Words: wordsFor(OutOfStock, no+"|Out|Out of stock|Sold out", yes+"||In|In stock")},
	{Field: InStock, Headers: asked("Out of stock|Stockout|Stocked out|OOS"), Words: wordsFor(OutOfStock, yes, no+"|")},

	{Field: Cancelled, Headers: asked("Cancelled|Canceled|Void|Voided"), Words: wordsFor(Cancelled, yes, anyOther)},
	{Field: Cancelled, Headers: cancelledAt, Words: wordsFor(Cancelled, anyOther, "")},
	{Field: Cancelled, Headers: "Status|Order status|Item status|Line status|Sale status|Invoice status|Financial status|Payment status", Words: saleStatuses()},
	{Field: Cancelled, Headers: "Type|Transaction type|Event type|Document type|Entry type|Line type|Sale type|Movement type", Words: saleTypes()},
})

const (
	cancelledAt = "Cancelled at|Canceled at|Cancelled on|Cancellation date"
	// void are the statuses of what was never agreed, or was called off.
	void = "Cancelled|Canceled|Cancel|Void|Voided|Rejected|Declined|Deleted|Draft|Quote|Quotation|Quotation sent|Storniert"
)

func saleStatuses() Words {
	return wordsFor(Cancelled, void+"|Failed|Expired|Trash|Estimate|Checkout draft|wc-cancelled|wc-failed|wc-checkout-draft", anyOther).
		with(Refunded, "Refunded|Fully refunded|Returned|wc-refunded").with(Return, "Return|Refund")
}

func saleTypes() Words {
	return wordsFor(Return, "Return|Returns|Returned|Refund|Refund receipt|Sales return|Customer return|Credit memo|Credit note", anyOther).
		with(Cancelled, void+"|Estimate").
		with(NotSold, "Transfer|Transfer in|Transfer out|Stock transfer|Adjustment|Stock adjustment|Inventory adjust|Write-off|Stocktake|"+
			"Purchase|Purchase order|Purchase receipt|Goods receipt|Item receipt|Bill")
}

const (
	odooLineProduct = "Product|Product Variant|Order Lines/Product"
	odooLineUnit    = "Unit of Measure|Unit|UoM|Order Lines/Unit of Measure|Order Lines/Unit"
	quickBooksName  = "Name|Source Name|Customer|Customer full name|Vendor|Supplier"
)

// quickBooksKeys read the item from its own column, or else from the heading above its lines. In a
// report with no column of names, the headings may be those.
var quickBooksKeys = []Rule{
	{Field: SKU, Headers: quickBooksItem + "|Product/Service full name", Spelling: described},
	{Field: SKU, Headers: unnamed, If: quickBooksName, Unless: quickBooksItem + "|Product/Service full name", Spelling: described},
}

var salesLayouts = []Layout{
	{
		Name:  "Shopify orders",
		Marks: []string{"Lineitem quantity + Lineitem sku|Lineitem name"},
		Columns: []Rule{
			{Field: SKU, Headers: "Lineitem sku", Spelling: guarded},
			{Field: Group, Headers: "Name"},
			{Field: Date, Headers: "Created at", Inherited: true},
			{Field: Quantity, Headers: "Lineitem quantity"},
			{Field: Cancelled, Headers: "Financial Status", Words: saleStatuses(), Inherited: true},
			{Field: Cancelled, Headers: cancelledAt, Words: wordsFor(Cancelled, anyOther, ""), Inherited: true},
		},
		// Only a sale at a till has a location.
		Harmless: "Location",
		Caveat:   "Shopify does not say which units a part refund was for, so those orders count in full.",
	},
	{
		Name:  "Amazon all orders",
		Marks: []string{"amazon-order-id|order-id + purchase-date + sku"},
		Columns: []Rule{
			{Field: Group, Headers: "amazon-order-id|order-id"},
			{Field: Date, Headers: "purchase-date"},
			{Field: Quantity, Headers: "quantity|quantity-purchased|quantity-shipped"},
		},
		Caveat: "Amazon reports returns apart, so they are not taken off.",
	},
	{
		Name:  "Square item sales",
		Marks: []string{"Date + Qty + Event Type + Transaction ID|Price Point Name|Itemization Type"},
		Columns: []Rule{
			{Field: Group, Headers: "Transaction ID"},
			{Field: Quantity, Headers: "Qty"},
		},
	},
	{
		Name:  "WooCommerce orders",
		Marks: []string{"Quantity (- Refund)", "Order Number + Order Status + Order Date + Item Name + Item #|Item Cost|First Name (Billing)|Customer Note"},
		Columns: []Rule{
			{Field: Group, Headers: "Order Number|Order ID"},
			{Field: Date, Headers: "Order Date", Inherited: true},
			{Field: Quantity, Headers: "Quantity (- Refund)", Net: true},
			{Field: Cancelled, Headers: "Order Status", Words: saleStatuses(), Inherited: true},
		},
	},
	{
		Name: "Odoo sale order lines",
		Marks: []string{
			"Order Reference + " + odooLineProduct + " + Delivery Quantity|Delivered Quantity|Order Status|Customer|Salesperson|Invoiced Quantity",
		},
		Columns: []Rule{
			{Field: SKU, Headers: "Product/Internal Reference|Order Lines/Product/Internal Reference"},
			{Field: SKU, Headers: odooLineProduct, Unless: itemCode + "|Product/Internal Reference|Order Lines/Product/Internal Reference", Spelling: bracketed},
			{Field: Group, Headers: "Order Reference"},
			{Field: Date, Headers: "Order Date|Order Reference/Order Date|Order/Order Date|Confirmation Date|Created on|Creation Date", Inherited: true},
			{Field: Quantity, Headers: "Quantity|Order Lines/Quantity|Qty Ordered|Ordered Quantity"},
			{Field: Unit, Headers: odooLineUnit},
			{Field: Cancelled, Headers: "Order Status|Status|Order Reference/Status", Words: saleStatuses().with(Cancelled, "sent"), Inherited: true},
		},
		Headings: Counted,
		Lacking:  "Add the product, its quantity and Order Reference/Order Date to the export.",
	},
	{
		Name:  "ERPNext Stock Ledger",
		Marks: []string{"Date + Item|Item Code + In Qty + Out Qty + Voucher Type"},
		Columns: []Rule{
			{Field: Group, Headers: "Voucher #|Voucher No"},
			{Field: Quantity, Headers: "Out Qty", Unsigned: true},
			{Field: Returned, Headers: "In Qty"},
			{Field: Balance, Headers: "Balance Qty"},
			{Field: Cancelled, Headers: "Voucher Type", Words: wordsFor(NotSold, anyOther, "Delivery Note|Sales Invoice|POS Invoice")},
		},
	},
	{
		Name:  "ERPNext Item-wise Sales Register",
		Marks: []string{"Posting Date + Stock Qty + Invoice|Customer|Customer Name|Customer Group|Receivable Account|Income Account"},
		Columns: []Rule{
			{Field: SKU, Headers: "Item Code"},
			{Field: Group, Headers: "Invoice"},
			{Field: Date, Headers: "Posting Date"},
			{Field: Quantity, Headers: "Stock Qty"},
		},
		Unless:  "Supplier|Supplier Name|Payable Account",
		Lacking: "Export the report without Group By.",
	},
	{
		Name: "QuickBooks Sales by Item Detail",
		Marks: []string{
			"Type|Transaction Type + Date|Transaction date + Qty|Quantity + Sales Price + Num|Balance",
		},
		Columns: slices.Concat(quickBooksKeys, []Rule{
			{Field: Group, Headers: "Num"},
			{Field: Cancelled, Headers: "Type|Transaction Type", Words: saleTypes().with(NotSold, "Sales Order")},
		}),
		Headings: Headed, MonthFirst: true,
	},
	{
		Name:  "invoice lines",
		Marks: []string{"InvoiceNo|Invoice + StockCode + Quantity + InvoiceDate"},
		Columns: []Rule{
			{Field: Group, Headers: "InvoiceNo|Invoice"},
			{Field: Price, Headers: "UnitPrice|Price"},
		},
		NotGoods: "POST|DOT|D|M|C2|CRUK|BANK CHARGES|AMAZONFEE",
	},
	{
		Name:  "series",
		Marks: []string{"unique_id + ds + y"},
		Columns: []Rule{
			{Field: SKU, Headers: "unique_id"},
			{Field: Date, Headers: "ds"},
			{Field: Quantity, Headers: "y"},
		},
	},
	{
		Name:    "plain",
		Columns: []Rule{{Field: Group, Headers: "Order number|Order no|Order ID|Order|Invoice|Invoice number|Invoice no|Receipt number|Transaction ID"}},
	},
}
