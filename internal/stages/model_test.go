package stages_test

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/recommend/modeltest"
	"github.com/replenish/replenish/internal/stages/checkpoint"
	"github.com/replenish/replenish/schemas"
)

// withModel gives the rig a model that is asked one item at a time.
func withModel(t *testing.T, script modeltest.Script, change func(*config.Model)) (*rig, *modeltest.Server) {
	t.Helper()
	r, model := newRig(t), modeltest.New(t, script)
	r.config.Model = new(model.Config(config.Chat))
	r.config.Model.Concurrency, r.config.Model.Ask = 1, config.AskTriggered
	if change != nil {
		change(r.config.Model)
	}
	r.live(config.Source{}, nil)
	return r, model
}

func asked(model *modeltest.Server) (skus []string) {
	for _, request := range model.Requests() {
		skus = append(skus, string(request.SKU))
	}
	return skus
}

func TestTheModelIsAskedOnlyWhereItHasASay(t *testing.T) {
	r, model := withModel(t, modeltest.Agree, nil)
	r.has("low", 9, 0)
	r.has("lowest", 1, 0)
	r.has("plenty", 50, 0)
	r.has("noted", 50, 0, `,"note":"a promotion is coming"`)
	r.has("stale", 1, time.Hour)
	r.signal("low", "lowest", "plenty", "noted", "stale")
	assert.Equal(t, []string{"lowest", "low", "noted"}, asked(model))
	assert.Equal(t, schemas.ByRules, r.decision("plenty").Recommendation.Author)
	assert.Equal(t, schemas.EvidenceStale, r.decision("stale").Reason)
}

func TestAnAnswerThatPassedIsReusedWhileNothingChanges(t *testing.T) {
	r, model := withModel(t, func(q modeltest.Request) modeltest.Reply {
		q.Quantity = "8"
		return modeltest.Say(q.Recommendation)
	}, nil)
	r.has("A", 4, 0)
	r.signal("A")
	r.wait(time.Hour)
	r.has("A", 4, 0)
	r.signal("A")
	d := r.decision("A")
	assert.Equal(t, schemas.Number("8"), d.Quantity)
	assert.True(t, d.Recommendation.Reused)
	assert.Equal(t, d.Snapshot.EvidenceID, d.EvidenceID)
	assert.Len(t, model.Requests(), 1)

	r.has("A", 4, 0, `,"note":"new"`)
	r.signal("A")
	r.config.Policy.ReorderPoint = "11"
	r.save(config.Flags{})
	r.signal("A")
	assert.Len(t, model.Requests(), 3)
	r.verified()
}

func TestABadAnswerIsNotAskedForUntilItPasses(t *testing.T) {
	r, model := withModel(t, func(modeltest.Request) modeltest.Reply {
		return modeltest.Reply{Text: "No.", Ending: modeltest.Refusal}
	}, nil)
	r.has("A", 4, 0)
	r.signal("A")
	model.Play(modeltest.Agree)

	r.signal("A") // the same snapshot
	r.wait(time.Minute)
	r.has("A", 4, 0)
	r.timer() // a newer one, but only a timer
	assert.Equal(t, reasons{"A": schemas.ModelRefused}, r.current())
	assert.Len(t, model.Requests(), 1)

	r.signal("A")
	assert.Equal(t, reasons{"A": schemas.BelowReorderPoint}, r.current())
}

func TestATimerAsksAgainWhenTheValuesChange(t *testing.T) {
	r, model := withModel(t, func(modeltest.Request) modeltest.Reply { return modeltest.Reply{Text: "{}"} }, nil)
	r.has("A", 4, 0)
	r.signal("A")
	require.Equal(t, reasons{"A": schemas.RecommendationInvalid}, r.current())
	model.Play(modeltest.Agree)
	r.has("A", 3, 0)
	r.timer()
	assert.Equal(t, reasons{"A": schemas.BelowReorderPoint}, r.current())
}

func TestItemsOverTheHourlyBudgetGoFirstNextTime(t *testing.T) {
	r, model := withModel(t, modeltest.Agree, func(m *config.Model) { m.MaxCalls = 1 })
	r.has("urgent", 1, 0)
	r.has("mild", 9, 0)
	r.signal("urgent", "mild")
	r.timer()
	require.Equal(t, reasons{"urgent": schemas.BelowReorderPoint, "mild": schemas.ModelBudget}, r.current())

	r.wait(62 * time.Minute)
	r.has("urgent", 0, 0)
	r.has("mild", 9, 0)
	r.signal("urgent", "mild")
	assert.Equal(t, []string{"urgent", "mild"}, asked(model))
}

func TestASlowModelDoesNotAgeItsBatch(t *testing.T) {
	r, model := withModel(t, modeltest.Agree, nil)
	model.Play(func(q modeltest.Request) modeltest.Reply {
		r.wait(6 * time.Minute)
		return modeltest.Agree(q)
	})
	for units := range 4 {
		r.has(fmt.Sprint("S", units), units, 10*time.Minute)
	}
	r.has("plenty", 50, 10*time.Minute)
	r.signal("S0", "S1", "S2", "S3", "plenty")
	assert.Equal(t, reasons{
		"S0": schemas.BelowReorderPoint, "S1": schemas.BelowReorderPoint, "S2": schemas.ModelBudget, "S3": schemas.ModelBudget,
		"plenty": schemas.StockSufficient,
	}, r.current())
}

func TestNoAnswerIsPaidForTwice(t *testing.T) {
	var failures atomic.Int32
	r, model := withModel(t, func(q modeltest.Request) modeltest.Reply {
		switch {
		case q.SKU == "quota":
			return modeltest.Fail(http.StatusTooManyRequests, "insufficient_quota", "No credit.")
		case q.SKU == "flaky" && failures.Add(1) < 3:
			return modeltest.Fail(http.StatusInternalServerError, "server_error", "Oops.")
		}
		return modeltest.Agree(q)
	}, nil)
	r.has("flaky", 1, 0)
	r.has("quota", 2, 0)
	r.has("good", 3, 0)
	fetched := r.fetch(signalFor("flaky", "quota", "good"))
	generated := retried(r, func() (schemas.Generated, error) { return r.GenerateRecommendation(r.ctx, fetched.Pass) })
	r.finish(fetched, holder)

	assert.Equal(t, []string{"flaky", "quota", "good", "flaky", "flaky"}, asked(model))
	assert.Equal(t, schemas.Usage{Calls: 2, Tokens: schemas.Tokens{Input: 400, Output: 80}}, generated.Model)
	assert.Equal(t, reasons{"flaky": schemas.BelowReorderPoint, "quota": schemas.ModelUnavailable, "good": schemas.BelowReorderPoint}, r.current())
}

func TestRetryAfterBecomesTheActivitysDelay(t *testing.T) {
	r, _ := withModel(t, func(modeltest.Request) modeltest.Reply { return modeltest.Busy("7") }, nil)
	r.has("A", 1, 0)
	r.has("B", 2, 0)
	_, err := r.GenerateRecommendation(r.ctx, r.fetch(signalFor("A", "B")).Pass)
	var retry checkpoint.RetryError
	require.ErrorAs(t, err, &retry)
	assert.Equal(t, 7*time.Second, retry.After)
}

func TestAModelThatIsDownDoesNotUseUpTheBudget(t *testing.T) {
	for name, reply := range map[string]modeltest.Reply{
		"outage":    modeltest.Fail(http.StatusBadGateway, "", "Down."),
		"wrong key": modeltest.Fail(http.StatusUnauthorized, "invalid_api_key", "No."),
	} {
		r, model := withModel(t, func(modeltest.Request) modeltest.Reply { return reply }, nil)
		r.config.RetryFor = schemas.Duration(time.Second)
		r.save(config.Flags{})
		var skus []string
		for i := range 200 {
			skus = append(skus, fmt.Sprint("S", i))
			r.has(skus[i], 1, 0)
		}
		assert.Equal(t, schemas.Tally{schemas.ModelUnavailable: 200}, r.signal(skus...).Decisions, name)
		assert.LessOrEqual(t, len(model.Requests()), 50, name)
	}
}

func TestACitationIsResolvedAmongRetainedObservations(t *testing.T) {
	var cite atomic.Value
	r, _ := withModel(t, func(q modeltest.Request) modeltest.Reply {
		q.EvidenceID = cite.Load().(schemas.EvidenceID)
		return modeltest.Say(q.Recommendation)
	}, nil)
	r.has("A", 50, 0)
	r.has("B", 50, 0)
	r.signal("A", "B")
	units := 0
	for cited, want := range map[schemas.EvidenceID]schemas.Reason{
		r.decision("A").EvidenceID: schemas.EvidenceConflict,
		r.decision("B").EvidenceID: schemas.EvidenceItemMismatch,
		"made-up":                  schemas.EvidenceUnresolved,
	} {
		cite.Store(cited)
		units++
		r.has("A", units, 0)
		r.signal("A")
		assert.Equal(t, want, r.decision("A").Reason)
		assert.Equal(t, schemas.ViaLedger, r.decision("A").Evidence.Via)
	}
	r.verified()
}
