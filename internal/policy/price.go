package policy

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/shopspring/decimal"
	"golang.org/x/text/currency"

	"github.com/replenish/replenish/schemas"
)

// Price is what some units of an item cost. A case's price is kept as it was given, since a twelfth of it
// may have no exact decimal.
type Price struct {
	Cost schemas.Number
	// Per is how many units Cost buys. It is not supplied for one.
	Per      schemas.Number
	Currency string
}

// pricePlaces is where a share of a pack's price is rounded, if it has to be.
const pricePlaces = 6

// PriceOf gives an item's price. Its Cost is not supplied if it has none: an export writes 0 for that.
func PriceOf(levels *schemas.Levels) Price {
	switch priced := func(n schemas.Number) bool { return n.Given() && n != "0" }; {
	case priced(levels.PurchaseUnitCost) && priced(levels.PurchaseUnitSize):
		return Price{levels.PurchaseUnitCost, levels.PurchaseUnitSize, levels.Currency}
	case priced(levels.UnitCost):
		return Price{Cost: levels.UnitCost, Currency: levels.Currency}
	}
	return Price{}
}

// Of is what a quantity costs, if both are known.
func (p Price) Of(quantity schemas.Number) schemas.Number {
	if !p.Cost.Given() || !quantity.Given() {
		return ""
	}
	value := p.Cost.Decimal().Mul(quantity.Decimal())
	if p.Per.Given() {
		value = value.DivRound(p.Per.Decimal(), max(pricePlaces, -value.Exponent()))
	}
	return schemas.NumberOf(value)
}

// Buys is how many units an amount pays for.
func (p Price) Buys(amount decimal.Decimal) decimal.Decimal {
	return amount.Mul(cmp.Or(p.Per, "1").Decimal()).Div(p.Cost.Decimal())
}

// signs name one currency each. A dollar or a crown may be any of several.
var signs = map[string]string{"€": "EUR", "£": "GBP", "US$": "USD"}

// CurrencyOf names the currency of a cost as it was written. That is the usual one, such as its
// supplier's, if it names none, or has a sign that the usual one has too.
func CurrencyOf(written, usual string) string {
	if written == "" || written == usual {
		return usual
	}
	if unit, err := currency.ParseISO(usual); err == nil && strings.TrimSuffix(written, ".") == narrowSign(unit) {
		return usual
	}
	if unit, err := currency.ParseISO(written); err == nil {
		if usual == narrowSign(unit) {
			return usual
		}
		return unit.String()
	}
	return cmp.Or(signs[written], written)
}

func narrowSign(unit currency.Unit) string { return fmt.Sprint(currency.NarrowSymbol(unit)) }
