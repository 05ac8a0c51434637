package simulation

import "math/big"

// This file is the planner's arithmetic, written again from its description, in fractions.

func exact(text string) *big.Rat {
	n := new(big.Rat)
	if text != "" {
		n.SetString(text)
	}
	return n
}

func sum(a, b *big.Rat) *big.Rat        { return new(big.Rat).Add(a, b) }
func difference(a, b *big.Rat) *big.Rat { return new(big.Rat).Sub(a, b) }
func product(a, b *big.Rat) *big.Rat    { return new(big.Rat).Mul(a, b) }
func divides(step, n *big.Rat) bool     { return new(big.Rat).Quo(n, step).IsInt() }

// plan is an item's position and levels.
type plan struct {
	values
	position *big.Rat
	// gap is how far the position is under the reorder point.
	gap *big.Rat
}

func planOf(v values) plan {
	position := difference(sum(exact(v.stock), exact(v.onOrder)), exact(v.committed))
	return plan{v, position, difference(exact(v.point), position)}
}

// clearedBy reports whether the item would no longer be triggered after an order.
func (p plan) clearedBy(order *big.Rat) bool {
	over := order.Cmp(p.gap)
	return over > 0 || (over == 0 && !p.inclusive)
}

func (p plan) triggered() bool { return !p.clearedBy(new(big.Rat)) }

// baseline is the rule's own quantity. It counts packs one by one, where the product divides.
func (p plan) baseline() *big.Rat {
	if !p.triggered() {
		return new(big.Rat)
	}
	need, minimum, pack := p.gap, exact(p.minimum), exact(p.multiple)
	if p.upTo != "" {
		need = difference(exact(p.upTo), p.position)
	} else if p.lot != "" {
		for need = exact(p.lot); !p.clearedBy(need); {
			need = sum(need, exact(p.lot))
		}
	}
	if need.Cmp(minimum) < 0 {
		need = minimum
	}
	if pack.Sign() == 0 {
		if !p.clearedBy(need) {
			return sum(need, big.NewRat(1, 1))
		}
		return need
	}
	for order := pack; ; order = sum(order, pack) {
		rounded := order.Cmp(need) >= 0 || (p.roundDown && sum(order, pack).Cmp(need) > 0)
		if rounded && p.clearedBy(order) && order.Cmp(minimum) >= 0 {
			return order
		}
	}
}

// allows reports whether a model may order this much: within half of the baseline, in whole packs
// or else whole lots, and no less than the minimum or than clears the trigger.
func (p plan) allows(order *big.Rat) bool {
	baseline, step := p.baseline(), exact(p.multiple)
	if step.Sign() == 0 {
		step = exact(p.lot)
	}
	inBand := order.Cmp(product(baseline, big.NewRat(1, 2))) >= 0 && order.Cmp(product(baseline, big.NewRat(3, 2))) <= 0
	return order.Cmp(baseline) == 0 ||
		(inBand && p.clearedBy(order) && order.Cmp(exact(p.minimum)) >= 0 && (step.Sign() == 0 || divides(step, order)))
}
