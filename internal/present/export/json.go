package export

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"iter"
	"slices"
	"time"

	"github.com/goccy/go-json"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

// recordsAtOnce trades memory for time. A list's order is not the order of storage, so each chunk
// may have to unpack most of the ledger's records.
const recordsAtOnce = 50_000

// gained is the members that a listed decision gains.
type gained struct {
	Recommendation schemas.RecommendationID `json:"recommendation_id"`
	Worklist       onWorklist               `json:"worklist"`
}

type onWorklist struct {
	State      worklist.State `json:"state"`
	ToOrder    schemas.Number `json:"to_order"`
	Urgent     bool           `json:"urgent"`
	Owed       schemas.Number `json:"owed"`
	AgeSeconds *int64         `json:"age_seconds"`
	Stale      bool           `json:"stale"`
	// Take is the one of Takes that is due first.
	Take   *listedTake  `json:"take"`
	Takes  []listedTake `json:"takes"`
	Closed []listedTake `json:"closed_takes"`
	Snooze *ledger.Mark `json:"snooze"`

	// Value is that of what is to order or, in a list of overstock, of the Excess.
	Value    schemas.Number `json:"value,omitempty"`
	Currency string         `json:"currency,omitempty"`
	Cover    schemas.Number `json:"days_of_cover,omitempty"`
	StockOut schemas.Date   `json:"stock_out,omitzero"`
	Transfer worklist.Offer `json:"transfer,omitzero"`
	Excess   schemas.Number `json:"excess,omitempty"`
	Late     []lateLine     `json:"late,omitempty"`
}

type lateLine struct {
	Why      worklist.Lateness `json:"why"`
	Quantity schemas.Number    `json:"quantity"`
	Ref      string            `json:"ref,omitempty"`
	Due      schemas.Date      `json:"due,omitzero"`
	Take     ledger.TakeID     `json:"take,omitzero"`
}

type listedTake struct {
	Kind ledger.MarkKind `json:"kind"`
	ledger.Take
	State present.TakeState `json:"state"`
	// Remainder is what is still to order on top of the item's takes.
	Remainder schemas.Number `json:"remainder,omitempty"`
	ClosedAt  time.Time      `json:"closed_at,omitzero"`
	ClosedWhy string         `json:"closed_why,omitempty"`
}

func memberOf(e worklist.Entry) onWorklist {
	listed := func(takes []ledger.Take) []listedTake {
		all := make([]listedTake, len(takes))
		for i, take := range takes {
			if all[i] = (listedTake{Kind: ledger.Took, Take: take, State: present.StateOf(take, e.At)}); take.Open(e.At) {
				all[i].Remainder = e.Left(e.At)
			} else {
				all[i].ClosedAt, all[i].ClosedWhy = take.ClosesAt, take.ClosedWhy
			}
		}
		return all
	}
	member := onWorklist{
		State: e.State, ToOrder: e.ToOrder, Urgent: e.Urgent, Owed: e.Owed, Stale: e.Stale,
		Takes: listed(e.Takes), Closed: listed(present.Earlier(e)), Snooze: e.Snooze,
		Value: e.Price.Of(e.ToOrder), Currency: e.Price.Currency, Cover: e.CoverDays, StockOut: e.StockOut, Transfer: e.Transfer,
	}
	if len(member.Takes) > 0 {
		member.Take = new(slices.MinFunc(member.Takes, func(a, b listedTake) int { return a.Due.Compare(b.Due) }))
	}
	if !e.AsOf.IsZero() {
		member.AgeSeconds = new(int64(e.Age.Seconds()))
	}
	return member
}

// JSON writes JSON Lines: each entry's DECISION-v1 record as stored, with "recommendation_id" and "worklist" members.
func JSON(ctx context.Context, out io.Writer, w *worklist.Worklist, entries iter.Seq2[worklist.Entry, error]) error {
	return decisions(ctx, out, w, entries, nil)
}

// ChaseJSON is JSON with each item's late lines.
func ChaseJSON(ctx context.Context, out io.Writer, w *worklist.Worklist, c present.Chase) error {
	late := map[ledger.ItemID][]lateLine{}
	for _, l := range lateLines(c.Groups) {
		late[l.ID] = append(late[l.ID], lateLine{l.Why, l.Units, l.Ref, l.Due, l.Take.ID})
	}
	return decisions(ctx, out, w, Values(c.First), func(i int, member *onWorklist) { member.Late = late[c.First[i].ID] })
}

// OverstockJSON is JSON with each item's excess.
func OverstockJSON(ctx context.Context, out io.Writer, w *worklist.Worklist, o worklist.Overstock) error {
	entries := convert(Values(o.Page), func(line worklist.Line) worklist.Entry { return line.Entry })
	return decisions(ctx, out, w, entries, func(i int, member *onWorklist) { member.Excess, member.Value = o.Page[i].Units, o.Page[i].Value() })
}

// decisions lets more, if it is not nil, add to the i-th entry's member.
func decisions(ctx context.Context, out io.Writer, w *worklist.Worklist, entries iter.Seq2[worklist.Entry, error], more func(i int, member *onWorklist)) error {
	if err := w.Announce(ctx); err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(out, 64<<10)
	var ids []schemas.DecisionID
	var members [][]byte
	flush := func() error {
		i := 0
		for record, err := range ahead(w.Ledger.EachRecord(ctx, ids)) {
			if err != nil {
				return err
			}
			for _, part := range [][]byte{bytes.TrimSuffix(record, []byte("}")), []byte(","), members[i][1:], []byte("\n")} {
				_, _ = buffered.Write(part) // Flush returns the first error
			}
			i++
		}
		ids, members = ids[:0], members[:0]
		return buffered.Flush()
	}
	written := 0
	for e, err := range ahead(entries) {
		if err != nil {
			return err
		}
		member := gained{e.Recommendation(), memberOf(e)}
		if written++; more != nil {
			more(written-1, &member.Worklist)
		}
		encoded, err := json.Marshal(&member)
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
