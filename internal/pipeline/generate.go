package pipeline

import (
	"context"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/gate"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/internal/recommend"
	"github.com/replenish/replenish/schemas"
)

// Usage is what the model was asked, and what that cost.
type Usage struct {
	Calls  int            `json:"calls,omitempty"`
	Reused int            `json:"reused,omitempty"`
	Tokens schemas.Tokens `json:"tokens,omitzero"`
}

// Add counts another pass's usage.
func (u *Usage) Add(other Usage) {
	u.Calls += other.Calls
	u.Reused += other.Reused
	u.Tokens.Input += other.Tokens.Input
	u.Tokens.Output += other.Tokens.Output
}

// Generated is GenerateRecommendation's summary.
type Generated struct {
	ByRules int                    `json:"by_rules,omitempty"`
	Model   Usage                  `json:"model,omitzero"`
	Faults  map[schemas.Reason]int `json:"faults,omitempty"`
	First   []GeneratedItem        `json:"first,omitempty"`
}

// GeneratedItem is one item's answer, not yet validated.
type GeneratedItem struct {
	Item string `json:"item"`
	schemas.Answer
}

// GenerateRecommendation gets an answer for each item that can be planned: the rule's, or the model's.
func (p *Pipeline) GenerateRecommendation(ctx context.Context, pass Pass) (Generated, error) {
	f, err := fetchedPart.load(ctx, p, pass.ID)
	if err != nil {
		return Generated{}, err
	}
	answers, err := answersPart.once(ctx, p, pass.ID, func() ([]schemas.Answer, []ledger.Part, error) {
		answers, err := p.generate(ctx, pass, f)
		return answers, nil, err
	})
	summary := Generated{Faults: map[schemas.Reason]int{}}
	for i, answer := range answers {
		switch {
		case answer.Author == "":
			continue
		case answer.Author == schemas.ByRules:
			summary.ByRules++
		case answer.Reused:
			summary.Model.Reused++
		case answered(answer):
			summary.Model.Add(Usage{Calls: 1, Tokens: answer.Tokens})
		}
		if answer.Fault.Found() && !answer.Reused {
			summary.Faults[answer.Fault.Reason]++
		}
		if len(summary.First) < shown {
			answer.Reply = schemas.Clip(answer.Reply, 500)
			summary.First = append(summary.First, GeneratedItem{f.Observations[i].Item.String(), answer})
		}
	}
	return summary, err
}

// answered reports whether the model said anything, good or bad.
func answered(answer schemas.Answer) bool {
	return answer.Fault.Reason != schemas.ModelUnavailable && answer.Fault.Reason != schemas.ModelBudget
}

func (p *Pipeline) generate(ctx context.Context, pass Pass, f *fetched) ([]schemas.Answer, error) {
	facts := f.facts()
	answers := make([]schemas.Answer, len(facts))
	var questions []*question
	for i := range facts {
		switch item := &facts[i]; {
		case !gate.Plannable(item):
		case p.worthAsking(f.Settings.Model, item):
			questions = append(questions, &question{place: i, facts: item, answer: &answers[i]})
		default:
			answers[i] = recommend.Rules(item)
		}
	}
	if len(questions) == 0 {
		return answers, nil
	}
	return answers, p.consult(ctx, pass, f, questions)
}

// worthAsking spares the model a snapshot that would be held whatever it said.
func (p *Pipeline) worthAsking(model *config.Model, f *schemas.Facts) bool {
	if model == nil || !gate.Fresh(f.Snapshot.AsOf, p.Now(), f.Policy) {
		return false
	}
	return model.Ask == config.AskAll || f.Note() != "" || policy.Triggered(policy.Position(f.Snapshot), f.Policy.Levels)
}
