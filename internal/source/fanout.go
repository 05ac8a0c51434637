package source

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"

	"github.com/replenish/replenish/internal/source/link"
	"github.com/replenish/replenish/schemas"
)

// minOutage is the fewest failures in a row that show a source to be down.
const minOutage = 8

// askAll answers each question whole or not at all. Once the source is seen to be down, the
// questions that remain share that failure instead of each waiting for its own.
func (c *Client) askAll(caller context.Context, m *mapper, questions []Question) ([]answer, []Reply, error) {
	ctx, giveUp := context.WithCancelCause(caller)
	defer giveUp(nil)
	// In a fixed order, a few items that always fail could keep the rest from ever being read.
	queue := make(chan int, len(questions))
	for _, i := range rand.Perm(len(questions)) {
		queue <- i
	}
	close(queue)

	answers := make([]answer, len(questions))
	health := outage{limit: max(minOutage, c.cfg.Concurrency)}
	var workers sync.WaitGroup
	for range min(c.cfg.Concurrency, len(questions)) {
		workers.Go(func() {
			for i := range queue {
				a := &answers[i]
				if ctx.Err() == nil {
					ended := health.begin()
					if *a = c.ask(ctx, m, questions[i], place{}, 0, nil); ctx.Err() == nil && ended(a.failure) {
						giveUp(new(a.failure))
					}
					if !a.failure.Found() {
						continue
					}
				}
				if down, ok := errors.AsType[*link.Failure](context.Cause(ctx)); ok {
					a.failure = *down
				}
				a.abandon()
			}
		})
	}
	workers.Wait()

	var replies []Reply
	for i := range answers {
		replies = append(replies, answers[i].replies...)
	}
	c.relistAfter(replies)
	return answers, replies, caller.Err()
}

// outage counts the calls that began after the source last answered, and failed.
type outage struct {
	limit int

	mu               sync.Mutex
	answered, failed int
}

// begin notes a call. The function it returns takes the outcome, and says if the source is down.
func (o *outage) begin() func(link.Failure) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	answeredBefore := o.answered
	return func(failure link.Failure) bool {
		o.mu.Lock()
		defer o.mu.Unlock()
		if failure.Reason != schemas.SourceUnavailable {
			o.answered, o.failed = o.answered+1, 0
		} else if o.answered == answeredBefore {
			o.failed++
		}
		return failure.Down || o.failed >= o.limit
	}
}
