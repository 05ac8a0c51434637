package jq

import (
	"fmt"
	"slices"

	"github.com/itchyny/gojq"
)

// whenFull is what each comparison gives when its left side has reached its right.
var whenFull = map[gojq.Operator]bool{gojq.OpEq: true, gojq.OpGe: true, gojq.OpGt: true, gojq.OpNe: false, gojq.OpLt: false, gojq.OpLe: false}

var mirrored = map[gojq.Operator]gojq.Operator{
	gojq.OpEq: gojq.OpEq, gojq.OpNe: gojq.OpNe, gojq.OpGe: gojq.OpLe, gojq.OpLe: gojq.OpGe, gojq.OpGt: gojq.OpLt, gojq.OpLt: gojq.OpGt,
}

// CompileAsIfFull prepares an expression to run as if a short page were full. It takes one more
// variable, the page's number of rows: compared with any greater number, that counts as reaching it.
func CompileAsIfFull(text string, variables ...string) (*Program, error) {
	query, err := gojq.Parse(text)
	if err != nil {
		return nil, err
	}
	each(query, func(q *gojq.Query) {
		if _, compares := whenFull[q.Op]; compares {
			relaxed := must(gojq.Parse(fmt.Sprintf(`(%s) as $__a | (%s) as $__b
				| if $__a == $__rows and ($__b | type) == "number" and $__a < $__b then %t
				elif $__b == $__rows and ($__a | type) == "number" and $__b < $__a then %t
				else $__a %s $__b end`, q.Left, q.Right, whenFull[q.Op], whenFull[mirrored[q.Op]], q.Op)))
			*q = gojq.Query{FuncDefs: q.FuncDefs, Term: &gojq.Term{Type: gojq.TermTypeQuery, Query: relaxed}}
		}
	})
	return compile(query, append(slices.Clip(variables), "$__rows"))
}
