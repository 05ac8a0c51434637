package jq

import (
	"reflect"
	"strings"

	"github.com/itchyny/gojq"
)

// each visits the nodes of one type in a syntax tree, children first.
func each[Node any](query *gojq.Query, visit func(*Node)) {
	var walk func(reflect.Value)
	walk = func(node reflect.Value) {
		switch {
		case node.Kind() == reflect.Slice:
			for i := range node.Len() {
				walk(node.Index(i))
			}
		case node.Kind() == reflect.Pointer && !node.IsNil():
			for _, field := range node.Elem().Fields() {
				walk(field)
			}
			if found, ok := node.Interface().(*Node); ok {
				visit(found)
			}
		}
	}
	walk(reflect.ValueOf(query))
}

func call(name string, args ...*gojq.Query) *gojq.Query {
	return &gojq.Query{Term: &gojq.Term{Type: gojq.TermTypeFunc, Func: &gojq.Func{Name: name, Args: args}}}
}

// keysWritten finds the keys that an expression spells out, in objects and in assignments.
func keysWritten(query *gojq.Query) map[string]bool {
	keys := map[string]bool{}
	add := func(name string, quoted *gojq.String) {
		if quoted != nil {
			name = quoted.Str
		}
		keys[strings.TrimPrefix(name, "$")] = true
	}
	each(query, func(member *gojq.ObjectKeyVal) { add(member.Key, member.KeyString) })
	each(query, func(q *gojq.Query) {
		if q.Op != gojq.OpAssign || q.Left.Term == nil {
			return
		}
		last := q.Left.Term.Index
		for _, suffix := range q.Left.Term.SuffixList {
			last = suffix.Index
		}
		if last != nil && last.Start != nil && last.Start.Term != nil {
			add("", last.Start.Term.Str)
		} else if last != nil {
			add(last.Name, last.Str)
		}
	})
	return keys
}
