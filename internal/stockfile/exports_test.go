package stockfile

import (
	"fmt"
	"slices"
	"strings"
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
`, []string{"W-1=-42 min 5 at_or_below", "W-2= untracked", "W-3= untracked", "W-4= !snapshot_invalid"}},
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
		"E-1 at Stores=10 +3 -4 position 12 min 15 moq 50 at_or_below", "E-2 at Stores=0 +0 -0 position 0",
		"E-3 at Stores=0 +0 -0 position 0 min 0 moq 10 at_or_below",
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
	{"plain", "Product,On hand,Min,Max,Sales forecast\nA,7,3,10,500\n", []string{"A=7 min 3 max 10"}},
	{"plain", "SKU,Qty,On PO,Reserved stock,Reorder qty\nA,7,3,1,12\n", []string{"A=7 +3 -1 lot 12"}},
	{"plain", "SKU,Qty,Status,Is active,Discontinued?,Track stock\nA,1,Backordered,yes,-,1\nB,1,end-of-life,yes,no,1\nC,1,,N,,1\nD,1,Active,,x,\nE,1,,,,FALSE\nF,1,,,soon,\n",
		[]string{"A=1", "B=1 discontinued", "C=1 discontinued", "D=1 discontinued", "E=1 untracked", "F=1 !snapshot_invalid"}},
	{"plain", "SKU,Batch,On hand,On order,Min\nA,1,2,6,9\nA,2,2,,9\nB,1,2,,9\nB,1,2,,9\nC,1,2,,9\nC,,2,,9\nD,1,2,6,9\nD,2,3,6,9\nE,1,2,,9\nE,Total,2,,9\n",
		[]string{"A=4 +6 min 9", "B= !evidence_conflict", "C= !evidence_conflict", "D= !evidence_conflict", "E= !evidence_conflict"}},

	{"Shopify inventory", "Handle,SKU,Committed,Available,On hand\ntee,'012,2,7,10\n", []string{"012=10 -3"}},
	{"Shopify inventory", "SKU,Incoming (not editable),On hand (current)\nT,2,7\n", []string{"T=7 +2"}},
	{"Shopify inventory by location", `Handle,Title,Option1 Name,Option1 Value,SKU,HS Code,COO,Warehouse,Sales Floor 2,Cost,Shelf,Buyer,Min
cap,Cap,Size,7,'04,650500,VN,8,not stocked,3.5,12,Kim,5
cap,Cap,Size,8,05,650500,VN,0,-1,3.5,12,Kim,5
`, []string{"04 at Warehouse=8 min 5", "04 at Sales Floor 2= min 5 untracked", "05 at Warehouse=0 min 5", "05 at Sales Floor 2=-1 min 5"}},
	{"Shopify products", `Handle,Title,Variant SKU,Variant Inventory Tracker,Variant Inventory Qty,Image Position,Status
rug,,RUG-2,shopify,2,,
rug,Rug,'001,shopify,1,1,archived
rug,,,,,2,
mat,Mat,MAT-1,,0,,active
mat,,MAT-2,shopify,4,,
`, []string{"RUG-2=2 discontinued", "001=1 discontinued", "MAT-1=0 untracked", "MAT-2=4"}},
	{"Shopify products", "Title,URL handle,Status,SKU,Inventory tracker,Inventory quantity\nRug,rug,Draft,R-1,shopify,3\n", []string{"R-1=3"}},
	{"WooCommerce products", `ID,SKU,Stock,Low stock amount,Parent
2,T-S,1,,id:1
1,,,6,
3,T-M,1,0,id:1
4,HAT,9,4,
5,HAT-S,2,,HAT
6,LOST,2,,id:99
`, []string{"T-S=1 min 6 at_or_below", "T-M=1 min 0 at_or_below", "HAT=9 min 4 at_or_below", "HAT-S=2 min 4 at_or_below", "LOST=2"}},
	{"WooCommerce products", "SKU,In stock?,Stock,Min\nA,1,4,4\n", []string{"A=4 min 4"}},
	{"Odoo quants", "Product,Location,Lot/Serial Number,Inventoried Quantity,Available Quantity,Counted Quantity\n[D] Desk,WH,1,4,3,0\n[D] Desk,WH,2,4,4,0\n", []string{"D at WH=8 -1"}},
	{"Odoo products", "Internal Reference,Product Type,Quantity On Hand,Incoming,Outgoing,Forecasted Quantity,Active\nD,Goods,4,5,2,7,True\nS,Service,0,0,0,0,True\nO,Goods,1,0,0,1,False\n",
		[]string{"D=4 +5 -2 position 7", "S=0 +0 -0 position 0 untracked", "O=1 +0 -0 position 1 discontinued"}},
	{"Odoo list", "Product,On Hand,Forecast,Min,Max,To Order\n[D] Desk,4,1,2,9,8\n", []string{"D=4 position 1 min 2 max 9"}},
	{"Odoo reordering rules", `Product,Forecast,Trigger,Multiple,Unit
A,1,Auto,Carton of 24,Units
B,1,Auto,Units,Units
C,1,Auto,Dozens,Units
D,1,Auto,Dozens,Dozens
E,1,Auto,Sack of 2.5 kg,kg
F,1,Auto,4-pack,Units
G,1,Auto,Pallet,Units
H,1,Auto,Carton of 24,Dozens
I,1,Auto,Sack of 25 kg,g
`, []string{
		"A= position 1 x24", "B= position 1", "C= position 1 x12", "D= position 1", "E= position 1 x2.5", "F= position 1 x4",
		"G= position 1 !policy_invalid", "H= position 1 !policy_invalid", "I= position 1 !policy_invalid",
	}},
	{"ERPNext Stock Projected Qty", "Item Code,Actual Qty,Requested Qty,Ordered Qty,Reserved Qty,Reserved for Production,Reorder Level,Reorder Qty\nE,9,1,2,3,4,5,0\n",
		[]string{"E=9 +3 -7 min 5 at_or_below"}},
	{"Amazon FBA inventory", "sku,afn-listing-exists,afn-fulfillable-quantity,afn-reserved-quantity\nA,Yes,0,3\nB,No,0,0\n", []string{"A=0", "B=0 untracked"}},
	{"Amazon restock inventory", "Merchant SKU,Inbound,Available,FC transfer,FC Processing,Customer Order,Working,Shipped,Recommended replenishment qty\nA,9,1,2,3,7,4,5,80\nB,0,,2,3,0,0,0,0\nC,0,1,,,0,0,0,0\n",
		[]string{"A=6 +9", "B= +0", "C=1 +0"}},
	{"Amazon restock inventory", "Merchant SKU,Available,Working,Shipped,Receiving\nA,1,2,3,4\n", []string{"A=1 +9"}},
	{"Zoho items", "Item Name,SKU,Item Type,Stock On Hand\nInk,A,Inventory,1\nPost,B,Sales and Purchases,0\nPen,C,Hardware,0\n", []string{"A=1", "B=0 untracked", "C=0"}},
	{"InvenTree parts", "IPN,Active,Virtual,In Stock,Variant Stock,Total Stock\nA,True,False,1,9,10\nB,False,False,1,0,1\nC,True,True,0,0,0\n", []string{"A=10", "B=1 discontinued", "C=0 untracked"}},
	{"InvenTree parts", "IPN,In Stock,Variant Stock,On Order,Building,Allocated to Build Orders,Required for Build Orders\nA,1,9,2,3,1,4\n", []string{"A=10 +5 -4"}},
	{"QuickBooks stock status", `,,,Reorder Pt (Min),On Hand,On Sales Order,For Assemblies,Available,Order,On PO,Reorder Qty,Next Deliv
,Assembly,,,,,,,,,,
,,K-1 (Kit (large)),5,9,2,1,6,,4,30,03/04/2027
,,Total Care (Shampoo),5,0,0,0,0,1,0,5,
,Total Assembly,,,9,2,1,6,,4,,
TOTAL,,,,9,2,1,6,,4,,
`, []string{"K-1=9 +4 -3 min 5", "Total Care=0 +0 -0 min 5"}},
	{"QuickBooks stock status", ",On Hand,On Sales Order,Available,On PO\nK-1 (Kit),2,3,-4,0\n", []string{"K-1=2 +0 -6"}},
	{"QuickBooks stock status", "Min,On Hand,On PO,\n5,,,Inventory\n5,2,1,K-1\u00a0(Kit)\n5,,,K-2 (Kit)\n5,2,1,Total Inventory\n", []string{"K-1=2 +1 min 5", "K-2= min 5"}},
	{"Odoo list", "Product,On Hand\n[D]\u00a0Desk,4\n[E]x,1\n", []string{"D=4", "[E]x=1"}},
	{"plain", "SKU,Qty,Active,Status\n-,pcs,,\nA,4,1.0,ＥＯＬ\nB,5,0.0,\nC,6,1.00,\n",
		[]string{"A=4 discontinued", "B=5 discontinued", "C=6"}},
	{"QuickBooks item listing", ",Item,Type,Quantity On Hand,Quantity On Sales Order,Quantity On Purchase Order,Reorder Pt (Min)\n,Bolt (M8),Inventory Part,4,1,2,9\n,Freight,Other Charge,0,0,0,\n",
		[]string{"Bolt (M8)=4 +2 -1 min 9", "Freight=0 +0 -0 untracked"}},
	{"Lightspeed R-Series items", "System ID,Custom SKU,Manufact. SKU,Item,Qty.,Reorder Point,Desired Inventory Level\n21,C-1,M,Cable,3,4,8\n22,,M,Cable,1,4,8\n",
		[]string{"C-1=3 min 4 max 8", "22=1 min 4 max 8"}},
	{"Lightspeed X-Series products", "sku,active,track_inventory,inventory_Old_Town,reorder_point_Old_Town,restock_level_Old_Town,inventory_Van\nA,1,1,2,5,3,7\nB,0,1,0,,,0\nC,1,0,,,,\n",
		[]string{"A at Old_Town=2 min 5 lot 3", "A at Van=7", "B at Old_Town=0 discontinued", "B at Van=0 discontinued", "C at Old_Town= untracked", "C at Van= untracked"}},
	{"SAP MB52", `Material,Plant,Storage Location,Batch,Unrestricted,Transit and Transfer,Quality Inspection,Blocked,Value in Transit
7,10,01,a,5,1,2,9,3
7,10,01,b,5,0,0,0,0
7,20,01,a,4,0,0,0,0
7,20,02,,3,0,0,0,0
,,,,,,,,3
`, []string{"7 at 10/01=10 +3", "7 at 20/01=4 +0", "7 at 02=3 +0"}},
}

func TestExports(t *testing.T) {
	for _, export := range exports {
		t.Run(export.layout, func(t *testing.T) {
			table := mustRead(t, export.text, Options{})
			assert.Equal(t, export.layout, table.Layout)
			assert.Equal(t, export.want, brief(t, table))
			assert.False(t, table.HasTime)
			if strings.Contains(export.text, `"`) {
				return
			}
			// Neither the separator nor the order of the columns matters, though Odoo heads groups in its first.
			var turned string
			for line := range strings.Lines(export.text) {
				cells := strings.Split(strings.TrimSuffix(line, "\n"), ",")
				if export.layout != "Odoo quants" {
					slices.Reverse(cells)
				}
				turned += strings.Join(cells, ";") + "\n"
			}
			assert.ElementsMatch(t, export.want, brief(t, mustRead(t, turned, Options{})))
		})
	}
}

func TestSaysWhichColumnsWereUsed(t *testing.T) {
	table := mustRead(t, "Item,Warehouse,Balance Qty,Opening Qty,Min\nE-1,Stores,8,100,5\n", Options{})
	assert.Equal(t, "[{sku Item} {location Warehouse} {stock_units Balance Qty} {reorder_point Min}]", fmt.Sprint(table.Columns))
	assert.Equal(t, []string{"Opening Qty"}, table.Unread)
	assert.Contains(t, table.Caveat, "leaves out items with no stock")
	assert.Equal(t, "Desk", mustRead(t, odooRules, Options{}).Snapshot(0).Name)
}

func TestLookalikesAreNotQuantities(t *testing.T) {
	for _, header := range []string{"In stock?", "Stock %", "Stock $", "On hand (new)", "Opening Stock"} {
		_, err := Read(t.Context(), saved(t, "SKU,"+header+"\nA,1\n"), Options{})
		assert.ErrorContains(t, err, "No column was recognised as the quantity on hand", header)
	}
}

func TestOwnLevelBesideTheSystems(t *testing.T) {
	const text = "SKU,In stock?,Stock,Low stock amount,Min\nA,1,4,2,9\n"
	_, err := Read(t.Context(), saved(t, text), Options{})
	assert.ErrorContains(t, err, `"Low stock amount" and "Min" could both be reorder_point`)
	assert.Equal(t, []string{"A=4 min 9"}, brief(t, mustRead(t, text, format(config.FileFormat{Columns: config.Columns{"reorder_point": {"Min"}}}))))
}

func TestRowsWithNothingToReadAreNotMissingASKU(t *testing.T) {
	table := mustRead(t, "Handle,Variant SKU,Variant Inventory Qty,Image Src\nrug,R,1,a.jpg\nrug,,,b.jpg\nmat,,4,\n", Options{})
	assert.Equal(t, []int{3}, table.Skipped)
	assert.Equal(t, []int{4}, table.NoSKU)
}

func TestALevelRepeatedAtEachWarehouse(t *testing.T) {
	const header = "Item ID,Item Name,SKU,Reorder Level,Warehouse Name,Stock On Hand\n"
	const shared = header + "1,Ink,A,9,N,4\n1,Ink,A,9,S,6\n"
	assert.True(t, mustRead(t, shared, Options{}).LevelsOfItem)
	assert.False(t, mustRead(t, header+"1,Ink,A,9,N,4\n2,Nib,B,9,S,6\n", Options{}).LevelsOfItem)
	assert.Equal(t, []string{"A=10 min 9"}, brief(t, mustRead(t, shared, Options{Total: true})))
}
