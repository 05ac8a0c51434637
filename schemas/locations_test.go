package schemas_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/schemas"
)

func TestLocationsAreASetOutsideTheValues(t *testing.T) {
	plain, err := schemas.ReadSnapshot(amended(t, recordV1, `"locations": []`))
	require.NoError(t, err)
	total, err := schemas.ReadSnapshot(amended(t, recordV1, `"locations": ["b, c", "a", "a"]`))
	require.NoError(t, err)
	assert.Empty(t, plain.Locations.Names())
	assert.Equal(t, []string{"a", "b, c"}, total.Locations.Names())
	assert.Equal(t, schemas.LocationsOf("a", "", "b, c"), total.Locations)
	assert.Equal(t, plain.DeriveEvidenceID("erp"), total.DeriveEvidenceID("erp"))

	for _, s := range []schemas.Snapshot{plain, total} {
		text, err := json.Marshal(s)
		require.NoError(t, err)
		var back schemas.Snapshot
		require.NoError(t, json.Unmarshal(text, &back))
		assert.Equal(t, s, back)
	}
	_, err = schemas.ReadSnapshot(amended(t, recordV1, `"locations": ["a\u0000b"]`))
	assert.ErrorContains(t, err, "NUL")
}
