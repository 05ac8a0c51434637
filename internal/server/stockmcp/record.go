package stockmcp

import (
	"encoding/json"
	"fmt"
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/replenish/replenish/schemas"
)

// encoder writes records and holds each to INVENTORY-v2. It hands the validator the values as it
// writes them, which saves parsing them back. The zero encoder, which is the private server's, only writes.
type encoder struct {
	out    []byte
	values map[string]any
}

func newEncoder() *encoder { return &encoder{values: map[string]any{}} }

func (e *encoder) public() bool { return e.values != nil }

// append adds a record to out. A record that does not fit is an error, and is never served.
func (e *encoder) append(out []byte, s schemas.Snapshot) ([]byte, error) {
	clear(e.values)
	e.out = append(out, '{')
	e.text("sku", string(s.SKU))
	e.key("location", s.Location)
	e.quote(s.Location)
	if e.number("stock_units", s.StockUnits); !s.StockUnits.Given() {
		e.key("stock_units", nil)
		e.out = append(e.out, "null"...)
	}
	e.number("on_order", s.OnOrder)
	e.number("committed", s.Committed)
	e.number("position", s.Position)
	if !s.AsOf.IsZero() {
		e.text("as_of", s.AsOf.Format(time.RFC3339Nano))
	}
	e.text("as_of_from", string(s.AsOfFrom))
	e.text("evidence_id", string(s.EvidenceID))
	e.text("name", s.Name)
	e.text("supplier", s.Supplier)
	e.text("note", s.Note)
	e.flag("discontinued", s.Discontinued)
	e.flag("untracked", s.Untracked)
	for _, field := range schemas.Fields {
		if value := *field.In(&s.Levels); field.Kind.Numeric() {
			e.number(field.Name, schemas.Number(value))
		} else {
			e.text(field.Name, value)
		}
	}
	e.names("locations", s.Locations.Names())
	e.number("line", schemas.Number(strconv.Itoa(s.Line)))
	if s.Problem.Found() {
		e.key("problem", map[string]any{"reason": string(s.Problem.Reason), "detail": s.Problem.Detail})
		e.out = append(e.out, `{"reason":"`+s.Problem.Reason+`","detail":`...)
		e.quote(s.Problem.Detail)
		e.out = append(e.out, '}')
	}
	if !e.public() {
		return append(e.out, '}'), nil
	}
	if err := schemas.InventoryV2.Validate(e.values); err != nil {
		return nil, fmt.Errorf("the record from line %d %w", s.Line, err)
	}
	return append(e.out, '}'), nil
}

func (e *encoder) key(name string, value any) {
	if e.out[len(e.out)-1] != '{' {
		e.out = append(e.out, ',')
	}
	if e.public() {
		e.values[name] = value
	}
	e.out = append(append(append(e.out, '"'), name...), `":`...)
}

func (e *encoder) quote(text string) {
	e.out, _ = jsontext.AppendQuote(e.out, text) // it replaces invalid UTF-8 as well as reporting it
}

func (e *encoder) text(name, text string) {
	if text != "" {
		e.key(name, text)
		e.quote(text)
	}
}

func (e *encoder) number(name string, number schemas.Number) {
	if number.Given() {
		e.key(name, json.Number(number))
		e.out = append(e.out, number...)
	}
}

func (e *encoder) names(name string, names []string) {
	if len(names) == 0 {
		return
	}
	values := make([]any, len(names))
	e.key(name, values)
	before := byte('[')
	for i, text := range names {
		values[i], e.out, before = text, append(e.out, before), ','
		e.quote(text)
	}
	e.out = append(e.out, ']')
}

func (e *encoder) flag(name string, set bool) {
	if set {
		e.key(name, true)
		e.out = append(e.out, "true"...)
	}
}
