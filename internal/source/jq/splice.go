package jq

import (
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/itchyny/gojq"
)

// Outside is a variable whose text comes from someone else.
type Outside struct {
	Name string
	// Depth is how many arrays and objects the text is inside, or AnyDepth.
	Depth int
}

// AnyDepth is for a variable of unknown shape.
const AnyDepth = -1

// maxCalls bounds how often the expression's own functions are followed.
const maxCalls = 10_000

func unquoted(name string) error {
	return fmt.Errorf(`puts %[1]s into a longer string without quoting it, so a ' or a space in it could change the query. `+
		`Pass it through sql for SQL, or @json for a search, and write no quotes around it: "... = \(%[1]s | sql)". A number may go through tonumber`, name)
}

func quotedTwice(name string) error {
	return fmt.Errorf("puts quotes around %s, which undoes those that sql or @json give it. Remove them", name)
}

// CheckQuoting says how an expression could yield a string with outside text unquoted inside it. It
// follows the text down every branch, and where it cannot tell, it refuses.
func CheckQuoting(text string, outside ...Outside) error {
	query, err := gojq.Parse(text)
	if err != nil {
		return err
	}
	s := scope{variables: map[string]flow{"$limit": {number: true}}, functions: map[signature]*function{}, calls: new(int)}
	for _, v := range outside {
		at := anywhere
		if v.Depth != AnyDepth {
			at = itself << v.Depth
		}
		s.variables[v.Name] = flow{text: at, raw: at, from: v.Name}
	}
	result := s.query(query, flow{})
	if *s.calls > maxCalls {
		return errors.New("calls too many functions for its quoting to be checked. Simplify it")
	}
	return result.flaw
}

// scope is what the names mean at one place in an expression.
type scope struct {
	variables map[string]flow
	functions map[signature]*function
	calls     *int
}

type signature struct {
	name  string
	arity int
}

type function struct {
	*gojq.FuncDef
	scope scope
	depth int
}

func (s scope) inner() scope {
	s.variables, s.functions = maps.Clone(s.variables), maps.Clone(s.functions)
	return s
}

func (s scope) query(q *gojq.Query, in flow) flow {
	if q == nil {
		return in
	}
	for _, def := range q.FuncDefs {
		s = s.inner()
		s.functions[signature{def.Name, len(def.Args)}] = &function{FuncDef: def, scope: s}
	}
	if q.Term != nil {
		return s.suffixed(q.Term, in)
	}
	left := s.query(q.Left, in)
	switch q.Op {
	case gojq.OpPipe:
		if len(q.Patterns) > 0 {
			return s.binding(q.Patterns, left).query(q.Right, in)
		}
		return s.query(q.Right, left)
	case gojq.OpModify:
		return updated(in, s.query(q.Right, left))
	}
	switch right := s.query(q.Right, in); q.Op {
	case gojq.OpComma, gojq.OpAlt:
		return left.or(right)
	case gojq.OpAdd:
		return left.plus(right)
	case gojq.OpUpdateAdd:
		return updated(in, left.plus(right))
	case gojq.OpAssign, gojq.OpUpdateAlt, gojq.OpUpdateSub, gojq.OpUpdateMul, gojq.OpUpdateDiv, gojq.OpUpdateMod:
		return updated(in, right)
	case gojq.OpSub, gojq.OpMul, gojq.OpDiv, gojq.OpMod:
		if left.number || right.number {
			return flow{number: true}
		}
		return left.or(right).reshaped()
	}
	return flow{} // true or false
}

// updated is a value with a part of it replaced.
func updated(whole, part flow) flow { return whole.or(part.reshaped().boxed()) }

func (s scope) binding(patterns []*gojq.Pattern, value flow) scope {
	s = s.inner()
	var bind func(*gojq.Pattern, flow)
	bind = func(pattern *gojq.Pattern, value flow) {
		if pattern == nil {
			return
		}
		s.variables[pattern.Name] = value
		for _, element := range pattern.Array {
			bind(element, value.member())
		}
		for _, member := range pattern.Object {
			s.variables[member.Key] = value.member()
			bind(member.Val, value.member())
		}
	}
	if len(patterns) > 1 {
		value = value.reshaped()
	}
	for _, pattern := range patterns {
		bind(pattern, value)
	}
	return s
}

func (s scope) suffixed(t *gojq.Term, in flow) flow {
	value := s.term(t, in)
	for _, suffix := range t.SuffixList {
		if suffix.Iter || suffix.Index != nil && !suffix.Index.IsSlice {
			value = value.member()
		}
	}
	return value
}

func (s scope) term(t *gojq.Term, in flow) flow {
	switch t.Type {
	case gojq.TermTypeIdentity:
		return in
	case gojq.TermTypeRecurse:
		return in.reshaped()
	case gojq.TermTypeIndex:
		if t.Index.IsSlice {
			return in
		}
		return in.member()
	case gojq.TermTypeNumber, gojq.TermTypeUnary:
		return flow{number: true}
	case gojq.TermTypeFunc:
		return s.call(t.Func, in)
	case gojq.TermTypeQuery:
		return s.query(t.Query, in)
	case gojq.TermTypeLabel:
		return s.query(t.Label.Body, in)
	case gojq.TermTypeString, gojq.TermTypeFormat:
		if t.Str == nil {
			return formatted(t.Format, in)
		}
		return s.text(t.Format, t.Str, in)
	case gojq.TermTypeArray:
		if t.Array.Query != nil {
			return s.query(t.Array.Query, in).boxed()
		}
	case gojq.TermTypeObject:
		return s.object(t.Object, in)
	case gojq.TermTypeIf:
		value := s.query(t.If.Then, in).or(s.query(t.If.Else, in))
		for _, branch := range t.If.Elif {
			value = value.or(s.query(branch.Then, in))
		}
		return value
	case gojq.TermTypeTry:
		value := s.query(t.Try.Body, in)
		if t.Try.Catch != nil {
			value = value.or(s.query(t.Try.Catch, in.or(value).reshaped()))
		}
		return value
	case gojq.TermTypeReduce:
		return s.loop(&gojq.Foreach{Query: t.Reduce.Query, Patterns: t.Reduce.Patterns, Start: t.Reduce.Start, Update: t.Reduce.Update}, in)
	case gojq.TermTypeForeach:
		return s.loop(t.Foreach, in)
	}
	return flow{}
}

func (s scope) object(object *gojq.Object, in flow) (members flow) {
	for _, member := range object.KeyVals {
		switch {
		case member.Val != nil:
			members = members.or(s.query(member.Val, in))
		case strings.HasPrefix(member.Key, "$"):
			members = members.or(s.variables[member.Key])
		default:
			members = members.or(in.member())
		}
		if member.KeyQuery != nil {
			members = members.or(s.query(member.KeyQuery, in))
		} else if member.KeyString != nil {
			members = members.or(s.text("", member.KeyString, in))
		}
	}
	return members.boxed()
}

// loop goes round twice, which shows what one turn does with the result of another.
func (s scope) loop(loop *gojq.Foreach, in flow) flow {
	state, body := s.query(loop.Start, in), s.binding(loop.Patterns, s.query(loop.Query, in))
	for range 2 {
		state = state.or(body.query(loop.Update, state))
	}
	return body.query(loop.Extract, state)
}

func (s scope) text(format string, text *gojq.String, in flow) (whole flow) {
	if text.Queries == nil {
		return literal(text.Str)
	}
	for _, part := range text.Queries {
		value := s.query(part, in)
		if part.Term == nil || part.Term.Str == nil { // it is inside \( )
			value = formatted(format, value)
		}
		whole = whole.plus(value)
	}
	return whole
}

func (s scope) call(f *gojq.Func, in flow) flow {
	if strings.HasPrefix(f.Name, "$") {
		return s.variables[f.Name]
	}
	own := s.functions[signature{f.Name, len(f.Args)}]
	if own == nil {
		return s.builtin(f, in)
	}
	if *s.calls++; own.depth == 2 || *s.calls > maxCalls { // recursion is followed twice, as a loop is
		return s.unknown(f, in)
	}
	own.depth++
	defer func() { own.depth-- }()
	body := own.scope.inner()
	for i, name := range own.Args {
		body.variables[name] = s.query(f.Args[i], in)
		body.functions[signature{strings.TrimPrefix(name, "$"), 0}] = &function{FuncDef: &gojq.FuncDef{Body: f.Args[i]}, scope: s}
	}
	return body.query(own.Body, in)
}
