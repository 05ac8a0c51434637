package client

import (
	"context"
	"net/http"
	"net/url"
	"strconv"

	"github.com/replenish/replenish/schemas"
)

// pageSize is the most that the API gives at once.
const pageSize = "1000"

// Cursor is a place in the changes. Keep it as text. The empty one starts from what stands now.
type Cursor string

// Changes is a page of changes, in commit order.
type Changes struct {
	Changes []schemas.Change `json:"changes"`
	Next    Cursor           `json:"next"`
	// More is false when the page reaches the present. Only then is Health filled in.
	More bool `json:"more"`
	schemas.Health
}

// Changes returns the changes that follow a cursor. At schemas.RefusedCursorGone, start again with none.
func (c *Client) Changes(ctx context.Context, after Cursor) (Changes, error) {
	return call[Changes](ctx, c, http.MethodGet, "/v1/changes?"+url.Values{"after": {string(after)}, "limit": {pageSize}}.Encode(), "", nil)
}

// Decision is a decision and, if it is its item's current one, where the item stands.
type Decision struct {
	schemas.Decision
	RecommendationID schemas.RecommendationID `json:"recommendation_id"`
	Worklist         *Worklist                `json:"worklist"`
}

// State is where an item stands: open, remainder, unconfirmed, overdue, taken, snoozed, held, settled or forgotten.
type State string

// Worklist is a decision seen through its item's takes and snooze.
type Worklist struct {
	State State `json:"state"`
	// ToOrder is what is left to order. Order this, and not the decision's quantity.
	ToOrder schemas.Number `json:"to_order"`
	Urgent  bool           `json:"urgent"`
	Owed    schemas.Number `json:"owed"`
	Stale   bool           `json:"stale"`
	// Takes are the open ones. They do not repeat the item's name, or their recommendations.
	Takes []schemas.Take `json:"takes"`
}

// Filter picks decisions. Its zero value picks all current ones.
type Filter struct {
	Source  schemas.SourceName
	Outcome schemas.Outcome
	Reason  schemas.Reason
	SKU     schemas.SKU
	// Location and Supplier match in any case. Search has words that are each part of the SKU, name, supplier or location.
	Location, Supplier, Search string
	// Open picks what is left to order, and Chase what is ordered and late.
	Open, Chase, Urgent, Taken, Snoozed bool
}

// List is current decisions, most urgent first, and how far they can be relied on.
type List struct {
	Decisions []Decision `json:"decisions"`
	schemas.Health
}

// Decisions returns all that a filter picks, from as many pages as it takes.
func (c *Client) Decisions(ctx context.Context, f Filter) (all List, err error) {
	query := url.Values{
		"source": {string(f.Source)}, "outcome": {string(f.Outcome)}, "reason": {string(f.Reason)}, "sku": {string(f.SKU)},
		"location": {f.Location}, "supplier": {f.Supplier}, "search": {f.Search}, "limit": {pageSize},
	}
	for name, on := range map[string]bool{"open": f.Open, "chase": f.Chase, "urgent": f.Urgent, "taken": f.Taken, "snoozed": f.Snoozed} {
		query.Set(name, strconv.FormatBool(on))
	}
	type page struct {
		List
		Next string `json:"next"`
	}
	for next := "/v1/decisions?" + query.Encode(); next != ""; {
		got, err := call[page](ctx, c, http.MethodGet, next, "", nil)
		if err != nil {
			return List{}, err
		}
		all.Decisions, all.Health, next = append(all.Decisions, got.Decisions...), got.Health, got.Next
	}
	return all, nil
}

// Decision returns one decision, current or not.
func (c *Client) Decision(ctx context.Context, id schemas.DecisionID) (Decision, error) {
	return call[Decision](ctx, c, http.MethodGet, "/v1/decisions/"+id.String(), "", nil)
}
