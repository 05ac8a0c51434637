package ledger

import (
	"context"
	"math/bits"
	"strings"
	"time"

	"github.com/replenish/replenish/schemas"
)

// Most of a repeat run's items change only in when they were read. Writing just those columns takes
// a third of the time.
var movedColumns = strings.Fields(`decision read_order run as_of decided_at evidence_id newest_seen last_decision last_as_of detail holder room`)

// move is those columns of an item.
type move struct {
	id                                    ItemID
	decision, lastDecision                schemas.DecisionID
	readOrder                             Sequence
	run                                   schemas.RunID
	asOf, decidedAt, newestSeen, lastAsOf int64
	evidenceID                            schemas.EvidenceID
	detail, room                          string
	holder                                schemas.WorkflowID
}

func (m *move) appendValues(args []any) []any {
	return append(args, int64(m.id), int64(m.decision), int64(m.readOrder), int64(m.run), m.asOf, m.decidedAt, string(m.evidenceID), m.newestSeen,
		int64(m.lastDecision), m.lastAsOf, m.detail, string(m.holder), m.room)
}

// Rewrites are the items that a pass is going to write. Of one that has only moved, it keeps only that.
type Rewrites struct {
	dialect *dialect
	changed []Standing
	moved   []move
}

// Rewrites begins with none. It keeps whole items in room, as far as that goes.
func (r reader) Rewrites(room []Standing) *Rewrites {
	return &Rewrites{dialect: r.dialect, changed: room[:0]}
}

// Add takes an item as it is to be at a time, and as its row is.
func (w *Rewrites) Add(s, was *Standing, now time.Time) {
	// PostgreSQL writes a whole row either way.
	if w.dialect != sqlite || !s.onlyMoved(was) || s.hasNews(now) {
		w.changed = append(w.changed, *s)
		return
	}
	if w.moved == nil {
		w.moved = make([]move, 0, cap(w.changed))
	}
	w.moved = append(w.moved, move{
		s.ID, s.Decision, s.Last.Decision, s.ReadOrder, s.Run, nanos(s.AsOf), nanos(s.DecidedAt), nanos(s.NewestSeen), nanos(s.Last.AsOf),
		s.EvidenceID, s.Detail, s.room(), s.Holder,
	})
}

// hasNews reports whether saving the item would change what has been announced of it.
func (s *Standing) hasNews(now time.Time) bool {
	before := s.Announced
	defer func() { s.Announced = before }()
	return len(s.announce(now)) > 0 || s.Announced != before
}

// SaveRewrites is SaveStandings, for items whose rows are still as Add was told.
func (tx *Tx) SaveRewrites(ctx context.Context, w *Rewrites, now time.Time) error {
	if err := updateAll(ctx, tx, movedColumns, w.moved, (*move).appendValues); err != nil {
		return err
	}
	return tx.SaveStandings(ctx, w.changed, now)
}

// onlyMoved reports whether a move would turn the row that was into this one.
func (s *Standing) onlyMoved(was *Standing) bool {
	moved := *was
	moved.Decision, moved.ReadOrder, moved.Run, moved.AsOf, moved.DecidedAt = s.Decision, s.ReadOrder, s.Run, s.AsOf, s.DecidedAt
	moved.EvidenceID, moved.NewestSeen, moved.Last.Decision, moved.Last.AsOf = s.EvidenceID, s.NewestSeen, s.Last.Decision, s.Last.AsOf
	moved.Detail, moved.Holder, moved.tier, moved.revision = s.Detail, s.Holder, s.tier, s.revision
	return !was.Misfiled() && moved == *s
}

// room pads a row to the size that it will have once its rising numbers are at their longest. SQLite
// stores a number in as few bytes as it can and fills its pages, so a row that grew would split one.
func (s *Standing) room() string {
	const longest = 8 + 8 + 6 + 6
	room := longest
	for _, number := range [...]int64{int64(s.Decision), int64(s.Last.Decision), int64(s.ReadOrder), int64(s.Run)} {
		if size := bits.Len64(uint64(number))/8 + 1; number > 1 {
			room -= size + size/5*(size%2) // there are no sizes of 5 and 7
		}
	}
	return "                            "[:max(room, 0)]
}
