package layout

// Layout is one system's export. A list of headers separates its alternatives with |. A header
// that ends in * goes on with the name of a location.
type Layout struct {
	Name string
	// Marks tell the layout from the others. The file has one header of each.
	Marks []string
	// Columns add to the plain names. Several for one field are summed.
	Columns []Rule
	// Caveat is what a planner should know, and no reading of the file can put right.
	Caveat string

	// Lots means that an item may have several rows, to be summed.
	Lots bool
	// DisplayNames means that an item is written "[SKU] Name", and a group's total "Heading (3)".
	DisplayNames bool
	// ReorderAtLevel means that the system reorders at its level as well as below, and writes a
	// level of 0 with a quantity of 0 for no rule.
	ReorderAtLevel bool
}

// Rule says which header holds a field.
type Rule struct {
	Field   Field
	Headers string
	// Words are folded values with a meaning of their own, and the flag, if any, that each sets.
	Words map[string]Field
}

var notStocked = map[string]Field{"notstocked": Untracked}

// layouts are tried in order. The last fits any file.
var layouts = []Layout{
	{
		Name:  "Shopify inventory",
		Marks: []string{"Handle", "SKU", "On hand (current)|On hand|Available (not editable)|Available"},
		Columns: []Rule{
			{Field: Name, Headers: "Title"},
			{StockUnits, "On hand (current)|On hand|Available (not editable)|Available", notStocked},
			{OnOrder, "Incoming (not editable)|Incoming", notStocked},
			{Committed, "Committed (not editable)|Committed", notStocked},
			{Committed, "Unavailable (not editable)|Unavailable", notStocked},
		},
	},
	{
		Name:  "WooCommerce products",
		Marks: []string{"SKU", "Stock", "In stock?|Low stock amount"},
		Columns: []Rule{
			{StockUnits, "Stock", map[string]Field{"": Untracked, "parent": Untracked}},
			{Field: ReorderPoint, Headers: "Low stock amount"},
		},
	},
	{
		Name:  "Odoo reordering rules",
		Marks: []string{"Product", "Min Quantity", "Max Quantity", "Forecast|Trigger|Multiple Quantity|To Order|Route"},
		Columns: []Rule{
			{Field: Location, Headers: "Location"},
			{Field: StockUnits, Headers: "On Hand"},
			{Field: Position, Headers: "Forecast"},
			{Field: Multiple, Headers: "Multiple Quantity"},
			{Trigger, "Trigger", map[string]Field{"auto": "", "manual": ""}},
		},
		DisplayNames: true,
	},
	{
		Name:  "Odoo quants",
		Marks: []string{"Product", "Location", "Quantity", "Lot/Serial Number|Reserved Quantity"},
		Columns: []Rule{
			{Field: Location, Headers: "Location"},
			{Field: StockUnits, Headers: "Quantity"},
		},
		Lots:         true,
		DisplayNames: true,
	},
	{
		Name:  "ERPNext Stock Projected Qty",
		Marks: []string{"Item Code", "Actual Qty", "Projected Qty"},
		Columns: []Rule{
			{Field: StockUnits, Headers: "Actual Qty"},
			{Field: OnOrder, Headers: "Ordered Qty"},
			{Field: Position, Headers: "Projected Qty"},
		},
		ReorderAtLevel: true,
	},
	{
		Name:  "ERPNext Stock Balance",
		Marks: []string{"Item", "Warehouse", "Balance Qty"},
		Columns: []Rule{
			{Field: StockUnits, Headers: "Balance Qty"},
			{Field: Committed, Headers: "Reserved Stock"},
		},
		Caveat: "This report leaves out items with no stock, which are the most urgent. Export Stock Projected Qty instead.",
	},
	{
		Name:  "Amazon FBA inventory",
		Marks: []string{"sku", "afn-fulfillable-quantity"},
		Columns: []Rule{
			{Field: StockUnits, Headers: "afn-fulfillable-quantity"},
			{Field: OnOrder, Headers: "afn-inbound-working-quantity"},
			{Field: OnOrder, Headers: "afn-inbound-shipped-quantity"},
			{Field: OnOrder, Headers: "afn-inbound-receiving-quantity"},
		},
		Caveat: "Amazon's report can be 4 hours older than the moment it was downloaded.",
	},
	{
		Name:  "Square item library",
		Marks: []string{"SKU", "Current Quantity *", "Archived|Token|Stock Alert Count *"},
		Columns: []Rule{
			{Field: StockUnits, Headers: "Current Quantity *"},
			{Field: ReorderPoint, Headers: "Stock Alert Count *"},
			{Untracked, "Enabled *", map[string]Field{"y": "", "n": Untracked}},
			{Field: Discontinued, Headers: "Archived"},
		},
	},
	{
		Name:  "Zoho items",
		Marks: []string{"SKU", "Item Name", "Stock On Hand", "Status", "Opening Stock|Vendor|Reorder Point"},
		Columns: []Rule{
			{Field: StockUnits, Headers: "Stock On Hand"},
			{Field: Name, Headers: "Item Name"},
			{Discontinued, "Status", map[string]Field{"active": "", "inactive": Discontinued}},
		},
	},
	{
		Name:  "InvenTree parts",
		Marks: []string{"IPN", "In Stock|Minimum Stock"},
		Columns: []Rule{
			{Field: SKU, Headers: "IPN"},
			{Field: StockUnits, Headers: "In Stock"},
		},
	},
	{
		Name:  "Northwind products",
		Marks: []string{"ProductID", "UnitsInStock"},
		Columns: []Rule{
			{Field: Supplier, Headers: "Supplier|SupplierID"},
		},
	},
	{
		Name:  "WideWorldImporters holdings",
		Marks: []string{"StockItemID", "QuantityOnHand|TargetStockLevel"},
		Columns: []Rule{
			{Field: SKU, Headers: "StockItemID"},
		},
	},
	{Name: "plain"},
}

// plain are the everyday names, which hold in every layout. The second list of a field serves only
// when the file has none of the first.
var plain = map[Field][2]string{
	SKU: {
		"SKU|SKU code|Item code|Item number|Item no|Product code|Stock code|Part number|Part no|Article number|Internal reference",
		"Item|Item ID|Product|Product ID|Code|Part|Article",
	},
	Location: {"Location|Location name|Location code|Location ID|Warehouse|Warehouse name|Warehouse code", "Site|Store|Depot|Branch"},
	StockUnits: {
		"stock_units|On hand|On hand qty|On hand quantity|Qty on hand|Quantity on hand|Stock on hand|Units on hand|QOH|SOH|" +
			"Qty|Quantity|Stock|Stock qty|Stock quantity|Stock level|In stock|Qty in stock|Quantity in stock|Units in stock|Current stock|Current quantity",
		available,
	},
	OnOrder:   {"On order|On order qty|Qty on order|Quantity on order|Units on order|Incoming|Incoming qty|Inbound"},
	Committed: {"Committed|Committed qty|Qty committed|Reserved|Reserved qty|Reserved quantity|Qty reserved|Allocated|Allocated qty|Qty allocated"},
	// A column called Position is as often a shelf or a sort order.
	Position:     {"Inventory position"},
	AsOf:         {"As of|As of date|As of time|As at|Observed at|Snapshot time|Snapshot date"},
	EvidenceID:   {"evidence_id"},
	Name:         {"Name|Item name|Product name", "Description|Item description|Product description|Title|Item|Product"},
	Untracked:    {"Untracked"},
	Supplier:     {"Supplier|Supplier name|Vendor|Vendor name", "Preferred supplier|Preferred vendor"},
	Note:         {"Note|Notes", "Comment|Comments|Remarks"},
	Discontinued: {"Discontinued|Discontinued?"},

	ReorderPoint:  {"Reorder point|Reorder level|ROP|Min|Minimum|Min qty|Min quantity|Minimum quantity|Min stock|Minimum stock|Min level|Minimum level"},
	OrderUpTo:     {"Order up to|Order up to level|Max|Maximum|Max qty|Max quantity|Maximum quantity|Max stock|Maximum stock|Max level|Maximum level|Target stock|Target stock level"},
	OrderQuantity: {"Order quantity|Order qty|Reorder qty|Lot size|EOQ"},
	MinimumOrder:  {"Minimum order|Min order|Minimum order quantity|Minimum order qty|Min order quantity|Min order qty|MOQ"},
	Multiple:      {"Multiple|Order multiple|Case pack"},
	Trigger:       {"Trigger"},
	Rounding:      {"Rounding"},
	LeadTimeDays:  {"Lead time days|Lead time|Lead days"},
	DailyDemand:   {"Daily demand|Daily usage|Daily sales|Average daily demand|Average daily sales|Demand per day"},
}

const (
	// available stock has had what is committed taken off already.
	available = "Available|Available (not editable)|Available qty|Available quantity|Available stock|Qty available|Quantity available|Free stock"
	// twoFaced is a threshold in some systems and an order's size in others.
	twoFaced = "Reorder quantity"
)
