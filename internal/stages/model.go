package stages

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/replenish/replenish/internal/gate"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/internal/recommend"
	"github.com/replenish/replenish/internal/stages/checkpoint"
	"github.com/replenish/replenish/schemas"
)

// question is one item that the model has a say in.
type question struct {
	place  int
	facts  *schemas.Facts
	answer *schemas.Answer
	digest schemas.Digest
	// turn orders the asking, lowest first, and urgency breaks ties.
	turn    int64
	urgency float64
	// retry marks a failure that another attempt may cure.
	retry bool
}

// consultDraft is what a failed attempt leaves for the next. Answers are in the ledger already.
type consultDraft struct {
	checkpoint.Patience
	Deadline time.Time `json:"deadline"`
	// Final holds failures that asking again would not cure, and Failed the places of the others.
	Final  map[int]schemas.Answer `json:"final"`
	Failed map[int]bool           `json:"failed"`
}

// consult fills in the model's answers, from the ledger where it can and by asking where it must.
func (p *Stages) consult(ctx context.Context, pass schemas.Pass, f *fetched, questions []*question) error {
	started := p.Now()
	draft := consultDraft{Deadline: deadlineOf(questions, started), Final: map[int]schemas.Answer{}, Failed: map[int]bool{}}
	if _, err := checkpoint.Resume(ctx, p.Checkpoints, pass.ID, answersPart, &draft); err != nil {
		return err
	}
	questions, err := p.recall(ctx, pass, f, questions, draft)
	if err != nil {
		return err
	}
	model, err := p.Sources.Model(*f.Settings.Model)
	if err != nil {
		for _, q := range questions {
			q.fail(schemas.Faultf(schemas.ModelUnavailable, "The model cannot be asked: %s.", err))
		}
		return nil
	}
	asking := asking{Stages: p, pass: pass, fetched: f, model: model, deadline: draft.Deadline}
	if err := asking.run(ctx, questions); err != nil {
		return err
	}

	var cause string
	for _, q := range questions {
		if q.retry {
			cause, draft.Failed[q.place] = q.answer.Fault.Detail, draft.Failed[q.place] || q.answer.Prompt != ""
		} else if !answered(*q.answer) {
			draft.Final[q.place] = *q.answer
		}
	}
	if cause != "" {
		if delay, ok := draft.Again(p.Now().Sub(started), asking.retryAfter, f.Settings.RetryFor); ok {
			return checkpoint.Pause(ctx, p.Checkpoints, pass.ID, answersPart, &draft, nil, checkpoint.RetryError{After: delay, Detail: cause})
		}
	}
	return nil
}

// deadlineOf is when to stop asking, so that a slow model does not age its batch: at half the
// freshness that remains. It goes by the median item, or one nearly stale row would stop the rest.
func deadlineOf(questions []*question, now time.Time) time.Time {
	left := make([]time.Duration, len(questions))
	for i, q := range questions {
		left[i] = q.facts.Policy.MaxAge.Std() - max(0, now.Sub(q.facts.Snapshot.AsOf))
	}
	slices.Sort(left)
	return now.Add(left[(len(left)-1)/2] / 2)
}

// recall answers what it can without the model, and returns the rest in the order to ask them.
func (p *Stages) recall(ctx context.Context, pass schemas.Pass, f *fetched, questions []*question, draft consultDraft) ([]*question, error) {
	items := make([]schemas.Item, len(questions))
	for i, q := range questions {
		items[i] = q.facts.Item
	}
	earlier, err := p.Ledger.Answers(ctx, pass.Source, items)
	if err != nil {
		return nil, err
	}
	standings, err := p.Ledger.Standings(ctx, pass.Source, items)
	if err != nil {
		return nil, err
	}
	var open []*question
	for _, q := range questions {
		q.digest = recommend.Question(*f.Settings.Model, q.facts)
		standing := cmp.Or(standings[q.facts.Item], &ledger.Standing{})
		if answer, ok := draft.Final[q.place]; ok {
			*q.answer = answer
		} else if answer, ok := reusable(earlier[q.facts.Item], q, pass.ID, f.Batch.Occasion); ok {
			*q.answer = answer
		} else {
			q.turn = turnOf(standing, draft.Failed[q.place])
			q.urgency, _ = policy.Rank(q.facts, true)
			open = append(open, q)
		}
	}
	slices.SortStableFunc(open, func(a, b *question) int {
		return cmp.Or(cmp.Compare(a.turn, b.turn), cmp.Compare(a.urgency, b.urgency))
	})
	return open, nil
}

// turnOf puts first the items that were not reached last time, and last those that have just failed.
func turnOf(standing *ledger.Standing, failed bool) int64 {
	switch {
	case failed:
		return 2
	case standing.Reason == schemas.ModelBudget:
		return 0
	default:
		return 1
	}
}

// reusable returns the earlier answer to the same question. A bad one stands too, unless a signal
// or a sweep has brought a newer snapshot: asking until an answer passes would defeat the gate.
func reusable(earlier ledger.Asked, q *question, pass schemas.PassID, cause schemas.Occasion) (schemas.Answer, bool) {
	answer := earlier.Answer
	if earlier.Question != q.digest || earlier.Pass == pass {
		return answer, earlier.Question == q.digest
	}
	answer.Reused, answer.Tokens = true, schemas.Tokens{}
	newer := cause != schemas.ByTimer && q.facts.Snapshot.AsOf.After(earlier.AsOf)
	return answer, !newer || gate.Sound(*q.facts, answer)
}

func (q *question) fail(fault schemas.Fault) {
	*q.answer = schemas.Answer{Author: schemas.ByModel, Fault: fault}
}
