package recommend

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/schemas"
)

// Host is the recommender of a program that hosts a worker.
type Host func(context.Context, schemas.Question) (schemas.Recommendation, error)

// NewHosted returns a host's recommender as a model, with a model's limits.
func NewHosted(cfg config.Model, host Host) (*Model, error) {
	if host == nil {
		return nil, errors.New("model.api is host, and this process has no recommender: start the program that has it, or run with --model none")
	}
	cfg = cfg.WithDefaults()
	return &Model{cfg: cfg, host: host, pace: newPace(cfg)}, nil
}

// askHost treats an error as an outage, and a panic as a fault that asking again would repeat. It
// does not wait for a recommender that outstays its context.
func (m *Model) askHost(ctx context.Context, f *schemas.Facts) Result {
	failure := func(transient bool, cause any) Result {
		return Result{Transient: transient, Answer: schemas.Answer{Fault: schemas.Faultf(schemas.ModelUnavailable, "The recommender failed: %v.", cause)}}
	}
	question, err := questionOf(f)
	done := make(chan Result, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				done <- failure(false, fmt.Sprint("it panicked: ", cause))
			}
		}()
		var recommendation schemas.Recommendation
		if err == nil {
			recommendation, err = m.host(ctx, question)
		}
		if err != nil {
			done <- failure(true, err)
		} else {
			done <- replyOf(recommendation)
		}
	}()

	var result Result
	select {
	case result = <-done:
	case <-ctx.Done():
		result = failure(true, "it did not answer within "+m.cfg.Timeout.String())
	}
	result.Author, result.Model, result.Shown = schemas.ByModel, m.cfg.Name, f.Snapshot.EvidenceID
	// Prompt marks an answer as asked for. The host's instructions are its own code, which its name stands for.
	result.Prompt = schemas.DigestOf([]byte(m.cfg.Name))
	return result
}

// questionOf copies the facts, so that nothing the host does to them reaches the gate.
func questionOf(f *schemas.Facts) (schemas.Question, error) {
	proposed := briefOf(f).Baseline
	q := schemas.Question{Low: proposed.BandLow, High: proposed.BandHigh, Step: proposed.Step}
	encoded, err := json.Marshal(f)
	err = errors.Join(err, json.Unmarshal(encoded, &q.Facts), json.Unmarshal([]byte(Rules(f).Reply), &q.Baseline))
	return q, err
}

// replyOf writes a recommendation as a model would, so that it is validated and retained like one.
func replyOf(r schemas.Recommendation) Result {
	var reply strings.Builder
	switch err := schemas.NewEncoder(&reply).Encode(r); {
	case err != nil:
		return Result{Answer: schemas.Answer{Fault: schemas.Faultf(schemas.RecommendationInvalid, "The recommender's quantity, %q, is not a number.", schemas.Clip(string(r.Quantity), 40))}}
	case reply.Len() > maxReplyBytes:
		return Result{Answer: schemas.Answer{Fault: incomplete("it is longer than %d KiB", maxReplyBytes>>10)}}
	}
	return Result{Answer: schemas.Answer{Reply: strings.TrimSpace(reply.String())}}
}
