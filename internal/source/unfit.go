package source

import (
	"context"
	"maps"
	"slices"

	"github.com/replenish/replenish/internal/source/jq"
	"github.com/replenish/replenish/schemas"
)

// Unfit names the elements of one array without which a result fits its declared schema.
type Unfit struct {
	// Path is the keys that lead to the array.
	Path []string `json:"path,omitempty"`
	// Rows are the elements' places, in order.
	Rows []int `json:"rows"`
}

// findUnfit blames a result's failure on some of its rows, or returns nil if that cannot be done.
func findUnfit(declared *schemas.Schema, value any) *Unfit {
	path, elements := longestArray(value)
	unfit, fit := &Unfit{Path: path}, []any{}
	for i, element := range elements {
		if declared.Validate(replaced(value, path, []any{element})) == nil {
			fit = append(fit, element)
		} else {
			unfit.Rows = append(unfit.Rows, i)
		}
	}
	if len(unfit.Rows) == 0 || declared.Validate(replaced(value, path, fit)) != nil {
		return nil
	}
	return unfit
}

// withoutUnfit holds the items of the unfit rows, and keeps the others. A mapping may join or sum
// rows, so the others count only if they come out the same with the unfit rows and without them.
func (m *mapper) withoutUnfit(ctx context.Context, reply *Reply, in jq.Input, whole sheet, declared *schemas.Schema) (sheet, schemas.Fault) {
	unfit, value := reply.Mapping.Unfit, in.Value
	inseparable := schemas.Faultf(schemas.SnapshotInvalid, "Some rows do not fit the tool's outputSchema, and the mapping mixes them with the others.")
	_, elements := longestArray(value)
	fit, faults := []any{}, map[schemas.Item]schemas.Fault{}
	for i, element := range elements {
		if _, found := slices.BinarySearch(unfit.Rows, i); !found {
			fit = append(fit, element)
			continue
		}
		in.Value = replaced(value, unfit.Path, []any{element})
		alone, err := m.sheet(ctx, reply, in)
		if err != nil {
			return sheet{}, inseparable
		}
		for _, r := range alone.rows {
			faults[r.Item] = unfitFault(declared, in.Value)
		}
	}
	in.Value = replaced(value, unfit.Path, fit)
	clean, err := m.sheet(ctx, reply, in)
	others := func(rows []row) []row {
		return slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return faults[r.Item].Found() })
	}
	if err != nil || !slices.EqualFunc(others(whole.rows), others(clean.rows), sameRow) {
		return sheet{}, inseparable
	}
	for i, r := range whole.rows {
		if fault, found := faults[r.Item]; found {
			whole.rows[i].Snapshot, whole.rows[i].Fault = nil, fault
		}
	}
	return whole, schemas.Fault{}
}

func unfitFault(declared *schemas.Schema, alone any) schemas.Fault {
	if declared == nil { // Derive has only the verdict, and wants only the records.
		return schemas.Fault{Reason: schemas.SnapshotInvalid}
	}
	return schemas.Faultf(schemas.SnapshotInvalid, "The item's row %s.", declared.Validate(alone))
}

func sameRow(a, b row) bool {
	if a.Snapshot == nil || b.Snapshot == nil {
		return a.Item == b.Item && a.Snapshot == b.Snapshot
	}
	return *a.Snapshot == *b.Snapshot
}

// longestArray finds where a result keeps its rows.
func longestArray(value any) (path []string, elements []any) {
	switch value := value.(type) {
	case []any:
		return nil, value
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if below, found := longestArray(value[key]); len(found) > len(elements) {
				path, elements = append([]string{key}, below...), found
			}
		}
	}
	return path, elements
}

// replaced is a copy of value with other elements at the path.
func replaced(value any, path []string, elements []any) any {
	object, ok := value.(map[string]any)
	if !ok || len(path) == 0 {
		return elements
	}
	object = maps.Clone(object)
	object[path[0]] = replaced(object[path[0]], path[1:], elements)
	return object
}
