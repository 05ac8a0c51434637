package layout

import "slices"

var (
	notStocked = Words{"notstocked": Untracked}
	// orNothing is for a further part of the stock, which unlike the first may be left blank.
	orNothing = Words{"": ""}

	shopifySKU = Rule{Field: SKU, Headers: "SKU|Variant SKU", Spelling: guarded}

	odoo = []Rule{
		{Field: SKU, Headers: "default_code|Product/Internal Reference"},
		{Field: SKU, Headers: odooProduct, Unless: itemCode + "|default_code|Product/Internal Reference", Spelling: bracketed},
		{Field: Location, Headers: "Location"},
		{Field: StockUnits, Headers: "On Hand|Quantity On Hand|On Hand Quantity|Quantity|Inventoried Quantity|qty_available"},
		{Field: Available, Headers: "Available Quantity|Available|Free To Use Quantity|Free To Use"},
		{Field: Position, Headers: "Forecast|" + odooForecast},
		{Field: ReorderPoint, Headers: "Reordering Min Qty|Reordering Rules/Min Quantity"},
		{Field: OrderUpTo, Headers: "Reordering Max Qty|Reordering Rules/Max Quantity"},
		{Field: Multiple, Headers: odooMultiple, Packs: true},
		{Field: Unit, Headers: "Unit|Unit of Measure|UoM", If: odooMultiple},
		{Field: Trigger, Headers: "Trigger", Words: Words{"auto": "", "manual": ""}},
		{Field: Untracked, Headers: "Product Type", Words: wordsFor(Untracked, "Service|Consumable|Combo", anyOther)},
		{Field: Category, Headers: "Product Category|Product/Product Category|categ_id"},
		{Field: UnitCost, Headers: "Cost|Product/Cost|standard_price"},
	}
)

const (
	odooProduct  = "Product|Product Variant|Display Name"
	odooForecast = "Forecasted Quantity|Forecast Quantity|Forecasted|virtual_available"
	odooMultiple = "Multiple Quantity|Multiple|Replenishment Multiple"
	odooHarmless = "To Order|Reordering Rules|Purchased|Activity State"

	quickBooksStatus = "Pref Vendor|Reorder Pt (Min)|Reorder Pt|For Assemblies|Next Deliv|Sales/Week"
	quickBooksItem   = "Item|Product/Service|Product/Service Name"
	sapLocation      = "Storage Location|SLoc|Stor. Location|Stor. Loc."
	sapStock         = "Unrestricted|Unrestr.|Unrestricted Stock|Unrestricted Use|Unrestricted-Use Stock"
	amazonInbound    = "Inbound|inbound-quantity"
)

var layouts = []Layout{
	{
		Name: "Shopify products",
		Marks: []string{
			"Variant Inventory Qty", "Variant SKU + Handle|Variant Inventory Tracker",
			"URL handle|Handle + SKU + Inventory quantity|Inventory tracker",
		},
		Columns: []Rule{
			shopifySKU,
			{Field: Group, Headers: "Handle|URL handle"},
			{Field: StockUnits, Headers: "Variant Inventory Qty|Inventory quantity"},
			{Field: Name, Headers: "Title", Inherited: true},
			{Field: Supplier, Headers: "Vendor", Inherited: true},
			{Field: Discontinued, Headers: "Status", Words: statuses(), Asks: true, Inherited: true},
			{Field: Untracked, Headers: "Variant Inventory Tracker|Inventory tracker", Words: wordsFor(Untracked, "", anyOther)},
			{Field: Category, Headers: "Type", Inherited: true},
			{Field: Category, Headers: "Product Category", Inherited: true},
			{Field: UnitCost, Headers: "Cost per item|Variant Cost"},
		},
		Lacking: "Shopify leaves quantities out of this export when a store has several locations, so export its inventory instead.",
	},
	{
		Name:  "Shopify inventory",
		Marks: []string{"Handle + SKU + On hand (current)|On hand|Available (not editable)|Available", "SKU + On hand (current)|Available (not editable)"},
		Columns: []Rule{
			shopifySKU,
			{Field: Name, Headers: "Title"},
			{Field: StockUnits, Headers: "On hand (current)|On hand", Words: notStocked},
			{Field: StockUnits, Headers: "Available (not editable)|Available", Unless: "On hand (current)|On hand", Words: notStocked, Net: true},
			{Field: OnOrder, Headers: "Incoming (not editable)|Incoming", Words: notStocked},
			{Field: Committed, Headers: "Committed (not editable)|Committed", Words: notStocked},
			{Field: Committed, Headers: "Unavailable (not editable)|Unavailable", Words: notStocked},
			{Field: Available, Headers: "Available (not editable)|Available", Words: notStocked},
		},
	},
	{
		Name: "Lightspeed X-Series products",
		Marks: []string{
			"sku + inventory_* + reorder_point_*|restock_level_*|outlet_tax_*|supply_price",
			"sku + inventory_* + handle + track_inventory|active|retail_price",
		},
		Columns: []Rule{
			{Field: StockUnits, Headers: "inventory_*"},
			{Field: ReorderPoint, Headers: "reorder_point_*|min_quantity_*"},
			{Field: OrderUpTo, Headers: "max_quantity_*"},
			{Field: OrderQuantity, Headers: "restock_level_*|reorder_quantity_*"},
			{Field: Category, Headers: "product_category|product_type|type"},
			{Field: UnitCost, Headers: "supply_price"},
		},
	},
	{
		Name:  "Shopify inventory by location",
		Marks: []string{"Handle + SKU + Title|Option1 Name|Option1 Value|HS Code|COO", "SKU + Option1 Value + COO"},
		Columns: []Rule{
			shopifySKU,
			{Field: Name, Headers: "Title"},
			{Field: StockUnits, Headers: "*", Unless: "Location", Words: notStocked, Net: true},
		},
		Harmless: "Handle|Option1 Name|Option1 Value|Option2 Name|Option2 Value|Option3 Name|Option3 Value|HS Code|COO|On hand (new)",
	},
	{
		Name:  "WooCommerce products",
		Marks: []string{"SKU + Stock + In stock?|Low stock amount|Backorders allowed?", "ID + Type + SKU + Stock + Parent|Published|Regular price"},
		Columns: []Rule{
			{Field: StockUnits, Headers: "Stock", Words: Words{"": Untracked, "parent": Untracked}},
			{Field: ReorderPoint, Headers: "Low stock amount", AtLevel: true, Inherited: true},
			{Field: Parent, Headers: "Parent"},
			{Field: Category, Headers: "Categories", Inherited: true},
			{Field: UnitCost, Headers: "Cost of goods", Inherited: true},
			{Field: RowID, Headers: "ID", If: "Parent"},
		},
	},
	{
		Name: "Odoo reordering rules",
		Marks: []string{
			"Product + Min Quantity + Max Quantity + Forecast|Trigger|Multiple Quantity|To Order|Route",
			"Product + Forecast + Trigger",
		},
		Columns: odoo, Harmless: odooHarmless, Headings: Counted,
	},
	{
		Name: "Odoo quants",
		Marks: []string{
			"Product + Location + Quantity + Lot/Serial Number|Reserved Quantity|Available Quantity",
			"Product + Location + Lot/Serial Number",
			"Inventoried Quantity",
		},
		Columns: odoo, Harmless: odooHarmless, Headings: Counted, Lots: true,
	},
	{
		Name: "Odoo products",
		Marks: []string{
			"Internal Reference + Forecast|Free To Use Quantity|Free To Use|Reordering Min Qty|" + odooForecast,
			"Internal Reference + Quantity On Hand", "Quantity On Hand + Forecasted Quantity", "default_code + qty_available|virtual_available",
		},
		Columns: odoo, Harmless: odooHarmless, Headings: Counted,
	},
	{
		Name:  "Odoo list",
		Marks: []string{odooProduct}, Spelled: true,
		Columns: odoo, Harmless: odooHarmless, Headings: Counted,
	},
	{
		Name: "ERPNext Stock Projected Qty",
		Marks: []string{
			"Item Code|Item + Actual Qty + Projected Qty|Ordered Qty|Reserved Qty|Reorder Level",
			"Item Code + Projected Qty + Warehouse + Reorder Level|Shortage Qty|UOM",
		},
		Columns: slices.Concat([]Rule{
			{Field: StockUnits, Headers: "Actual Qty"},
			{Field: OnOrder, Headers: "Ordered Qty"},
			{Field: Committed, Headers: "Reserved Qty"},
			{Field: Position, Headers: "Projected Qty"},
			{Field: ReorderPoint, Headers: "Reorder Level", AtLevel: true},
			// ERPNext orders this or the shortfall, whichever is more.
			{Field: MinimumOrder, Headers: "Reorder Qty"},
		},
			partsOf("Projected Qty", OnOrder, "Planned Qty", "Requested Qty"),
			partsOf("Projected Qty", Committed, "Reserved for Production", "Reserved for Production Plan", "Reserved for Sub Contracting", "Reserved for POS Transactions"),
		),
		ZeroIsNoRule: true,
	},
	{
		Name:  "ERPNext Stock Balance",
		Marks: []string{"Item + Warehouse + Balance Qty"},
		Columns: []Rule{
			{Field: StockUnits, Headers: "Balance Qty"},
			{Field: Committed, Headers: "Reserved Stock"},
			{Field: UnitCost, Headers: "Valuation Rate"},
		},
		Caveat: "This report leaves out items with no stock, which are the most urgent. Export Stock Projected Qty instead.",
	},
	{
		Name:  "Amazon FBA inventory",
		Marks: []string{"sku|seller-sku + afn-fulfillable-quantity"},
		Columns: []Rule{
			{Field: StockUnits, Headers: "afn-fulfillable-quantity", Net: true},
			{Field: OnOrder, Headers: "afn-inbound-working-quantity"},
			{Field: OnOrder, Headers: "afn-inbound-shipped-quantity"},
			{Field: OnOrder, Headers: "afn-inbound-receiving-quantity"},
			{Field: Untracked, Headers: "afn-listing-exists", Words: wordsFor(Untracked, no, yes)},
		},
		Harmless: "afn-reserved-quantity|afn-reserved-future-supply",
		Caveat:   "Amazon's report can be 4 hours older than the moment it was downloaded.",
	},
	{
		Name:  "Amazon restock inventory",
		Marks: []string{"Merchant SKU + Available", "SKU + Available + FC transfer|FC Processing|FNSKU"},
		Columns: slices.Concat([]Rule{
			{Field: SKU, Headers: "Merchant SKU"},
			{Field: StockUnits, Headers: "Available", Net: true},
			{Field: StockUnits, Headers: "FC transfer|Reserved FC Transfer", Words: orNothing},
			{Field: StockUnits, Headers: "FC Processing|Reserved FC Processing", Words: orNothing},
			{Field: OnOrder, Headers: amazonInbound},
			{Field: Supplier, Headers: "Supplier", Words: Words{"unassigned": ""}},
			{Field: Untracked, Headers: "Fulfilled by", Words: wordsFor(Untracked, "Merchant|Seller", anyOther)},
		},
			partsOf(amazonInbound, OnOrder, "Working|inbound-working", "Shipped|inbound-shipped", "Receiving|inbound-received"),
		),
		Harmless: "Customer Order|Reserved Customer Order|Total Reserved Quantity|Unfulfillable",
	},
	{
		Name:  "Square item library",
		Marks: []string{"SKU + Current Quantity * + Archived|Token|Stock Alert Count *"},
		Columns: []Rule{
			{Field: StockUnits, Headers: "Current Quantity *"},
			{Field: ReorderPoint, Headers: "Stock Alert Count *"},
			{Field: Category, Headers: "Reporting Category"},
			{Field: Category, Headers: "Categories|Category"},
			{Field: UnitCost, Headers: "Default Unit Cost"},
			{Field: Untracked, Headers: "Enabled *", Words: wordsFor(Untracked, no, yes)},
		},
		Harmless: "Stock Alert Enabled *|New Quantity *",
	},
	{
		Name: "Zoho items",
		Marks: []string{
			"SKU + Stock On Hand + Item Type",
			"SKU + Item Name + Stock On Hand + Opening Stock|Item ID|Track Inventory",
			"SKU + Item Name + Stock On Hand + Status + Vendor|Reorder Point",
		},
		Columns: []Rule{
			{Field: StockUnits, Headers: "Stock On Hand"},
			{Field: Available, Headers: "Available for Sale"},
			{Field: Name, Headers: "Item Name"},
			{Field: ReorderPoint, Headers: "Reorder Level|Reorder Point", OfItem: true},
			{Field: UnitCost, Headers: "Purchase Price|Purchase Rate"},
			{Field: Untracked, Headers: "Item Type", Words: wordsFor(Untracked, "Sales|Purchases|Sales and Purchases|Service|Non-inventory", anyOther)},
			{Field: Untracked, Headers: "Product Type", Words: wordsFor(Untracked, "Service", anyOther)},
		},
	},
	{
		Name:  "InvenTree parts",
		Marks: []string{"IPN + In Stock|Total Stock|Minimum Stock"},
		Columns: []Rule{
			{Field: SKU, Headers: "IPN"},
			// Its variants' stock counts towards a template's minimum.
			{Field: StockUnits, Headers: "Total Stock|In Stock"},
			{Field: StockUnits, Headers: "Variant Stock", Unless: "Total Stock", Words: orNothing},
			{Field: OnOrder, Headers: "On Order|Ordering"},
			{Field: OnOrder, Headers: "Building|In Production"},
			// What is required includes what is allocated.
			{Field: Committed, Headers: "Required for Sales Orders|Allocated to Sales Orders"},
			{Field: Committed, Headers: "Required for Build Orders|Allocated to Build Orders"},
			{Field: Untracked, Headers: "Virtual", Words: wordsFor(Untracked, yes, no)},
		},
		Harmless: "Unallocated Stock|Purchaseable|Scheduled to Build",
	},
	{
		Name: "QuickBooks item listing",
		Marks: []string{
			quickBooksItem + " + Type + Quantity On Hand|Qty On Hand",
			quickBooksItem + " + Type + On Hand + Reorder Pt (Min)|Preferred Vendor",
			"Product/Service|Product/Service Name + Quantity On Hand|Qty On Hand",
		},
		Columns: []Rule{
			{Field: SKU, Headers: quickBooksItem, Unless: itemCode},
			{Field: Name, Headers: "Description|Sales Description|" + quickBooksItem, Unless: "Name|Item name|Product name"},
			{Field: Committed, Headers: "Quantity On Sales Order"},
			{Field: Committed, Headers: "Quantity For Assemblies|For Assemblies"},
			{Field: Untracked, Headers: "Type", Words: wordsFor(Untracked,
				"Service|Non-inventory|Non-inventory Part|Other Charge|Subtotal|Group|Bundle|Discount|Payment|Sales Tax Item|Sales Tax Group|Fixed Asset", anyOther)},
		},
	},
	{
		Name: "QuickBooks stock status",
		Marks: []string{
			unnamed + " + On Hand|Available + On PO|On Sales Order|" + quickBooksStatus,
			"Item + On Hand|Available + " + quickBooksStatus,
		},
		Columns: []Rule{
			{Field: SKU, Headers: "Item|" + unnamed, Unless: itemCode, Spelling: described},
			{Field: Committed, Headers: "On Sales Order"},
			{Field: Committed, Headers: "For Assemblies"},
			{Field: Available, Headers: "Available"},
		},
		// Reorder Qty is QuickBooks' own suggestion for today.
		Harmless: "Reorder Qty|Order",
		Headings: Outlined,
	},
	{
		Name:  "Lightspeed R-Series items",
		Marks: []string{"Custom SKU", "System ID + Manufact. SKU|UPC|EAN|Item"},
		Columns: []Rule{
			{Field: SKU, Headers: "Custom SKU"},
			{Field: SKU, Headers: "System ID"},
			{Field: OrderUpTo, Headers: "Desired Inventory Level|Desired Inventory"},
			{Field: UnitCost, Headers: "Default Cost"},
		},
	},
	{
		Name:  "SAP MB52",
		Marks: []string{"Material|Material Number + " + sapStock},
		Columns: []Rule{
			{Field: SKU, Headers: "Material|Material Number"},
			{Field: Name, Headers: "Material Description"},
			{Field: Category, Headers: "Material Group|Matl Group"},
			{Field: Location, Headers: sapLocation + "|Plant|Plnt"},
			{Field: Site, Headers: "Plant|Plnt"},
			{Field: StockUnits, Headers: sapStock},
			// These will be usable with no new order.
			{Field: OnOrder, Headers: "Transit and Transfer|Transit/Transf."},
			{Field: OnOrder, Headers: "Stock in Transit", Unless: "Transit and Transfer|Transit/Transf."},
			{Field: OnOrder, Headers: "Stock in Transfer|In transfer (plant)", Unless: "Transit and Transfer|Transit/Transf."},
			{Field: OnOrder, Headers: "Quality Inspection|In Quality Insp."},
		},
		Harmless: "Blocked|Blocked Stock|Restricted-Use Stock|Returns",
		Lots:     true,
	},
	{
		Name:  "Northwind products",
		Marks: []string{"ProductID + UnitsInStock"},
		Columns: []Rule{
			{Field: Supplier, Headers: "Supplier|SupplierID"},
			{Field: Category, Headers: "CategoryName|Category|CategoryID"},
		},
	},
	{
		Name:  "WideWorldImporters holdings",
		Marks: []string{"StockItemID + QuantityOnHand|TargetStockLevel"},
		Columns: []Rule{
			{Field: SKU, Headers: "StockItemID"},
			{Field: UnitCost, Headers: "LastCostPrice"},
		},
	},
	{Name: "plain"},
}

// partsOf reads the columns that a system's own total includes, when the file lacks that total.
func partsOf(total string, field Field, parts ...string) (rules []Rule) {
	for _, part := range parts {
		rules = append(rules, Rule{Field: field, Headers: part, Unless: total})
	}
	return rules
}
