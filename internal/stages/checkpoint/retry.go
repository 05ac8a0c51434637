package checkpoint

import (
	"time"

	"github.com/replenish/replenish/schemas"
)

// RetryError asks for the stage to be run again after a delay. What did succeed has been saved.
type RetryError struct {
	After  time.Duration
	Detail string
}

func (e RetryError) Error() string { return e.Detail }

const (
	firstDelay   = 250 * time.Millisecond
	longestDelay = 10 * time.Second
)

// Patience counts how long a stage has been retrying. It adds up the delays it asked for and the
// attempts it made, so time spent queued or shut down never turns a failure into a hold.
type Patience struct {
	Failures int           `json:"failures"`
	Spent    time.Duration `json:"spent"`
}

// Again accounts for a failed attempt. It returns the delay before the next, or false when it is
// time to hold. A delay that the other side asked for is never cut short.
func (p *Patience) Again(attempt, asked time.Duration, limit schemas.Duration) (time.Duration, bool) {
	if p.Failures > 0 {
		p.Spent += attempt
	}
	left := limit.Std() - p.Spent
	if left <= 0 || asked > left {
		return 0, false
	}
	delay := max(asked, min(firstDelay<<min(p.Failures, 10), longestDelay, left))
	p.Failures++
	p.Spent += delay
	return delay, true
}
