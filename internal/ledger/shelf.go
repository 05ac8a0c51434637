package ledger

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/goccy/go-json"

	"github.com/replenish/replenish/schemas"
)

// recordsAtOnce is how many decisions are compressed together: enough to compress well, and few
// enough that reading one is quick. It is part of the stored format.
const recordsAtOnce = 128

var newline = []byte("\n")

func groupOf(id schemas.DecisionID) schemas.DecisionID { return id - id%recordsAtOnce }

// shelf holds the stored lines of some decisions. A pruned decision has none.
type shelf struct {
	reader
	lines   map[schemas.DecisionID][]byte
	damaged map[schemas.DecisionID]error
}

func (r reader) shelf() *shelf {
	return &shelf{r, map[schemas.DecisionID][]byte{}, map[schemas.DecisionID]error{}}
}

// group is the records that are stored together.
type group struct {
	first schemas.DecisionID
	body  []byte
}

func scanGroup(row scanner) (g group, err error) {
	err = row.Scan((*whole)(&g.first), &g.body)
	return g, err
}

// lines unpacks a group into scratch, which the lines then share.
func (g group) lines(scratch *[]byte) (lines [][]byte, err error) {
	if *scratch, err = decompressor.DecodeAll(g.body, (*scratch)[:0]); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return bytes.Split(*scratch, newline), nil
}

// load fetches the lines of decisions, and of the bases of those that are repeats.
func (s *shelf) load(ctx context.Context, ids []schemas.DecisionID) error {
	if err := s.fetch(ctx, ids); err != nil {
		return err
	}
	var bases []schemas.DecisionID
	for _, id := range ids {
		if r, ok := readRepeat(id, s.lines[id]); ok {
			bases = append(bases, r.base)
		}
	}
	return s.fetch(ctx, bases)
}

func (s *shelf) fetch(ctx context.Context, ids []schemas.DecisionID) error {
	ids = slices.DeleteFunc(slices.Clone(ids), func(id schemas.DecisionID) bool { return s.lines[id] != nil })
	return s.eachLine(ctx, ids, func(i int, line []byte, damage error) error {
		if damage != nil {
			s.damaged[ids[i]] = damage
		} else {
			s.lines[ids[i]] = bytes.Clone(line)
		}
		return nil
	})
}

// eachLine calls visit, in no order, with the place among ids and the line of each that is stored. A line
// lasts until visit returns, which must not query the ledger.
func (r reader) eachLine(ctx context.Context, ids []schemas.DecisionID, visit func(i int, line []byte, damage error) error) error {
	wanted := map[schemas.DecisionID][]int{}
	for i, id := range ids {
		if id != 0 {
			wanted[groupOf(id)] = append(wanted[groupOf(id)], i)
		}
	}
	var scratch []byte
	_, err := forIDs(ctx, r, func(row scanner) (none struct{}, err error) {
		g, err := scanGroup(row)
		if err != nil {
			return none, err
		}
		lines, damage := g.lines(&scratch)
		for _, i := range wanted[g.first] {
			if damage != nil {
				err = visit(i, nil, damage)
			} else if place := int(ids[i] - g.first); place < len(lines) {
				err = visit(i, lines[place], nil)
			}
			if err != nil {
				break
			}
		}
		return none, err
	}, `SELECT id, body FROM records WHERE id IN %s`, slices.Sorted(maps.Keys(wanted)))
	return err
}

// base returns the record that a loaded decision is, or is a repeat of, if it can be read.
func (s *shelf) base(id schemas.DecisionID) (schemas.DecisionID, []byte) {
	if r, ok := readRepeat(id, s.lines[id]); ok {
		id = r.base
	}
	return id, bytes.TrimPrefix(s.lines[id], []byte{spentMark})
}

// record returns a loaded decision's record.
func (s *shelf) record(id schemas.DecisionID) ([]byte, error) {
	line := s.lines[id]
	r, repeated := readRepeat(id, line)
	switch _, base := s.base(id); {
	case !standing(line):
		return nil, fmt.Errorf("decision %s: %w", id, cmp.Or(s.damaged[id], ErrNotFound))
	case !repeated:
		return line, nil
	case len(base) == 0:
		return nil, fmt.Errorf("decision %s: %w: it repeats %s, which cannot be read", id, ErrDamaged, r.base)
	default:
		return r.record(id, base), nil
	}
}

// decision returns a loaded decision, or nil if it cannot be read.
func (s *shelf) decision(id schemas.DecisionID) *schemas.Decision {
	d := new(schemas.Decision)
	if record, err := s.record(id); err != nil || json.Unmarshal(record, d) != nil || d.ID != id {
		return nil
	}
	return d
}

// standing reports whether a line is that of a decision which has not been pruned.
func standing(line []byte) bool { return len(line) > 0 && line[0] != spentMark }

// eachGroup calls visit with the lines of each of a pass's groups. They last until it returns.
func (r reader) eachGroup(ctx context.Context, pass schemas.PassID, visit func(first schemas.DecisionID, lines [][]byte, damage error) error) error {
	first, last := spanOf(pass)
	groups, err := Collect(stream(ctx, r, scanGroup, `SELECT id, body FROM records WHERE id BETWEEN ? AND ? ORDER BY id`, int64(first), int64(last)))
	var scratch []byte
	for i := 0; i < len(groups) && err == nil; i++ {
		lines, damage := groups[i].lines(&scratch)
		err = visit(groups[i].first, lines, damage)
	}
	return err
}
