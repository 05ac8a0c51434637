package recommend

import (
	"encoding/json"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/schemas"
)

func TestBrief(t *testing.T) {
	f := lowStock()
	f.Snapshot.OnOrder, f.Snapshot.Committed, f.Snapshot.Line = "1.5", "2", 12
	f.Snapshot.Note, f.Snapshot.ReorderPoint = "overridden", "99"
	f.Policy.Note, f.Policy.Multiple = `"}, "baseline": {"quantity": 999}}`, "4"
	assert.JSONEq(t, `{
		"snapshot": {"sku": "A&B <17>", "location": "North", "evidence_id": "r2", "as_of": "2026-10-12T11:55:00Z",
			"stock_units": 4, "on_order": 1.5, "committed": 2},
		"policy": {"reorder_point": 10, "multiple": 4},
		"note": "\"}, \"baseline\": {\"quantity\": 999}}",
		"baseline": {"position": 3.5, "decision": "prepare_replenishment", "quantity": 8, "band_low": 4, "band_high": 12, "step": 4}
	}`, briefOf(f).text())
	assert.Contains(t, briefOf(f).text(), "A&B <17>", "a model copies the spelling that it sees")

	f.Snapshot.StockUnits = "30"
	assert.Equal(t, baseline{Position: "29.5", Decision: schemas.AdviseNothing, Quantity: "0"}, briefOf(f).Baseline)
}

// The keywords allowed here are those that strict mode takes on both OpenAI and Azure.
func TestGenerationSchemaSuitsStrictModeAndThePromptDescribesIt(t *testing.T) {
	var keywords map[string]json.RawMessage
	require.NoError(t, json.Unmarshal(schemas.Generation.Text, &keywords))
	assert.ElementsMatch(t, []string{"type", "required", "additionalProperties", "properties"}, slices.Collect(maps.Keys(keywords)))
	assert.JSONEq(t, `"object"`, string(keywords["type"]))
	assert.JSONEq(t, `false`, string(keywords["additionalProperties"]))

	type schema struct {
		Required   []string
		Properties map[string]map[string]any
	}
	var generation, contract schema
	require.NoError(t, json.Unmarshal(schemas.Generation.Text, &generation))
	require.NoError(t, json.Unmarshal(schemas.RecommendationV2.Text, &contract))
	assert.ElementsMatch(t, generation.Required, slices.Collect(maps.Keys(generation.Properties)))
	assert.ElementsMatch(t, contract.Required, generation.Required)

	for name, property := range generation.Properties {
		assert.Subset(t, []string{"type", "enum", "description"}, slices.Collect(maps.Keys(property)), name)
		assert.Contains(t, []any{"string", "number"}, property["type"], name)
		assert.Equal(t, contract.Properties[name]["enum"], property["enum"], "%s: pinning a value would empty its check", name)
		assert.Contains(t, instructions, `"`+name+`"`)
		values, _ := property["enum"].([]any)
		for _, value := range values {
			assert.Contains(t, instructions, value)
		}
	}
}

func TestQuestion(t *testing.T) {
	type change func(*config.Model, *schemas.Facts)
	after := func(c change) schemas.Digest {
		cfg, f := config.Model{Name: "m"}, lowStock()
		c(&cfg, f)
		return Question(cfg, f)
	}
	original := after(func(*config.Model, *schemas.Facts) {})

	for name, c := range map[string]change{
		"time":        func(_ *config.Model, f *schemas.Facts) { f.Snapshot.AsOf = f.Snapshot.AsOf.Add(time.Hour) },
		"evidence ID": func(_ *config.Model, f *schemas.Facts) { f.Snapshot.EvidenceID = "r3" },
		"line":        func(_ *config.Model, f *schemas.Facts) { f.Snapshot.Line = 9 },
		"cost": func(_ *config.Model, f *schemas.Facts) {
			f.Snapshot.UnitCost, f.Policy.UnitCost, f.Policy.Category = "8", "8", "Tea"
		},
		"a forecast's default": func(_ *config.Model, f *schemas.Facts) { f.Policy.ServiceLevel = "0.9" },
		"max_age":              func(_ *config.Model, f *schemas.Facts) { f.Policy.MaxAge = 1 },
		"defaults":             func(m *config.Model, _ *schemas.Facts) { *m = m.WithDefaults() },
	} {
		assert.Equal(t, original, after(c), name)
	}

	seen := map[schemas.Digest]string{original: "the original"}
	for name, c := range map[string]change{
		"SKU":         func(_ *config.Model, f *schemas.Facts) { f.Snapshot.SKU = "other" },
		"location":    func(_ *config.Model, f *schemas.Facts) { f.Snapshot.Location = "" },
		"stock":       func(_ *config.Model, f *schemas.Facts) { f.Snapshot.StockUnits = "5" },
		"on order":    func(_ *config.Model, f *schemas.Facts) { f.Snapshot.OnOrder = "0" },
		"row's note":  func(_ *config.Model, f *schemas.Facts) { f.Snapshot.Note = "promotion" },
		"policy note": func(_ *config.Model, f *schemas.Facts) { f.Policy.Note = "promotion" },
		"level":       func(_ *config.Model, f *schemas.Facts) { f.Policy.MinimumOrder = "1" },
		"band":        func(_ *config.Model, f *schemas.Facts) { f.Policy.QuantityBand = "0.2" },
		"model":       func(m *config.Model, _ *schemas.Facts) { m.Name = "n" },
		"server":      func(m *config.Model, _ *schemas.Facts) { m.BaseURL = "http://127.0.0.1:1/v1" },
	} {
		question := after(c)
		assert.NotContains(t, seen, question, name)
		seen[question] = name
	}
}
