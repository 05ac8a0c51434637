package exchange

import (
	"context"
	"errors"

	"github.com/goccy/go-json"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/schemas"
)

// Change is a schemas.Change with its decision just as it is stored.
type Change struct {
	schemas.Change
	Decision json.RawMessage `json:"decision"`
}

// Changes is a page of the feed. The one that reaches the present has the sources' health.
type Changes struct {
	Changes []Change `json:"changes"`
	Next    string   `json:"next"`
	More    bool     `json:"more"`
	*schemas.Health
}

// Changes returns up to limit changes that follow a cursor or, with none, begin with what stands now.
func (x *Exchange) Changes(ctx context.Context, after string, limit int) (page Changes, err error) {
	feed, err := x.Worklist.Changes(ctx, after, limit)
	switch {
	case errors.Is(err, ledger.ErrBadCursor):
		return page, Refuse(schemas.RefusedInvalid, "after is not a cursor that replenish gave. Pass the last answer's next, or leave it out to start from what stands now.")
	case errors.Is(err, ledger.ErrLostPlace):
		return page, Refuse(schemas.RefusedCursorGone, "That cursor's changes have been pruned, were lost in a restore, or are another ledger's. Leave it out to start from what stands now.")
	case err != nil:
		return page, err
	}
	var taken []ledger.TakeID
	for _, c := range feed.Changes {
		if c.Take != 0 {
			taken = append(taken, c.Take)
		}
	}
	takes, err := x.takes(ctx, taken...)
	if err != nil {
		return page, err
	}

	page = Changes{Changes: make([]Change, len(feed.Changes)), Next: feed.Next, More: feed.More}
	for i, c := range feed.Changes {
		var about struct {
			Source schemas.SourceName `json:"source"`
			schemas.Item
		}
		if err := json.Unmarshal(c.Record, &about); err != nil {
			return page, err
		}
		page.Changes[i] = Change{schemas.Change{
			Type: c.Type, At: c.At, RecommendationID: c.Recommendation, Source: about.Source, Item: about.Item, ToOrder: c.ToOrder, Why: c.Why, Take: takes[c.Take],
		}, c.Record}
	}
	if !page.More {
		health, err := x.Health(ctx, "")
		page.Health = &health
		return page, err
	}
	return page, nil
}
