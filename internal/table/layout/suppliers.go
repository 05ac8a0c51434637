package layout

// The fields of a supplier's terms.
const (
	MinimumValue     Field = "minimum_order_value"
	SupplierLeadTime Field = "lead_time"
	OrderDays        Field = "order_days"
	SupplierCurrency Field = "supplier_currency"
)

var terms = []Field{MinimumValue, SupplierLeadTime, OrderDays, SupplierCurrency}

// Suppliers is the purpose of a file with a row for each supplier, whose name stands where a SKU would.
// It is short and kept by hand, so its headers are not mapped.
var Suppliers = Purpose{
	fields: append([]Field{SKU}, terms...), needs: terms, layouts: []Layout{{Name: "plain"}},
	plain: []Rule{
		{Field: SKU, Headers: "Supplier|Supplier name|Vendor|Vendor name"},
		{Field: SKU, Headers: "Name|Company|Company name"},
		{Field: MinimumValue, Headers: "Minimum order value|Min order value|Minimum order amount|Min order amount|Minimum value|Min value|Minimum spend|Min spend|MOV"},
		{Field: MinimumValue, Headers: "Minimum order|Min order|Order minimum|Minimum"},
		{Field: SupplierLeadTime, Headers: "Lead time|Lead time days|Lead time in days|Lead days|Delivery time"},
		{Field: OrderDays, Headers: "Order days|Order day|Ordering days|Order on"},
		{Field: SupplierCurrency, Headers: "Currency|Currency code"},
	},
}
