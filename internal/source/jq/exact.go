package jq

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/itchyny/gojq"
	"github.com/shopspring/decimal"

	"github.com/replenish/replenish/schemas"
)

// jq computes in binary floating point, where 0.7 + 0.1 is below a reorder point of 0.8. So each
// operator becomes a call that works in decimals, as do the built-ins that make numbers.
type operator struct {
	name          string
	plain, update gojq.Operator
	exact         func(a, b decimal.Decimal) decimal.Decimal
}

var operators = []operator{
	{"_plus", gojq.OpAdd, gojq.OpUpdateAdd, decimal.Decimal.Add},
	{"_minus", gojq.OpSub, gojq.OpUpdateSub, decimal.Decimal.Sub},
	{"_times", gojq.OpMul, gojq.OpUpdateMul, decimal.Decimal.Mul},
	{"_over", gojq.OpDiv, gojq.OpUpdateDiv, decimal.Decimal.Div},
}

const prelude = `
	def add(f): reduce f as $x (null; _plus(.; $x));
	def add: add(.[]);
	def tonumber: _tonumber;
	def fromjson: _fromjson;
	def now: $__now;
	.`

// maxElements bounds an array that an operator builds, since doubling outruns any count of steps.
const maxElements = 1 << 20

// makeExact rewrites a query in place, and returns the functions that it then needs.
func makeExact(query *gojq.Query) []gojq.CompilerOption {
	each(query, replaceOperator)
	query.FuncDefs = slices.Concat(must(gojq.Parse(prelude)).FuncDefs, query.FuncDefs)
	options := []gojq.CompilerOption{
		gojq.WithFunction("_tonumber", 0, 0, toNumber),
		gojq.WithFunction("_fromjson", 0, 0, fromJSON),
	}
	for _, op := range operators {
		ordinary := must(gojq.Compile(must(gojq.Parse(".[0] " + op.plain.String() + " .[1]"))))
		options = append(options, gojq.WithFunction(op.name, 2, 2, func(_ any, operands []any) any {
			return op.apply(ordinary, operands[0], operands[1])
		}))
	}
	return options
}

func replaceOperator(q *gojq.Query) {
	for _, op := range operators {
		switch q.Op {
		case op.plain:
			*q = gojq.Query{FuncDefs: q.FuncDefs, Term: call(op.name, q.Left, q.Right).Term}
		case op.update: // a += b is: b as $x | a |= . + $x
			self := &gojq.Query{Term: &gojq.Term{Type: gojq.TermTypeIdentity}}
			modify := &gojq.Query{Op: gojq.OpModify, Left: q.Left, Right: call(op.name, self, call("$__x"))}
			*q = gojq.Query{FuncDefs: q.FuncDefs, Op: gojq.OpPipe, Left: q.Right, Patterns: []*gojq.Pattern{{Name: "$__x"}}, Right: modify}
		}
	}
}

func (op operator) apply(ordinary *gojq.Code, left, right any) any {
	a, leftIsNumber := spell(left)
	b, rightIsNumber := spell(right)
	if leftIsNumber && rightIsNumber {
		x, errX := schemas.ParseNumber(string(a))
		y, errY := schemas.ParseNumber(string(b))
		if err := errors.Join(errX, errY); err != nil {
			return err
		}
		if op.plain == gojq.OpDiv && y == "0" {
			return fmt.Errorf("cannot divide %s by zero", x)
		}
		return json.Number(op.exact(x.Decimal(), y.Decimal()).String())
	}
	// jq would repeat the text: "12" * 2 is "1212", which then reads as a quantity.
	if op.plain == gojq.OpMul && (leftIsNumber || rightIsNumber) {
		return fmt.Errorf("cannot multiply %s by %s", gojq.Preview(left), gojq.Preview(right))
	}
	result, _ := ordinary.Run([]any{left, right}).Next()
	text, _ := result.(string)
	array, _ := result.([]any)
	if len(text) > schemas.MaxJSONBytes || len(array) > maxElements {
		return errTooLarge
	}
	return result
}

func toNumber(value any, _ []any) any {
	if number, ok := spell(value); ok {
		return number
	}
	text, ok := value.(string)
	if !ok {
		return fmt.Errorf("%s is not a number", gojq.Preview(value))
	}
	number, err := schemas.ParseNumber(text)
	if err != nil {
		return err
	}
	return json.Number(number)
}

func fromJSON(value any, _ []any) any {
	text, ok := value.(string)
	if !ok {
		return fmt.Errorf("fromjson needs text, not %s", gojq.Preview(value))
	}
	parsed, err := schemas.Parse([]byte(text))
	if err != nil {
		return err
	}
	return parsed
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
