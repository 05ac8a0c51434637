package ledger

import (
	"bytes"
	"context"
	"slices"
	"time"

	"github.com/replenish/replenish/schemas"
)

// abandonedAfter is when an undecided pass is taken to have lost its workflow. If it has not, the
// workflow simply reads again.
const abandonedAfter = 7 * schemas.Day

// Prune deletes the changes and decisions made before a time, with the evidence that nothing else
// rests on, and returns how many decisions. It keeps current and taken ones, those that later changes
// name, and each item's last usable reading. With dryRun it only counts them.
func (l *Ledger) Prune(ctx context.Context, before, now time.Time, dryRun bool) (pruned int, err error) {
	// Passes are listed before what must be kept. A decision of a listed pass can stop being
	// current meanwhile, but cannot start; a take or a change made meanwhile is of a decision that was current.
	passes, err := Collect(stream(ctx, l.reader, scanOne[schemas.PassID], `SELECT id FROM passes WHERE decided > 0 AND decided_at < ? ORDER BY id`, nanos(before)))
	if err != nil {
		return 0, err
	}
	kept, err := Collect(stream(ctx, l.reader, scanOne[int64], `SELECT decision FROM items UNION SELECT last_decision FROM items
		UNION SELECT decision FROM marks WHERE kind = 'take' ORDER BY 1`))
	if err != nil {
		return 0, err
	}
	named, err := l.pruneChanges(ctx, before, passes, dryRun)
	if err != nil {
		return 0, err
	}
	kept = append(kept, named...)
	slices.Sort(kept)
	for _, pass := range passes {
		steps, err := Collect(l.PassSteps(ctx, pass))
		if err != nil {
			return pruned, err
		}
		all := len(steps)
		doomed := slices.DeleteFunc(steps, func(step Step) bool {
			_, keep := slices.BinarySearch(kept, int64(step.ID))
			return keep
		})
		if !dryRun && len(doomed) > 0 {
			if err := l.write(ctx, func(tx *Tx) error { return tx.prunePass(ctx, pass, doomed, len(doomed) == all) }); err != nil {
				return pruned, err
			}
		}
		pruned += len(doomed)
	}
	if dryRun {
		return pruned, nil
	}
	return pruned, l.tidy(ctx, before, now)
}

func (tx *Tx) prunePass(ctx context.Context, pass schemas.PassID, doomed []Step, whole bool) error {
	if err := insertAll(ctx, tx, `DELETE FROM decisions WHERE id IN (%s)`, doomed, func(s *Step, args []any) []any { return append(args, int64(s.ID)) }); err != nil {
		return err
	}
	if whole {
		first, last := spanOf(pass)
		if err := tx.exec(ctx, `DELETE FROM records WHERE id BETWEEN ? AND ?`, int64(first), int64(last)); err != nil {
			return err
		}
		return tx.DropPass(ctx, pass)
	}
	for len(doomed) > 0 {
		first := groupOf(doomed[0].ID)
		lines, err := tx.group(ctx, first)
		if err != nil {
			return err
		}
		for ; len(doomed) > 0 && groupOf(doomed[0].ID) == first; doomed = doomed[1:] {
			lines[doomed[0].ID-first] = nil
		}
		if err := tx.exec(ctx, `UPDATE records SET body = ? WHERE id = ?`, compressor.EncodeAll(bytes.Join(lines, newline), nil), int64(first)); err != nil {
			return err
		}
	}
	return nil
}

// tidy removes what no decision needs, and gives SQLite's free pages back to the disk.
func (l *Ledger) tidy(ctx context.Context, before, now time.Time) error {
	err := l.write(ctx, func(tx *Tx) error {
		const useless = `decided = 0 AND started_at < ? AND started_at < ?`
		limits := []any{nanos(before), nanos(now.Add(-abandonedAfter))}
		if err := tx.exec(ctx, `DELETE FROM parts WHERE pass IN (SELECT id FROM passes WHERE `+useless+`)`, limits...); err != nil {
			return err
		}
		if err := tx.exec(ctx, `DELETE FROM passes WHERE `+useless, limits...); err != nil {
			return err
		}
		return tx.dropUncited(ctx)
	})
	if err != nil || l.dialect != sqlite {
		return err
	}
	// The pragma frees a page for each row read from it.
	_, err = Collect(stream(ctx, reader{l.writes, sqlite}, func(scanner) (struct{}, error) { return struct{}{}, nil }, `PRAGMA incremental_vacuum`))
	return err
}
