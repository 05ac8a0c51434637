package schemas_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/schemas"
)

var update = flag.Bool("update", false, "write INVENTORY-v2's policy fields and reasons from their tables")

func TestInventoryV2FollowsTheTables(t *testing.T) {
	spaced := func(value any) string {
		text, err := json.Marshal(value)
		require.NoError(t, err)
		return strings.ReplaceAll(string(text), `","`, `", "`)
	}
	var rows strings.Builder
	for _, field := range schemas.Fields {
		values := `"type": ["number", "null"]`
		switch field.Kind {
		case schemas.Word:
			values = `"enum": ` + strings.TrimSuffix(spaced(field.Words), "]") + ", null]"
		case schemas.Text:
			values = fmt.Sprintf(`"type": ["string", "null"], "maxLength": %d`, schemas.MaxKeyLength)
		}
		fmt.Fprintf(&rows, "    %q: {%s, \"description\": %s},\n", field.Name, values, spaced(field.Description))
	}
	var reasons []schemas.Reason
	for _, meaning := range schemas.Meanings {
		if meaning.Reason.Is(schemas.OfRecord) {
			reasons = append(reasons, meaning.Reason)
		}
	}
	between := func(text, from, to, with string) string {
		start := strings.Index(text, from)
		return text[:start] + with + text[start+strings.Index(text[start:], to):]
	}
	want := between(string(schemas.InventoryV2.Text), `    "reorder_point"`, `    "as_of_from"`, rows.String())
	want = between(want, `"reason": {`, `}`, `"reason": {"enum": `+spaced(reasons))
	if *update {
		require.NoError(t, os.WriteFile("inventory-v2.schema.json", []byte(want), 0o644))
		return
	}
	assert.Equal(t, want, string(schemas.InventoryV2.Text), "run go generate ./schemas")
}

// The sums are those of the first release.
func TestStoredRecordsKeepTheirIdentity(t *testing.T) {
	for members, want := range map[string]string{
		``: "902ebda6a64c4e0f ev-d32e53dd00f54808",
		`"reorder_point": 1, "order_up_to": 2, "order_quantity": 3, "minimum_order": 4, "multiple": 5, "trigger": "below", "rounding": "up",
			"lead_time_days": 6, "daily_demand": 7, "name": "Bolt", "problem": {"reason": "policy_invalid", "detail": "Why."}`: "f0c8032d1313757e ev-0956f675d904c559",
	} {
		s, err := schemas.ReadSnapshot(amended(t, recordV1, members))
		require.NoError(t, err)
		assert.Equal(t, want, s.Values()+" "+string(s.DeriveEvidenceID("erp")))
	}
}
