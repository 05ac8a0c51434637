package gate_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/gate"
	"github.com/replenish/replenish/schemas"
)

var noon = time.Date(2026, 10, 12, 12, 0, 0, 0, time.UTC)

// scene is an item on its way to the gate. A test changes what the source, the model or the lookup said.
type scene struct {
	schemas.Facts
	says   schemas.Recommendation
	fault  schemas.Fault
	lookup *schemas.Snapshot
}

// current is the reference example's second row: 4 units at 11:55, rightly recommended.
func current() *scene {
	item := schemas.Item{SKU: "SKU-DEMO-17"}
	read := schemas.Snapshot{
		Item: item, StockUnits: "4", AsOf: noon.Add(-5 * time.Minute), AsOfFrom: schemas.TimeFromSource, EvidenceID: "DEMO-STOCK-r2",
	}
	return &scene{
		Facts: schemas.Facts{Item: item, DecidedAt: noon, Snapshot: &read, Policy: schemas.Policy{
			Levels: schemas.Levels{ReorderPoint: "10"}, Origin: schemas.Origin{Defaults: true}, MaxAge: schemas.Duration(30 * time.Minute), QuantityBand: "0.5",
		}},
		says:   schemas.Recommendation{Item: item, EvidenceID: read.EvidenceID, Decision: schemas.AdvisePrepare, Quantity: "6", Reason: "Low."},
		lookup: new(read),
	}
}

// stock changes the record, both as it is read and as it is looked up.
func (s *scene) stock(change func(*schemas.Snapshot)) *scene {
	change(s.Snapshot)
	change(s.lookup)
	return s
}

func (s *scene) units(n schemas.Number) *scene {
	return s.stock(func(r *schemas.Snapshot) { r.StockUnits = n })
}

func (s *scene) aged(age time.Duration) *scene {
	return s.stock(func(r *schemas.Snapshot) { r.AsOf = noon.Add(-age) })
}

func (s *scene) advise(advice schemas.Advice, quantity schemas.Number) *scene {
	s.says.Decision, s.says.Quantity = advice, quantity
	return s
}

func (s *scene) answer() schemas.Answer {
	reply, err := json.Marshal(s.says)
	if err != nil {
		panic(err)
	}
	return schemas.Answer{Author: schemas.ByModel, Reply: string(reply), Fault: s.fault}
}

func (s *scene) judge() schemas.Verdict {
	s.Recommendation = &schemas.Proposal{Answer: s.answer(), Validation: gate.Read(s.answer(), s.Snapshot)}
	if s.Evidence == nil {
		s.Evidence = &schemas.Resolution{Via: schemas.ViaTool, Record: s.lookup}
	}
	return gate.Judge(&s.Facts)
}

func TestReferenceExample(t *testing.T) {
	stale := current().advise(schemas.AdviseNothing, "0").stock(func(r *schemas.Snapshot) {
		r.StockUnits, r.EvidenceID, r.AsOf = "30", "DEMO-STOCK-r1", time.Date(2026, 10, 12, 9, 0, 0, 0, time.UTC)
	})
	stale.says.EvidenceID = "DEMO-STOCK-r1"

	other := current()
	other.says.EvidenceID, other.lookup.EvidenceID, other.lookup.SKU = "DEMO-OTHER-ITEM-r2", "DEMO-OTHER-ITEM-r2", "SKU-DEMO-99"

	down := current()
	down.Evidence = &schemas.Resolution{Via: schemas.ViaTool, Unresolved: "the lookup is down"}

	for s, want := range map[*scene]schemas.Verdict{
		stale: {Outcome: "hold", Reason: "evidence_stale", EvidenceID: "DEMO-STOCK-r1",
			Detail: "The stock was 180 minutes old when checked; the limit is 30m."},
		current(): {Outcome: "accept_for_preparation", Reason: "below_reorder_point", EvidenceID: "DEMO-STOCK-r2", Quantity: "6",
			Detail: "Position 4 is below the reorder point of 10: prepare 6."},
		other: {Outcome: "hold", Reason: "evidence_item_mismatch", EvidenceID: "DEMO-OTHER-ITEM-r2",
			Detail: "Evidence DEMO-OTHER-ITEM-r2 is a record of SKU-DEMO-99."},
		down: {Outcome: "hold", Reason: "evidence_unresolved", EvidenceID: "DEMO-STOCK-r2",
			Detail: "Evidence DEMO-STOCK-r2 is unresolved, which is not zero stock: the lookup is down"},
	} {
		got := s.judge()
		got.Checks = nil
		assert.Equal(t, want, got)
	}
}

type flaw struct {
	reason  schemas.Reason
	outcome schemas.Outcome
	state   schemas.CheckState
	cause   func(*scene)
}

// flaws are in the published order of precedence, spelled as users see them.
func flaws() []flaw {
	const hold, failed, unresolved = "hold", "failed", "unresolved"
	source := func(reason schemas.Reason, state schemas.CheckState) flaw {
		return flaw{reason, hold, state, func(s *scene) { s.SourceFault = schemas.Faultf(reason, "The source.") }}
	}
	model := func(reason schemas.Reason, state schemas.CheckState) flaw {
		return flaw{reason, hold, state, func(s *scene) { s.fault = schemas.Faultf(reason, "The model.") }}
	}
	return []flaw{
		source("source_unavailable", unresolved),
		source("source_protocol_error", unresolved),
		source("source_tool_error", unresolved),
		source("source_suspect", failed),
		source("snapshot_invalid", failed),
		{"snapshot_item_mismatch", hold, failed, func(s *scene) { s.Snapshot = new(*s.lookup); s.Snapshot.SKU = "other" }},
		{"item_missing", hold, failed, func(s *scene) { s.Snapshot = nil }},
		{"replaced", "excluded", failed, func(s *scene) { s.Policy.Successor = "NEW" }},
		{"discontinued", "excluded", failed, func(s *scene) { s.Snapshot.Discontinued = true }},
		{"untracked", "excluded", failed, func(s *scene) { s.Snapshot.Untracked = true }},
		{"quantity_missing", hold, failed, func(s *scene) { s.units("") }},
		{"negative_stock", hold, failed, func(s *scene) { s.Snapshot.OnOrder = "-1" }},
		{"no_policy", hold, failed, func(s *scene) { s.Policy.ReorderPoint = "" }},
		{"policy_invalid", hold, failed, func(s *scene) { s.Policy.Multiple = "-1" }},
		model("model_unavailable", unresolved),
		model("model_budget", unresolved),
		model("model_refused", failed),
		model("model_incomplete", failed),
		{"recommendation_invalid", hold, failed, func(s *scene) { s.says.SKU = "other" }},
		{"model_hold", hold, failed, func(s *scene) { s.says.Decision = "hold" }},
		{"evidence_unresolved", hold, unresolved, func(s *scene) { s.says.EvidenceID = "made-up" }},
		{"evidence_item_mismatch", hold, failed, func(s *scene) { s.lookup.Location = "South" }},
		{"evidence_conflict", hold, failed, func(s *scene) { s.lookup.StockUnits = "5" }},
		{"evidence_future", hold, failed, func(s *scene) { s.aged(-time.Hour) }},
		{"evidence_stale", hold, failed, func(s *scene) { s.aged(time.Hour) }},
		{"rule_disagrees", hold, failed, func(s *scene) { s.says.Decision = "no_replenishment" }},
		{"quantity_out_of_bounds", hold, failed, func(s *scene) { s.says.Quantity = "600" }},
	}
}

func TestTheFirstReasonThatAppliesIsGiven(t *testing.T) {
	all := flaws()
	for i, first := range all {
		for _, second := range all[i:] {
			s := current()
			second.cause(s)
			first.cause(s)
			verdict := s.judge()
			require.Equal(t, first.reason, verdict.Reason, "with %s", second.reason)
			require.Equal(t, first.outcome, verdict.Outcome)
			require.Empty(t, verdict.Quantity)
		}
	}

	var published, defined []schemas.Reason
	for _, f := range all {
		published = append(published, f.reason)
	}
	for _, meaning := range schemas.Meanings {
		defined = append(defined, meaning.Reason)
	}
	defined = slices.DeleteFunc(defined, func(r schemas.Reason) bool { return slices.Contains(demandReasons, r) })
	assert.Equal(t, append(published, "below_reorder_point", "stock_sufficient"), defined)
}

func TestChecksStopAtTheFirstThatIsNotEstablished(t *testing.T) {
	states := func(verdict schemas.Verdict) (all string) {
		require.Len(t, verdict.Checks, 13)
		for _, check := range verdict.Checks {
			all += string(check.State) + " "
		}
		return all
	}
	assert.Equal(t, strings.Repeat("established ", 13), states(current().judge()))

	all := flaws()
	firstAboutTheModel := slices.IndexFunc(all, func(f flaw) bool { return f.reason == schemas.ModelUnavailable })
	for i, f := range all {
		s := current()
		f.cause(s)
		assert.Regexp(t, "^(established )*"+string(f.state)+" (not_reached )*$", states(s.judge()), f.reason)
		assert.Equal(t, i >= firstAboutTheModel, gate.Plannable(&s.Facts), f.reason)
	}
}

func TestAStageThatDidNotRunIsAHold(t *testing.T) {
	s := current()
	assert.Equal(t, schemas.ModelUnavailable, gate.Judge(&s.Facts).Reason)
	s.judge()
	s.Evidence = nil
	assert.Equal(t, schemas.EvidenceUnresolved, gate.Judge(&s.Facts).Reason)
}

func TestEveryDecisionFitsItsContractAndCanBeRecomputed(t *testing.T) {
	scenes := []*scene{
		current().units("3.00000000000000000001").advise(schemas.AdvisePrepare, "6.99999999999999999999"),
		current().units("10").advise(schemas.AdviseNothing, "0"),
		current().advise("order_now", "6"),
	}
	for _, f := range flaws() {
		scenes = append(scenes, current())
		f.cause(scenes[len(scenes)-1])
	}
	for _, s := range scenes {
		decision := schemas.Decision{ID: schemas.NewDecisionID(42, 7), Source: "erp", WorkflowID: "w", Verdict: s.judge()}
		decision.Facts = s.Facts
		if decision.Outcome == schemas.Hold {
			decision.HeldSince = &noon
		}
		text, err := json.Marshal(decision)
		require.NoError(t, err)
		value, err := schemas.Parse(text)
		require.NoError(t, err)
		require.NoError(t, schemas.DecisionV1.Validate(value), "%s", text)

		var back schemas.Decision
		require.NoError(t, json.Unmarshal(text, &back))
		assert.Equal(t, decision, back)
		assert.Equal(t, decision.Verdict, gate.Judge(&back.Facts))
	}
}
