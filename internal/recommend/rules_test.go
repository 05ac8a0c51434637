package recommend

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/replenish/replenish/internal/gate"
	"github.com/replenish/replenish/schemas"
)

// lowStock is an item with 4 units and a reorder point of 10.
func lowStock() *schemas.Facts {
	item := schemas.Item{SKU: "A&B <17>", Location: "North"}
	return &schemas.Facts{
		Item: item,
		Snapshot: &schemas.Snapshot{
			Item: item, StockUnits: "4", EvidenceID: "r2", AsOf: time.Date(2026, 10, 12, 11, 55, 0, 0, time.UTC),
		},
		Policy: schemas.Policy{Levels: schemas.Levels{ReorderPoint: "10"}, QuantityBand: "0.5"},
	}
}

func TestRules(t *testing.T) {
	for stock, want := range map[schemas.Number]struct {
		advice   schemas.Advice
		quantity schemas.Number
	}{
		"4":                   {schemas.AdvisePrepare, "6"},
		"9.99999999999999999": {schemas.AdvisePrepare, "0.00000000000000001"},
		"10":                  {schemas.AdviseNothing, "0"},
	} {
		f := lowStock()
		f.Snapshot.StockUnits = stock
		answer := Rules(f)
		got, err := schemas.ReadRecommendation(answer.Reply)
		require.NoError(t, err)
		assert.Equal(t, schemas.ByRules, answer.Author)
		assert.Equal(t, want.advice, got.Decision, stock)
		assert.Equal(t, want.quantity, got.Quantity, stock)
	}
}

func TestRulesPassTheGateWhateverTheNames(t *testing.T) {
	name := rapid.StringMatching(`[^\x00]{1,30}`)
	rapid.Check(t, func(t *rapid.T) {
		f := lowStock()
		f.Item = schemas.Item{SKU: schemas.SKU(name.Draw(t, "sku")), Location: name.Draw(t, "location")}
		f.Snapshot.Item, f.Snapshot.EvidenceID = f.Item, schemas.EvidenceID(name.Draw(t, "evidence"))
		f.Policy.Trigger = rapid.SampledFrom([]schemas.Trigger{schemas.Below, schemas.AtOrBelow}).Draw(t, "trigger")
		f.Snapshot.StockUnits = rapid.SampledFrom([]schemas.Number{"0", "9.5", "10", "11"}).Draw(t, "stock")
		require.True(t, gate.Sound(*f, Rules(f)))
	})
}

func BenchmarkRules(b *testing.B) {
	for _, stock := range []schemas.Number{"4", "40"} {
		b.Run("stock="+string(stock), func(b *testing.B) {
			f := lowStock()
			f.Snapshot.StockUnits = stock
			b.ReportAllocs()
			for b.Loop() {
				Rules(f)
			}
		})
	}
}
