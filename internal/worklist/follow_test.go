package worklist_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/internal/worklist/worklisttest"
	"github.com/replenish/replenish/schemas"
)

// follow plays readings, each "on hand,on order,committed,position" with any left blank, past takes
// of some quantities. It gives what has been seen of each: "!" if it closed, "?" if it is unconfirmed.
func follow(quantities, readings string, asOf time.Time) string {
	now := worklisttest.Start
	var takes []ledger.Take
	for i, quantity := range strings.Fields(quantities) {
		takes = append(takes, ledger.Take{
			ID: ledger.TakeID(i), Quantity: schemas.Number(quantity), Seen: "0", MadeAt: now, Due: now.Add(schemas.Day), ClosesAt: ledger.Never,
		})
	}
	var m worklist.Movement
	for _, reading := range strings.Fields(readings) {
		n := strings.Split(reading+",,,", ",")
		m = worklist.Movement{Before: m.After, Carried: m.Carry(), After: ledger.Reading{
			Decision: 1, AsOf: asOf, OnHand: schemas.Number(n[0]), OnOrder: schemas.Number(n[1]), Committed: schemas.Number(n[2]), Position: schemas.Number(n[3]),
		}}
		var open []ledger.Take
		for _, take := range takes {
			if take.Open(now) {
				open = append(open, take)
			}
		}
		for _, take := range worklist.Follow(open, m, now) {
			takes[take.ID] = take
		}
	}
	return seenOf(takes, now)
}

func seenOf(takes []ledger.Take, now time.Time) string {
	var seen []string
	for _, take := range takes {
		seen = append(seen, fmt.Sprint(take.Seen, map[bool]string{true: "!"}[!take.Open(now)], map[bool]string{true: "?"}[take.Unconfirmed]))
	}
	return strings.Join(seen, " ")
}

func TestWhatReadingsShowOfTakes(t *testing.T) {
	for _, c := range []struct{ name, takes, readings, want string }{
		{"on order", "95", "5,0 4,95", "95!"},
		{"delivered between readings", "95", "5,0 100,0", "95!"},
		{"rounded up by the supplier", "95", "5,0 5,100", "95!"},
		{"sales", "95", "5,0 3,0 0,0", "0"},
		{"a stray unit on order", "95", "5,0 5,1", "1"},
		{"a returned unit", "81", "19,0 20,0 18,0", "1"},
		{"in parts", "95", "5,0 5,60 65,0 65,35", "95!"},
		{"fractions", "0.3", "0,0 0,0.1 0,0.3", "0.3!"},
		{"customers' orders cancelled", "95", "5,0,90 5,0,0", "0"},
		{"back orders filled", "30", "-10,0 20,0", "30!"},

		{"on order and then on hand is seen once", "50 50", "5,0 5,50 55,0", "50! 0"},
		{"the exact take before the oldest", "108 12", "0,0 0,12", "0 12!"},
		{"else the oldest", "108 12", "0,0 0,13", "13 0"},
		{"two as one rise", "12 108", "0,0 0,120", "12! 108!"},
		{"one rise runs on into the next take", "12 108", "0,0 20,0", "12! 8"},
		{"an exact rise leaves the others certain", "50 30", "5,60 5,110", "50! 0"},

		{"hidden by an older order's arrival", "50", "30,60 20,50", "0?"},
		{"doubt outlasts the delivery", "50", "30,60 20,50 0,50 50,0", "0?"},
		{"on-order too small to hold it", "50", "30,60 20,49", "0"},
		{"on-order unchanged", "50", "30,60 20,60", "0"},
		{"room for only one", "30 50", "30,60 20,50", "0 0?"},
		{"doubt ends when it shows after all", "50", "30,60 20,50 20,100", "50!"},
		{"a certain take is served before a doubtful one", "50 70", "30,60 20,50 85,50", "0? 65"},
		{"a jump on hand", "95", "5,0 5000,0", "0?"},
		{"a jump on order", "12 20", "5,0 5,1000", "0? 0?"},

		{"no on-order column, less a day's sales", "95", "5 3 96", "93"},
		{"only a position", "95", ",,,5 ,,,98", "93"},
		{"a position, and then the delivery", "50 50", "5,,,5 5,,,55 55,,,55", "50! 0"},
		{"a position freed by a cancelled sale", "95", ",,90,5 ,,0,95", "0"},
		{"on-order goes and returns", "50", "0,60 0 0 0,60", "0"},
		{"it returns with the take", "50", "0,60 0 0,110", "50!"},
		{"an older order arrives while it is gone", "50", "0,60 0 60 60,0", "0"},
		{"blank means none", "50 40", "0 0,50 50 50,40", "50! 40!"},
		{"sales hid some of the order that left a blank", "50", "5,60 55 40,50", "50!"},
		{"the order that left a blank was cancelled", "50", "5,60 5 5,50", "50!"},
		{"it is back, or the take is as large", "60", "5,60 5 5,60", "0?"},
		{"it has come, or the take has, less sales", "50", "5,60 5 45", "0?"},
		{"a first reading", "50", "5,50", "0"},
	} {
		assert.Equal(t, c.want, follow(c.takes, c.readings, worklisttest.Start), c.name)
	}
}

func TestStockCountedBeforeATakeDoesNotShowIt(t *testing.T) {
	for readings, want := range map[string]string{"5,0 15,0": "0", "30,60 20,50": "0", "5,0 5,50": "0?", "5,0 55,0": "0?"} {
		assert.Equal(t, want, follow("50", readings, worklisttest.Start.Add(-time.Minute)), readings)
	}
}

func TestARiseMayBeOfATakeThatWasRecordedAfterTheCount(t *testing.T) {
	counted := worklisttest.Start
	for rise, want := range map[schemas.Number]string{"36": "0 0?", "19": "19! 0", "30": "19! 0?", "55": "19! 0?", "5": "5 0"} {
		takes := []ledger.Take{
			{Quantity: "19", Seen: "0", MadeAt: counted.Add(-schemas.Day), Due: counted.Add(schemas.Day), ClosesAt: ledger.Never},
			{Quantity: "36", Seen: "0", MadeAt: counted.Add(time.Hour), Due: counted.Add(schemas.Day), ClosesAt: ledger.Never},
		}
		m := worklist.Movement{Before: ledger.Reading{Decision: 1, OnHand: "0", OnOrder: "0"}, After: ledger.Reading{Decision: 2, AsOf: counted, OnHand: "0", OnOrder: rise}}
		now := counted.Add(2 * time.Hour)
		assert.Equal(t, want, seenOf(worklist.Follow(takes, m, now), now), rise)
	}
}
