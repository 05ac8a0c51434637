package policy_test

import (
	"flag"
	"math/big"
	"testing"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/schemas"
)

// TestMain fixes the cases. Give -rapid.seed and -rapid.checks to explore others.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "2000"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	m.Run()
}

// amount mixes whole numbers with decimals, and is small enough for values to coincide.
func amount(t *rapid.T, label string) decimal.Decimal {
	places := rapid.SampledFrom([]int32{0, 0, 0, 1, 2, 20}).Draw(t, label+" places")
	return decimal.New(rapid.Int64Range(0, 200).Draw(t, label), -places)
}

func optional(t *rapid.T, label string) schemas.Number {
	if rapid.Bool().Draw(t, "has "+label) {
		return schemas.NumberOf(amount(t, label))
	}
	return ""
}

func drawItem(t *rapid.T) (*schemas.Snapshot, levels) {
	point := amount(t, "reorder point")
	l := levels{
		ReorderPoint: schemas.NumberOf(point), MinimumOrder: optional(t, "minimum"), Multiple: optional(t, "multiple"),
		Trigger:  rapid.SampledFrom([]schemas.Trigger{"", schemas.Below, schemas.AtOrBelow}).Draw(t, "trigger"),
		Rounding: rapid.SampledFrom([]schemas.Rounding{"", schemas.RoundUp, schemas.RoundDown}).Draw(t, "rounding"),
	}
	if l.OrderQuantity = optional(t, "lot"); !l.OrderQuantity.Given() && rapid.Bool().Draw(t, "has level") {
		l.OrderUpTo = schemas.NumberOf(point.Add(amount(t, "level")))
	}
	require.NoError(t, policy.Validate(l))
	return &schemas.Snapshot{
		StockUnits: schemas.NumberOf(amount(t, "stock")), OnOrder: optional(t, "on order"), Committed: optional(t, "committed"),
	}, l
}

func wholeMultiple(quantity decimal.Decimal, of schemas.Number) bool {
	return of.Decimal().IsZero() || new(big.Rat).Quo(quantity.Rat(), of.Decimal().Rat()).IsInt()
}

// requireOrderable states what holds of any order, the rule's or a model's.
func requireOrderable(t *rapid.T, s schemas.Snapshot, l levels, quantity decimal.Decimal) {
	require.True(t, quantity.IsPositive())
	require.True(t, quantity.GreaterThanOrEqual(l.MinimumOrder.Decimal()), "the minimum")
	require.True(t, wholeMultiple(quantity, l.Multiple), "the multiple")

	s.OnOrder = schemas.NumberOf(s.OnOrder.Decimal().Add(quantity))
	after := policy.Position(&s)
	require.True(t, after.GreaterThanOrEqual(l.ReorderPoint.Decimal()), "the trigger")
	require.True(t, policy.Plan(after, l).Quantity.IsZero(), "a rerun with it on order")
}

func TestAnOrderSettlesTheItem(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, l := drawItem(t)
		position := policy.Position(s)
		if quantity := policy.Plan(position, l).Quantity; policy.Triggered(position, l) {
			requireOrderable(t, *s, l, quantity)
		} else {
			require.True(t, quantity.IsZero())
		}
	})
}

func TestAnOrderIsNoLargerThanItMustBe(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, l := drawItem(t)
		if l.Multiple.Decimal().IsPositive() {
			l.OrderQuantity = ""
		} else {
			l.MinimumOrder = ""
		}
		position, step := policy.Position(s), policy.Step(l)
		quantity := policy.Plan(position, l).Quantity
		if quantity.IsZero() || step.IsZero() {
			return
		}
		fewer := quantity.Sub(step)
		wouldDo := fewer.GreaterThanOrEqual(l.MinimumOrder.Decimal()) && !policy.Triggered(position.Add(fewer), l)
		switch gap := l.OrderUpTo.Decimal().Sub(position); {
		case l.OrderUpTo.Given() && l.Rounding == schemas.RoundDown:
			wouldDo = wouldDo && quantity.GreaterThan(gap)
		case l.OrderUpTo.Given():
			wouldDo = wouldDo && fewer.GreaterThanOrEqual(gap)
		}
		require.False(t, wouldDo, "%s would have done", fewer)
	})
}

func TestWhateverIsAllowedSettlesTheItem(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, l := drawItem(t)
		p := schemas.Policy{Levels: l, QuantityBand: rapid.SampledFrom([]schemas.Number{"0", "0.5", "1"}).Draw(t, "band")}
		position := policy.Position(s)
		baseline := policy.Plan(position, l).Quantity
		require.NoError(t, policy.Allows(baseline, position, p))

		packs := decimal.NewFromInt(rapid.Int64Range(-3, 3).Draw(t, "packs"))
		change := policy.Step(l).Mul(packs).Sub(optional(t, "less").Decimal())
		if quantity := baseline.Add(change); !change.IsZero() && policy.Allows(quantity, position, p) == nil {
			requireOrderable(t, *s, l, quantity)
			require.True(t, change.Abs().LessThanOrEqual(baseline.Mul(p.QuantityBand.Decimal())), "the band")
		}
	})
}
