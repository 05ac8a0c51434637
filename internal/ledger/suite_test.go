package ledger

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/schemas"
)

const erp schemas.SourceName = "erp"

var noon = time.Date(2026, 10, 12, 12, 0, 0, 123456789, time.UTC)

// place is where an empty ledger can be made.
type place struct{ dir, address string }

func (p place) open(t *testing.T) *Ledger {
	t.Helper()
	l, err := Open(t.Context(), p.dir, p.address)
	require.NoError(t, err)
	t.Cleanup(func() { _ = l.Close() })
	return l
}

// fixture is an open ledger with one source.
type fixture struct {
	*Ledger
	*testing.T
	place place
	ctx   context.Context
}

// runSuite is what both databases must pass.
func runSuite(t *testing.T, newPlace func(*testing.T) place) {
	t.Run("many open a new ledger at once", func(t *testing.T) { openAtOnce(t, newPlace(t)) })
	t.Run("a released ledger opens with its takes", func(t *testing.T) { releasedTakes(t, newPlace(t)) })
	for name, test := range map[string]func(fixture){
		"a newer schema is refused":          newerSchema,
		"settings":                           settings,
		"runs":                               runs,
		"the first attempt at a stage wins":  parts,
		"updates of a source take turns":     updatesTakeTurns,
		"decisions come back whole":          decisionsComeBackWhole,
		"history":                            history,
		"lists":                              lists,
		"holds":                              holds,
		"signals' items":                     expand,
		"answers and the budget":             answersAndBudget,
		"conditions":                         conditions,
		"conditions of earlier runs":         conditionsOfEarlierRuns,
		"topics":                             topics,
		"search":                             search,
		"columns are derived again":          derivedAgain,
		"IDs after a restore":                idsAfterARestore,
		"changes outlast pruning":            changesOutlastPruning,
		"prune keeps current and taken ones": prune,
		"repeats read back, thin and prune":  repeats,
		"nothing repeats a damaged record":   repeatOfDamage,
		"a write overtakes what was read":    overtaken,
		"evidence is stored once":            pieces,
	} {
		t.Run(name, func(t *testing.T) {
			f := fixture{T: t, place: newPlace(t), ctx: t.Context()}
			f.Ledger = f.place.open(t)
			require.NoError(t, f.SaveSettings(f.ctx, config.Settings{Name: erp}))
			test(f)
		})
	}
}

// RunSuiteAt is for the PostgreSQL test, which is outside the package because its harness imports it.
func RunSuiteAt(t *testing.T, newDatabase func() string) {
	runSuite(t, func(*testing.T) place { return place{address: newDatabase()} })
}

// must unwraps a result, as in must(f.Holders(...))(f).
func must[T any](value T, err error) func(fixture) T {
	return func(f fixture) T {
		f.Helper()
		require.NoError(f, err)
		return value
	}
}

func decision(sku, location string, units schemas.Number, reason schemas.Reason) schemas.Decision {
	item := schemas.Item{SKU: schemas.SKU(sku), Location: location}
	d := schemas.Decision{Source: erp, WorkflowID: "holder"}
	d.Facts = schemas.Facts{Item: item, Policy: schemas.Policy{Levels: schemas.Levels{ReorderPoint: "10"}}}
	d.Snapshot = &schemas.Snapshot{Item: item, StockUnits: units, AsOf: noon, EvidenceID: schemas.EvidenceID("ev-" + sku), Name: "Name of " + sku}
	d.Verdict = schemas.Verdict{Outcome: reason.Outcome(), Reason: reason, Detail: "Because."}
	return d
}

// decide stores decisions as one pass and makes them current.
func (f fixture) decide(at time.Time, run schemas.RunID, decisions ...schemas.Decision) []schemas.Decision {
	f.Helper()
	pass := must(f.BeginPass(f.ctx, fmt.Sprint(must(f.Next(f.ctx))(f)), erp, run, at))(f)
	must(f.SaveParts(f.ctx, pass, "done", Part{Name: Evidence, Body: []byte("bytes")}, Part{Name: "done", Body: []byte("notes")}))(f)
	require.NoError(f, f.Update(f.ctx, erp, func(tx *Tx) error {
		var items []schemas.Item
		for _, d := range decisions {
			items = append(items, d.Item)
		}
		priors := must(tx.Standings(f.ctx, erp, items))(f)
		var steps []Step
		var standings []Standing
		for i := range decisions {
			d := &decisions[i]
			if d.ID, d.DecidedAt = schemas.NewDecisionID(int64(pass), i), at; d.Outcome == schemas.Hold {
				d.HeldSince = &at
			}
			standing := Standing{ID: ItemID(d.ID), Source: erp, Item: d.Item}
			if prior := priors[d.Item]; prior != nil {
				standing = *prior
			}
			steps = append(steps, StepOf(d, standing.Decision))
			standing.Copy(d)
			standing.ReadOrder = Sequence(pass)
			standings = append(standings, standing)
		}
		require.NoError(f, tx.AddDecisions(f.ctx, must(tx.Pack(f.ctx, steps, func(i int) *schemas.Decision { return &decisions[i] }))(f)))
		require.NoError(f, tx.SaveStandings(f.ctx, standings, at))
		return tx.ClosePass(f.ctx, pass, len(decisions), 0, "{}", at)
	}))
	return decisions
}

func (f fixture) mark(m Mark) {
	f.Helper()
	require.NoError(f, f.Update(f.ctx, erp, func(tx *Tx) error { return tx.SaveMark(f.ctx, &m) }))
}

func openAtOnce(t *testing.T, p place) {
	ids, errs := make([]ID, 4), make([]error, 4)
	var opening sync.WaitGroup
	for i := range ids {
		opening.Go(func() {
			var l *Ledger
			if l, errs[i] = Open(t.Context(), p.dir, p.address); errs[i] == nil {
				ids[i], errs[i] = l.ID(), l.Close()
			}
		})
	}
	opening.Wait()
	for i := range ids {
		require.NoError(t, errs[i])
		assert.Equal(t, ids[0], ids[i])
	}
}

func newerSchema(f fixture) {
	require.NoError(f, f.exec(f.ctx, `INSERT INTO goose_db_version (version_id, is_applied) VALUES (99, TRUE)`))
	_, err := Open(f.ctx, f.place.dir, f.place.address)
	require.ErrorIs(f, err, ErrNewerSchema)
}

func settings(f fixture) {
	want := config.Settings{Name: erp, Source: config.Source{File: "/a/b.csv", MaxAge: config.DefaultMaxAge}, Flags: config.Flags{ReorderPoint: "0.1"}}
	require.NoError(f, f.SaveSettings(f.ctx, want))
	assert.Equal(f, want, must(f.Settings(f.ctx, erp))(f))
	assert.Len(f, must(f.Sources(f.ctx))(f), 1)
	for _, name := range []schemas.SourceName{"other", "nul\x00"} {
		_, err := f.Settings(f.ctx, name)
		require.ErrorIs(f, err, config.ErrUnknownSource)
	}
	require.NoError(f, f.Wake(f.ctx, erp))
	assert.Equal(f, must(f.Next(f.ctx))(f)-1, must(f.Woken(f.ctx, erp))(f))
}

func runs(f fixture) {
	run := Run{Source: erp, WorkflowID: "sweep", State: schemas.Running, StartedAt: noon}
	first := must(f.BeginRun(f.ctx, "first", run, true))(f)
	assert.Equal(f, first, must(f.BeginRun(f.ctx, "first", run, true))(f))
	second := must(f.BeginRun(f.ctx, "second", run, true))(f)
	require.NoError(f, f.EndRun(f.ctx, first, schemas.Finished, "", noon))
	assert.Equal(f, schemas.Superseded, must(f.Ledger.Run(f.ctx, first))(f).State)
	assert.Equal(f, second, must(f.RunAfter(f.ctx, erp, first))(f).ID)
	assert.Len(f, must(f.Unfinished(f.ctx))(f), 1)

	f.decide(noon, second, decision("A", "", "1", schemas.BelowReorderPoint), decision("B", "", "1", schemas.EvidenceStale))
	require.NoError(f, f.EndRun(f.ctx, second, schemas.Finished, "", noon))
	decided, _, err := f.Progress(f.ctx, second)
	require.NoError(f, err)
	assert.Equal(f, 2, decided)
	assert.Len(f, must(Collect(f.RunRecords(f.ctx, second)))(f), 2)
	assert.Empty(f, must(f.Unfinished(f.ctx))(f))
}

func parts(f fixture) {
	run := must(f.BeginRun(f.ctx, "run", Run{Source: erp, State: schemas.Running}, true))(f)
	pass := must(f.BeginPass(f.ctx, "listing/1", erp, run, noon))(f)
	assert.Equal(f, pass, must(f.BeginPass(f.ctx, "listing/1", erp, run, noon))(f))
	assert.True(f, must(f.SaveParts(f.ctx, pass, "stage", Part{Name: "stage", Body: []byte("first\x00\xff")}))(f))
	assert.False(f, must(f.SaveParts(f.ctx, pass, "stage", Part{Name: "stage", Body: []byte("second")}))(f))
	assert.Equal(f, "first\x00\xff", string(must(f.Part(f.ctx, pass, "stage"))(f)))

	assert.Empty(f, must(f.DropPasses(f.ctx, erp, "listing/"))(f), "its run is still going")
	require.NoError(f, f.EndRun(f.ctx, run, schemas.Finished, "", noon))
	assert.Equal(f, []schemas.PassID{pass}, must(f.DropPasses(f.ctx, erp, "listing/"))(f))
	_, err := f.SaveParts(f.ctx, pass, "stage")
	require.ErrorIs(f, err, ErrNotFound)

	decided := schemas.PassID(f.decide(noon, 0, decision("A", "", "1", schemas.BelowReorderPoint))[0].ID.Pass())
	assert.False(f, must(f.SaveParts(f.ctx, decided, "late", Part{Name: Evidence, Body: []byte("other")}))(f))
	assert.Equal(f, "bytes", string(must(f.Part(f.ctx, decided, Evidence))(f)))
	_, err = f.Part(f.ctx, decided, "done")
	require.ErrorIs(f, err, ErrNotFound)
}

func updatesTakeTurns(f fixture) {
	item := f.decide(noon, 0, decision("A", "", "1", schemas.BelowReorderPoint))[0].Item
	var updating sync.WaitGroup
	for _, l := range []*Ledger{f.Ledger, f.place.open(f.T)} {
		for range 10 {
			updating.Go(func() {
				assert.NoError(f, l.Update(f.ctx, erp, func(tx *Tx) error {
					standings, err := tx.Standings(f.ctx, erp, []schemas.Item{item})
					if err != nil {
						return err
					}
					standings[item].Run++
					return tx.SaveStandings(f.ctx, []Standing{*standings[item]}, noon)
				}))
			})
		}
	}
	updating.Wait()
	assert.Equal(f, schemas.RunID(20), must(f.Standings(f.ctx, erp, []schemas.Item{item}))(f)[item].Run)
}

func decisionsComeBackWhole(f fixture) {
	var decisions []schemas.Decision
	for i := range 700 {
		decisions = append(decisions, decision(fmt.Sprint("'; ? $1 é\n", i), "", "9.99999999999999999", schemas.BelowReorderPoint))
	}
	f.decide(noon, 0, decisions...)
	for _, i := range []int{0, recordsAtOnce - 1, recordsAtOnce, 699} {
		assert.Equal(f, &decisions[i], must(f.Decision(f.ctx, decisions[i].ID))(f))
	}
	_, err := f.Decision(f.ctx, decisions[699].ID+1)
	require.ErrorIs(f, err, ErrNotFound)

	standings := must(Collect(f.AllStandings(f.ctx)))(f)
	require.Len(f, standings, 700)
	assert.Equal(f, ShownOf(&decisions[699], StepOf(&decisions[699], 0)), standings[699].Shown)
}

func history(f fixture) {
	var ids []schemas.DecisionID
	for day := range 3 {
		ids = append(ids, f.decide(noon.AddDate(0, 0, day), 0, decision("A", "", schemas.Number(fmt.Sprint(day)), schemas.BelowReorderPoint))[0].ID)
	}
	steps := must(f.History(f.ctx, ids[2], 2))(f)
	require.Len(f, steps, 2)
	assert.Equal(f, []schemas.Number{"2", "1"}, []schemas.Number{steps[0].Position, steps[1].Position})
	assert.Equal(f, ids[1], must(f.DecisionAt(f.ctx, ids[2], noon.Add(47*time.Hour)))(f))
	_, err := f.DecisionAt(f.ctx, ids[2], noon.Add(-1))
	require.ErrorIs(f, err, ErrNotFound)
	assert.Equal(f, map[schemas.EvidenceID]schemas.DecisionID{"ev-A": ids[2]}, must(f.Observed(f.ctx, erp, []schemas.EvidenceID{"ev-A", "other"}))(f))
}

func lists(f fixture) {
	d := f.decide(noon, 0,
		decision("enough", "", "50", schemas.StockSufficient), decision("held", "", "1", schemas.EvidenceStale),
		decision("mild", "north", "9", schemas.BelowReorderPoint), decision("100%", "", "0", schemas.BelowReorderPoint),
		decision("taken", "", "2", schemas.BelowReorderPoint), decision("snoozed", "", "3", schemas.BelowReorderPoint))
	require.NoError(f, f.Update(f.ctx, erp, func(tx *Tx) error {
		item := must(tx.Standings(f.ctx, erp, []schemas.Item{d[4].Item}))(f)[d[4].Item]
		takes := []Take{
			{ID: 1, Item: item.ID, Quantity: "10", Seen: "5", Due: noon.Add(time.Hour), ClosesAt: noon.Add(time.Hour)},
			{ID: 2, Item: item.ID, Quantity: "3", Seen: "0", Due: noon.Add(time.Minute), ClosesAt: Never},
		}
		item.LastTake = 2
		item.Cover(&d[4], takes)
		require.NoError(f, tx.SaveTakes(f.ctx, takes...))
		return tx.SaveStandings(f.ctx, []Standing{*item}, noon)
	}))
	f.mark(Mark{Item: ItemID(d[5].ID), Kind: Snooze, Due: noon.Add(time.Hour)})

	for _, c := range []struct {
		filter Filter
		want   []string
	}{
		{Filter{}, []string{"100%", "taken", "snoozed", "mild", "held", "enough"}},
		{Filter{Offset: 3, Limit: 2}, []string{"mild", "held"}},
		{Filter{Open: true, Now: noon}, []string{"100%", "mild"}},
		{Filter{Open: true, Now: noon.Add(time.Hour)}, []string{"100%", "taken", "snoozed", "mild"}},
		{Filter{Open: true, Outcome: schemas.Hold}, nil},
		{Filter{Reason: schemas.EvidenceStale}, []string{"held"}},
		{Filter{Chase: true, Now: noon}, nil},
		{Filter{Chase: true, Now: noon.Add(time.Minute)}, []string{"taken"}},
		{Filter{Location: new("NORTH")}, []string{"mild"}},
		{Filter{Search: "%"}, []string{"100%"}},
		{Filter{Search: "HE name"}, []string{"held"}},
		{Filter{Search: "\x00\xff"}, nil},
		{Filter{Taken: true}, []string{"taken"}},
		{Filter{Snoozed: true, Now: noon}, []string{"snoozed"}},
		{Filter{Source: "other"}, nil},
	} {
		var got []string
		for _, row := range must(Collect(f.List(f.ctx, c.filter)))(f) {
			got = append(got, string(row.SKU))
			assert.Equal(f, row.SKU == "taken", len(row.Takes) > 0)
		}
		assert.Equal(f, c.want, got, "%+v", c.filter)
		if c.filter.Limit == 0 {
			assert.Equal(f, len(c.want), must(f.Count(f.ctx, c.filter))(f))
		}
	}
	assert.Equal(f, 4, must(f.Tally(f.ctx, Filter{}))(f)[schemas.BelowReorderPoint])
	all := must(Collect(f.AllStandings(f.ctx)))(f)
	assert.Len(f, must(f.OpenTakes(f.ctx, all, noon))(f)[ItemID(d[4].ID)], 2)
	assert.Len(f, must(f.OpenTakes(f.ctx, all, noon.Add(time.Hour)))(f)[ItemID(d[4].ID)], 1)
	assert.Equal(f, []schemas.Number{"", "5"}, []schemas.Number{all[4].Left(noon), all[4].Left(noon.Add(time.Hour))})
}

func holds(f fixture) {
	f.decide(noon, 0, decision("A", "", "1", schemas.EvidenceStale), decision("B", "", "50", schemas.StockSufficient))
	between := must(f.Next(f.ctx))(f)
	f.decide(noon.Add(time.Hour), 0, decision("C", "", "1", schemas.EvidenceStale), decision("D", "", "", schemas.ItemMissing))

	causes := []schemas.HoldCount{{Source: erp, Reason: schemas.EvidenceStale, Count: 2, Oldest: noon}, {Source: erp, Reason: schemas.ItemMissing, Count: 1, Oldest: noon.Add(time.Hour)}}
	assert.Equal(f, causes, must(f.HoldCounts(f.ctx))(f))
	assert.Equal(f, causes, must(f.HolderCounts(f.ctx, erp, "holder"))(f))
	assert.Equal(f, []schemas.WorkflowID{"holder"}, must(f.Holders(f.ctx, erp))(f))
	assert.Len(f, must(f.Held(f.ctx, erp))(f), 3)
	assert.Len(f, must(f.HeldBy(f.ctx, erp, "holder", 2))(f), 2)
	assert.True(f, must(f.HeldUnreadSince(f.ctx, erp, between))(f))
	assert.False(f, must(f.HeldUnreadSince(f.ctx, erp, 0))(f))
	assert.Len(f, must(Collect(f.Present(f.ctx, erp)))(f), 3)
	unread, _, err := f.Unread(f.ctx, erp, schemas.RunID(between), 0, 1<<62, 10)
	require.NoError(f, err)
	assert.Equal(f, []schemas.Item{{SKU: "A"}, {SKU: "B"}}, unread)
}

func expand(f fixture) {
	f.decide(noon, 0, decision("A", "n", "1", schemas.NoPolicy), decision("A", "s", "1", schemas.NoPolicy), decision("whole", "", "1", schemas.NoPolicy))
	named := []schemas.Item{{SKU: "new"}, {SKU: "A"}, {SKU: "A", Location: "n"}, {SKU: "A", Location: "e"}, {SKU: "whole", Location: "n"}}
	assert.Equal(f, []schemas.Item{{SKU: "A", Location: "e"}, {SKU: "A", Location: "n"}, {SKU: "A", Location: "s"}, {SKU: "new"}, {SKU: "whole"}},
		must(f.Expand(f.ctx, erp, named))(f))
}

func answersAndBudget(f fixture) {
	later := Asked{Item: schemas.Item{SKU: "A"}, Question: "q", Pass: 9, AsOf: noon, Answer: schemas.Answer{Reply: "nul \x00"}}
	require.NoError(f, f.SaveAnswer(f.ctx, erp, later))
	require.NoError(f, f.SaveAnswer(f.ctx, erp, Asked{Item: later.Item, Pass: 8}))
	assert.Equal(f, map[schemas.Item]Asked{later.Item: later}, must(f.Answers(f.ctx, erp, []schemas.Item{later.Item, {SKU: "B"}}))(f))

	var granted []bool
	for _, minutes := range []time.Duration{0, 30, 59, 61, 62} {
		granted = append(granted, must(f.ReserveCall(f.ctx, erp, 2, noon.Add(minutes*time.Minute)))(f))
	}
	assert.Equal(f, []bool{true, true, false, true, false}, granted)
}

func topics(f fixture) {
	require.NoError(f, f.Tell(f.ctx, []Topic{"a", "b", "c"}, nil))
	require.NoError(f, f.Tell(f.ctx, []Topic{"c", "d"}, []Topic{"a", "b"}))
	assert.ElementsMatch(f, []Topic{"c", "d"}, must(f.Told(f.ctx))(f))
}

func prune(f fixture) {
	low := func(sku string) schemas.Decision { return decision(sku, "", "1", schemas.BelowReorderPoint) }
	oldest := f.decide(noon.AddDate(0, 0, -9), 0, low("A"))
	old := f.decide(noon.AddDate(0, 0, -8), 0, low("A"), low("taken"), low("current"))
	f.mark(Mark{Item: ItemID(old[1].ID), Kind: Took, Decision: old[1].ID})
	recent := f.decide(noon.Add(-time.Hour), 0, low("A"), low("taken"))
	f.decide(noon, 0, low("A"))
	inFlight := must(f.BeginPass(f.ctx, "in flight", erp, 0, noon.AddDate(0, 0, -2)))(f)

	before := noon.AddDate(0, 0, -1)
	assert.Equal(f, 2, must(f.Prune(f.ctx, before, noon, true))(f))
	must(f.Decision(f.ctx, oldest[0].ID))(f)
	assert.Equal(f, 2, must(f.Prune(f.ctx, before, noon, false))(f))
	assert.Zero(f, must(f.Prune(f.ctx, before, noon, false))(f))

	for _, gone := range []schemas.Decision{oldest[0], old[0]} {
		_, err := f.Decision(f.ctx, gone.ID)
		require.ErrorIs(f, err, ErrNotFound)
	}
	for _, kept := range []schemas.Decision{old[1], old[2], recent[0]} {
		assert.Equal(f, &kept, must(f.Decision(f.ctx, kept.ID))(f))
		must(f.Part(f.ctx, schemas.PassID(kept.ID.Pass()), Evidence))(f)
	}
	_, err := f.Part(f.ctx, schemas.PassID(oldest[0].ID.Pass()), Evidence)
	require.ErrorIs(f, err, ErrNotFound)
	must(f.PassResult(f.ctx, inFlight))(f)
}
