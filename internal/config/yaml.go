package config

import (
	"encoding"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"

	"github.com/replenish/replenish/schemas"
)

// lines maps a key's path, such as sources.erp.url, to the line it is on.
type lines map[string]int

// errorf blames a key, or the nearest enclosing key that was written.
func (l lines) errorf(path, format string, args ...any) error {
	nearest := path
	for l[nearest] == 0 && nearest != "" {
		nearest = nearest[:max(0, strings.LastIndex(nearest, "."))]
	}
	message := fmt.Sprintf(format, args...)
	if path != "" {
		message = path + ": " + message
	}
	return fmt.Errorf("line %d: %s", max(1, l[nearest]), schemas.Printable(message))
}

// decoder fills a Config from YAML's syntax tree. It takes each scalar as it was typed, where the
// library's own decoder would turn SKU 007 into 7 and pass quantities through float64.
type decoder struct {
	lines   lines
	anchors map[string]ast.Node
	visited int
}

const (
	// maxValues stops aliases from multiplying a small file into a huge one.
	maxValues = 1_000_000
	// maxDepth stops brackets from doing so: the parser's memory grows with the square of their depth.
	maxDepth = 32
)

func decode(text []byte, into *Config) (lines, error) {
	tokens := lexer.Tokenize(string(text))
	depth := 0
	for _, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			if depth++; depth > maxDepth {
				return nil, fmt.Errorf("line %d: nested deeper than %d levels", t.Position.Line, maxDepth)
			}
		case token.SequenceEndType, token.MappingEndType:
			depth--
		}
	}
	file, err := parser.Parse(tokens, 0)
	if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
		return nil, fmt.Errorf("line %d: %s", syntax.GetToken().Position.Line, schemas.Printable(syntax.GetMessage()))
	}
	if err != nil {
		return nil, err
	}
	d := decoder{lines: lines{}, anchors: map[string]ast.Node{}}
	for _, document := range file.Docs {
		if err := d.value(document.Body, "", reflect.ValueOf(into).Elem()); err != nil {
			return nil, err
		}
	}
	return d.lines, nil
}

func (d *decoder) value(node ast.Node, path string, into reflect.Value) error {
	if d.visited++; d.visited > maxValues {
		return d.lines.errorf(path, "the file expands to more than %s", schemas.Count(maxValues, "value"))
	}
	switch node := node.(type) {
	case nil, *ast.NullNode, *ast.CommentGroupNode:
		// A section with nothing under it is there, and is checked for what it lacks.
		if into.Kind() == reflect.Pointer {
			into.Set(reflect.New(into.Type().Elem()))
		}
		return nil
	case *ast.AnchorNode:
		err := d.value(node.Value, path, into)
		d.anchors[node.Name.GetToken().Value] = node.Value
		return err
	case *ast.AliasNode:
		name := node.Value.GetToken().Value
		target, ok := d.anchors[name]
		if !ok {
			return d.lines.errorf(path, "*%s names no earlier anchor", name)
		}
		delete(d.anchors, name) // so that it cannot refer to itself
		defer func() { d.anchors[name] = target }()
		return d.value(target, path, into)
	}
	if into.Kind() == reflect.Pointer {
		if into.IsNil() {
			into.Set(reflect.New(into.Type().Elem()))
		}
		into = into.Elem()
	}
	switch node := node.(type) {
	case *ast.MappingNode:
		return d.mapping(node, path, into)
	case *ast.SequenceNode:
		return d.sequence(node, path, into)
	case *ast.LiteralNode:
		return d.scalar(node.Value.Value, path, into)
	case *ast.StringNode:
		return d.scalar(node.Value, path, into)
	case ast.ScalarNode:
		return d.scalar(node.GetToken().Value, path, into)
	default:
		return d.lines.errorf(path, "write a plain value here, with no YAML tag")
	}
}

func (d *decoder) mapping(node *ast.MappingNode, path string, into reflect.Value) error {
	if into.Kind() != reflect.Struct && into.Kind() != reflect.Map {
		return d.wrongShape(path, into)
	}
	for _, entry := range node.Values {
		key := entry.Key.GetToken().Value
		keyPath := strings.TrimPrefix(path+"."+key, ".")
		d.lines[keyPath] = entry.Key.GetToken().Position.Line
		var err error
		switch {
		case entry.Key.IsMergeKey():
			err = d.value(entry.Value, path, into)
		case into.Kind() == reflect.Map:
			err = d.mapEntry(entry.Value, key, keyPath, into)
		default:
			fields := fieldsOf(into)
			field, known := fields[key]
			if !known {
				return d.lines.errorf(keyPath, "unknown key %q; the keys here are %s", key, strings.Join(slices.Sorted(maps.Keys(fields)), ", "))
			}
			err = d.value(entry.Value, keyPath, field)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) mapEntry(node ast.Node, key, path string, into reflect.Value) error {
	if into.IsNil() {
		into.Set(reflect.MakeMap(into.Type()))
	}
	element := reflect.New(into.Type().Elem()).Elem()
	err := d.value(node, path, element)
	into.SetMapIndex(reflect.ValueOf(key).Convert(into.Type().Key()), element)
	return err
}

func fieldsOf(value reflect.Value) map[string]reflect.Value {
	fields := map[string]reflect.Value{}
	for _, field := range reflect.VisibleFields(value.Type()) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			fields[name] = value.FieldByIndex(field.Index)
		}
	}
	return fields
}

func (d *decoder) sequence(node *ast.SequenceNode, path string, into reflect.Value) error {
	if into.Kind() != reflect.Slice {
		return d.wrongShape(path, into)
	}
	into.Set(reflect.MakeSlice(into.Type(), len(node.Values), len(node.Values)))
	for i, element := range node.Values {
		elementPath := path + "." + strconv.Itoa(i+1)
		d.lines[elementPath] = element.GetToken().Position.Line
		if err := d.value(element, elementPath, into.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) scalar(text, path string, into reflect.Value) (err error) {
	switch target := into.Addr().Interface().(type) {
	case *schemas.Item:
		target.SKU = schemas.SKU(text)
	case *schemas.Number:
		*target, err = schemas.ParseNumber(text)
	case encoding.TextUnmarshaler:
		if err = target.UnmarshalText([]byte(text)); err == nil && into.IsZero() && !strings.HasSuffix(path, "clock_skew") {
			err = errors.New("must be longer than zero; leave it out for the default")
		}
	case *bool:
		if *target, err = strconv.ParseBool(text); err != nil {
			err = fmt.Errorf("%q is not true or false", text)
		}
	case *int:
		if *target, err = strconv.Atoi(text); err != nil || *target < 1 {
			err = fmt.Errorf("%q is not a whole number of 1 or more", text)
		}
	default:
		if into.Kind() != reflect.String {
			return d.wrongShape(path, into)
		}
		into.SetString(text)
	}
	if err != nil {
		return d.lines.errorf(path, "%s", err)
	}
	return nil
}

func (d *decoder) wrongShape(path string, wanted reflect.Value) error {
	switch wanted.Kind() {
	case reflect.Struct, reflect.Map:
		return d.lines.errorf(path, "expected keys and values, such as {key: value}")
	case reflect.Slice:
		return d.lines.errorf(path, "expected a list, such as [one, two]")
	default:
		return d.lines.errorf(path, "expected a single value; put quotes around it if it starts with { or [")
	}
}
