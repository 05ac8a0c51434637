package schemas_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/schemas"
)

func TestParseKeepsDigitsAndNulls(t *testing.T) {
	value, err := schemas.Parse([]byte(` {"n": 9.99999999999999999, "N": [null, true, "\u0041"]} `))
	require.NoError(t, err)
	assert.Equal(t, map[string]any{"n": json.Number("9.99999999999999999"), "N": []any{nil, true, "A"}}, value)
}

func TestParseRefusesWhatCouldBeReadTwoWays(t *testing.T) {
	for _, text := range []string{
		``, `{"a":1,"a":1}`, `{"a":null,"\u0061":2}`, `[{"a":1,"a":2}]`, `{} {}`, `{"a":1`, `[1,]`, `NaN`, "\"\xff\"", `"\ud800"`,
	} {
		_, err := schemas.Parse([]byte(text))
		assert.Error(t, err, text)
	}
}

func TestParseLimitsAtTheirEdges(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("[", depth) + "1" + strings.Repeat("]", depth) }
	padded := func(size int) string { return "1" + strings.Repeat(" ", size-1) }
	for limit, texts := range map[string][2]string{
		"size":     {padded(schemas.MaxJSONBytes), padded(schemas.MaxJSONBytes + 1)},
		"depth":    {nested(schemas.MaxJSONDepth), nested(schemas.MaxJSONDepth + 1)},
		"digits":   {strings.Repeat("9", 100), strings.Repeat("9", 101)},
		"exponent": {"1e-0999", "1E+1000"},
	} {
		_, err := schemas.Parse([]byte(texts[0]))
		require.NoError(t, err, limit)
		_, err = schemas.Parse([]byte(texts[1]))
		require.Error(t, err, limit)
	}
}
