package jq

import (
	"fmt"
	"strings"

	"github.com/itchyny/gojq"
)

// toSQL is the function sql. It writes a value as a literal, and an array as the inside of IN (...).
func toSQL(value any, _ []any) any {
	values, isList := value.([]any)
	if !isList {
		values = []any{value}
	}
	if len(values) == 0 {
		return "NULL" // which matches nothing, where () would not parse
	}
	literals := make([]string, len(values))
	for i, value := range values {
		number, isNumber := spell(value)
		switch text, isText := value.(string); {
		case isText && !strings.Contains(text, "\x00"):
			literals[i] = quote(text)
		case isNumber && strings.HasPrefix(string(number), "-"):
			literals[i] = "(" + string(number) + ")" // after a minus, it would start a comment
		case isNumber:
			literals[i] = string(number)
		case value == nil:
			literals[i] = "NULL"
		default:
			return fmt.Errorf("sql quotes text, numbers, null and arrays of them, not %s", gojq.Preview(value))
		}
	}
	return strings.Join(literals, ", ")
}

// quote gives the same text whether or not the database takes a backslash for an escape, as MySQL
// does. Doubled, none can escape a quote; where each pair stays a pair, REPLACE halves it.
func quote(text string) string {
	literal := "'" + strings.ReplaceAll(text, "'", "''") + "'"
	if !strings.Contains(text, `\`) {
		return literal
	}
	return "REPLACE(" + strings.ReplaceAll(literal, `\`, `\\`) + `, '\\', SUBSTRING('\\', 1, 1))`
}
