package layout

import (
	"strings"

	"github.com/replenish/replenish/schemas"
)

// plain are the everyday names, which hold in every layout. A field takes the first of its rules that
// the file meets, and a flag takes them all.
var plain = append([]Rule{
	{Field: SKU, Headers: itemCode},
	{Field: SKU, Headers: itemName},
	{Field: SKU, Headers: "Item SKU|Product SKU|Seller SKU|Merchant SKU|Variant SKU"},
	{Field: Location, Headers: "Location|Location name|Location code|Location ID|Warehouse|Warehouse name|Warehouse code"},
	{Field: Location, Headers: "Site|Store|Depot|Branch"},
	{Field: Lot, Headers: "Lot|Lot number|Lot no|Lot code|Lot/Serial Number|Batch|Batch number|Batch no|Batch code"},
	{Field: Lot, Headers: "Serial number|Serial no"},

	{Field: StockUnits, Headers: onHand},
	{Field: StockUnits, Headers: available, Net: true},
	{Field: StockUnits, Headers: inventory},
	{Field: OnOrder, Headers: counted("On order|Incoming|Inbound|On PO|On purchase order|In transit|Due in") + "|Open PO qty|Open PO quantity"},
	{Field: Committed, Headers: counted("Committed|Reserved|Allocated|On sales order|On SO|Outgoing|Due out")},
	// A column called Position is as often a shelf or a sort order.
	{Field: Position, Headers: "Inventory position"},

	{Field: AsOf, Headers: "As of|As of date|As of time|As at|Observed at|Snapshot time|Snapshot date"},
	{Field: EvidenceID, Headers: "evidence_id"},
	{Field: Name, Headers: "Name|Item name|Product name"},
	{Field: Name, Headers: "Description|Item description|Product description|Title|Item|Product"},
	{Field: Supplier, Headers: "Supplier|Supplier name|Vendor|Vendor name"},
	{Field: Supplier, Headers: "Preferred supplier|Preferred vendor|Pref Vendor"},
	{Field: Note, Headers: "Note|Notes"},
	{Field: Note, Headers: "Comment|Comments|Remarks"},

	{Field: Discontinued, Headers: asked("Discontinued|Inactive|Archived|Obsolete|Disabled"), Words: statuses().with(Discontinued, yes).with("", no)},
	{Field: Discontinued, Headers: asked("Active"), Words: statuses().with(Discontinued, no).with("", yes), Asks: true},
	{Field: Discontinued, Headers: status, Words: statuses(), Asks: true},
	{Field: Untracked, Headers: asked("Untracked"), Words: wordsFor(Untracked, yes, no)},
	{Field: Untracked, Headers: asked("Track inventory|Track stock|Inventory tracked|Manage stock|Maintain stock|Stockable"), Words: wordsFor(Untracked, no, yes), Asks: true},
}, append(policyRules(), Rule{
	// By itself, a pack's size may be that of what is sold.
	Field: "purchase_unit_size", Headers: "Pack size|Case size|Units per case|Units per pack|Conversion factor", If: schemas.PurchaseUnitHeaders,
})...)

func policyRules() (rules []Rule) {
	for _, field := range schemas.Fields {
		for _, headers := range field.Headers {
			rules = append(rules, Rule{Field: Field(field.Name), Headers: headers})
		}
	}
	return rules
}

const (
	itemCode = "SKU|SKU code|Item code|Item number|Item no|Product code|Stock code|Part number|Part no|Article number|Internal reference"
	itemName = "Item|Item ID|Product|Product ID|Code|Part|Article"
	onHand   = "stock_units|On hand|On hand qty|On hand quantity|Qty on hand|Quantity on hand|Stock on hand|Units on hand|QOH|SOH|" +
		"Qty|Quantity|Stock|Stock qty|Stock quantity|Stock level|In stock|Qty in stock|Quantity in stock|Units in stock|Current stock|Current quantity"
	available = "Available|Available (not editable)|Available qty|Available quantity|Available stock|Qty available|Quantity available|Free stock|" +
		"Available for sale|Free to use|Free to use quantity"
	inventory = "Inventory qty|Inventory quantity|Inventory count|Inventory level|Inventory on hand|Physical stock"
	status    = "Status|Item status|Product status|Part status|SKU status|Stock status|Inventory status|Active status|Lifecycle|Lifecycle status"
	// twoFaced is a threshold in some systems and an order's size in others.
	twoFaced = "Reorder quantity"

	yes = "1|true|t|yes|y|x|wahr|ja|vrai|oui|verdadero|sí"
	no  = "0|false|f|no|n|falsch|nein|faux|non|falso"
)

// statuses are the words that say whether an item is still ordered. One that could go either way,
// such as Clearance or On hold, is left out so that the user is asked.
func statuses() Words {
	return Words{}.
		with(Discontinued, "Discontinued|Inactive|Not active|Deactivated|Disabled|Archived|Obsolete|Retired|Delisted|Withdrawn|Deleted|"+
			"EOL|End of life|Phased out|Do not order|Do not reorder|No longer stocked|No longer sold|No longer available").
		with(Untracked, "Untracked|Not tracked|Not stocked|Non-stock").
		with("", "|Active|Current|Live|Enabled|In use|New|Normal|Regular|Standard|Seasonal|Approved|Released|Published|Draft|Unlisted|"+
			"Available|Stocked|In stock|Low|Low stock|Critical|Out|Out of stock|No stock|Sold out|Overstock|Overstocked|OK|Good|Sufficient|"+
			"Backorder|Backordered|On backorder|Preorder|On order|Ordered|Order|Order now|Reorder|Reorder now|Needs reorder|Restock|"+
			"Reorder needed|Reorder required|Below min|Below minimum|Running low|Limited stock|Awaiting stock|In transit|Coming soon|On sale")
}

// counted adds the ways of saying that each of a list is a quantity.
func counted(list string) string {
	return spelled(list, "_|_ qty|_ quantity|_ units|_ stock|Qty _|Quantity _|Units _|Stock _")
}

// asked adds the ways of saying that each of a list is a yes or a no.
func asked(list string) string { return spelled(list, "_|_?|Is _|Is _?") }

func spelled(list, forms string) string {
	var all []string
	for name := range strings.SplitSeq(list, "|") {
		all = append(all, strings.ReplaceAll(forms, "_", name))
	}
	return strings.Join(all, "|")
}
