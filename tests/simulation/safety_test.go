package simulation

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/activities"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/ledger/verify"
	"github.com/replenish/replenish/schemas"
)

// promise is what a finding shows to be broken.
type promise string

const (
	rightVerdict    promise = "every verdict follows from what was served"
	oneEach         promise = "each item of a run gets one decision"
	laterReadWins   promise = "an earlier read never replaces a later"
	holdsReleased   promise = "a hold has a workflow, and ends with its cause"
	signalAnswered  promise = "a signal has its item read again"
	recomputable    promise = "every decision can be recomputed"
	badDayHeld      promise = "nothing is decided from a bad day"
	goodDayBelieved promise = "an ordinary day is believed"
	offeredOnce     promise = "no need is offered twice unmarked"
	neverHidden     promise = "no need is hidden unmarked"
	markedForCause  promise = "a take that the stock shows plainly closes, with no question asked"
	wrongFileStops  promise = "a wrong sales or orders file stops the run"
	noFailure       promise = "no workflow fails"
)

// review is what a finished simulation is found to have done.
type review struct {
	*simulation
	t        *testing.T
	findings map[promise][]string
	reasons  schemas.Tally
	runs     map[schemas.RunID]ledger.Run
	// entries are each item's decisions.
	entries map[schemas.Item][]*entry
	// met counts what the oracle has had to judge, so that a test can tell that it was not idle.
	met map[string]int
}

// entry is a decision and when its stock can have been read.
type entry struct {
	*schemas.Decision
	trip *trip
	read span
}

func (r *review) find(p promise, format string, args ...any) {
	r.findings[p] = append(r.findings[p], fmt.Sprintf(format, args...))
}

func (e *entry) String() string {
	return fmt.Sprintf("%s (%s: %s at %s by %s, %q)", e.ID, e.Item, e.Reason, e.DecidedAt.Format(time.TimeOnly), e.WorkflowID, e.Detail)
}

func reviewOf(t *testing.T, s *simulation) *review {
	r := &review{simulation: s, t: t, findings: map[promise][]string{}, reasons: schemas.Tally{}, runs: map[schemas.RunID]ledger.Run{}, entries: map[schemas.Item][]*entry{}, met: map[string]int{}}
	runs, err := s.ledger.Runs(t.Context(), sourceName, 1000)
	require.NoError(t, err)
	for _, run := range runs {
		r.runs[run.ID] = run
	}
	passes, err := ledger.Collect(s.ledger.DecidedPasses(t.Context()))
	require.NoError(t, err)
	for _, pass := range passes {
		for record, err := range s.ledger.PassRecords(t.Context(), pass) {
			require.NoError(t, err)
			// The checks are the gate's account of itself, which the oracle has no use for.
			var stored struct {
				schemas.Decision
				Checks jsontext.Value `json:"checks"`
			}
			require.NoError(t, json.Unmarshal(record.JSON, &stored))
			r.add(&entry{Decision: &stored.Decision, trip: s.trips[pass]})
		}
	}
	for _, err := range s.cluster.failures {
		// A sweep refuses a file that it cannot read.
		if (!s.isFile() && !s.policyFile && !s.sells) || !activities.Is(err, activities.BadInput) {
			r.find(noFailure, "%v", err)
		}
	}
	return r
}

func (r *review) add(e *entry) {
	switch e.read = e.trip.fetch; {
	case e.trip.batch.Slice != nil:
		// A sweep reads its file or listing before the batch starts, and BeginRun may be repeated.
		e.read.from = r.runs[e.trip.batch.Slice.Run].StartedAt
	case e.trip.batch.Occasion == schemas.ByTimer && r.lists():
		e.read.from = e.read.from.Add(-30 * time.Second) // a shared listing
	}
	if at, ok := r.basis(e.Decision); ok && !r.trades && at.step+1 < len(r.began) && r.began[at.step+1].Before(e.read.to) {
		e.read.to = r.began[at.step+1]
	}
	r.reasons[e.Reason]++
	r.entries[e.Item] = append(r.entries[e.Item], e)
}

func (r *review) stepsOf(s span) (steps []int) {
	for step, began := range r.began {
		if !began.After(s.to) && (step+1 == len(r.began) || !r.began[step+1].Before(s.from)) {
			steps = append(steps, step)
		}
	}
	if r.trades { // A shop's work is done on the day that it begins.
		return steps[max(0, len(steps)-1):]
	}
	return steps
}

// checkVerdicts puts every decision to the oracle, and follows each item's current ones in order.
func (r *review) checkVerdicts() {
	for standing, err := range r.ledger.AllStandings(r.t.Context()) {
		require.NoError(r.t, err)
		entries := r.entries[standing.Item]
		chain, err := r.ledger.History(r.t.Context(), standing.Decision, len(entries))
		require.NoError(r.t, err)

		var newest time.Time
		var previous *entry
		mustFollow := map[*entry]time.Time{}
		for _, step := range slices.Backward(chain) {
			e := entries[slices.IndexFunc(entries, func(e *entry) bool { return e.ID == step.ID })]
			if previous != nil && e.read.to.Before(previous.read.from) {
				r.find(laterReadWins, "%s, read by %s, replaced %s, read from %s", e, e.read.to, previous, previous.read.from)
			}
			if mustFollow[e], previous = newest, e; e.Recommendation != nil && r.seenFresh(e).After(newest) {
				newest = e.Snapshot.AsOf
			}
		}
		for _, e := range entries {
			h := hearing{Decision: e.Decision, steps: r.stepsOf(span{e.read.from, e.DecidedAt}), mustFollow: mustFollow[e]}
			for _, other := range entries {
				if !other.DecidedAt.After(e.DecidedAt) && r.seenFresh(other).After(h.mayFollow) {
					h.mayFollow = other.Snapshot.AsOf
				}
			}
			if day := h.steps[len(h.steps)-1]; e.trip.batch.Slice != nil && r.weather[day].stopsRun() {
				r.find(wrongFileStops, "%s, with sales %q and orders %q", e, r.weather[day].sales, r.weather[day].orders)
			}
			if e.DecidedAt.Before(e.trip.decide.from) || e.DecidedAt.After(e.trip.decide.to) {
				r.find(rightVerdict, "%s is not dated when Decide ran, %v", e, e.trip.decide)
			} else if r.checkDoubt(e, h) {
				continue
			} else if wrong := r.judge(h, r.stepsOf(e.trip.fetch)); wrong != "" {
				r.find(rightVerdict, "%s: %s", e, wrong)
			}
		}
	}
}

// seenFresh is the time of a decision's snapshot if that was fresh, and otherwise the zero time.
func (r *review) seenFresh(e *entry) time.Time {
	if s := e.Snapshot; s != nil && e.DecidedAt.Sub(s.AsOf) >= -r.skew && e.DecidedAt.Sub(s.AsOf) <= r.maxAge {
		return s.AsOf
	}
	return time.Time{}
}

// checkRuns counts each run's decisions of each item.
func (r *review) checkRuns() {
	for _, run := range r.runs {
		steps := r.stepsOf(span{run.StartedAt, run.EndedAt})
		// A batch that is terminated twice is let go.
		terminations := slices.DeleteFunc(slices.Clone(steps), func(step int) bool { return !r.weather[step].terminate })
		whole := run.State == schemas.Finished && run.Problem == "" && len(terminations) < 2
		for place, item := range r.catalogue {
			var count int
			var listedBefore, readSince bool
			for _, e := range r.entries[item] {
				if slice := e.trip.batch.Slice; slice != nil && slice.Run == run.ID {
					count++
				}
				listedBefore = listedBefore || (e.Snapshot != nil && e.DecidedAt.Before(run.StartedAt))
				readSince = readSince || !e.trip.fetch.to.Before(run.StartedAt)
			}
			omitted := slices.ContainsFunc(steps, func(step int) bool { return r.records[step][place].read == missing || r.records[step][place].omitted })
			if count > 1 || (whole && count == 0 && (!omitted || (listedBefore && !readSince))) {
				r.find(oneEach, "run %d of %s has %d decisions of %s", run.ID, run.WorkflowID, count, item)
			}
		}
	}
}

// checkSignals looks for a read after each signal. A terminated workflow takes its signals with it.
func (r *review) checkSignals() {
	for item, sent := range r.named {
		answers := func(e *entry) bool {
			return e.trip.batch.Occasion == schemas.BySignal && !e.trip.fetch.from.Before(sent)
		}
		if !r.terminations && !slices.ContainsFunc(r.entries[item], answers) {
			r.find(signalAnswered, "%s was named at %s", item, sent)
		}
	}
}

func (r *review) checkAudit() {
	checked, err := verify.Verify(r.t.Context(), r.ledger, func(d verify.Difference) { r.find(recomputable, "%s of %s: %s", d.Decision, d.Item, d.What) })
	require.NoError(r.t, err)
	require.Equal(r.t, total(r.reasons), checked)
}

func total(t schemas.Tally) (count int) {
	for _, n := range t {
		count += n
	}
	return count
}

// report fails the test with the first few findings of each sort.
func (r *review) report() {
	for p, findings := range r.findings {
		for _, finding := range findings[:min(3, len(findings))] {
			r.t.Errorf("%s breaks %q (%d times): %s", r.scenario, p, len(findings), finding)
		}
	}
}
