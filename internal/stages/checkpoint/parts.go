// Package checkpoint is how a stage that is retried resumes: its output, its progress and its
// evidence are kept in the ledger, so that any worker can carry on.
package checkpoint

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/goccy/go-json"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/source"
	"github.com/replenish/replenish/schemas"
)

// Store keeps the stages' output in a ledger. It is safe for concurrent use.
type Store struct {
	Ledger *ledger.Ledger
	cache  cache
}

// ErrPassLost means that the ledger no longer has the pass. Its items must be read again.
var ErrPassLost = errors.New("the ledger no longer has this pass")

// Part is a stage's output in the ledger, with its Go type.
type Part[T any] ledger.PartName

// Load returns a finished stage's output, which callers share and must not change.
func (n Part[T]) Load(ctx context.Context, s *Store, pass schemas.PassID) (value T, err error) {
	if cached, ok := s.cache.get(pass, ledger.PartName(n)).(T); ok {
		return cached, nil
	}
	value, size, err := n.read(ctx, s, pass)
	if err == nil {
		s.cache.put(pass, ledger.PartName(n), value, size)
	}
	return value, err
}

// Read is Load, for what is not to be kept in memory.
func (n Part[T]) Read(ctx context.Context, s *Store, pass schemas.PassID) (T, error) {
	value, _, err := n.read(ctx, s, pass)
	return value, err
}

func (n Part[T]) read(ctx context.Context, s *Store, pass schemas.PassID) (value T, size int, err error) {
	body, err := s.Ledger.Part(ctx, pass, ledger.PartName(n))
	if err != nil {
		return value, 0, Lost(err)
	}
	err = json.Unmarshal(body, &value)
	return value, len(body), err
}

// Encode makes a part to be saved beside another.
func (n Part[T]) Encode(value T) (ledger.Part, error) {
	body, err := json.Marshal(value)
	return ledger.Part{Name: ledger.PartName(n), Body: body}, err
}

// Done returns the stage's output if an earlier attempt finished it.
func (n Part[T]) Done(ctx context.Context, s *Store, pass schemas.PassID) (value T, done bool, err error) {
	if value, err = n.Load(ctx, s, pass); errors.Is(err, ErrPassLost) {
		return value, false, nil
	}
	return value, err == nil, err
}

// Save stores the stage's output, with the evidence for it. The first attempt to finish wins, so it
// returns whichever output stands.
func (n Part[T]) Save(ctx context.Context, s *Store, pass schemas.PassID, value T, beside ...ledger.Part) (T, error) {
	part, err := n.Encode(value)
	if err != nil {
		return value, err
	}
	saved, err := s.Ledger.SaveParts(ctx, pass, part.Name, append(beside, part)...)
	if err != nil {
		return value, Lost(err)
	}
	if !saved {
		return n.Load(ctx, s, pass)
	}
	s.cache.put(pass, part.Name, value, len(part.Body))
	return value, nil
}

// Remember keeps in memory only an output that follows from earlier stages', of about so many items.
// A worker that lacks it works it out again.
func (n Part[T]) Remember(s *Store, pass schemas.PassID, value T, items int) T {
	const bytesAnItem = 200
	s.cache.put(pass, ledger.PartName(n), value, items*bytesAnItem)
	return value
}

// Release frees the memory of a pass that is over.
func (s *Store) Release(pass schemas.PassID) { s.cache.drop(pass) }

func (n Part[T]) draft() ledger.PartName { return ledger.PartName(n) + "-draft" }

// Resume reads what a failed attempt at the stage saved, if there was one.
func Resume[T, D any](ctx context.Context, s *Store, pass schemas.PassID, stage Part[T], draft *D) ([]source.Reply, error) {
	body, err := s.Ledger.Part(ctx, pass, stage.draft())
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
	return unpackReplies(rest, func(digest schemas.Digest) ([]byte, error) { return s.Ledger.Piece(ctx, digest) })
}

// Pause saves an attempt's progress, and returns the error that asks for another.
func Pause[T, D any](ctx context.Context, s *Store, pass schemas.PassID, stage Part[T], draft *D, replies []source.Reply, retry RetryError) error {
	head, err := json.Marshal(draft)
	if err != nil {
		return err
	}
	rest, _, err := packReplies("", replies)
	if err != nil {
		return err
	}
	if _, err := s.Ledger.SaveParts(ctx, pass, ledger.PartName(stage), ledger.Part{Name: stage.draft(), Body: slices.Concat(head, newline, rest)}); err != nil {
		return Lost(err)
	}
	return retry
}

// Lost turns a missing row into ErrPassLost.
func Lost(err error) error {
	if errors.Is(err, ledger.ErrNotFound) {
		return ErrPassLost
	}
	return err
}

var newline = []byte("\n")
