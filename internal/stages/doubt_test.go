package stages_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/source/sourcetest"
	"github.com/replenish/replenish/schemas"
)

// day is what a source says: for each SKU, its units and what is on order, or -1 for no such figure.
type day map[string][2]int

const shelf = 40

// usualDay has five items to order, and one with nothing on hand.
func usualDay(change func(n, units int) [2]int) day {
	d := day{}
	for n := range shelf {
		units := 30 + 3*n
		if n < 5 {
			units = n
		}
		if figures := change(n, units); figures[0] >= 0 {
			d[fmt.Sprint("S", n)] = figures
		}
	}
	return d
}

func asIs(_, units int) [2]int { return [2]int{units, 0} }

var badDays = map[string]struct {
	change func(n, units int) [2]int
	says   string
}{
	"empty":       {func(int, int) [2]int { return [2]int{-1} }, "lacks 40 of the 40 items"},
	"cut short":   {func(n, units int) [2]int { return [2]int{units - n/3*1000} }, "lacks 37 of the 40 items"},
	"zeros":       {func(n, units int) [2]int { return [2]int{units * (n / 38)} }, "nothing on hand for 37 of the 39 items"},
	"grams":       {func(n, units int) [2]int { return [2]int{(units - n/10) * 1000} }, "times as much"},
	"cases":       {func(_, units int) [2]int { return [2]int{units / 12} }, "about 1/1"},
	"no on-order": {func(_, units int) [2]int { return [2]int{units, -1} }, "quantity on order"},
}

// ways are the kinds of source. Each returns how to make it say something new.
var ways = map[string]func(*rig) func(day){
	"file": func(r *rig) func(day) {
		return func(d day) {
			header, rows := "sku,stock_units,on_order\n", ""
			for _, sku := range slices.Sorted(maps.Keys(d)) {
				if d[sku][1] < 0 {
					header, rows = "sku,stock_units\n", rows+fmt.Sprintf("%s,%d\n", sku, d[sku][0])
				} else {
					rows += fmt.Sprintf("%s,%d,%d\n", sku, d[sku][0], d[sku][1])
				}
			}
			r.export(header+rows, config.Flags{})
		}
	},
	"list":         func(r *rig) func(day) { return r.liveDays(true, false) },
	"list and get": func(r *rig) func(day) { return r.liveDays(true, true) },
	"get":          func(r *rig) func(day) { return r.liveDays(false, true) },
}

func (r *rig) liveDays(list, get bool) func(day) {
	var today day
	rows := func(only string) sourcetest.Answer {
		r.mu.Lock()
		defer r.mu.Unlock()
		var records []string
		for _, sku := range slices.Sorted(maps.Keys(today)) {
			if onOrder := fmt.Sprintf(`,"on_order":%d`, today[sku][1]); only == "" || only == sku {
				records = append(records, fmt.Sprintf(`{"sku":%q,"stock_units":%d%s}`, sku, today[sku][0], strings.TrimPrefix(onOrder, `,"on_order":-1`)))
			}
		}
		return sourcetest.Structured(`{"items":[` + strings.Join(records, ",") + `]}`)
	}
	r.server = &sourcetest.Server{Tools: map[string]sourcetest.Tool{
		"find": {Answer: func(call sourcetest.Call) sourcetest.Answer { return rows(call.Text("sku")) }},
	}}
	source := config.Source{URL: r.server.Start(r.t), AsOf: config.AsOfRead}
	if list {
		source.List = &config.Tool{Tool: "find", Args: "{}", Rows: ".items[]"}
	} else {
		source.Items = items(slices.Collect(maps.Keys(usualDay(asIs)))...)
	}
	if get {
		source.Get = &config.Tool{Tool: "find", Rows: ".items[]"}
	}
	r.config.Sources = map[schemas.SourceName]config.Source{erp: source}
	r.save(config.Flags{})
	return func(d day) {
		r.wait(time.Minute)
		r.mu.Lock()
		defer r.mu.Unlock()
		today = d
	}
}

func (r *rig) tally() map[schemas.Reason]int {
	counts := map[schemas.Reason]int{}
	for _, reason := range r.current() {
		counts[reason]++
	}
	return counts
}

var (
	usual      = map[schemas.Reason]int{schemas.BelowReorderPoint: 5, schemas.StockSufficient: shelf - 5}
	allSuspect = map[schemas.Reason]int{schemas.SourceSuspect: shelf}
)

func forEachBadDay(t *testing.T, test func(t *testing.T, r *rig, say func(day), bad day, says string)) {
	for way, open := range ways {
		for name, bad := range badDays {
			t.Run(way+"/"+name, func(t *testing.T) {
				t.Parallel()
				r := newRig(t)
				r.once.BatchSize = 15
				say := open(r)
				say(usualDay(asIs))
				r.sweep()
				require.Equal(t, usual, r.tally())
				test(t, r, say, usualDay(bad.change), bad.says)
				r.verified()
			})
		}
	}
}

func TestABadDayDecidesNothingAndEndsByItself(t *testing.T) {
	forEachBadDay(t, func(t *testing.T, r *rig, say func(day), bad day, says string) {
		say(bad)
		r.sweep()
		assert.Equal(t, allSuspect, r.tally())
		assert.Contains(t, r.decision("S7").Detail, says)

		// Neither a timer nor a signal for an item that looks as it did decides from the same day.
		r.restart()
		r.wait(time.Minute)
		r.timer()
		r.signal("S0")
		assert.Equal(t, allSuspect, r.tally())

		say(usualDay(asIs))
		r.timer()
		assert.Equal(t, usual, r.tally())
	})
}

func TestASignalIsTheFirstToMeetABadDay(t *testing.T) {
	forEachBadDay(t, func(t *testing.T, r *rig, say func(day), bad day, says string) {
		say(bad)
		r.signal("S20")
		assert.Equal(t, schemas.SourceSuspect, r.decision("S20").Reason)
		assert.Contains(t, r.decision("S20").Detail, says)
	})
}

func TestConfirmingABadDayMakesItTheNewNormal(t *testing.T) {
	forEachBadDay(t, func(t *testing.T, r *rig, say func(day), bad day, _ string) {
		if len(bad) == 0 {
			return // an empty source has nothing to decide
		}
		say(bad)
		r.sweep()
		r.once.Confirm = true
		r.sweep()
		confirmed := r.tally()
		assert.Zero(t, confirmed[schemas.SourceSuspect])
		assert.Equal(t, shelf-len(bad), confirmed[schemas.ItemMissing])

		r.once.Confirm = false
		say(bad)
		r.sweep()
		r.timer()
		assert.Equal(t, confirmed, r.tally())
	})
}

func TestOrdinaryNewsIsBelieved(t *testing.T) {
	for way, open := range ways {
		t.Run(way, func(t *testing.T) {
			t.Parallel()
			r := newRig(t)
			r.once.BatchSize, r.config.Policy.OrderUpTo = shelf, "200"
			say := open(r)
			say(usualDay(asIs))
			r.sweep()

			// A webhook names half the shop, and all of those have sold out.
			say(usualDay(func(n, units int) [2]int { return [2]int{units * (n % 2)} }))
			var soldOut []string
			for n := 0; n < shelf; n += 2 {
				soldOut = append(soldOut, fmt.Sprint("S", n))
			}
			r.signal(soldOut...)
			assert.Zero(t, r.tally()[schemas.SourceSuspect])

			// Everything runs low, and then one delivery fills every shelf.
			r.once.Confirm = true
			say(usualDay(func(int, int) [2]int { return [2]int{4} }))
			r.sweep()
			r.once.Confirm = false
			say(usualDay(func(int, int) [2]int { return [2]int{200} }))
			r.sweep()
			assert.Equal(t, map[schemas.Reason]int{schemas.StockSufficient: shelf}, r.tally())
		})
	}
}

func TestAnUnknownSKUIsNotAbsentFromASourceThatHasLostEverything(t *testing.T) {
	r := newRig(t)
	say := r.liveDays(true, true)
	say(usualDay(asIs))
	r.sweep()
	say(day{})
	r.signal("NEW-1")
	assert.Equal(t, schemas.SourceSuspect, r.current()["NEW-1"])

	say(usualDay(asIs))
	r.timer()
	assert.NotContains(t, r.current(), "NEW-1")
}

func TestAFirstListingThatIsEmptyIsAFailure(t *testing.T) {
	r := newRig(t)
	r.liveDays(true, false)(day{})
	assert.Contains(t, r.sweep().Failure.Detail, "empty")
}

func TestTheWrongFileLeavesNoItemsBehind(t *testing.T) {
	r := newRig(t)
	r.export("sku,stock_units\nA,4\nB,50\n", config.Flags{})
	r.sweep()
	r.export("sku,stock_units\nX,1\nY,1\nZ,1\n", config.Flags{})
	r.sweep()
	assert.Equal(t, map[schemas.Reason]int{schemas.SourceSuspect: 5}, r.tally())
	r.export("sku,stock_units\nA,3\nB,50\n", config.Flags{})
	r.sweep()
	assert.Equal(t, reasons{"A": schemas.BelowReorderPoint, "B": schemas.StockSufficient}, r.current())
}

func TestATotalThatHasLostAWarehouseIsHeld(t *testing.T) {
	r, total := newRig(t), config.Flags{Scope: config.ScopeTotal}
	r.export("sku,location,stock_units\nA,n,2\nA,s,90\nB,n,50\nB,s,0\nC,n,1\n", total)
	r.sweep()
	r.export("sku,location,stock_units\nA,n,2\nA,s,80\nB,n,50\nC,n,1\n", total)
	r.sweep()
	assert.Zero(t, r.tally()[schemas.SourceSuspect], "one row going is not the warehouse going")

	r.export("sku,location,stock_units\nA,n,2\nB,n,50\nC,n,1\n", total)
	r.sweep()
	assert.Equal(t, reasons{"A": schemas.SourceSuspect, "B": schemas.StockSufficient, "C": schemas.BelowReorderPoint}, r.current())
	assert.Contains(t, r.decision("A").Detail, "no row for s")
	r.verified()
}

func TestAFreshCopyOfAReplacedExportKeepsItsFirstTime(t *testing.T) {
	r := newRig(t)
	const monday, tuesday = "sku,stock_units\nA,4\n", "sku,stock_units\nA,90\n"
	r.export(monday, config.Flags{})
	r.sweep()
	first := r.decision("A").Snapshot.AsOf
	r.export(monday, config.Flags{})
	r.sweep()
	assert.True(t, r.decision("A").Snapshot.AsOf.After(first), "nothing was sold, so the new export is the same")

	r.export(tuesday, config.Flags{})
	r.signal("A")
	r.export(monday, config.Flags{})
	for _, read := range []func(){func() { r.signal("A") }, func() { r.sweep() }} {
		read()
		assert.Equal(t, schemas.SourceSuspect, r.decision("A").Reason)
		assert.Equal(t, first, r.decision("A").Snapshot.AsOf)
	}

	r.once.Confirm = true
	r.sweep()
	r.signal("A")
	assert.Equal(t, schemas.BelowReorderPoint, r.decision("A").Reason)
	r.verified()
}

func TestAPartIsReadBesideTheSourcesOwnFile(t *testing.T) {
	r := newRig(t)
	settings := r.export("sku,stock_units\nA,4\nB,\nC,50\n", config.Flags{})
	r.sweep()
	r.wait(time.Second)
	settings.Part = &config.Export{File: r.file("part.csv", "sku,stock_units\nA,70\n"), AsOf: config.AsOfSaved}
	require.NoError(t, r.Ledger.SaveSettings(r.ctx, settings))
	r.once = schemas.Once{Partial: true, Part: true}
	r.sweep()
	assert.Equal(t, reasons{"A": schemas.StockSufficient, "B": schemas.QuantityMissing, "C": schemas.StockSufficient}, r.current())

	r.wait(time.Second)
	r.file("stock.csv", "sku,stock_units\nA,69\nB,2\nC,50\n")
	r.timer()
	assert.Equal(t, schemas.BelowReorderPoint, r.decision("B").Reason)
}

func TestRowsThatHaveAgedInAListingAreReadAgain(t *testing.T) {
	r := newRig(t)
	say := r.liveDays(true, true)
	say(day{"A": {4}})
	plan := r.plan()
	say(day{"A": {40}})
	r.wait(20 * time.Minute)
	r.finish(r.fetch(schemas.Batch{Occasion: schemas.BySweep, Slice: &plan.Slices[0]}), holder)
	assert.Equal(t, reasons{"A": schemas.StockSufficient}, r.current())
}

func TestASignalThatLooksOrdinaryMeetsABadDayToo(t *testing.T) {
	// S0 had nothing and S4 had 4. Both have had a delivery, which the bad day hides.
	for name, change := range map[string]func(n, units int) [2]int{
		"zeros": func(int, int) [2]int { return [2]int{0} },
		"cases": func(n, units int) [2]int { return [2]int{max(units, 60*(4/(n+1))) / 12} },
	} {
		for _, sku := range []string{"S0", "S3"} {
			t.Run(name+"/"+sku, func(t *testing.T) {
				r := newRig(t)
				say := r.liveDays(true, true)
				say(usualDay(asIs))
				r.sweep()
				say(usualDay(change))
				r.signal(sku)
				assert.Equal(t, schemas.SourceSuspect, r.current()[sku])
			})
		}
	}
}

func TestSignalsForOrdinaryNewsShareOneSample(t *testing.T) {
	r := newRig(t)
	say := r.liveDays(true, true)
	say(usualDay(asIs))
	r.sweep()
	calls := func(do func()) int {
		before := len(r.server.Calls("tools/call"))
		do()
		return len(r.server.Calls("tools/call")) - before
	}
	assert.Equal(t, 1, calls(func() { r.signal("S20") }), "nothing is new")
	say(usualDay(func(_, units int) [2]int { return [2]int{units + 1} }))
	assert.Equal(t, 2+20, calls(func() { r.signal("S20"); r.signal("S21") }))
}

func TestDeliveriesAndSellOutsDoNotHideAChangeOfUnit(t *testing.T) {
	for name, change := range map[string]func(n, units int) [2]int{
		"cases, with deliveries": func(n, units int) [2]int { return [2]int{units * (1 + 5*(n%6/5)) / 12} },
		"grams, with sell-outs":  func(n, units int) [2]int { return [2]int{units * 1000 * min(1, (n+1)%6)} },
	} {
		r := newRig(t)
		say := ways["file"](r)
		say(usualDay(asIs))
		r.sweep()
		say(usualDay(change))
		r.sweep()
		assert.Equal(t, allSuspect, r.tally(), name)
	}
}

func TestAColumnThatAFileHasLostHoldsEveryItem(t *testing.T) {
	for _, column := range []string{"on_order", "committed"} {
		r := newRig(t)
		r.export("sku,stock_units,"+column+"\nA,4,60\nB,2,\n", config.Flags{})
		r.sweep()
		r.export("sku,stock_units\nA,5\nB,1\n", config.Flags{})
		r.sweep()
		assert.Equal(t, map[schemas.Reason]int{schemas.SourceSuspect: 2}, r.tally(), column)
	}
}

func TestAWarehouseThatTakesEveryOrderWithItHoldsAllItsTotals(t *testing.T) {
	r, total := newRig(t), config.Flags{Scope: config.ScopeTotal}
	const header = "sku,location,stock_units,on_order\n"
	r.export(header+"A,n,2,\nA,s,1,60\nB,n,2,\nB,s,90,\nC,n,1,\n", total)
	r.sweep()
	r.export(header+"A,n,2,\nB,n,2,\nC,n,1,\nNEW,n,0,\n", total)
	r.sweep()
	assert.Equal(t, reasons{"A": schemas.SourceSuspect, "B": schemas.SourceSuspect, "C": schemas.BelowReorderPoint, "NEW": schemas.SourceSuspect}, r.current())
}

func TestASourceThatWasNeverReadIsNotBelievedToBeEmpty(t *testing.T) {
	for _, way := range []string{"file", "list", "list and get"} {
		r := newRig(t)
		ways[way](r)(day{})
		r.signal("NEW-1")
		assert.Equal(t, reasons{"NEW-1": schemas.SourceSuspect}, r.current(), way)
	}
}

func TestFiguresThatAreNotBelievedGiveNoPosition(t *testing.T) {
	r := newRig(t)
	say := ways["file"](r)
	say(usualDay(asIs))
	r.sweep()
	say(usualDay(badDays["grams"].change))
	r.sweep()
	standings, err := r.Ledger.Standings(r.ctx, erp, items("S20"))
	require.NoError(t, err)
	assert.Empty(t, standings[items("S20")[0]].Position)
	assert.Equal(t, schemas.Number("88000"), r.decision("S20").Snapshot.StockUnits, "the record keeps what was read")
}

// paged makes the source a listing of these pages of rows. An empty page fails.
func (r *rig) paged(pages *[]string) {
	r.once.BatchSize = 1
	r.live(config.Source{AsOf: config.AsOfRead, List: &config.Tool{Tool: "list"}}, map[string]sourcetest.Tool{"list": {Answer: func(call sourcetest.Call) sourcetest.Answer {
		n, next := len(call.Text("cursor")), ""
		if (*pages)[n] == "" {
			return sourcetest.ToolError("the database is locked")
		}
		if n+1 < len(*pages) {
			next = strings.Repeat("x", n+1)
		}
		return sourcetest.Structured(fmt.Sprintf(`{"items":[%s],"next_cursor":%q}`, (*pages)[n], next))
	}}})
}

func rowsOf(from, to, units int) string {
	var rows []string
	for n := from; n < to; n++ {
		rows = append(rows, fmt.Sprintf(`{"sku":"S%d","stock_units":%d}`, n, units))
	}
	return strings.Join(rows, ",")
}

func TestAListingThatBreaksOffEarlyCannotShowThatItsZerosAreNews(t *testing.T) {
	r, pages := newRig(t), []string{rowsOf(0, 3, 50), rowsOf(3, 20, 50)}
	r.paged(&pages)
	r.sweep()
	pages = []string{rowsOf(0, 3, 45), ""}
	r.sweep()
	assert.Equal(t, schemas.StockSufficient, r.current()["S0"])
	pages = []string{rowsOf(0, 3, 0), ""}
	r.sweep()
	assert.Equal(t, schemas.SourceSuspect, r.current()["S0"])
}

func TestNeitherRowOfAnItemThatIsListedTwiceIsAReading(t *testing.T) {
	r, pages := newRig(t), []string{rowsOf(0, 1, 4), rowsOf(1, 2, 50)}
	r.paged(&pages)
	r.sweep()
	pages = []string{rowsOf(0, 1, 99), rowsOf(1, 2, 50), rowsOf(0, 1, 4)}
	run := r.sweep().Run
	standings, err := r.Ledger.Standings(r.ctx, erp, items("S0"))
	require.NoError(t, err)
	assert.Equal(t, schemas.EvidenceConflict, standings[items("S0")[0]].Reason)
	assert.Equal(t, schemas.Number("4"), standings[items("S0")[0]].Last.OnHand)
	assert.Len(t, r.decisionsOf(run), 2)
	assert.Equal(t, 4, r.verified())
}

func TestABinThatEmptiesIsNoLostWarehouse(t *testing.T) {
	r, total, rest := newRig(t), config.Flags{Scope: config.ScopeTotal}, "sku,location,stock_units\n"
	for n := range 20 {
		rest += fmt.Sprintf("S%d,main,5\n", n)
	}
	r.export(rest+"S0,bin 1,9\nS1,annex,9\nS2,annex,9\n", total)
	r.sweep()
	r.export(rest, total)
	r.sweep()
	assert.Equal(t, map[schemas.Reason]int{schemas.BelowReorderPoint: 18, schemas.SourceSuspect: 2}, r.tally())
	assert.Equal(t, schemas.BelowReorderPoint, r.decision("S0").Reason)
}
