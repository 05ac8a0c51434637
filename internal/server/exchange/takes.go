package exchange

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"time"
	"unicode/utf8"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

// MaxRemark is the longest reference, name or reason, in characters.
const MaxRemark = 500

// KeyPattern is what an idempotency key looks like.
var KeyPattern = regexp.MustCompile(`^[ -~]{1,255}$`)

// Take takes a recommendation, signed by who unless the request has a name. Repeated means that the key had already made the take.
func (x *Exchange) Take(ctx context.Context, r schemas.TakeRequest, key ledger.RequestKey, who string) (take schemas.Take, repeated bool, err error) {
	switch {
	case r.RecommendationID == "":
		return take, false, Refuse(schemas.RefusedInvalid, "A take needs a recommendation_id, from a list or a change.")
	case key != "" && !KeyPattern.MatchString(string(key)):
		return take, false, Refuse(schemas.RefusedInvalid, "An idempotency key has up to 255 printable ASCII characters.")
	case max(utf8.RuneCountInString(r.Ref), utf8.RuneCountInString(r.Who)) > MaxRemark:
		return take, false, Refuse(schemas.RefusedInvalid, "ref and who have at most %d characters.", MaxRemark)
	}
	due, dueErr := x.due(r.Due)
	asked, encodeErr := json.Marshal(r)
	if err := cmp.Or(dueErr, encodeErr); err != nil {
		return take, false, err
	}
	id, repeated, err := x.Worklist.TakeRecommended(ctx, worklist.Request{
		Recommendation: r.RecommendationID, Terms: worklist.Terms{Quantity: r.Quantity, Due: due, Ref: r.Ref},
		Key: key, Digest: schemas.DigestOf(asked), Signature: worklist.Signature{Who: cmp.Or(r.Who, who)},
	})
	if conflict, ok := errors.AsType[worklist.Conflict](err); ok {
		first, err := x.take(ctx, conflict.Take.ID)
		return take, false, cmp.Or[error](err, &schemas.Refusal{Code: schemas.RefusedAlreadyTaken, Message: conflict.Error(), Take: &first})
	} else if err != nil {
		return take, false, err
	}
	take, err = x.take(ctx, id)
	return take, repeated, err
}

func (x *Exchange) due(text string) (time.Time, error) {
	if day, err := time.ParseInLocation(time.DateOnly, text, x.Zone); err == nil {
		return worklist.DueOn(day), nil
	}
	at, err := time.Parse(time.RFC3339, text)
	if text != "" && (err != nil || at.IsZero()) {
		return at, Refuse(schemas.RefusedInvalid, "due is a date such as 2026-01-31, or an RFC 3339 time, and not %q.", schemas.Clip(text, 40))
	}
	return at, nil
}

// FindTake returns a take as it stands.
func (x *Exchange) FindTake(ctx context.Context, name schemas.TakeID) (schemas.Take, error) {
	var id ledger.TakeID
	if err := id.UnmarshalText([]byte(name)); err != nil {
		return schemas.Take{}, Refuse(schemas.RefusedNotFound, "%v.", err)
	}
	return x.take(ctx, id)
}

// Cancel says that a take's order will not come. Saying so again changes nothing.
func (x *Exchange) Cancel(ctx context.Context, name schemas.TakeID, by worklist.Signature) (schemas.Take, error) {
	take, err := x.FindTake(ctx, name)
	if err != nil {
		return take, err
	}
	var id ledger.TakeID
	_ = id.UnmarshalText([]byte(take.ID)) // It was written from one.
	item, err := x.Worklist.FindOne(ctx, worklist.Name{Source: take.Source, SKU: take.SKU, Location: &take.Location})
	if err != nil {
		return take, err
	}
	if _, err := x.Worklist.Cancel(ctx, item, worklist.Pick{ID: id}, by); err != nil && !errors.Is(err, worklist.ErrNoTake) {
		return take, err
	}
	if take, err = x.take(ctx, id); err == nil && take.State != schemas.TakeCancelled {
		err = Refuse(schemas.RefusedTakeClosed, "Take %s has already closed: %s.", id, take.ClosedWhy)
	}
	return take, err
}

func (x *Exchange) take(ctx context.Context, id ledger.TakeID) (schemas.Take, error) {
	found, err := x.takes(ctx, id)
	if err == nil && found[id] == nil {
		err = Refuse(schemas.RefusedNotFound, "There is no take %s.", id)
	}
	if err != nil {
		return schemas.Take{}, err
	}
	return *found[id], nil
}

func (x *Exchange) takes(ctx context.Context, ids ...ledger.TakeID) (map[ledger.TakeID]*schemas.Take, error) {
	found, err := x.Worklist.Ledger.TakesByID(ctx, ids...)
	takes := map[ledger.TakeID]*schemas.Take{}
	for _, t := range found {
		takes[t.ID] = present.Take(t, x.Worklist.Now())
	}
	return takes, err
}
