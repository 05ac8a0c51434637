// Package jq runs the expressions that adapt a server's shapes. They see no environment, file or
// clock, their arithmetic is exact, and their work and output are bounded, so the same input gives
// the same output on any machine at any later time.
package jq

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/itchyny/gojq"
)

// An expression may take baseSteps instructions, and stepsPerByte more for each byte of its input.
// The timeout is for single instructions that are slow.
const (
	baseSteps    = 2_000_000
	stepsPerByte = 8
	timeout      = 30 * time.Second
)

// ErrRunaway marks an expression that was stopped at a limit.
var ErrRunaway = errors.New("the expression was stopped")

// Program is a compiled expression, safe for concurrent use.
type Program struct {
	code *gojq.Code
	keys map[string]bool
}

// Input is what an expression runs on.
type Input struct {
	// Value comes from schemas.Parse, and Size is its length in bytes.
	Value any
	Size  int
	// Now is what the now function gives.
	Now time.Time
	// Variables are in the order they were named to Compile.
	Variables []any
}

// Compile prepares an expression that may use the named variables.
func Compile(text string, variables ...string) (*Program, error) {
	query, err := gojq.Parse(text)
	if err != nil {
		return nil, err
	}
	return compile(query, variables)
}

func compile(query *gojq.Query, variables []string) (*Program, error) {
	keys := keysWritten(query)
	options := append(makeExact(query), gojq.WithFunction("sql", 0, 0, toSQL), gojq.WithVariables(append([]string{"$__now"}, variables...)))
	code, err := gojq.Compile(query, options...)
	if err != nil {
		return nil, err
	}
	return &Program{code, keys}, nil
}

// Writes reports whether the expression itself gives an object this key.
func (p *Program) Writes(key string) bool { return p.keys[key] }

// Run returns all that the expression yields, in the types that schemas.Parse gives.
func (p *Program) Run(ctx context.Context, in Input) ([]any, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("%w after %s", ErrRunaway, timeout))
	defer cancel()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	counted := &metered{Context: ctx, steps: baseSteps + stepsPerByte*in.Size, stop: stop}
	results := p.code.RunWithContext(counted, in.Value, append([]any{int(in.Now.Unix())}, in.Variables...)...)
	room := output{left: maxOutput}
	var values []any
	for {
		value, more := results.Next()
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if !more {
			return values, nil
		}
		if err, failed := value.(error); failed {
			return nil, err
		}
		value, err := room.take(value, 0)
		if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
}

// metered counts instructions: gojq asks for Done before each. Unlike a clock, a count stops a loop
// before it has filled the memory, and does not depend on how busy the machine is.
type metered struct {
	context.Context
	steps int
	stop  context.CancelCauseFunc
}

func (m *metered) Done() <-chan struct{} {
	if m.steps--; m.steps == 0 {
		m.stop(fmt.Errorf("%w: it takes too many steps", ErrRunaway))
	}
	return m.Context.Done()
}
