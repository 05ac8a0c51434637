package schemas_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/schemas"
)

func declaredSchema(t *testing.T, text string) *schemas.Schema {
	t.Helper()
	schema, err := schemas.Compile("theirs", []byte(text))
	require.NoError(t, err)
	return schema
}

func TestSchemasThatCannotBeUsedSaySo(t *testing.T) {
	path := filepath.Join(t.TempDir(), "other.json")
	require.NoError(t, os.WriteFile(path, []byte(`{"type":"object"}`), 0o600))
	for _, text := range []string{
		fmt.Sprintf(`{"$ref":%q}`, "file://"+filepath.ToSlash(path)), `{"pattern":"^(?=a)"}`, `{"maximum":1e9999999}`, `{"type":7}`, `{`,
	} {
		schema, err := schemas.Compile("theirs", []byte(text))
		require.ErrorIs(t, err, schemas.ErrUnsupported, text)
		require.ErrorIs(t, schema.Validate(map[string]any{}), schemas.ErrUnsupported, text)
	}
}

func TestAValueThatPanicsTheValidatorIsAnError(t *testing.T) {
	assert.ErrorContains(t, declaredSchema(t, `{"minimum":0}`).Validate(json.Number("1e9999999")), "could not handle")
}

func TestIntegersAreJudgedExactly(t *testing.T) {
	whole := declaredSchema(t, `{"type":"integer"}`)
	assert.NoError(t, whole.Validate(json.Number("4.0")))
	assert.Error(t, whole.Validate(json.Number("9.99999999999999999")))
}

func TestFormatsBindOnlyOurContracts(t *testing.T) {
	record := map[string]any{"sku": "A", "stock_units": json.Number("4"), "as_of": "yesterday", "evidence_id": "r1"}
	assert.ErrorContains(t, schemas.InventoryV1.Validate(record), "as_of")
	assert.NoError(t, declaredSchema(t, string(schemas.InventoryV1.Text)).Validate(record))
}

func TestViolationsAreSortedAndBounded(t *testing.T) {
	schema, value := declaredSchema(t, `{"additionalProperties":{"pattern":"^ok$"}}`), map[string]any{}
	for _, key := range strings.Fields("e d c b a") {
		value[key] = "\x1b[2J" + strings.Repeat("x", 5000)
	}
	for range 10 {
		err := schema.Validate(value)
		require.Error(t, err)
		assert.Regexp(t, `^does not fit theirs: a: [^;]+; b: [^;]+; c: [^;]+; and 2 more$`, err.Error())
		assert.Less(t, len(err.Error()), 600)
		assert.NotContains(t, err.Error(), "\x1b")
	}
}
