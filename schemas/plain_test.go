package schemas

import (
	"testing"

	"github.com/stretchr/testify/require"
)

const record = `{"sku":"A","location":"","stock_units":4.5,"as_of":"2026-10-12T11:55:00.5+02:00","evidence_id":"e","line":2,"trigger":"below"}`

func TestAnOrdinaryRecordPlainlyFits(t *testing.T) {
	document, err := Parse(InventoryV2.Text)
	require.NoError(t, err)
	value, err := Parse([]byte(record))
	require.NoError(t, err)
	require.True(t, plainOf(document).fits(value, plainSteps))
}

// FuzzWhatPlainlyFitsPassesTheValidator holds the short cut to the library.
func FuzzWhatPlainlyFitsPassesTheValidator(f *testing.F) {
	f.Add(string(InventoryV2.Text), record)
	f.Add(string(RecommendationV2.Text), `{"sku":"A","location":"","evidence_id":"e","decision":"hold","quantity":0,"reason":"r"}`)
	schemas := []string{
		`{"type":["integer","null"],"minimum":0,"maximum":5}`, `{"enum":["a",1]}`, `{"enum":[]}`, `{"format":"date-time"}`, `{"minLength":2,"maxLength":2}`, `false`,
		`{"items":{"$ref":"#/$defs/a"},"$defs":{"a":{"anyOf":[{"type":"number"},{"type":"null"}]}}}`, `{"$ref":"#/$defs/a","$defs":{"a":{"$ref":"#/$defs/a"}}}`,
		`{"properties":{"a":true},"additionalProperties":false,"required":["a"]}`, `{"$schema":"http://json-schema.org/draft-07/schema#","items":[{"type":"string"}]}`,
	}
	values := []string{
		`1`, `1.0`, `1.5`, `-0`, `6`, `5.00000000000000001`, `1e0`, `null`, `true`, `"a"`, `"é"`, `"ab"`, `[1,null]`, `["a"]`, `{"a":1}`, `{"a":1,"b":2}`, `{}`,
		`"2026-10-12T1:55:00Z"`, `"2026-10-12T11:55:00,5Z"`, `"2026-10-12T11:55:00+24:00"`, `"2026-10-12T11:55:00+01:60"`, `"2026-02-30T11:55:00Z"`, `"2026-10-12T11:55:00Z"`,
	}
	for _, schema := range schemas {
		for _, value := range values {
			f.Add(schema, value)
		}
	}
	f.Fuzz(func(t *testing.T, schema, text string) {
		compiled, compileErr := compile([]byte(schema), true)
		value, err := Parse([]byte(text))
		if compileErr == nil && err == nil && compiled.plain.fits(value, plainSteps) {
			require.NoError(t, compiled.Validate(value))
		}
	})
}
