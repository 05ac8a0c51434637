package ledger

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/replenish/replenish/schemas"
)

// Prune deletes the changes and decisions made before a time, with the evidence that nothing else
// rests on, and returns how many decisions. It keeps current and taken ones, those that later changes
// name, and each item's last usable reading. With dryRun it only counts them.
func (l *Ledger) Prune(ctx context.Context, before, now time.Time, dryRun bool) (pruned int, err error) {
	p, err := l.pruning(ctx, `decided > 0`, before)
	if err != nil {
		return 0, err
	}
	through, err := l.pruneChanges(ctx, before, dryRun)
	if err == nil {
		err = p.keepNamed(ctx, through)
	}
	if err == nil {
		err = p.findBases(ctx)
	}
	if err != nil {
		return 0, err
	}
	if pruned, err = p.run(ctx, dryRun); err != nil || dryRun {
		return pruned, err
	}
	return pruned, l.Tidy(ctx, before, now)
}

// Thin deletes only the repeats made before a time, with the evidence that nothing else rests on,
// and returns how many. It keeps those that Prune would, and all that changes name.
func (l *Ledger) Thin(ctx context.Context, before time.Time) (thinned int, err error) {
	p, err := l.pruning(ctx, `repeats > 0`, before)
	if err == nil {
		err = p.keepNamed(ctx, 0)
	}
	if err != nil {
		return 0, err
	}
	p.spares = func(_ schemas.DecisionID, repeated bool) bool { return !repeated }
	return p.run(ctx, false)
}

// pruning is the deletion of some passes' decisions.
type pruning struct {
	*Ledger
	// passes are newest first, so that a repeat goes before its base and the ledger is whole at every step.
	passes  []schemas.PassID
	covered map[schemas.PassID]bool
	// spares, if set, says which decisions are not of the kind that goes.
	spares func(id schemas.DecisionID, repeated bool) bool
	// kept stay as they are. The records of bases stay too, but only for their repeats to be read from.
	kept, bases map[schemas.DecisionID]bool
}

func (l *Ledger) pruning(ctx context.Context, which string, before time.Time) (p *pruning, err error) {
	p = &pruning{Ledger: l, kept: map[schemas.DecisionID]bool{}, bases: map[schemas.DecisionID]bool{}}
	// Passes are listed before what must be kept. A decision of a listed pass can stop being
	// current meanwhile, but cannot start; a take or a change made meanwhile is of a decision that was current.
	p.passes, err = Collect(stream(ctx, l.reader, scanOne[schemas.PassID], `SELECT id FROM passes WHERE `+which+` AND decided_at < ? ORDER BY decided_at DESC, id DESC`, nanos(before)))
	if err != nil || len(p.passes) == 0 {
		return p, err
	}
	p.covered = make(map[schemas.PassID]bool, len(p.passes))
	for _, pass := range p.passes {
		p.covered[pass] = true
	}
	for id, err := range stream(ctx, l.reader, scanOne[int64], `SELECT decision FROM items UNION SELECT last_decision FROM items
		UNION SELECT decision FROM marks WHERE kind = 'take'`) {
		if err != nil {
			return nil, err
		}
		p.keep(schemas.DecisionID(id))
	}
	return p, nil
}

func (p *pruning) covers(id schemas.DecisionID) bool { return p.covered[schemas.PassID(id.Pass())] }

func (p *pruning) keep(id schemas.DecisionID) {
	if p.covers(id) {
		p.kept[id] = true
	}
}

func (p *pruning) stays(id schemas.DecisionID, repeated bool) bool {
	return p.kept[id] || p.spares != nil && p.spares(id, repeated)
}

// keepNamed keeps the decisions that the changes after a number name.
func (p *pruning) keepNamed(ctx context.Context, after int64) error {
	if len(p.passes) == 0 {
		return nil
	}
	for c, err := range p.changesAfter(ctx, after) {
		if err != nil {
			return err
		}
		p.keep(schemas.DecisionID(c.Decision))
	}
	return nil
}

// findBases finds the bases of the repeats that will stay. One that is made meanwhile repeats a
// decision that was current, or has the base of one.
func (p *pruning) findBases(ctx context.Context) error {
	if len(p.passes) == 0 {
		return nil
	}
	passes, err := Collect(stream(ctx, p.reader, scanOne[schemas.PassID], `SELECT id FROM passes WHERE repeats > 0`))
	for i := 0; i < len(passes) && err == nil; i++ {
		err = p.eachGroup(ctx, passes[i], func(first schemas.DecisionID, lines [][]byte, _ error) error {
			for place, line := range lines {
				id := first + schemas.DecisionID(place)
				if r, ok := readRepeat(id, line); ok && (p.kept[id] || !p.covers(id)) && p.covers(r.base) {
					p.bases[r.base] = true
				}
			}
			return nil // what is damaged needs nothing
		})
	}
	return err
}

func (p *pruning) run(ctx context.Context, dryRun bool) (pruned int, err error) {
	for _, pass := range p.passes {
		// The first look takes no lock, since most passes that are left have nothing to lose.
		cut, err := p.cut(ctx, p.reader, pass)
		if err == nil && !dryRun && cut.changes() {
			err = p.write(ctx, func(tx *Tx) error {
				cut, err = p.apply(ctx, tx, pass)
				return err
			})
		}
		if err != nil {
			return pruned, err
		}
		pruned += len(cut.steps) + cut.repeats
	}
	return pruned, nil
}

func (p *pruning) apply(ctx context.Context, tx *Tx, pass schemas.PassID) (c cut, err error) {
	if _, err := tx.LockPass(ctx, pass); err != nil && !errors.Is(err, ErrNotFound) {
		return c, err
	}
	if c, err = p.cut(ctx, tx.reader, pass); err != nil {
		return c, err
	}
	return c, tx.applyCut(ctx, pass, c)
}

// cut is what pruning does to one pass.
type cut struct {
	steps   []Step
	repeats int
	// groups are those that change. One with no body goes.
	groups []group
	// decisions means that some stay, and lines that at least a base does.
	decisions, lines bool
}

func (c cut) changes() bool { return len(c.steps) > 0 || len(c.groups) > 0 }

func (p *pruning) cut(ctx context.Context, r reader, pass schemas.PassID) (c cut, err error) {
	if c.steps, err = Collect(r.PassSteps(ctx, pass)); err != nil {
		return c, err
	}
	all := len(c.steps)
	c.steps = slices.DeleteFunc(c.steps, func(step Step) bool { return p.stays(step.ID, false) })
	c.decisions = len(c.steps) < all
	err = r.eachGroup(ctx, pass, func(first schemas.DecisionID, lines [][]byte, damage error) error {
		// Damage is left for verify to report, unless all that it may have held is to go.
		changed, left := damage != nil, false
		for id := first; damage != nil && id < first+recordsAtOnce; id++ {
			left = left || p.stays(id, false) || p.bases[id]
		}
		for place, line := range lines {
			id := first + schemas.DecisionID(place)
			switch repeated := bytes.HasPrefix(line, []byte{repeatMark}); {
			case len(line) == 0:
			case p.stays(id, repeated):
				left, c.decisions = true, c.decisions || standing(line)
			case p.bases[id]:
				if left = true; standing(line) {
					lines[place], changed = append([]byte{spentMark}, line...), true
				}
			default:
				if lines[place], changed = nil, true; repeated {
					c.repeats++
				}
			}
		}
		if c.lines = c.lines || left; !left {
			c.groups = append(c.groups, group{first: first})
		} else if changed && damage == nil {
			c.groups = append(c.groups, group{first, compressor.EncodeAll(bytes.Join(lines, newline), nil)})
		}
		return nil
	})
	return c, err
}

func (tx *Tx) applyCut(ctx context.Context, pass schemas.PassID, c cut) error {
	err := insertAll(ctx, tx, `DELETE FROM decisions WHERE id IN (%s)`, c.steps, func(s *Step, args []any) []any { return append(args, int64(s.ID)) })
	for i := 0; i < len(c.groups) && err == nil; i++ {
		if g := c.groups[i]; g.body == nil {
			err = tx.exec(ctx, `DELETE FROM records WHERE id = ?`, int64(g.first))
		} else {
			err = tx.exec(ctx, `UPDATE records SET body = ? WHERE id = ?`, g.body, int64(g.first))
		}
	}
	switch {
	case err != nil:
		return err
	case !c.decisions && !c.lines:
		return tx.DropPass(ctx, pass)
	case !c.decisions:
		if err := tx.dropEvidence(ctx, pass); err != nil {
			return err
		}
	}
	return tx.exec(ctx, `UPDATE passes SET repeats = repeats - ? WHERE id = ?`, c.repeats, pass)
}
