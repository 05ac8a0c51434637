package ledger

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"

	"github.com/replenish/replenish/schemas"
)

// A repeat is a decision whose record differs from an earlier one, its base, only in when and
// where the item was read. It is stored as those differences, and reads back byte for byte.
// Everything in this file is part of the stored format.
//
// A repeat's line is "=" and then, parted by tabs, how far its ID is past its base's and past that
// of the decision it replaced, and each moving part that is not the base's.
const (
	repeatMark = '='
	// spentMark begins a pruned record that repeats still need as their base.
	spentMark = '~'
)

// The parts of a record that move.
const (
	movingID = iota
	movingDecidedAt
	movingAsOf
	movingAsOfFrom
	movingEvidenceID
	movingLine
	movingRead
	movingOrdersAsOf
	movingLookup
	movingNewestSeen
	movingHoldDetail
	movingWorkflow
	movingParts
)

// extent is where one moving part stands in a record. The zero extent means that it has none.
type extent struct{ part, from, to int }

// seeker finds text in a record. A quotation mark within a JSON string is escaped, so nobody's text
// can pass for a key.
type seeker struct {
	record []byte
	at     int // below 0 once something was not found
}

// rarity ranks bytes by how seldom a record has them.
var rarity = func() (rank [256]uint8) {
	for i, b := range []byte(`:mw_-.T{Z]`) {
		rank[b] = uint8(i + 1)
	}
	return rank
}()

// before looks for the text's rarest byte, since a search stops at each false start.
func (s seeker) before(text string) seeker {
	rare := 0
	for i := range len(text) {
		if rarity[text[i]] > rarity[text[rare]] {
			rare = i
		}
	}
	for at, last := s.at, len(s.record)-len(text); at >= 0 && at <= last; at++ {
		i := bytes.IndexByte(s.record[at+rare:last+rare+1], text[rare])
		if i < 0 {
			break
		}
		if at += i; string(s.record[at:at+len(text)]) == text {
			return seeker{s.record, at}
		}
	}
	return seeker{at: -1}
}

func (s seeker) after(text string) seeker {
	if s = s.before(text); s.at >= 0 {
		s.at += len(text)
	}
	return s
}

// last is before, for the last place that text has.
func (s seeker) last(text string) seeker {
	if i := bytes.LastIndex(s.record, []byte(text)); s.at >= 0 && i >= s.at {
		return seeker{s.record, i}
	}
	return seeker{at: -1}
}

func (s seeker) upTo(end seeker) extent {
	if s.at < 0 || end.at < s.at {
		return extent{}
	}
	return extent{from: s.at, to: end.at}
}

func (s seeker) until(text string) extent { return s.upTo(s.before(text)) }

func (s seeker) digits() extent {
	end := s
	for end.at >= 0 && end.at < len(s.record) && s.record[end.at]-'0' <= 9 {
		end.at++
	}
	return s.upTo(end)
}

// movingIn finds the first place of each moving part.
func movingIn(record []byte) (found [movingParts]extent) {
	start := seeker{record: record}
	policy := start.before(`,"policy":{`)
	outcome := policy.before(`,"outcome":"`)
	if outcome.at < 0 {
		return found
	}
	head, facts := seeker{record: record[:policy.at]}, seeker{record[:outcome.at], policy.at}
	newest := seeker{facts.record, max(policy.at, outcome.at-64)}.before(`,"newest_seen":"`)
	if newest.at < 0 {
		newest = outcome
	}
	found = [movingParts]extent{
		movingID:         head.after(`{"id":"`).until(`"`),
		movingDecidedAt:  head.after(`,"decided_at":"`).until(`"`),
		movingAsOf:       head.after(`,"as_of":"`).until(`"`),
		movingAsOfFrom:   head.after(`,"as_of_from":"`).until(`"`),
		movingEvidenceID: head.after(`,"evidence_id":"`).until(`"`),
		movingLine:       head.after(`,"line":`).digits(),
		movingRead:       head.after(`,"read":{`).after(`"at":"`).until(`]`),
		movingOrdersAsOf: facts.after(`,"orders":{`).after(`"as_of":"`).until(`"`),
		movingLookup:     facts.after(`,"read":{`).after(`"at":"`).until(`]`),
		movingNewestSeen: newest.upTo(outcome),
		movingWorkflow:   outcome.last(`,"workflow_id":`).after(`:`).upTo(seeker{at: len(record)}),
	}
	// What a hold says of a snapshot's age moves with the clock.
	if bytes.HasPrefix(record[outcome.at:], []byte(`,"outcome":"hold"`)) {
		found[movingHoldDetail] = outcome.after(`,"detail":`).until(`,"quantity":`)
	}
	return found
}

// repeat is a stored line that is one.
type repeat struct {
	base, previous schemas.DecisionID
	// parts are empty where they are the base's.
	parts [movingParts][]byte
}

// repeatOf gives a record as a repeat of a base, if it reads back exactly. It works in scratch.
func repeatOf(id schemas.DecisionID, record, base []byte, scratch *[]byte) (r repeat, ok bool) {
	was := movingIn(base)
	for part, e := range movingIn(record) {
		if text := record[e.from:e.to]; !bytes.Equal(text, base[was[part].from:was[part].to]) {
			r.parts[part] = text
		}
	}
	*scratch = r.appendFrom((*scratch)[:0], id, base, was)
	return r, bytes.Equal(*scratch, record)
}

// record gives the repeat whole.
func (r repeat) record(id schemas.DecisionID, base []byte) []byte {
	return r.appendFrom(make([]byte, 0, len(base)+64), id, base, movingIn(base))
}

func (r repeat) appendFrom(record []byte, id schemas.DecisionID, base []byte, found [movingParts]extent) []byte {
	r.parts[movingID] = []byte(id.String())
	moved := make([]extent, 0, 24)
	for part, e := range found {
		if e.part = part; e.to > 0 && len(r.parts[part]) > 0 {
			moved = append(moved, e)
		}
	}
	// The recommendation, its reply and the evidence say these two again, each as a whole string.
	for _, part := range [...]int{movingAsOf, movingEvidenceID} {
		e := found[part]
		if e.to == e.from || len(r.parts[part]) == 0 {
			continue
		}
		quoted := string(base[e.from-1 : e.to])
		for s := (seeker{base, e.to}).after(quoted); s.at >= 0; s = s.after(quoted) {
			if s.at < len(base) && (base[s.at] == '"' || base[s.at] == '\\') {
				moved = append(moved, extent{part, s.at - (e.to - e.from), s.at})
			}
		}
	}
	slices.SortStableFunc(moved, func(a, b extent) int { return cmp.Compare(a.from, b.from) })
	at := 0
	for _, e := range moved {
		if e.from >= at {
			record, at = append(append(record, base[at:e.from]...), r.parts[e.part]...), e.to
		}
	}
	return append(record, base[at:]...)
}

func (r repeat) appendLine(line []byte, id schemas.DecisionID) []byte {
	line = strconv.AppendInt(append(line, repeatMark), int64(id-r.base), 10)
	line = strconv.AppendInt(append(line, '\t'), int64(id-r.previous), 10)
	for _, text := range r.parts[movingID+1:] {
		line = append(append(line, '\t'), text...)
	}
	return line
}

// readRepeat reads a decision's stored line, if that is a repeat.
func readRepeat(id schemas.DecisionID, line []byte) (r repeat, ok bool) {
	if len(line) == 0 || line[0] != repeatMark {
		return r, false
	}
	line = line[1:]
	next := func() (field []byte) {
		field, line, _ = bytes.Cut(line, []byte{'\t'})
		return field
	}
	base, _ := strconv.ParseInt(string(next()), 10, 64)
	previous, _ := strconv.ParseInt(string(next()), 10, 64)
	r.base, r.previous = id-schemas.DecisionID(base), id-schemas.DecisionID(previous)
	for part := movingID + 1; part < movingParts; part++ {
		r.parts[part] = next()
	}
	return r, true
}
