package schemas

import (
	"embed"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

//go:embed *.schema.json
var files embed.FS

// The contracts, and the looser schema that a model generates against.
var (
	InventoryV1      = contract("INVENTORY-v1")
	InventoryV2      = contract("INVENTORY-v2")
	RecommendationV1 = contract("RECOMMENDATION-v1")
	RecommendationV2 = contract("RECOMMENDATION-v2")
	DecisionV1       = contract("DECISION-v1")
	Generation       = contract("GENERATION-v1")
)

// ErrUnsupported marks a schema that cannot be used, as opposed to data that does not fit one.
var ErrUnsupported = errors.New("schema unsupported")

// SchemaRef identifies the exact schema that something was validated against.
type SchemaRef struct {
	Name   string `json:"name"`
	Digest Digest `json:"digest"`
}

// Schema is a JSON Schema, compiled when first used.
type Schema struct {
	SchemaRef
	// Text is the schema as written.
	Text     []byte
	compiled func() (*compiledSchema, error)
}

type compiledSchema struct {
	*jsonschema.Schema
	plain *plain
}

// plainSteps is deeper than any record goes.
const plainSteps = 32

func contract(name string) *Schema {
	text, err := files.ReadFile(strings.ToLower(name) + ".schema.json")
	if err != nil {
		panic(err)
	}
	return newSchema(name, text, true)
}

// Compile prepares a schema that someone else declared. It follows no reference to a file or a
// network address. Its errors wrap ErrUnsupported.
func Compile(name string, text []byte) (*Schema, error) {
	schema := newSchema(name, text, false)
	_, err := schema.compiled()
	return schema, err
}

func newSchema(name string, text []byte, assertFormat bool) *Schema {
	return &Schema{
		SchemaRef: SchemaRef{Name: name, Digest: DigestOf(text)},
		Text:      text,
		compiled: sync.OnceValues(func() (*compiledSchema, error) {
			compiled, err := compile(text, assertFormat)
			if err != nil {
				return nil, fmt.Errorf("%w: %s: %s", ErrUnsupported, name, Printable(Clip(err.Error(), 300)))
			}
			return compiled, nil
		}),
	}
}

func compile(text []byte, assertFormat bool) (_ *compiledSchema, err error) {
	defer recoverTo(&err)
	document, err := Parse(text)
	if err != nil {
		return nil, err
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	if assertFormat {
		compiler.AssertFormat()
	}
	const address = "schema:///root.json"
	if err := compiler.AddResource(address, document); err != nil {
		return nil, err
	}
	compiled, err := compiler.Compile(address)
	return &compiledSchema{compiled, plainOf(document)}, err
}

// Validate checks a value from Parse. The error lists the first few violations, in a fixed order.
func (s *Schema) Validate(value any) (err error) {
	defer recoverTo(&err)
	compiled, err := s.compiled()
	if err != nil || compiled.plain.fits(value, plainSteps) {
		return err
	}
	err = compiled.Validate(value)
	failure, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return err
	}
	const shown = 3
	found := violations(failure, message.NewPrinter(language.English))
	slices.Sort(found)
	if found = slices.Compact(found); len(found) > shown {
		found = append(found[:shown], fmt.Sprintf("and %d more", len(found)-shown))
	}
	return fmt.Errorf("does not fit %s: %s", s.Name, strings.Join(found, "; "))
}

func violations(failure *jsonschema.ValidationError, printer *message.Printer) (found []string) {
	for _, cause := range failure.Causes {
		found = append(found, violations(cause, printer)...)
	}
	if len(found) > 0 {
		return found
	}
	if extra, ok := failure.ErrorKind.(*kind.AdditionalProperties); ok {
		slices.Sort(extra.Properties)
	}
	text := failure.ErrorKind.LocalizedString(printer)
	if len(failure.InstanceLocation) > 0 {
		text = strings.Join(failure.InstanceLocation, "/") + ": " + text
	}
	return []string{Printable(Clip(text, 160))}
}

// recoverTo keeps a panic in the validator, which outside input can cause, to that one input.
func recoverTo(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the validator could not handle this input: %v", cause)
	}
}
