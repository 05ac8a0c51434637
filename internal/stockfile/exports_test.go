package stockfile

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/replenish/replenish/internal/config"
)

const odooRules = `Product,Warehouse,Location,On Hand,Forecast,Min Quantity,Max Quantity,Multiple Quantity,Trigger
[D-1] Desk,Main,WH/Stock,10,-2,5,20,4,Auto
Lamp,Main,WH/Stock,3,3,0,0,0,Manual
`

// exports have a row for each of their layout's traps.
var exports = []struct {
	layout, text string
	want         []string
}{
	{"Shopify inventory", `Handle,Title,SKU,Location,Incoming (not editable),Unavailable (not editable),Committed (not editable),Available (not editable),On hand (current),On hand (new)
tee,Tee,T-1,Shop,5,1,2,7,10,99
tee,Tee,T-1,Depot,not stocked,not stocked,not stocked,not stocked,Not stocked,
cap,Cap,,Shop,0,0,0,1,1,
`, []string{"T-1 at Shop=10 +5 -3", "T-1 at Depot= untracked"}},
	{"Shopify inventory", "Handle,SKU,Incoming,Unavailable,Committed,Available,On hand\ntee,T-1,5,1,2,7,10\n", []string{"T-1=10 +5 -3"}},
	{"Shopify inventory", "Handle,SKU,Incoming,Unavailable,Committed,Available\ntee,T-1,5,1,2,7\n", []string{"T-1=7 +5"}},
	{"WooCommerce products", `ID,Type,SKU,Name,In stock?,Stock,Low stock amount,Position
1,simple,W-1,Mug,1,'-42,5,0
2,simple,W-2,Card,1,,,1
3,variation,W-3,Red mug,1,parent,,2
4,simple,W-4,Pen,1,-,,3
`, []string{"W-1=-42 min 5", "W-2= untracked", "W-3= untracked", "W-4= !snapshot_invalid"}},
	{"Odoo quants", `Product,Location,Lot/Serial Number,Quantity,Reserved Quantity,Incoming Date
[D-1] Desk (3),,,12.5,3,
[D-1] Desk,WH/Stock,L1,4,1,2020-01-01 10:00:00
[D-1] Desk,WH/Shelf,L1,2,0,2020-01-01 10:00:00
[D-1] Desk,WH/Stock,L2,6.5,2,2020-02-01 10:00:00
`, []string{"D-1 at WH/Stock=10.5 -3", "D-1 at WH/Shelf=2 -0"}},
	{"Odoo reordering rules", odooRules,
		[]string{"D-1 at WH/Stock=10 position -2 min 5 max 20 x4", "Lamp at WH/Stock=3 position 3 min 0 max 0 x0"}},
	{"ERPNext Stock Projected Qty", `Item Code,Item Name,Description,Warehouse,Actual Qty,Planned Qty,Requested Qty,Ordered Qty,Reserved Qty,Projected Qty,Reorder Level,Reorder Qty
E-1,Bolt,A bolt,Stores,10,1,2,3,4,12,15,50
E-2,Nut,A nut,Stores,0,0,0,0,0,0,0,0
E-3,Pin,A pin,Stores,0,0,0,0,0,0,0,10
Total,,,,10,1,2,3,4,12,15,60
`, []string{
		"E-1 at Stores=10 +3 -4 position 12 min 15 lot 50 at_or_below", "E-2 at Stores=0 +0 -0 position 0",
		"E-3 at Stores=0 +0 -0 position 0 min 0 lot 10 at_or_below",
	}},
	{"ERPNext Stock Balance", "Item,Item Name,Warehouse,Balance Qty,Opening Qty,Reserved Stock\nE-1,Bolt,Stores,8,100,2\n", []string{"E-1 at Stores=8 -2"}},
	{"Amazon FBA inventory", "sku\tproduct-name\tafn-fulfillable-quantity\tafn-total-quantity\tafn-inbound-working-quantity\tafn-inbound-shipped-quantity\tafn-inbound-receiving-quantity\n" +
		"A-1\t\"Big\" pan\t4\t10\t1\t2\t3\nA-2\t\"Deluxe pan\t5\t5\t0\t0\t0\nA-3\tPan 12\"\t6\t6\t0\t0\t\n",
		[]string{"A-1=4 +6", "A-2=5 +0", "A-3=6 +0"}},
	{"Square item library", `Token,Item Name,SKU,Archived,Enabled High St.,Current Quantity High St.,New Quantity High St.,Stock Alert Count High St.,Enabled Van,Current Quantity Van
a,Tea,S-1,N,Y,3,99,5,N,
b,Jam,S-2,Y,Y,0,,,Y,2
`, []string{"S-1 at High St.=3 min 5", "S-1 at Van= untracked", "S-2 at High St.=0 discontinued", "S-2 at Van=2 discontinued"}},
	{"Zoho items", "Item ID,Item Name,SKU,Part Number,Status,Opening Stock,Stock On Hand,Reorder Point,Vendor\n1,Ink,Z-1,p,Active,100,4,10,Acme\n2,Nib,Z-2,q,Inactive,5,0,,\n",
		[]string{"Z-1=4 min 10", "Z-2=0 discontinued"}},
	{"InvenTree parts", "ID,Name,IPN,In Stock,On Order,Minimum Stock\n1,Resistor,R-1,40.0,100.0,50.0\n2,Wire,,1,0,0\n", []string{"R-1=40 +100 min 50"}},
	{"Northwind products", "ProductID,ProductName,SupplierID,QuantityPerUnit,UnitsInStock,UnitsOnOrder,ReorderLevel,Discontinued\n1,Tea,2,10 boxes,3,4,5,1\n",
		[]string{"1=3 +4 min 5 discontinued"}},
	{"WideWorldImporters holdings", "StockItemID,QuantityOnHand,BinLocation,LastStocktakeQuantity,ReorderLevel,TargetStockLevel\n1,3,L-1,99,20,100\n", []string{"1=3 min 20 max 100"}},
	{"Odoo quants", "Internal Reference,Product,Location,Quantity,Reserved Quantity\nD-1,Desk,WH,4,1\n", []string{"D-1 at WH=4 -1"}},
	{"plain", "SKU,Available,Reserved\nA,7,3\n", []string{"A=7"}},
	{"plain", "SKU,Available,Reserved,On hand\nA,7,3,10\n", []string{"A=10 -3"}},
	{"plain", "Product,On hand,Min,Max,Forecast\nA,7,3,10,500\n", []string{"A=7 min 3 max 10"}},
}

func TestExports(t *testing.T) {
	for _, export := range exports {
		t.Run(export.layout, func(t *testing.T) {
			table := mustRead(t, export.text, Options{})
			assert.Equal(t, export.layout, table.Layout)
			assert.Equal(t, export.want, brief(t, table))
			assert.False(t, table.HasTime)
		})
	}
}

func TestSaysWhichColumnsWereUsed(t *testing.T) {
	table := mustRead(t, "Item,Warehouse,Balance Qty,Opening Qty,Min\nE-1,Stores,8,100,5\n", Options{})
	assert.Equal(t, []Column{{"sku", "Item"}, {"location", "Warehouse"}, {"stock_units", "Balance Qty"}, {"reorder_point", "Min"}}, table.Columns)
	assert.Equal(t, []string{"Opening Qty"}, table.Unread)
	assert.Contains(t, table.Caveat, "leaves out items with no stock")
	assert.Equal(t, "Desk", mustRead(t, odooRules, Options{}).Snapshot(0).Name)
}

func TestLookalikesAreNotQuantities(t *testing.T) {
	for _, header := range []string{"In stock?", "Stock %", "Stock $", "On hand (new)", "Opening Stock"} {
		_, err := Read(t.Context(), saved(t, "SKU,"+header+"\nA,1\n"), Options{})
		assert.ErrorContains(t, err, "no column was recognised as the quantity on hand", header)
	}
}

func TestOwnLevelBesideTheSystems(t *testing.T) {
	const text = "SKU,In stock?,Stock,Low stock amount,Min\nA,1,4,2,9\n"
	_, err := Read(t.Context(), saved(t, text), Options{})
	assert.ErrorContains(t, err, `"Low stock amount" and "Min" could both be reorder_point`)
	assert.Equal(t, []string{"A=4 min 9"}, brief(t, mustRead(t, text, format(config.FileFormat{Columns: config.Columns{"reorder_point": {"Min"}}}))))
}
