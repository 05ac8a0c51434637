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

var (
	policyKey     = needleOf(`,"policy":{`)
	outcomeKey    = needleOf(`,"outcome":"`)
	newestSeenKey = needleOf(`,"newest_seen":"`)
	idKey         = needleOf(`{"id":"`)
	decidedAtKey  = needleOf(`,"decided_at":"`)
	asOfKey       = needleOf(`,"as_of":"`)
	asOfFromKey   = needleOf(`,"as_of_from":"`)
	evidenceIDKey = needleOf(`,"evidence_id":"`)
	lineKey       = needleOf(`,"line":`)
	readKey       = needleOf(`,"read":{`)
	atKey         = needleOf(`"at":"`)
	ordersKey     = needleOf(`,"orders":{`)
	ordersAsOfKey = needleOf(`"as_of":"`)
	workflowKey   = needleOf(`,"workflow_id":`)
	detailKey     = needleOf(`,"detail":`)
	quantityKey   = needleOf(`,"quantity":`)
	quote         = needleOf(`"`)
	bracket       = needleOf(`]`)
	colon         = needleOf(`:`)
)

// movingIn finds the first place of each moving part.
func movingIn(record []byte) (found [movingParts]extent) {
	start := seeker{record: record}
	policy := start.before(policyKey)
	outcome := policy.before(outcomeKey)
	if outcome.at < 0 {
		return found
	}
	head, facts := seeker{record: record[:policy.at]}, seeker{record[:outcome.at], policy.at}
	newest := seeker{facts.record, max(policy.at, outcome.at-64)}.before(newestSeenKey)
	if newest.at < 0 {
		newest = outcome
	}
	found = [movingParts]extent{
		movingID:         head.after(idKey).until(quote),
		movingDecidedAt:  head.after(decidedAtKey).until(quote),
		movingAsOf:       head.after(asOfKey).until(quote),
		movingAsOfFrom:   head.after(asOfFromKey).until(quote),
		movingEvidenceID: head.after(evidenceIDKey).until(quote),
		movingLine:       head.after(lineKey).digits(),
		movingRead:       head.after(readKey).after(atKey).until(bracket),
		movingOrdersAsOf: facts.after(ordersKey).after(ordersAsOfKey).until(quote),
		movingLookup:     facts.after(readKey).after(atKey).until(bracket),
		movingNewestSeen: newest.upTo(outcome),
		movingWorkflow:   outcome.last(workflowKey).after(colon).upTo(seeker{at: len(record)}),
	}
	// What a hold says of a snapshot's age moves with the clock.
	if bytes.HasPrefix(record[outcome.at:], []byte(`,"outcome":"hold"`)) {
		found[movingHoldDetail] = outcome.after(detailKey).until(quantityKey)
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
		quoted := needleOf(string(base[e.from-1 : e.to]))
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
