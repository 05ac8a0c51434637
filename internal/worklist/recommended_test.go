package worklist_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/internal/worklist/worklisttest"
	"github.com/replenish/replenish/schemas"
)

// consumer follows the changes, and fails the test at one that does not follow from those before.
type consumer struct {
	t      *testing.T
	desk   *worklisttest.Desk
	cursor string
	// ids are in the order first seen. Open has what can be ordered of each, which is nothing while it is held.
	ids   []schemas.RecommendationID
	open  map[schemas.RecommendationID]schemas.Number
	takes []ledger.TakeID
}

func newConsumer(t *testing.T, d *worklisttest.Desk) *consumer {
	return &consumer{t: t, desk: d, open: map[schemas.RecommendationID]schemas.Number{}}
}

// page reads one page, and words it with #1 for the first recommendation seen.
func (c *consumer) page(limit int) (said []string, more bool) {
	feed, err := c.desk.Changes(c.t.Context(), c.cursor, limit)
	require.NoError(c.t, err)
	require.LessOrEqual(c.t, len(feed.Changes), limit)
	c.cursor = feed.Next
	for _, change := range feed.Changes {
		var record schemas.Decision
		require.NoError(c.t, json.Unmarshal(change.Record, &record))
		words, id := fmt.Sprint(record.SKU, " ", change.Type), change.Recommendation
		if change.Type == schemas.ChangeTaken {
			require.NotContains(c.t, c.takes, change.Take)
			c.takes = append(c.takes, change.Take)
		}
		if id != "" {
			if _, open := c.open[id]; !open {
				require.NotContains(c.t, c.ids, id, "%s after its end", change.Type)
				require.Contains(c.t, []schemas.ChangeType{schemas.ChangeOpened, schemas.ChangeHeld}, change.Type)
				c.ids = append(c.ids, id)
			} else {
				require.NotEqual(c.t, schemas.ChangeOpened, change.Type)
			}
			if c.open[id] = change.ToOrder; change.Type == schemas.ChangeClosed || change.Type == schemas.ChangeTaken {
				delete(c.open, id)
			}
			words += fmt.Sprint(" #", slices.Index(c.ids, id)+1)
		}
		said = append(said, strings.TrimSpace(fmt.Sprint(words, " ", change.ToOrder, change.Why)))
	}
	return said, feed.More
}

func (c *consumer) hears(want ...string) {
	c.t.Helper()
	said, _ := c.page(100)
	assert.Equal(c.t, want, said)
}

func (c *consumer) take(number int, quantity schemas.Number) error {
	_, _, err := c.desk.TakeRecommended(c.t.Context(), worklist.Request{Recommendation: c.ids[number-1], Terms: worklist.Terms{Quantity: quantity}})
	return err
}

func TestARecommendationLastsUntilItEnds(t *testing.T) {
	d := low(t)
	c := newConsumer(t, d)
	c.hears("A opened #1 28")
	d.Run(header, "A,2,0,10,30")
	c.hears()
	d.Run(header, "A,1,0,10,30")
	c.hears("A changed #1 29")

	d.Export(100*time.Hour, header, "A,1,0,10,30")
	d.Sweep()
	d.Sweep()
	c.hears("A held #1")
	require.ErrorIs(t, c.take(1, "29"), worklist.ErrHeld)
	d.Run(header, "A,,0,10,30")
	c.hears("A held #1")
	d.Run(header, "A,0,0,10,30")
	c.hears("A released #1 30")

	d.Run(header, "A,,0,10,30")
	d.Run(header, "A,50,0,10,30")
	d.Run(header, "A,,0,10,30")
	d.Run(header, "A,2,0,10,30")
	c.hears("A held #1", "A closed #1 not_needed", "A released", "A held", "A released", "A opened #2 28")
	require.ErrorIs(t, c.take(1, ""), worklist.ErrSuperseded)

	d.MustForget(d.Entries(ledger.Filter{})...)
	c.hears("A closed #2 forgotten")
}

func TestTakesEndAndBeginRecommendations(t *testing.T) {
	d := low(t)
	c := newConsumer(t, d)
	c.hears("A opened #1 28")
	require.NoError(t, c.take(1, "3"))
	require.ErrorIs(t, c.take(1, "3"), worklist.ErrAlreadyTaken)
	c.hears("A taken #1", "A opened #2 25")

	_, err := d.Correct(t.Context(), d.Entry("A"), worklist.Pick{}, worklist.Terms{Quantity: "20"}, worklisttest.Planner)
	require.NoError(t, err)
	c.hears("A closed #2 covered")
	receipt, err := d.Cancel(t.Context(), d.Entry("A"), worklist.Pick{}, worklisttest.Planner)
	require.NoError(t, err)
	c.hears("A opened #3 28")
	assert.Equal(t, c.ids[2], receipt.Entry.Recommendation())

	d.MustTake("A", "")
	d.MustTake("A", "5")
	c.hears("A taken #3", "A taken")
}

func TestUndoingAndTransfersAreAnnounced(t *testing.T) {
	d := worklisttest.New(t)
	d.Run("sku,location,on hand,min,max", "A,Leeds,2,10,30", "A,York,90,10,30")
	c := newConsumer(t, d)
	leeds := func() []worklist.Entry { return d.Entries(ledger.Filter{Location: new("Leeds"), WithDropped: true}) }
	// A receipt names the recommendation that its action leaves.
	did := func(r worklist.Result, err error) {
		t.Helper()
		require.NoError(t, err)
		assert.Equal(t, leeds()[0].Recommendation(), r.Receipts[0].Entry.Recommendation())
	}
	undo := func() { did(d.Undo(t.Context(), 0, worklisttest.Planner)) }
	c.hears("A opened #1 28")

	_, err := d.Take(t.Context(), leeds()[0], worklist.Taking{From: new("York"), Signature: worklisttest.Planner})
	require.NoError(t, err)
	undo()
	c.hears("A taken #1", "A opened #2 28")
	did(d.Forget(t.Context(), leeds(), worklisttest.Planner))
	undo()
	c.hears("A closed #2 forgotten", "A opened #3 28")
	did(d.SnoozeAll(t.Context(), leeds(), d.Now().Add(time.Hour), worklisttest.Planner))
	undo()
	c.hears("A closed #3 snoozed", "A opened #4 28")
}

func TestTheClockAloneOpensARecommendation(t *testing.T) {
	d := low(t)
	c := newConsumer(t, d)
	c.hears("A opened #1 28")
	d.MustSnooze("A", time.Hour)
	d.MustSnooze("A", 2*time.Hour)
	d.Run(header, "A,2,0,10,30")
	d.Wait(time.Hour)
	c.hears("A closed #1 snoozed")
	d.Wait(time.Hour)
	c.hears("A opened #2 28")

	// Half of a take shows and is sold, so the take closes when it is due.
	d.MustTake("A", "")
	d.Run(header, "A,17,0,10,30")
	d.Run(header, "A,4,0,10,30")
	c.hears("A taken #2")
	d.Wait(9 * schemas.Day)
	c.hears("A opened #3 26")
}

func TestAKeyMakesOneTake(t *testing.T) {
	d := low(t)
	request := worklist.Request{Recommendation: new(d.Entry("A")).Recommendation(), Key: "k", Digest: "same"}
	first, repeated, err := d.TakeRecommended(t.Context(), request)
	require.NoError(t, err)
	assert.False(t, repeated)
	second, repeated, err := d.TakeRecommended(t.Context(), request)
	require.NoError(t, err)
	assert.True(t, repeated)
	assert.Equal(t, first, second)

	request.Digest = "other"
	_, _, err = d.TakeRecommended(t.Context(), request)
	require.ErrorIs(t, err, ledger.ErrKeyReused)
	for _, id := range []schemas.RecommendationID{"", "r", "d2-0", "r1-aaaaaaaaa", request.Recommendation + " "} {
		_, _, err = d.TakeRecommended(t.Context(), worklist.Request{Recommendation: id})
		require.ErrorIs(t, err, worklist.ErrUnknownRecommendation)
	}
}

func TestConsumersMissNothingWhileSweepsRun(t *testing.T) { followSweeps(t, worklisttest.New(t)) }

// followSweeps has consumers join, in small pages, while three sources are swept and taken from.
func followSweeps(t *testing.T, d *worklisttest.Desk) {
	const rounds = 8
	var sweeping sync.WaitGroup
	first := newConsumer(t, d)
	first.hears()
	for seed := range uint64(3) {
		own := d.For(schemas.SourceName(fmt.Sprint("source-", seed)))
		sweeping.Go(func() {
			random := rand.New(rand.NewPCG(seed, 0))
			for round := range rounds {
				lines := []string{header}
				for i := range 100 + 10*round {
					lines = append(lines, fmt.Sprintf("S%d,%s,0,10,30", i, []string{"1", "1", "2", "50", ""}[random.IntN(5)]))
				}
				own.Run(lines...)
				for _, e := range own.Entries(ledger.Filter{Source: own.Source, Open: true, Limit: 3}) {
					own.MustTake(e.SKU, "1")
				}
			}
		})
	}
	done := make(chan struct{})
	go func() { sweeping.Wait(); close(done) }()

	consumers := []*consumer{first}
	for turn, running := 0, true; running; turn++ {
		select {
		case <-done:
			running = false
		default:
		}
		if turn%3 == 0 && len(consumers) < 8 {
			consumers = append(consumers, newConsumer(t, d))
		}
		for i, c := range consumers {
			c.page(17 + 20*i)
		}
	}

	want := map[schemas.RecommendationID]schemas.Number{}
	for _, e := range d.Entries(ledger.Filter{}) {
		if id := e.Recommendation(); id != "" || e.ToOrder.Given() {
			want[id] = e.ToOrder
		}
	}
	require.NotEmpty(t, want)
	for _, c := range append(consumers, newConsumer(t, d)) {
		for more := true; more; {
			_, more = c.page(50)
		}
		assert.Equal(t, want, c.open)
	}
	assert.Len(t, first.takes, 3*3*rounds)
}
