package report

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"io"
	"iter"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

// recordsAtOnce trades memory for time. A list's order is not the order of storage, so each chunk
// may have to unpack most of the ledger's records.
const recordsAtOnce = 50_000

// onWorklist is the member that a listed decision gains.
type onWorklist struct {
	State      worklist.State `json:"state"`
	ToOrder    schemas.Number `json:"to_order"`
	Urgent     bool           `json:"urgent"`
	AgeSeconds *int64         `json:"age_seconds"`
	Take       *ledger.Mark   `json:"take"`
	Snooze     *ledger.Mark   `json:"snooze"`
}

// WriteJSON writes JSON Lines: each entry's DECISION-v1 record as stored, with a "worklist" member.
func WriteJSON(ctx context.Context, out io.Writer, w *worklist.Worklist, entries iter.Seq2[worklist.Entry, error]) error {
	buffered := bufio.NewWriterSize(out, 64<<10)
	var ids []schemas.DecisionID
	var members [][]byte
	flush := func() error {
		records, err := w.Ledger.Records(ctx, ids)
		if err != nil {
			return err
		}
		for i, record := range records {
			for _, part := range [][]byte{bytes.TrimSuffix(record, []byte("}")), []byte(`,"worklist":`), members[i], []byte("}\n")} {
				_, _ = buffered.Write(part) // Flush returns the first error
			}
		}
		ids, members = ids[:0], members[:0]
		return buffered.Flush()
	}
	for e, err := range entries {
		if err != nil {
			return err
		}
		member := onWorklist{State: e.State, ToOrder: e.ToOrder, Urgent: e.Urgent, Take: e.Take, Snooze: e.Snooze}
		if !e.AsOf.IsZero() {
			member.AgeSeconds = new(int64(e.Age.Seconds()))
		}
		encoded, err := json.Marshal(member)
		if err != nil {
			return err
		}
		if ids, members = append(ids, e.Decision), append(members, encoded); len(ids) == recordsAtOnce {
			if err := flush(); err != nil {
				return err
			}
		}
	}
	return flush()
}
