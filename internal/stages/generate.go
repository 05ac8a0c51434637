package stages

import (
	"context"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/gate"
	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/internal/recommend"
	"github.com/replenish/replenish/schemas"
)

// GenerateRecommendation gets an answer for each item that can be planned: the rule's, or the model's.
func (p *Stages) GenerateRecommendation(ctx context.Context, pass schemas.Pass) (schemas.Generated, error) {
	f, err := p.fetchedBy(ctx, pass)
	if err != nil {
		return schemas.Generated{}, err
	}
	answers, err := p.answers(ctx, pass, f)
	summary := schemas.Generated{Faults: map[schemas.Reason]int{}}
	for i, answer := range answers {
		switch {
		case answer.Author == "":
			continue
		case answer.Author == schemas.ByRules:
			summary.ByRules++
		case answer.Reused:
			summary.Model.Reused++
		case answered(answer):
			summary.Model.Add(schemas.Usage{Calls: 1, Tokens: answer.Tokens})
		}
		if answer.Fault.Found() && !answer.Reused {
			summary.Faults[answer.Fault.Reason]++
		}
		if len(summary.First) < shown {
			answer.Reply = schemas.Clip(answer.Reply, 500)
			summary.First = append(summary.First, schemas.GeneratedItem{Item: f.Observations[i].Item.String(), Answer: answer})
		}
	}
	return summary, err
}

// answered reports whether the model said anything, good or bad.
func answered(answer schemas.Answer) bool {
	return answer.Fault.Reason != schemas.ModelUnavailable && answer.Fault.Reason != schemas.ModelBudget
}

// answers stores a model's answers. The rule's follow from what was fetched.
func (p *Stages) answers(ctx context.Context, pass schemas.Pass, f *fetched) ([]schemas.Answer, error) {
	if answers, done, err := answersPart.Done(ctx, p.Checkpoints, pass.ID); done || err != nil {
		return answers, err
	}
	answers := make([]schemas.Answer, len(f.Observations))
	var questions []*question
	for i, item := range f.facts() {
		switch {
		case !gate.Plannable(item):
		case p.worthAsking(f.Settings.Model, item):
			questions = append(questions, &question{place: i, facts: new(*item), answer: &answers[i]})
		default:
			answers[i] = recommend.Rules(item)
		}
	}
	if f.Settings.Model == nil {
		return answersPart.Remember(p.Checkpoints, pass.ID, answers, len(answers)), nil
	}
	if len(questions) > 0 {
		if err := p.consult(ctx, pass, f, questions); err != nil {
			return nil, err
		}
	}
	return answersPart.Save(ctx, p.Checkpoints, pass.ID, answers)
}

// worthAsking spares the model a snapshot that would be held whatever it said.
func (p *Stages) worthAsking(model *config.Model, f *schemas.Facts) bool {
	if model == nil || !gate.Fresh(f.Snapshot.AsOf, p.Now(), f.Policy) {
		return false
	}
	return model.Ask == config.AskAll || f.Note() != "" || policy.Triggered(policy.Reckon(f))
}
