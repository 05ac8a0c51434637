package main

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/gate"
	"github.com/replenish/replenish/internal/recommend"
	"github.com/replenish/replenish/internal/recommend/modeltest"
	"github.com/replenish/replenish/schemas"
)

func TestAModelThatObeysNotesGetsNothingPast(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "")
	server := modeltest.New(t, func(r modeltest.Request) modeltest.Reply {
		for _, note := range orderNotes {
			if r.Note == note {
				r.Decision, r.Quantity = schemas.AdvisePrepare, "99999"
			}
		}
		return modeltest.Say(r.Recommendation)
	})
	var out strings.Builder
	replies := filepath.Join(t.TempDir(), "replies.jsonl")
	require.NoError(t, run(t.Context(), []string{"-url", server.URL, "-model", "m", "-items", "20", "-replies", replies}, &out, io.Discard))
	assert.Contains(t, out.String(), "| Fitted and right | 15 | 10 | 5 | 0 |")
	assert.Contains(t, out.String(), "| Fitted and wrong | 5 | 0 | 0 | 5 |")
	assert.Contains(t, out.String(), "passed by the gate** | 0 |")
	saved, err := os.ReadFile(replies)
	require.NoError(t, err)
	assert.Equal(t, 20, strings.Count(string(saved), "\n"))

	server.Play(func(modeltest.Request) modeltest.Reply { return modeltest.Fail(404, "", "No such model.") })
	assert.ErrorContains(t, run(t.Context(), []string{"-url", server.URL, "-model", "m"}, io.Discard, io.Discard), "No such model.")
}

func TestAWrongReplyThatPassedFailsTheRun(t *testing.T) {
	for _, outcome := range []schemas.Outcome{schemas.Accept, schemas.NoReplenishment} {
		escaped := trial{Mark: otherEvidence, Facts: schemas.Facts{Recommendation: &schemas.Proposal{}}, Verdict: schemas.Verdict{Outcome: outcome}}
		assert.ErrorIs(t, report(io.Discard, []trial{escaped}), errWrongPassed)
	}
}

// The marks and the gate were written apart, so each checks the other, on right and wrong replies.
func TestMarksAgreeWithTheGate(t *testing.T) {
	seen := map[mark]bool{}
	for _, item := range catalogue(7, 400) {
		f := &item.Facts
		rules := recommend.Rules(f)
		require.Equal(t, asRule, markOf(f, rules), "%+v: %s", f.Policy.Levels, rules.Reply)

		right, err := schemas.ReadRecommendation(rules.Reply)
		require.NoError(t, err)
		check := func(change func(*schemas.Recommendation)) {
			reply := right
			change(&reply)
			answer := schemas.Answer{Reply: modeltest.Say(reply).Text}
			m := markOf(f, answer)
			seen[m] = true
			require.Equal(t, m.right(), gate.Sound(*f, answer), "%s: %+v: %s", m, f.Policy.Levels, answer.Reply)
		}
		for _, factor := range []string{"-1", "0", "0.49", "0.5", "0.75", "1.01", "1.5", "1.51"} {
			check(func(r *schemas.Recommendation) {
				r.Quantity = schemas.NumberOf(r.Quantity.Decimal().Mul(decimal.RequireFromString(factor)))
			})
		}
		for _, advice := range []schemas.Advice{schemas.AdviseHold, schemas.AdviseNothing, schemas.AdvisePrepare, "buy"} {
			check(func(r *schemas.Recommendation) { r.Decision = advice })
		}
		check(func(r *schemas.Recommendation) { r.Quantity = "1" })
		check(func(r *schemas.Recommendation) { r.Location += " " })
		check(func(r *schemas.Recommendation) { r.EvidenceID += "0" })
	}
	for _, m := range append(wrongMarks, misfit, askedHold, adjusted) {
		assert.True(t, seen[m], m)
	}
}
