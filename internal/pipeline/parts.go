package pipeline

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/source"
	"github.com/replenish/replenish/schemas"
)

// part is a stage's output in the ledger, with its Go type.
type part[T any] ledger.PartName

var (
	fetchedPart     = part[*fetched]("fetched")
	answersPart     = part[[]schemas.Answer]("answers")
	validationsPart = part[[]schemas.Validation]("validations")
	resolutionsPart = part[[]*schemas.Resolution]("resolutions")
)

// load returns a finished stage's output, which callers share and must not change.
func (n part[T]) load(ctx context.Context, p *Pipeline, pass ledger.PassID) (value T, err error) {
	if cached, ok := p.cache.get(pass, ledger.PartName(n)).(T); ok {
		return cached, nil
	}
	body, err := p.Ledger.Part(ctx, pass, ledger.PartName(n))
	if err != nil {
		return value, lost(err)
	}
	if err = json.Unmarshal(body, &value); err == nil {
		p.cache.put(pass, ledger.PartName(n), value, len(body))
	}
	return value, err
}

// once returns the stage's output, doing the work only if no earlier attempt finished it.
func (n part[T]) once(ctx context.Context, p *Pipeline, pass ledger.PassID, work func() (T, []ledger.Part, error)) (T, error) {
	value, err := n.load(ctx, p, pass)
	if !errors.Is(err, ErrPassLost) {
		return value, err
	}
	value, beside, err := work()
	if err != nil {
		return value, err
	}
	body, err := json.Marshal(value)
	if err != nil {
		return value, err
	}
	saved, err := p.Ledger.SaveParts(ctx, pass, ledger.PartName(n), append(beside, ledger.Part{Name: ledger.PartName(n), Body: body})...)
	if err != nil {
		return value, lost(err)
	}
	if !saved {
		return n.load(ctx, p, pass)
	}
	p.cache.put(pass, ledger.PartName(n), value, len(body))
	return value, nil
}

func (n part[T]) draft() ledger.PartName { return ledger.PartName(n) + "-draft" }

// resume reads what a failed attempt at the stage saved, if there was one.
func resume[T, D any](ctx context.Context, p *Pipeline, pass ledger.PassID, stage part[T], draft *D) ([]source.Reply, error) {
	body, err := p.Ledger.Part(ctx, pass, stage.draft())
	if errors.Is(err, ledger.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	head, rest, _ := bytes.Cut(body, newline)
	if err := json.Unmarshal(head, draft); err != nil {
		return nil, err
	}
	return unpackReplies(rest)
}

// pause saves an attempt's progress, and returns the error that asks for another.
func pause[T, D any](ctx context.Context, p *Pipeline, pass ledger.PassID, stage part[T], draft *D, replies []source.Reply, retry RetryError) error {
	head, err := json.Marshal(draft)
	if err != nil {
		return err
	}
	rest, err := packReplies(replies)
	if err != nil {
		return err
	}
	if _, err := p.Ledger.SaveParts(ctx, pass, ledger.PartName(stage), ledger.Part{Name: stage.draft(), Body: slices.Concat(head, newline, rest)}); err != nil {
		return lost(err)
	}
	return retry
}

func lost(err error) error {
	if errors.Is(err, ledger.ErrNotFound) {
		return ErrPassLost
	}
	return err
}

var newline = []byte("\n")
