package source_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/source"
	st "github.com/replenish/replenish/internal/source/sourcetest"
	"github.com/replenish/replenish/schemas"
)

func TestAServerMayHaveItsOwnUseForALaterFieldsName(t *testing.T) {
	t.Parallel()
	for members, want := range map[string]schemas.Levels{
		`"category":"Tea","unit_cost":8.50,"levels":"forecast","service_level":0.9,"unmet":"lost"`: {
			Category: "Tea", UnitCost: "8.5", Basis: schemas.ForecastLevels, ServiceLevel: "0.9", Unmet: schemas.Lost,
		},
		`"category":7,"unit_cost":"$8.00","holding_cost":"1.250"`:          {Category: "7", UnitCost: "8", HoldingCost: "1.25"},
		`"category":["a"],"unit_cost":"n/a","levels":[{"bin":1}],"cost":3`: {},
		`"category":false,"unit_cost":-1e99,"levels":"3","unmet":false`:    {},
		`"Category":"a","unitCost":2,"serviceLevel":9,"level":4`:           {},
		`"service_level":"Gold"`: {ForecastProblem: `service_level is "Gold", not a number`},
	} {
		listed := list(t, lister(t, oneTool("", st.Always(page("", record("A", "1", members)))), config.Tool{}), "", 0)
		require.Equal(t, map[string]string{"A": "1"}, outcomes(t, listed.Reading), members)
		snapshot := *listed.Observations[0].Snapshot
		assert.Equal(t, want, snapshot.Levels, members)

		listed.Replies[0].Mapping.Fields, snapshot.Levels = 0, schemas.Levels{}
		derived, err := source.Derive(name, listed.Replies)
		require.NoError(t, err)
		assert.Equal(t, []schemas.Snapshot{snapshot}, derived, "a reply retained before the fields were known gives what it gave then")
	}
}
