package source

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/replenish/replenish/internal/table/layout"
	"github.com/replenish/replenish/schemas"
)

// contractFields are those of INVENTORY-v2. Any other is a stray, and is not read.
var contractFields = sync.OnceValue(func() map[string]bool {
	var contract struct{ Properties map[string]struct{} }
	_ = json.Unmarshal(schemas.InventoryV2.Text, &contract) // It is a constant.
	fields := map[string]bool{}
	for name := range contract.Properties {
		fields[name] = true
	}
	return fields
})

// watched reports whether leaving a field out could change an order unnoticed.
func watched(name string) bool {
	if field := schemas.FieldNamed(name); field != nil {
		return field.Confirmed && field.Use == schemas.Ordering
	}
	return !slices.Contains([]string{"name", "supplier", "note", "evidence_id", "as_of_from", "line", "locations", "problem", "stock_units"}, name)
}

// strays judges the unknown fields of one result's records. One that the mapping wrote was meant to
// be read, so it is a mistake. One of the server's own is harmless, unless it seems to say what a
// field that the record lacks would have said.
type strays struct {
	mapper *mapper
	seen   map[string]stray
}

type stray struct {
	written bool
	nearest string
	// matters says whether a value could change an order. It is nil if none could.
	matters func(value string) bool
	// net marks what is on hand less what is committed, and flag a status.
	net, flag bool
}

// check gives the mapping's mistake as an error, and a doubt about this one record as a fault.
func (s *strays) check(record any) (schemas.Fault, error) {
	fields, _ := record.(map[string]any)
	var mistake, doubt string // each is the first by name, so that the message is always the same
	for key := range fields {
		if contractFields()[key] {
			continue
		}
		if found := s.judge(key); found.written {
			mistake = min(cmp.Or(mistake, key), key)
		} else if found.changes(fields, key) {
			doubt = min(cmp.Or(doubt, key), key)
		}
	}
	switch role := s.mapper.role; {
	case mistake != "":
		return schemas.Fault{}, fmt.Errorf("%s.rows yields the unknown field %q; the nearest is %s. Rename it, or leave it out", role, mistake, s.seen[mistake].nearest)
	case doubt != "":
		found, path := s.seen[doubt], "."+string(marshal(doubt))
		value := path
		if found.net {
			value = "(.stock_units - " + path + ")"
		} else if found.flag {
			value = fmt.Sprintf("(%s == %s)", path, marshal(fields[doubt]))
		}
		return schemas.Faultf(schemas.SnapshotInvalid,
			"The record has the unknown field %q, which could change the order; the nearest is %s. In %s.rows, read it with %s or ignore it with %s.",
			doubt, found.nearest, role, s.amended(". + {"+found.nearest+": "+value+"}"), s.amended("del("+path+")")), nil
	}
	return schemas.Fault{}, nil
}

// changes reports whether leaving a record's stray unread could change its order.
func (s stray) changes(fields map[string]any, key string) bool {
	if _, given := fields[s.nearest]; given || s.matters == nil || fields[key] == nil {
		return false
	}
	if fields["position"] != nil && (s.nearest == "on_order" || s.nearest == "committed") {
		return false
	}
	value := inWords(fields[key])
	return s.matters(value) && (!s.net || value != inWords(fields["stock_units"]))
}

// amended says how to add a step to rows.
func (s *strays) amended(step string) string {
	switch {
	case s.mapper.single():
		return "`" + step + "`"
	case s.mapper.rows == nil:
		return "`.items[] | " + step + "` (and next: .next_cursor)"
	}
	return "`| " + step + "`"
}

func (s *strays) judge(key string) stray {
	found, known := s.seen[key]
	if known {
		return found
	}
	nearest, distance := nearestField(key)
	switch field, matters := layout.Suggests(schemas.Clip(key, 200)); {
	case distance <= len(nearest)/5:
		found = stray{nearest: nearest, matters: func(string) bool { return true }}
	case field == layout.Available:
		found = stray{nearest: "committed", matters: matters, net: true}
	default:
		found = stray{nearest: cmp.Or(string(field), nearest), matters: matters, flag: field.Flag()}
	}
	if !watched(found.nearest) {
		found.matters = nil
	}
	found.written = s.mapper.rows != nil && s.mapper.rows.program.Writes(key)
	s.seen[key] = found
	return found
}

// nearestField returns the field that the fewest changes of a letter turn a name into, or else one
// that it is part of, and the number of those changes.
func nearestField(name string) (nearest string, distance int) {
	name, best := layout.Fold(schemas.Clip(name, 60)), 0
	for _, field := range slices.Sorted(maps.Keys(contractFields())) {
		folded := layout.Fold(field)
		edits := editDistance(name, folded)
		rank := edits
		if len(name) > 2 && (strings.Contains(folded, name) || strings.Contains(name, folded)) {
			rank = min(rank, 2)
		}
		if nearest == "" || rank < best {
			nearest, distance, best = field, edits, rank
		}
	}
	return nearest, distance
}

// editDistance counts the letters to add, drop, change or swap.
func editDistance(a, b string) int {
	d := make([][]int, len(a)+1)
	for i := range d {
		d[i] = make([]int, len(b)+1)
		for j := range d[i] {
			switch {
			case i == 0 || j == 0:
				d[i][j] = i + j
			case a[i-1] == b[j-1]:
				d[i][j] = d[i-1][j-1]
			case i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1]:
				d[i][j] = 1 + d[i-2][j-2]
			default:
				d[i][j] = 1 + min(d[i-1][j], d[i][j-1], d[i-1][j-1])
			}
		}
	}
	return d[len(a)][len(b)]
}
