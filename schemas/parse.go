package schemas

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// Limits on outside JSON. The validator does exact arithmetic, so 1e9999999 would exhaust it.
const (
	MaxJSONBytes   = 16 << 20
	MaxJSONDepth   = 64
	maxNumberBytes = 100
	maxExponentLen = 3
)

// Parse reads outside JSON strictly: one value, valid UTF-8, no duplicate keys, bounded size and
// depth. Numbers come back as json.Number, with every digit.
func Parse(data []byte) (any, error) { return parseInto(nil, data) }

// parseInto is Parse, which uses an empty map, if given one, for the first object that it meets.
func parseInto(first map[string]any, data []byte) (any, error) {
	if len(data) > MaxJSONBytes {
		return nil, fmt.Errorf("the JSON is larger than %d MiB", MaxJSONBytes>>20)
	}
	// Duplicates are found while each map is filled, which is cheaper than the decoder's own check.
	p := parsers.Get().(*parser)
	p.decoder.Reset(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true))
	p.spare = first
	defer func() {
		p.spare = nil
		p.decoder.Reset(nothing)
		parsers.Put(p)
	}()
	value, err := p.value(0)
	if err != nil {
		return nil, fmt.Errorf("not usable JSON: %s", Clip(err.Error(), 200))
	}
	if _, err := p.decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, errors.New("not usable JSON: text follows the value")
	}
	return value, nil
}

type parser struct {
	decoder jsontext.Decoder
	// keys are those last read at each place in an object, which the next row will have too.
	keys  [32]string
	spare map[string]any
}

var (
	parsers = sync.Pool{New: func() any { return new(parser) }}
	// nothing is what a parser in the pool reads, so that it keeps no large reply alive.
	nothing = io.MultiReader()
)

func (p *parser) value(depth int) (any, error) {
	if depth > MaxJSONDepth {
		return nil, fmt.Errorf("nested deeper than %d levels", MaxJSONDepth)
	}
	token, err := p.decoder.ReadToken()
	if err != nil {
		return nil, err
	}
	switch token.Kind() {
	case '{':
		return p.object(depth)
	case '[':
		return p.array(depth)
	case '"':
		return token.String(), nil
	case '0':
		return boundedNumber(token.String())
	case 't', 'f':
		return token.Bool(), nil
	default:
		return nil, nil
	}
}

func (p *parser) object(depth int) (any, error) {
	object := p.spare
	if p.spare = nil; object == nil {
		object = map[string]any{}
	}
	for p.decoder.PeekKind() != '}' {
		before := len(object)
		key, err := p.key(before)
		if err != nil {
			return nil, err
		}
		if object[key], err = p.value(depth + 1); err != nil {
			return nil, err
		}
		if len(object) == before {
			return nil, fmt.Errorf("the key %q appears twice", key)
		}
	}
	_, err := p.decoder.ReadToken()
	return object, err
}

func (p *parser) key(place int) (string, error) {
	quoted, err := p.decoder.ReadValue()
	if err != nil {
		return "", err
	}
	key := quoted[1 : len(quoted)-1]
	if bytes.ContainsRune(key, '\\') {
		if key, err = jsontext.AppendUnquote(nil, quoted); err != nil {
			return "", err
		}
	}
	last := &p.keys[place%len(p.keys)]
	if *last != string(key) {
		*last = string(key)
	}
	return *last, nil
}

func (p *parser) array(depth int) (any, error) {
	array := []any{}
	for p.decoder.PeekKind() != ']' {
		element, err := p.value(depth + 1)
		if err != nil {
			return nil, err
		}
		array = append(array, element)
	}
	_, err := p.decoder.ReadToken()
	return array, err
}

func boundedNumber(text string) (any, error) {
	exponent := 0
	for i := len(text) - 1; i >= 0; i-- {
		if text[i] == 'e' || text[i] == 'E' {
			exponent = len(bytes.TrimLeft([]byte(text[i+1:]), "+-0"))
		}
	}
	if len(text) > maxNumberBytes || exponent > maxExponentLen {
		return nil, fmt.Errorf("the number %s is too long", Clip(text, 30))
	}
	return json.Number(text), nil
}
