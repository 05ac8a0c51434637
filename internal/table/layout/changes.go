package layout

// The fields that only a policy file has: what replaces an item, and its promotions.
const (
	Successor   Field = "successor"
	Uplift      Field = "uplift"
	UpliftFrom  Field = "uplift_from"
	UpliftUntil Field = "uplift_until"
)

var changes = []Field{Successor, Uplift, UpliftFrom, UpliftUntil}

const upliftHeaders = "Uplift|Uplift %|Promotion uplift|Promotion uplift %|Promo uplift|Promo uplift %"

var changeRules = []Rule{
	{Field: Successor, Headers: "Successor|Successor SKU|Replaced by|Superseded by"},
	{Field: Uplift, Headers: upliftHeaders},
	{Field: UpliftFrom, Headers: "Uplift from|Uplift start|Promotion from|Promotion start|Promo from|Promo start|From|Start|Start date", If: upliftHeaders},
	{Field: UpliftUntil, Headers: "Uplift until|Uplift to|Uplift end|Promotion until|Promotion to|Promotion end|Promo until|Promo to|Promo end|Until|To|End|End date", If: upliftHeaders},
}
