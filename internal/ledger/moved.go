package ledger

import (
	"math/bits"
)

// Most of a repeat run's items change only in when they were read. Writing just those columns takes
// a third of the time.
const moveItem = `UPDATE items SET revision = revision + 1, (decision, read_order, run, as_of, decided_at, evidence_id, newest_seen,
	last_decision, last_as_of, detail, holder, room) = (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) WHERE id = ?`

func (s *Standing) appendMoved(args []any) []any {
	return append(args, int64(s.Decision), int64(s.ReadOrder), int64(s.Run), nanos(s.AsOf), nanos(s.DecidedAt), string(s.EvidenceID), nanos(s.NewestSeen),
		int64(s.Last.Decision), nanos(s.Last.AsOf), s.Detail, string(s.Holder), s.room(), int64(s.ID))
}

// onlyMoved reports whether moveItem would turn the row that was into this one.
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
