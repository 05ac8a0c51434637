package schemas_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/schemas"
)

func TestDecisionID(t *testing.T) {
	assert.Equal(t, "d42-7", schemas.NewDecisionID(42, 7).String())
	assert.Less(t, schemas.NewDecisionID(1, schemas.MaxPassSize-1), schemas.NewDecisionID(2, 0))
	for _, text := range []string{"", "d42", "d42-", "d-7", "d42--7", "d42-7-1", "d42-1048576", "d4398046511104-0", "x42-7"} {
		assert.ErrorContains(t, new(schemas.DecisionID).UnmarshalText([]byte(text)), "such as d42-7", text)
	}
}

func FuzzDecisionID(f *testing.F) {
	for _, seed := range []string{"d0-0", "42-7", "d4398046511103-1048575"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var id, back schemas.DecisionID
		if id.UnmarshalText([]byte(text)) != nil {
			return
		}
		require.Regexp(t, `^d\d+-\d+$`, id.String())
		require.Equal(t, id, schemas.NewDecisionID(id.Pass(), id.Place()))
		require.NoError(t, back.UnmarshalText([]byte(id.String())))
		require.Equal(t, id, back)
	})
}

// Several embedded types share field names, and encoding/json drops a clash without a word.
func TestADecisionWithEveryPartRoundTrips(t *testing.T) {
	at := time.Date(2026, 10, 12, 12, 0, 0, 1, time.UTC)
	item, fault := schemas.Item{SKU: "007", Location: "North"}, schemas.Fault{Reason: schemas.SnapshotInvalid, Detail: "Why."}
	levels := schemas.Levels{
		ReorderPoint: "1", OrderUpTo: "2", OrderQuantity: "3", MinimumOrder: "4", Multiple: "5",
		Trigger: schemas.Below, Rounding: schemas.RoundUp, LeadTimeDays: "6", DailyDemand: "7",
	}
	snapshot := &schemas.Snapshot{
		Item: item, StockUnits: "9.99999999999999999", OnOrder: "0", Committed: "1", Position: "-2", AsOf: at, AsOfFrom: schemas.TimeFromSaved,
		EvidenceID: "read", Name: "Bolt", Supplier: "Row's", Note: "Row's", Discontinued: true, Untracked: true, Levels: levels, Line: 3, Problem: fault,
	}
	read := &schemas.Read{Server: "erp", Edition: "2025-11-25", Tool: "get", At: at, Digests: []schemas.Digest{"aa"}, Schemas: []schemas.SchemaRef{schemas.InventoryV2.SchemaRef}}
	decision := schemas.Decision{
		ID: schemas.NewDecisionID(42, 7), Source: "erp", HeldSince: &at, WorkflowID: "w",
		Facts: schemas.Facts{
			Item: item, DecidedAt: at, SourceFault: fault, Snapshot: snapshot, Read: read, NewestSeen: at,
			Policy: schemas.Policy{
				Levels: levels, Origin: schemas.Origin{Defaults: true}, RuleVersion: 1, NegativeStock: schemas.NegativeHolds, MaxAge: schemas.Duration(time.Hour),
				ClockSkew: schemas.Duration(time.Second), QuantityBand: "0.5", Supplier: "File's", Note: "File's", Discontinued: true, Problem: "Odd.",
			},
			Recommendation: &schemas.Proposal{
				Answer: schemas.Answer{
					Author: schemas.ByModel, Model: "m", Prompt: "bb", Reply: "{}", Tokens: schemas.Tokens{Input: 1, Output: 2}, Shown: "shown", Reused: true, Fault: fault,
				},
				Validation: schemas.Validation{
					Recommendation: &schemas.Recommendation{Item: schemas.Item{SKU: "7"}, EvidenceID: "cited", Decision: schemas.AdviseHold, Quantity: "8", Reason: "Low."},
					Schema:         schemas.RecommendationV2.SchemaRef, Invalid: "No.",
				},
			},
			Evidence: &schemas.Resolution{Via: schemas.ViaTool, Own: true, Record: snapshot, Read: read, Unresolved: "Down."},
		},
		Verdict: schemas.Verdict{
			Outcome: schemas.Accept, Reason: schemas.BelowReorderPoint, Detail: "Low.", Quantity: "0.00000000000000001", EvidenceID: "decided",
			Checks: []schemas.Check{{Name: "snapshot_read", State: schemas.Established}},
		},
	}
	fits := func() error {
		text, err := json.Marshal(decision)
		require.NoError(t, err)
		var back schemas.Decision
		require.NoError(t, json.Unmarshal(text, &back))
		require.Equal(t, decision, back)
		return schemas.DecisionV1.Validate(parsedJSON(t, string(text)))
	}
	require.NoError(t, fits())
	decision.Outcome = schemas.Hold
	assert.ErrorContains(t, fits(), "quantity", "only an acceptance has a quantity")
	decision.Outcome, decision.Quantity = schemas.Accept, ""
	assert.ErrorContains(t, fits(), "quantity", "an acceptance has a quantity")
}

func TestThePolicyFileOutranksTheRow(t *testing.T) {
	var f schemas.Facts
	assert.Empty(t, f.Note()+f.Supplier())
	f.Snapshot = &schemas.Snapshot{Note: "a", Supplier: "b"}
	assert.Equal(t, "ab", f.Note()+f.Supplier())
	f.Policy = schemas.Policy{Note: "c", Supplier: "d"}
	assert.Equal(t, "cd", f.Note()+f.Supplier())
}
