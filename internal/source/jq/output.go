package jq

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"

	"github.com/replenish/replenish/schemas"
)

// maxOutput bounds what one run yields, counting valueCost bytes for each value beside its text.
const (
	maxOutput = 8 * schemas.MaxJSONBytes
	valueCost = 64
)

var errTooLarge = fmt.Errorf("%w: its result is too large", ErrRunaway)

// output copies results while it has room.
type output struct{ left int }

// take copies a value, spelling each number as a json.Number.
func (o *output) take(value any, depth int) (_ any, err error) {
	if o.left -= valueCost; o.left < 0 || depth > schemas.MaxJSONDepth {
		return nil, errTooLarge
	}
	switch value := value.(type) {
	case string:
		if o.left -= len(value); o.left < 0 {
			return nil, errTooLarge
		}
	case int, float64, *big.Int:
		number, ok := spell(value)
		if !ok {
			return nil, errors.New("the result is not a finite number")
		}
		return number, nil
	case []any:
		array := make([]any, len(value))
		for i, element := range value {
			if array[i], err = o.take(element, depth+1); err != nil {
				return nil, err
			}
		}
		return array, nil
	case map[string]any:
		object := make(map[string]any, len(value))
		for key, member := range value {
			o.left -= len(key)
			if object[key], err = o.take(member, depth+1); err != nil {
				return nil, err
			}
		}
		return object, nil
	}
	return value, nil
}

// spell writes any of gojq's four kinds of number, if it is finite.
func spell(value any) (json.Number, bool) {
	switch value := value.(type) {
	case json.Number:
		return value, true
	case int:
		return json.Number(strconv.Itoa(value)), true
	case *big.Int:
		return json.Number(value.String()), true
	case float64:
		return json.Number(strconv.FormatFloat(value, 'f', -1, 64)), !math.IsNaN(value) && !math.IsInf(value, 0)
	}
	return "", false
}
