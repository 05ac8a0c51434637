package source

import (
	"context"
	"slices"
	"time"

	"github.com/replenish/replenish/schemas"
)

// Citation is an evidence ID, and the item whose recommendation cites it.
type Citation struct {
	ID schemas.EvidenceID `json:"id"`
	schemas.Item
}

// Lookup is the record that a citation names, or why there is none.
type Lookup struct {
	Record     *schemas.Snapshot `json:"record,omitempty"`
	Unresolved string            `json:"unresolved,omitempty"`
	// Transient says that a retry could help, after RetryAfter if the server named a time.
	Transient  bool             `json:"transient,omitempty"`
	RetryAfter time.Duration    `json:"retry_after,omitempty"`
	Replies    []schemas.Digest `json:"replies,omitempty"`
}

// Resolve looks up each citation with the evidence tool, and answers in order. A record is returned
// even when it is another item's: that is for the gate to judge.
func (c *Client) Resolve(ctx context.Context, cited []Citation) ([]Lookup, []Reply, error) {
	if c.evidence == nil {
		return slices.Repeat([]Lookup{{Unresolved: "The source has no evidence tool."}}, len(cited)), nil, ctx.Err()
	}
	// A model can cite anything, and an ID that a server refuses would fail its whole batch.
	askable := slices.DeleteFunc(distinct(cited), func(citation Citation) bool { return keyText(string(citation.ID)) == "" })
	var questions []Question
	for batch := range slices.Chunk(askable, max(c.evidence.Batch, 1)) {
		questions = append(questions, Question{Cited: batch})
	}
	answers, replies, err := c.askAll(ctx, c.evidence, questions)
	if err != nil {
		return nil, nil, err
	}
	found := make(map[Citation]Lookup, len(askable))
	for i, q := range questions {
		for j, lookup := range c.evidence.lookUp(q.Cited, &answers[i]) {
			found[q.Cited[j]] = lookup
		}
	}
	lookups := make([]Lookup, len(cited))
	for i, citation := range cited {
		var asked bool
		if lookups[i], asked = found[citation]; !asked {
			lookups[i].Unresolved = "That cannot be an evidence ID."
		}
	}
	return lookups, replies, nil
}

func (m *mapper) lookUp(cited []Citation, a *answer) []Lookup {
	byID := make(map[schemas.EvidenceID][]row, len(a.rows))
	for _, r := range a.rows {
		id := r.named
		if m.single() {
			id = cited[0].ID // Whatever it is called, it is the answer.
		} else if r.Snapshot != nil {
			id = r.Snapshot.EvidenceID
		}
		byID[id] = append(byID[id], r)
	}
	absent := a.fault(a.failure.Fault)
	if !absent.Fault.Found() {
		absent.Fault.Detail = "The source has no record with that ID."
	}
	records := map[schemas.EvidenceID]index{}
	lookups := make([]Lookup, len(cited))
	for i, citation := range cited {
		o := absent
		switch rows := byID[citation.ID]; len(rows) {
		case 0:
		case 1:
			o = rows[0].Observation
		default: // Some sources give one ID to a whole export.
			if _, built := records[citation.ID]; !built {
				records[citation.ID] = newIndex(sheet{rows: rows}.observations(m.source, nil))
			}
			if o = rows[0].Observation; records[citation.ID].byItem[citation.Item] != nil {
				o = *records[citation.ID].byItem[citation.Item]
			}
		}
		lookups[i] = Lookup{Record: o.Snapshot, Unresolved: o.Fault.Detail, Transient: o.Transient, RetryAfter: o.RetryAfter, Replies: o.Replies}
	}
	return lookups
}
