package schemas_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/schemas"
)

const (
	adviceV1 = `{"sku": "007", "evidence_id": "r2", "decision": "hold"}`
	adviceV2 = `{"sku": "007", "evidence_id": "r2", "decision": "hold", "location": "", "quantity": 1.50, "reason": "Odd."}`
)

func TestRecommendationV2ExtendsV1(t *testing.T) {
	for _, advice := range []schemas.Advice{"no_replenishment", "prepare_replenishment", "hold"} {
		with := func(text string) string { return strings.Replace(text, "hold", string(advice), 1) }
		require.NoError(t, schemas.RecommendationV1.Validate(parsedJSON(t, with(adviceV1))))
		require.NoError(t, schemas.RecommendationV1.Validate(parsedJSON(t, with(adviceV2))))
		require.NoError(t, schemas.Generation.Validate(parsedJSON(t, with(adviceV2))))

		got, err := schemas.ReadRecommendation(with(adviceV2))
		require.NoError(t, err)
		assert.Equal(t, schemas.Recommendation{Item: schemas.Item{SKU: "007"}, EvidenceID: "r2", Decision: advice, Quantity: "1.5", Reason: "Odd."}, got)
	}
	_, err := schemas.ReadRecommendation(adviceV1)
	assert.ErrorContains(t, err, "quantity")
}

func TestARecommendationIsNeverRepaired(t *testing.T) {
	for _, members := range []string{
		`"sku": 7`, `"evidence_id": ""`, `"location": null`, `"decision": "HOLD"`, `"approved": true`, `"Quantity": 9`,
		`"quantity": "6"`, `"quantity": -1`, `"quantity": null`, `"quantity": 1e40`,
		`"reason": ""`, `"reason": "a\u0000"`, `"reason": "` + strings.Repeat("x", 2001) + `"`,
	} {
		reply, err := json.Marshal(amended(t, adviceV2, members))
		require.NoError(t, err)
		_, err = schemas.ReadRecommendation(string(reply))
		assert.ErrorContains(t, err, strings.Split(members, `"`)[1])
	}
	for _, reply := range []string{
		"", "null", "[" + adviceV2 + "]", adviceV2 + adviceV2, "```json\n" + adviceV2 + "\n```", adviceV2[:len(adviceV2)-1],
		`{"quantity": 9, ` + adviceV2[1:],
	} {
		_, err := schemas.ReadRecommendation(reply)
		assert.Error(t, err, reply)
	}
}
