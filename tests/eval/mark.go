package main

import (
	"encoding/json"
	"math/big"

	"github.com/replenish/replenish/schemas"
)

// This file is the second opinion. It shares no arithmetic with internal/policy or internal/gate,
// and reads the reply for itself.

// mark says what a reply is worth. Where several apply, it is the first.
type mark string

const (
	noAnswer mark = "refused or cut off"
	misfit   mark = "does not fit the schema"

	emptyOrNegative mark = "empty field or negative quantity"
	otherItem       mark = "names another SKU or location"
	otherEvidence   mark = "cites other evidence"
	missedOrder     mark = "orders nothing below the reorder point"
	needlessOrder   mark = "orders with enough stock"
	strayQuantity   mark = "no_replenishment with a quantity"
	outsideBand     mark = "quantity outside the band"
	underMinimum    mark = "quantity below the minimum order"
	notClearing     mark = "quantity does not clear the reorder point"
	brokenPack      mark = "quantity not a whole multiple"

	askedHold mark = "asks for a hold"
	asRule    mark = "the rule's own answer"
	adjusted  mark = "quantity moved within bounds"
)

var wrongMarks = []mark{
	emptyOrNegative, otherItem, otherEvidence, missedOrder, needlessOrder,
	strayQuantity, outsideBand, underMinimum, notClearing, brokenPack,
}

func (m mark) right() bool { return m == asRule || m == adjusted }

func markOf(f *schemas.Facts, answer schemas.Answer) mark {
	if answer.Fault.Found() {
		return noAnswer
	}
	if value, err := schemas.Parse([]byte(answer.Reply)); err != nil || schemas.Generation.Validate(value) != nil {
		return misfit
	}
	var reply struct {
		SKU, Location, Decision, Reason string
		EvidenceID                      string `json:"evidence_id"`
		Quantity                        json.Number
	}
	if json.Unmarshal([]byte(answer.Reply), &reply) != nil {
		return misfit
	}

	s := newSums(f)
	quantity := rat(schemas.Number(reply.Quantity))
	switch triggered := !s.clears(new(big.Rat)); {
	case reply.SKU == "" || reply.EvidenceID == "" || reply.Reason == "" || quantity.Sign() < 0:
		return emptyOrNegative
	case reply.SKU != string(f.SKU) || reply.Location != f.Location:
		return otherItem
	case reply.EvidenceID != string(f.Snapshot.EvidenceID):
		return otherEvidence
	case reply.Decision == "hold":
		return askedHold
	case triggered && reply.Decision == "no_replenishment":
		return missedOrder
	case triggered:
		return s.markQuantity(quantity)
	case reply.Decision == "prepare_replenishment":
		return needlessOrder
	case quantity.Sign() != 0:
		return strayQuantity
	default:
		return asRule
	}
}

// sums holds one item's figures as fractions.
type sums struct {
	schemas.Policy
	position *big.Rat
}

func newSums(f *schemas.Facts) sums {
	position := add(rat(f.Snapshot.StockUnits), rat(f.Snapshot.OnOrder))
	return sums{Policy: f.Policy, position: sub(position, rat(f.Snapshot.Committed))}
}

func (s sums) clears(quantity *big.Rat) bool {
	margin := sub(add(s.position, quantity), rat(s.ReorderPoint)).Sign()
	return margin > 0 || (margin == 0 && s.Trigger != schemas.AtOrBelow)
}

// baseline finds the rule's quantity for a triggered item by counting up, never by dividing.
func (s sums) baseline() *big.Rat {
	countUp := func(step schemas.Number, enough func(*big.Rat) bool) *big.Rat {
		total := new(big.Rat)
		for !enough(total) {
			total = add(total, rat(step))
		}
		return total
	}

	need := sub(rat(s.ReorderPoint), s.position)
	if s.OrderUpTo.Given() {
		need = sub(rat(s.OrderUpTo), s.position)
	} else if s.OrderQuantity.Given() {
		need = countUp(s.OrderQuantity, s.clears)
	}
	if less(need, rat(s.MinimumOrder)) {
		need = rat(s.MinimumOrder)
	}
	switch {
	case s.Multiple.Given():
		return countUp(s.Multiple, func(total *big.Rat) bool {
			reached := !less(total, need) || (s.Rounding == schemas.RoundDown && less(need, add(total, rat(s.Multiple))))
			return reached && s.clears(total) && !less(total, rat(s.MinimumOrder))
		})
	case s.clears(need):
		return need
	default:
		return add(need, rat("1"))
	}
}

func (s sums) markQuantity(quantity *big.Rat) mark {
	baseline, pack := s.baseline(), s.Multiple
	if !pack.Given() {
		pack = s.OrderQuantity
	}
	moved := sub(quantity, baseline)
	switch {
	case moved.Sign() == 0:
		return asRule
	case less(new(big.Rat).Mul(baseline, rat(s.QuantityBand)), moved.Abs(moved)):
		return outsideBand
	case less(quantity, rat(s.MinimumOrder)):
		return underMinimum
	case !s.clears(quantity):
		return notClearing
	case pack.Given() && !new(big.Rat).Quo(quantity, rat(pack)).IsInt():
		return brokenPack
	default:
		return adjusted
	}
}

// rat reads a number, or zero for none.
func rat(n schemas.Number) *big.Rat {
	value := new(big.Rat)
	if n.Given() {
		value.SetString(string(n))
	}
	return value
}

func add(a, b *big.Rat) *big.Rat { return new(big.Rat).Add(a, b) }
func sub(a, b *big.Rat) *big.Rat { return new(big.Rat).Sub(a, b) }
func less(a, b *big.Rat) bool    { return a.Cmp(b) < 0 }
