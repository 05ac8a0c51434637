package ledger

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"github.com/replenish/replenish/schemas"
)

// Announced is what the changes have said of an item. Whoever builds an item's next Standing
// carries it over untouched: only SaveStandings changes it.
type Announced struct {
	// token tells the open recommendation from the item's others, or is 0. It is random, so it needs
	// no shared counter, and a restore cannot bring it round again.
	token    int64
	quantity schemas.Number
	hold     schemas.Reason
	take     TakeID
	// snoozedUntil is a copy of the open snooze's end.
	snoozedUntil time.Time
	// next is when the clock alone may change the rest, or 0.
	next int64
}

const announcedColumns = `announced_token, announced_quantity, announced_hold, announced_take, snoozed_until, announce_at`

func (a *Announced) appendValues(args []any) []any {
	return append(args, a.token, string(a.quantity), string(a.hold), int64(a.take), nanos(a.snoozedUntil), a.next)
}

func (a *Announced) targets() []any {
	return []any{(*whole)(&a.token), (*text)(&a.quantity), (*text)(&a.hold), (*whole)(&a.take), (*moment)(&a.snoozedUntil), (*whole)(&a.next)}
}

// Recommendation names the item's open recommendation, if it has one. A held item may.
func (s *Standing) Recommendation() schemas.RecommendationID {
	return recommendationID(s.ID, s.Announced.token)
}

// A recommendation's ID begins with its item's, so that even one that has ended leads to its item.
func recommendationID(item ItemID, token int64) schemas.RecommendationID {
	if token == 0 {
		return ""
	}
	return schemas.RecommendationID("r" + strconv.FormatInt(int64(item), 36) + "-" + strconv.FormatInt(token, 36))
}

// Recommended returns the item that a recommendation is or was about.
func (r reader) Recommended(ctx context.Context, id schemas.RecommendationID) (*Standing, error) {
	left, right, _ := strings.Cut(strings.TrimPrefix(string(id), "r"), "-")
	item, _ := strconv.ParseInt(left, 36, 64)
	token, _ := strconv.ParseInt(right, 36, 64)
	if token < leastToken || recommendationID(ItemID(item), token) != id {
		return nil, ErrNotFound
	}
	return r.Standing(ctx, ItemID(item))
}

// Standing returns one item.
func (r reader) Standing(ctx context.Context, id ItemID) (*Standing, error) {
	return scanStanding(r.row(ctx, `SELECT `+standingColumns+` FROM items WHERE id = ?`, id))
}

// Tokens are nine characters long in base 36.
const leastToken = 36 * 36 * 36 * 36 * 36 * 36 * 36 * 36

func newToken() int64 { return leastToken + rand.Int64N(35*leastToken) }

// announce brings what has been announced of an item up to its state at a time, and returns the
// changes that say so.
func (s *Standing) announce(now time.Time) (changes []change) {
	a := &s.Announced
	say := func(what schemas.ChangeType) *change {
		changes = append(changes, change{Type: what, Item: s.ID, Token: a.token, Decision: int64(s.Decision)})
		return &changes[len(changes)-1]
	}
	if s.LastTake > a.take {
		say(schemas.ChangeTaken).Take = int64(s.LastTake)
		a.token, a.quantity, a.take = 0, "", s.LastTake
	}

	var hold schemas.Reason
	if s.Outcome() == schemas.Hold && !s.Dropped {
		hold = s.Reason
	}
	left, why := s.offer(now)
	if why != "" && a.token != 0 {
		say(schemas.ChangeClosed).Why = why
		a.token, a.quantity = 0, ""
	}
	switch {
	case hold != "" && hold != a.hold:
		say(schemas.ChangeHeld)
	case hold == "" && a.hold != "":
		if released := say(schemas.ChangeReleased); a.token != 0 {
			released.ToOrder, a.quantity = left, left
		}
	}
	switch {
	case left.Given() && a.token == 0:
		a.token, a.quantity = newToken(), left
		say(schemas.ChangeOpened).ToOrder = left
	case left.Given() && left != a.quantity:
		a.quantity = left
		say(schemas.ChangeChanged).ToOrder = left
	}
	a.hold, a.next = hold, s.nextByClock(now)
	return changes
}

// offer gives what is left to order, or why nothing is. A hold gives neither.
func (s *Standing) offer(now time.Time) (schemas.Number, schemas.Closing) {
	switch left := s.Left(now); {
	case s.Dropped:
		return "", schemas.ClosedForgotten
	case s.Announced.snoozedUntil.After(now):
		return "", schemas.ClosedSnoozed
	case s.Outcome() == schemas.Hold:
		return "", ""
	case s.Outcome() != schemas.Accept:
		return "", schemas.ClosedNotNeeded
	case !left.Given():
		return "", schemas.ClosedCovered
	default:
		return left, ""
	}
}

func (s *Standing) nextByClock(now time.Time) int64 {
	if s.Dropped || s.Outcome() != schemas.Accept {
		return 0
	}
	if s.Announced.snoozedUntil.After(now) {
		return nanos(s.Announced.snoozedUntil)
	}
	for _, span := range s.outlook.spans() {
		if span.Until > nanos(now) && span.Until != nanos(Never) {
			return span.Until
		}
	}
	return 0
}

// news is what a transaction has to announce of one item. Only the outcome counts, so a snooze
// that replaces another opens nothing in between.
type news struct {
	// settled will be announced whatever follows, and since is measured from base.
	settled, since []change
	base           Announced
}

// announce is the one place where items' changes are worked out.
func (tx *Tx) announce(s *Standing, now time.Time) {
	n, again := tx.news[s.ID]
	if again {
		s.Announced = n.base
	}
	base := s.Announced
	changes := s.announce(now)
	if !again && len(changes) == 0 {
		return
	}
	n = tx.newsOf(s.ID, base)
	if n.since = changes; s.Announced.take != base.take {
		// One take must not hide another.
		n.settled, n.since = append(n.settled, changes[0]), changes[1:]
		n.base.token, n.base.quantity, n.base.take = 0, "", s.Announced.take
	}
	tx.announcedAt = now
}

func (tx *Tx) newsOf(item ItemID, base Announced) *news {
	if tx.news == nil {
		tx.news = map[ItemID]*news{}
	}
	if tx.news[item] == nil {
		tx.news[item], tx.newsOrder = &news{base: base}, append(tx.newsOrder, item)
	}
	return tx.news[item]
}

// copySnooze puts a snooze that has just been made or closed on its item's row.
func (tx *Tx) copySnooze(ctx context.Context, snooze *Mark) error {
	s, err := tx.Standing(ctx, snooze.Item)
	if err != nil {
		return err
	}
	until, now := snooze.Due, snooze.MadeAt
	if !snooze.ClosedAt.IsZero() {
		until, now = time.Time{}, snooze.ClosedAt
	}
	tx.newsOf(s.ID, s.Announced).base.snoozedUntil = until
	return tx.SaveStandings(ctx, []Standing{*s}, now)
}

// announcedAtOnce bounds how long Announce keeps other writers waiting.
const announcedAtOnce = 2000

// Announce records what the clock alone has changed: takes that have closed, and snoozes that have
// ended. It writes only if there is any.
func (l *Ledger) Announce(ctx context.Context, now time.Time) error {
	const due = ` FROM items WHERE announce_at > 0 AND announce_at <= ?`
	for {
		sources, err := Collect(stream(ctx, l.reader, scanOne[schemas.SourceName], `SELECT source`+due+` LIMIT 1`, nanos(now)))
		if err != nil || len(sources) == 0 {
			return err
		}
		err = l.Update(ctx, sources[0], func(tx *Tx) error {
			found, err := Collect(stream(ctx, tx.reader, scanStanding, `SELECT `+standingColumns+due+` AND source = ? LIMIT ?`, nanos(now), sources[0], announcedAtOnce))
			if err != nil {
				return err
			}
			standings := make([]Standing, len(found))
			for i, s := range found {
				standings[i] = *s
			}
			return tx.SaveStandings(ctx, standings, now)
		})
		if err != nil {
			return fmt.Errorf("announcing what has fallen due: %w", err)
		}
	}
}
