package schemas

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// plain is a schema made only of the commonest keywords, which can tell at a tenth of the validator's
// cost that an ordinary value fits. It never rejects: whatever it is not sure of goes to the validator.
type plain struct {
	// unsure is set for a schema with any other keyword.
	unsure bool
	types  kinds
	enum   []string

	minLength, maxLength int
	dateTime             bool
	minimum, maximum     *float64

	required   []string
	properties map[string]*plain
	// others is nil if other properties are free, and items if any element is.
	others, items *plain

	ref   *plain
	anyOf []*plain
}

type kinds uint8

const (
	isNull kinds = 1 << iota
	isBoolean
	isString
	isInteger
	isFraction
	isObject
	isArray
)

var kindsOf = map[any]kinds{
	"null": isNull, "boolean": isBoolean, "string": isString, "integer": isInteger, "number": isInteger | isFraction, "object": isObject, "array": isArray,
}

// plainReader turns one schema document into plain schemas.
type plainReader struct {
	root map[string]any
	refs map[string]*plain
}

func plainOf(document any) *plain {
	root, _ := document.(map[string]any)
	return (&plainReader{root, map[string]*plain{}}).of(document)
}

func (c *plainReader) of(schema any) *plain {
	p := &plain{}
	c.fill(p, schema)
	return p
}

func (c *plainReader) fill(p *plain, schema any) {
	keywords, ok := schema.(map[string]any)
	p.types, p.maxLength, p.unsure = ^kinds(0), MaxJSONBytes, !ok && schema != true
	for keyword, value := range keywords {
		p.unsure = !c.keyword(p, keyword, value) || p.unsure
	}
}

// keyword takes in one keyword, and reports whether it could.
func (c *plainReader) keyword(p *plain, keyword string, value any) bool {
	list, isList := value.([]any)
	number, isNumber := smallNumber(value)
	switch keyword {
	case "$schema", "$defs", "definitions", "title", "description", "default", "examples":
	case "type":
		if p.types = 0; !isList {
			list = []any{value}
		}
		for _, name := range list {
			if name, ok := name.(string); ok {
				p.types |= kindsOf[name]
			}
		}
	case "enum":
		p.enum = append([]string{}, texts(list)...)
	case "minLength":
		p.minLength = int(number)
		return isNumber
	case "maxLength":
		p.maxLength = int(number)
		return isNumber
	case "format":
		p.dateTime = true
		return value == "date-time"
	case "minimum":
		p.minimum = &number
		return isNumber
	case "maximum":
		p.maximum = &number
		return isNumber
	case "required":
		p.required = texts(list)
		return isList
	case "properties":
		properties, _ := value.(map[string]any)
		p.properties = map[string]*plain{}
		for name, schema := range properties {
			p.properties[name] = c.of(schema)
		}
	case "additionalProperties":
		p.others = c.of(value)
	case "items":
		p.items = c.of(value)
	case "anyOf":
		for _, schema := range list {
			p.anyOf = append(p.anyOf, c.of(schema))
		}
	case "$ref":
		p.ref = c.definition(value)
		return p.ref != nil
	default:
		return false
	}
	return true
}

func (c *plainReader) definition(ref any) *plain {
	pointer, _ := ref.(string)
	name, ok := strings.CutPrefix(pointer, "#/$defs/")
	definitions, _ := c.root["$defs"].(map[string]any)
	if !ok || strings.ContainsAny(name, "/~%") || definitions[name] == nil {
		return nil
	}
	if c.refs[name] == nil {
		c.refs[name] = &plain{}
		c.fill(c.refs[name], definitions[name])
	}
	return c.refs[name]
}

func texts(list []any) (all []string) {
	for _, value := range list {
		if text, ok := value.(string); ok {
			all = append(all, text)
		}
	}
	return all
}

// smallNumber reads a number with few enough digits for floats to compare as decimals do.
func smallNumber(value any) (float64, bool) {
	digits, ok := value.(json.Number)
	if !ok || len(digits) > 15 || strings.ContainsAny(string(digits), "eE") {
		return 0, false
	}
	number, err := strconv.ParseFloat(string(digits), 64)
	return number, err == nil
}

// fits reports whether a value surely fits. Steps counts down, so that a schema cannot loop or branch without end.
func (p *plain) fits(value any, steps int) bool {
	if p.unsure || steps == 0 || p.ref != nil && !p.ref.fits(value, steps-1) ||
		p.anyOf != nil && !slices.ContainsFunc(p.anyOf, func(branch *plain) bool { return branch.fits(value, steps/2) }) {
		return false
	}
	if text, ok := value.(string); ok {
		return p.types&isString != 0 && p.textFits(text)
	}
	if p.enum != nil {
		return false
	}
	switch value := value.(type) {
	case nil:
		return p.types&isNull != 0
	case bool:
		return p.types&isBoolean != 0
	case json.Number:
		return p.numberFits(value)
	case []any:
		return p.types&isArray != 0 && (p.items == nil || !slices.ContainsFunc(value, func(element any) bool { return !p.items.fits(element, steps-1) }))
	case map[string]any:
		return p.types&isObject != 0 && p.objectFits(value, steps-1)
	}
	return false
}

func (p *plain) textFits(text string) bool {
	length := utf8.RuneCountInString(text)
	return p.minLength <= length && length <= p.maxLength && (p.enum == nil || slices.Contains(p.enum, text)) && (!p.dateTime || isDateTime(text))
}

// isDateTime leaves out what Go's parser lets pass: a one-digit hour, a decimal comma, and an offset of a whole day or hour.
func isDateTime(text string) bool {
	_, err := time.Parse(time.RFC3339Nano, text)
	return err == nil && text[13] == ':' && !strings.Contains(text, ",") && (text[len(text)-1] == 'Z' || text[len(text)-5:] < "24" && text[len(text)-2] < '6')
}

func (p *plain) numberFits(digits json.Number) bool {
	if p.types&isInteger == 0 || p.types&isFraction == 0 && strings.ContainsAny(string(digits), ".eE") {
		return false
	}
	if p.minimum == nil && p.maximum == nil {
		return true
	}
	number, ok := smallNumber(digits)
	return ok && (p.minimum == nil || number >= *p.minimum) && (p.maximum == nil || number <= *p.maximum)
}

func (p *plain) objectFits(object map[string]any, steps int) bool {
	for _, name := range p.required {
		if _, ok := object[name]; !ok {
			return false
		}
	}
	for name, value := range object {
		schema := p.properties[name]
		if schema == nil {
			schema = p.others
		}
		if schema != nil && !schema.fits(value, steps) {
			return false
		}
	}
	return true
}
