package schemas

// Trigger says whether a position equal to the reorder point calls for an order.
type Trigger string

// The triggers.
const (
	Below     Trigger = "below"
	AtOrBelow Trigger = "at_or_below"
)

// Rounding is the direction in which an order is rounded to its multiple.
type Rounding string

// The roundings.
const (
	RoundUp   Rounding = "up"
	RoundDown Rounding = "down"
)

// Basis says what an item's orders are worked out from.
type Basis string

// The bases.
const (
	TypedLevels    Basis = "typed"
	ForecastLevels Basis = "forecast"
)

// Levels are the policy fields. Defaults, a stock row and a policy file may each give some.
type Levels struct {
	ReorderPoint  Number   `json:"reorder_point,omitempty"`
	OrderUpTo     Number   `json:"order_up_to,omitempty"`
	OrderQuantity Number   `json:"order_quantity,omitempty"`
	MinimumOrder  Number   `json:"minimum_order,omitempty"`
	Multiple      Number   `json:"multiple,omitempty"`
	Trigger       Trigger  `json:"trigger,omitempty"`
	Rounding      Rounding `json:"rounding,omitempty"`
	LeadTimeDays  Number   `json:"lead_time_days,omitempty"`
	DailyDemand   Number   `json:"daily_demand,omitempty"`
	ReviewDays    Number   `json:"review_days,omitempty"`
	ServiceLevel  Number   `json:"service_level,omitempty"`
	HoldingCost   Number   `json:"holding_cost,omitempty"`
	ShortageCost  Number   `json:"shortage_cost,omitempty"`
	Unmet         Unmet    `json:"unmet,omitempty"`
	Category      string   `json:"category,omitempty"`
	UnitCost      Number   `json:"unit_cost,omitempty"`
	Basis         Basis    `json:"levels,omitempty"`
	// ForecastProblem says why a Forecasting field was left out. It holds no item with typed levels.
	ForecastProblem string `json:"forecast_problem,omitempty"`

	SupplierCode     string `json:"supplier_code,omitempty"`
	UoM              string `json:"uom,omitempty"`
	Currency         string `json:"currency,omitempty"`
	PurchaseUnit     string `json:"purchase_unit,omitempty"`
	PurchaseUnitSize Number `json:"purchase_unit_size,omitempty"`
	PurchaseUnitCost Number `json:"purchase_unit_cost,omitempty"`
}

// PurchaseUnitHeaders name the column of purchase units, beside which some other headers are clear.
const PurchaseUnitHeaders = "Purchase unit|Purchase UoM|Purchasing unit|Purchase unit of measure|Order unit|Buying unit"

// Fields has a row for each field of Levels, in the same order, and all that reads, writes, layers
// or totals them goes by it. Stored records count on that order, so a new field goes last in both.
// `go generate ./schemas` then brings INVENTORY-v2 up to date.
var Fields = placed([]Field{
	{
		Name: "reorder_point", Kind: Units, Description: "Order when the position is below this.", Label: "reorder point", Confirmed: true,
		Headers: []string{
			"Reorder point|Reorder level|ROP|Min|Minimum|Min qty|Min quantity|Minimum quantity|Min stock|Minimum stock|Min level|Minimum level",
			"Reorder Pt|Reorder Pt (Min)|Reorder point (min)|Reorder at|Reorder threshold|Order point|Min stock level|Minimum stock level",
		},
	},
	{
		Name: "order_up_to", Kind: Units, Description: "The position to order up to.", Label: "order up to", Sizes: true, Confirmed: true,
		Headers: []string{
			"Order up to|Order up to level|Max|Maximum|Max qty|Max quantity|Maximum quantity|Max stock|Maximum stock|Max level|Maximum level|Target stock|Target stock level",
			"Max stock level|Maximum stock level",
		},
	},
	{
		Name: "order_quantity", Kind: Lot, Description: "A fixed lot size.", Label: "lots of", Sizes: true, Confirmed: true,
		Headers: []string{"Order quantity|Order qty|Reorder qty|Lot size|EOQ"},
	},
	{
		Name: "minimum_order", Kind: Lot, Description: "The smallest order.", Label: "minimum order", Confirmed: true,
		Headers: []string{"Minimum order|Min order|Minimum order quantity|Minimum order qty|Min order quantity|Min order qty|MOQ", "MOQ (cases)|MOQ (packs)|MOQ (purchase units)|Minimum order (cases)|Minimum order (packs)|Minimum order (purchase units)"},
	},
	{
		Name: "multiple", Kind: Lot, Description: "Orders are whole multiples of this.", Label: "multiples of", Confirmed: true,
		Headers: []string{"Multiple|Order multiple|Case pack", "Multiple (cases)|Multiple (packs)|Multiple (purchase units)"},
	},
	{
		Name: "trigger", Kind: Word, Words: words(Below, AtOrBelow), Description: "Whether a position equal to the reorder point calls for an order.", Confirmed: true,
		Headers: []string{"Trigger"},
	},
	{
		Name: "rounding", Kind: Word, Words: words(RoundUp, RoundDown), Description: "How an order is rounded to its multiple.", Confirmed: true,
		Headers: []string{"Rounding"},
	},
	{
		Name: "lead_time_days", Kind: Days, Description: "Days from order to delivery.", Label: "lead time in days", Total: Greatest,
		Headers: []string{"Lead time days|Lead time|Lead days"},
	},
	{
		Name: "daily_demand", Kind: Units, Description: "Units used a day.", Label: "daily demand", Total: Sum,
		Headers: []string{"Daily demand|Daily usage|Daily sales|Average daily demand|Average daily sales|Demand per day"},
	},
	{
		Name: "review_days", Kind: Days, Use: Forecasting, Description: "Days until the next chance to order.", Label: "days between reviews", Total: Greatest, Confirmed: true,
		Headers: []string{"Review days", "Review period|Review period days|Review interval"},
	},
	{
		Name: "service_level", Kind: Chance, Use: Forecasting, Description: "The chance of not running out in a review period, such as 0.95.", Label: "service level", Total: Greatest, Confirmed: true,
		Headers: []string{"Service level|Service level %", "Target service level|Target service level %"},
	},
	{
		Name: "holding_cost", Kind: Money, Use: Forecasting, Description: "The cost of holding a unit for a year.", Label: "holding cost", Total: Greatest, Confirmed: true,
		Headers: []string{"Holding cost"},
	},
	{
		Name: "shortage_cost", Kind: Money, Use: Forecasting, Description: "The cost of a unit of demand that finds no stock.", Label: "shortage cost", Total: Greatest, Confirmed: true,
		Headers: []string{"Shortage cost"},
	},
	{
		Name: "unmet", Kind: Word, Words: words(Lost, Backorder), Use: Forecasting, Description: "What becomes of demand that finds no stock.", Confirmed: true,
		Headers: []string{"Unmet"},
	},
	{
		Name: "category", Kind: Text, Use: Describing, Description: "Items of one category share their seasons.", Total: First,
		Headers: []string{"Category name", "Category|Product category|Item category|Categories", "Item group|Product group"},
	},
	{
		Name: "unit_cost", Kind: Money, Use: Describing, Description: "What one unit costs to buy.", Total: First,
		Headers: []string{"Unit cost|Cost per unit|Cost per item", "Cost price|Purchase price|Purchase cost", "Standard cost|Average cost|Avg cost", "Cost"},
	},
	{
		Name: "levels", Kind: Word, Words: words(TypedLevels, ForecastLevels), Use: Choosing, Description: "Whether orders follow the typed levels or a forecast of demand.", Confirmed: true,
		Headers: []string{"Levels"},
	},
	{Name: "forecast_problem", Kind: Text, Use: Forecasting, Description: "Why a field that only a forecast uses could not be read.", Total: First},
	{
		Name: "supplier_code", Kind: Text, Use: Describing, Description: "The supplier's own code for the item.", Total: First,
		Headers: []string{
			"Supplier SKU|Vendor SKU|Supplier item code|Vendor item code|Supplier product code|Vendor product code|Supplier's code|Their code",
			"Supplier part number|Vendor part number|Supplier part no|Vendor part no|Supplier item number|Vendor item number", "Supplier code",
		},
	},
	{
		Name: "uom", Kind: Text, Use: Describing, Description: "The unit that the stock is counted in, such as kg.", Total: First,
		Headers: []string{"Stock UoM|Stock unit|Base unit|Base unit of measure", "UoM|Unit of measure|Unit"},
	},
	{
		Name: "currency", Kind: Text, Use: Describing, Description: "The currency of the item's cost.", Total: First,
		Headers: []string{"Cost currency|Purchase currency", "Currency"},
	},
	{
		Name: "purchase_unit", Kind: Text, Description: "What the item is bought in, such as case of 12. Orders come to a whole number of them.", Label: "bought by the", Total: First,
		Headers: []string{PurchaseUnitHeaders},
	},
	{
		Name: "purchase_unit_size", Kind: Lot, Description: "How many of the stock's own unit a purchase unit holds.", Total: First,
		Headers: []string{"Purchase unit size|Units per purchase unit"},
	},
	{
		Name: "purchase_unit_cost", Kind: Money, Use: Describing, Description: "What one purchase unit costs. It replaces unit_cost.", Total: First,
		Headers: []string{"Purchase unit cost|Cost per purchase unit|Purchase unit price|Price per purchase unit", "Case cost|Cost per case|Pack cost|Cost per pack"},
	},
})

// FromForecast reports whether orders are worked out from demand: as the levels say, or else for want
// of a reorder point.
func (l *Levels) FromForecast() bool {
	return l.Basis == ForecastLevels || l.Basis == "" && !l.ReorderPoint.Given()
}

// InForce returns the levels without those that have no part in working out the item's order.
func (l *Levels) InForce() Levels {
	kept, forecast := *l, l.FromForecast()
	for _, field := range Fields {
		if field.Use == Describing || field.Use == Forecasting && !forecast {
			*field.In(&kept) = ""
		}
	}
	return kept
}
