package config

import (
	"errors"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/replenish/replenish/schemas"
)

// fill sets the configuration from maps, lists and text. It goes by way of JSON, so the file and
// the settings in the ledger share their keys, and a type reads itself with UnmarshalJSON.
func fill(into *Config, tree any, l lines) error {
	text, err := json.Marshal(tree, json.Deterministic(true))
	if err == nil {
		err = json.Unmarshal(text, into, json.RejectUnknownMembers(true), json.WithUnmarshalers(json.UnmarshalFromFunc(asTyped)))
	}
	wrong, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return err
	}
	path := pathOf(wrong.JSONPointer, tree)
	switch kind := wrong.GoType.Kind(); {
	case errors.Is(err, json.ErrUnknownName):
		return l.errorf(path, "unknown key %q; the keys here are %s", wrong.JSONPointer.LastToken(), strings.Join(keysOf(wrong.GoType), ", "))
	case wrong.Err != nil && wrong.JSONKind != '{' && wrong.JSONKind != '[':
		return l.errorf(path, "%s", wrong.Err)
	case kind == reflect.Struct || kind == reflect.Map:
		return l.errorf(path, "expected keys and values, such as {key: value}")
	case kind == reflect.Slice:
		return l.errorf(path, "expected a list, such as [one, two]")
	}
	return l.errorf(path, "expected a single value; put quotes around it if it starts with { or [")
}

// asTyped reads from text the types that JSON spells otherwise, and leaves the rest to the library.
func asTyped(decoder *jsontext.Decoder, target any) (err error) {
	kind := decoder.PeekKind()
	if section := reflect.ValueOf(target).Elem(); kind == 'n' && section.Kind() == reflect.Pointer {
		// A section with nothing under it is there, and is checked for what it lacks.
		section.Set(reflect.New(section.Type().Elem()))
		return decoder.SkipValue()
	}
	if kind != '"' {
		return json.SkipFunc
	}
	text := func() string {
		token, _ := decoder.ReadToken() // fill has just written it
		return token.String()
	}
	switch target := target.(type) {
	case *schemas.Item:
		target.SKU = schemas.SKU(text())
	case *Input:
		target.File = text()
	case *schemas.Number:
		*target, err = schemas.ParseNumber(text())
	case *schemas.Duration:
		if err = target.UnmarshalText([]byte(text())); err == nil && *target == 0 && decoder.StackPointer().LastToken() != "clock_skew" {
			return errors.New("must be longer than zero; leave it out for the default")
		}
	case *bool:
		if *target, err = strconv.ParseBool(text()); err != nil {
			return errors.New("expected true or false")
		}
	case *int:
		if *target, err = strconv.Atoi(text()); err != nil || *target < 1 {
			return errors.New("expected a whole number of 1 or more")
		}
	default:
		return json.SkipFunc
	}
	return err
}

// pathOf spells a place as messages do, counting a list from 1.
func pathOf(pointer jsontext.Pointer, tree any) (path string) {
	for key := range pointer.Tokens() {
		switch parent := tree.(type) {
		case []any:
			i, _ := strconv.Atoi(key)
			tree, key = parent[i], strconv.Itoa(i+1)
		case map[string]any:
			tree = parent[key]
		}
		path = under(path, key)
	}
	return path
}

func keysOf(section reflect.Type) (keys []string) {
	for _, field := range reflect.VisibleFields(section) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			keys = append(keys, name)
		}
	}
	slices.Sort(keys)
	return keys
}
