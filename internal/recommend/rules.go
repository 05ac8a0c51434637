// Package recommend produces the answer that the gate then judges: the rule's own, or a model's.
// Nothing here decides whether an answer is right.
package recommend

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/schemas"
)

// Rules is the rule's own answer about facts that are gate.Plannable, in the form a model would
// give it. It runs for every item, so it writes its JSON without reflection.
func Rules(f *schemas.Facts) schemas.Answer {
	advice, quantity, reason := schemas.AdviseNothing, "0", "Stock is sufficient."
	if order := policy.Plan(policy.Reckon(f)); order.Quantity.IsPositive() {
		advice, quantity, reason = schemas.AdvisePrepare, order.Quantity.String(), "The reorder point calls for an order."
		if f.FromForecast() {
			reason = "The forecast calls for an order."
		}
	}

	reply := make([]byte, 0, 256)
	text := func(prefix, value string) {
		// Invalid UTF-8, the only error, is replaced; the gate then finds that the names differ.
		reply, _ = jsontext.AppendQuote(append(reply, prefix...), value)
	}
	text(`{"sku":`, string(f.SKU))
	text(`,"location":`, f.Location)
	text(`,"evidence_id":`, string(f.Snapshot.EvidenceID))
	text(`,"reason":`, reason)
	text(`,"decision":`, string(advice))
	return schemas.Answer{Author: schemas.ByRules, Reply: string(reply) + `,"quantity":` + quantity + "}"}
}
