package decisionmcp

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/replenish/replenish/schemas"
)

// typeSchemas are for the types whose JSON is not that of their kind.
var typeSchemas = map[reflect.Type]*jsonschema.Schema{
	reflect.TypeFor[schemas.Number]():           {Types: []string{"number", "null"}},
	reflect.TypeFor[schemas.RecommendationID](): {Types: []string{"string", "null"}},
	reflect.TypeFor[schemas.DecisionID]():       {Type: "string"},
	reflect.TypeFor[schemas.Date]():             {Type: "string", Format: "date"},
}

// object writes an input schema from its properties.
func object(required []string, properties ...string) json.RawMessage {
	return fmt.Appendf(nil, `{"type": "object", "additionalProperties": false, "required": %s, "properties": {%s}}`,
		quoted(append([]string{}, required...)), strings.Join(properties, ", "))
}

// text allows null, which is what a caller that must send every argument sends, and the last next_cursor.
func text(name string, maxLength int, description string) string {
	return fmt.Sprintf(`%q: {"type": ["string", "null"], "maxLength": %d, "description": %q}`, name, maxLength, description)
}

func count(name string, usual, most int, description string) string {
	return fmt.Sprintf(`%q: {"type": "integer", "minimum": 1, "maximum": %d, "default": %d, "description": %q}`, name, most, usual, description)
}

func choice[T ~string](name string, values []T, description string) string {
	return fmt.Sprintf(`%q: {"type": "string", "enum": %s, "description": %q}`, name, quoted(values), description)
}

func quoted[T ~string](values []T) []byte {
	encoded, _ := json.Marshal(values) // Plain data always encodes.
	return encoded
}
