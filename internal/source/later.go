package source

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/replenish/replenish/schemas"
)

// withLaterFields returns a record whose later policy fields all fit the contract. A server may have
// its own use for a name such as category or levels, so a value that does not fit is taken out, and
// matters only where the field does. So is a field that came after the reply was retained.
func withLaterFields(record map[string]any, known int) map[string]any {
	cloned, problem := false, ""
	set := func(name string, value any) {
		if !cloned {
			record, cloned = maps.Clone(record), true
		}
		record[name] = value
	}
	for i, field := range schemas.Fields[schemas.FirstFields:] {
		given := record[field.Name]
		if given == nil {
			continue
		}
		switch value := fitted(field, given); {
		case schemas.FirstFields+i >= known:
			set(field.Name, nil)
		case value == nil:
			if set(field.Name, nil); field.Use == schemas.Forecasting && said(given) {
				problem = cmp.Or(problem, fmt.Sprintf("%s is %s, not %s", field.Name, schemas.Clip(string(marshal(given)), 40), field.Expected()))
			}
		case value != given:
			set(field.Name, value)
		}
	}
	if problem != "" {
		set("forecast_problem", problem)
	}
	return record
}

// plainPrice is a price that can be read in only one way. Databases and shops send prices as text.
var plainPrice = regexp.MustCompile(`^(?:\p{Sc} ?(\d+(?:\.\d\d?)?)|(\d+(?:\.\d+)?))$`)

// fitted returns a value as the contract has it, or nil.
func fitted(field *schemas.Field, value any) any {
	text, isText := value.(string)
	number, _ := value.(json.Number)
	switch field.Kind {
	case schemas.Text:
		if text = schemas.Clip(strings.TrimSpace(text+string(number)), schemas.MaxKeyLength); text == "" || strings.ContainsRune(text, 0) {
			return nil
		}
		return text
	case schemas.Word:
		if !slices.Contains(field.Words, text) {
			return nil
		}
		return text
	}
	if isText && field.Kind == schemas.Money {
		if parts := plainPrice.FindStringSubmatch(text); parts != nil {
			number = json.Number(parts[1] + parts[2])
		}
	}
	parsed, err := schemas.ParseNumber(string(number))
	if err != nil || field.Use == schemas.Describing && parsed.Negative() {
		return nil
	}
	return json.Number(parsed)
}
