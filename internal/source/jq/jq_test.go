package jq_test

import (
	"context"
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/source/jq"
	"github.com/replenish/replenish/schemas"
)

func run(ctx context.Context, expression string) (string, error) {
	const input = `{"a":0.7,"b":0.1,"long":9.99999999999999999,"text":"12","none":null}`
	program, err := jq.Compile(expression, "$sku")
	if err != nil {
		return "", err
	}
	value, err := schemas.Parse([]byte(input))
	if err != nil {
		return "", err
	}
	values, err := program.Run(ctx, jq.Input{Value: value, Size: len(input), Now: time.Unix(1791806400, 0), Variables: []any{"007"}})
	if err != nil {
		return "", err
	}
	text, err := json.Marshal(values)
	return string(text), err
}

func TestResults(t *testing.T) {
	t.Setenv("PLANTED", "secret")
	for expression, want := range map[string]string{
		".long":                              "[9.99999999999999999]",
		".a + .b, .a - .b, .b * 3, .a / .b":  "[0.8,0.6,0.3,7]",
		".long + 0, -.long":                  "[9.99999999999999999,-9.99999999999999999]",
		"([.a, .b] | add), add(.a, .b)":      "[0.8,0.8]",
		".a += .b | .a":                      "[0.8]",
		"def f: .a + .b; {x: [f]} | .x[0]":   "[0.8]",
		`"\(.a + .b)"`:                       `["0.8"]`,
		"reduce (.a, .b) as $n (0; . + $n)":  "[0.8]",
		`"9.99999999999999999" | tonumber`:   "[9.99999999999999999]",
		`"n/a" | tonumber? // null`:          "[null]",
		`"[1.10]" | fromjson`:                "[[1.10]]",
		"[1,2,3] | .[1 + 1], .[:length - 2]": "[3,[1]]",
		"[limit(1 + 1; range(2 * 5))]":       "[[0,1]]",
		`"a" + "b", [1] + [2], {a: 1} + {}`:  `["ab",[1,2],{"a":1}]`,
		`"a,b" / ",", ([] | add), .none + 1`: `[["a","b"],null,1]`,
		"$sku":                               `["007"]`,
		"now | todate":                       `["2026-10-12T12:00:00Z"]`,
		"env.PLANTED, $ENV.PLANTED":          "[null,null]",
		"empty":                              "null",
	} {
		got, err := run(t.Context(), expression)
		require.NoError(t, err, expression)
		assert.Equal(t, want, got, expression)
	}
}

func TestErrors(t *testing.T) {
	for expression, want := range map[string]string{
		".text * 2":                       "cannot multiply",
		"1 / 0":                           "by zero",
		"nan":                             "finite",
		".none | tonumber":                "not a number",
		`"{\"a\":1,\"a\":2}" | fromjson`:  "twice",
		"reduce range(99) as $i (9; .*.)": "digits",
		"input":                           "not allowed",
		`import "stock" as $s; $s`:        "cannot load module",
		"1, halt":                         "halt",
	} {
		_, err := run(t.Context(), expression)
		require.ErrorContains(t, err, want, expression)
	}
}

func TestRunawaysAreStopped(t *testing.T) {
	for _, expression := range []string{
		"def f: f; f",
		"def f: [f]; f",
		"try last(repeat(1)) catch 0",
		"[range(1e12)]",
		"repeat(.)",
		`reduce range(99) as $i ("x"; . + .)`,
		"reduce range(99) as $i ([1]; . + .)",
		"reduce range(40) as $i (1; [., .])",
		"reduce range(99) as $i (1; [.])",
	} {
		_, err := run(t.Context(), expression)
		require.ErrorIs(t, err, jq.ErrRunaway, expression)
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := run(ctx, ".")
	require.ErrorIs(t, err, context.Canceled)
}
