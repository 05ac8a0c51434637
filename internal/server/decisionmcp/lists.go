package decisionmcp

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/goccy/go-json"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/server/mcptool"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

// A page must leave room in an assistant's context.
const (
	defaultPage = 25
	maxPage     = 200
	// maxLines bounds the takes, and the order lines, that are shown of one item.
	maxLines = 20
)

type listInput struct {
	Source   schemas.SourceName `json:"source"`
	Supplier string             `json:"supplier"`
	Location string             `json:"location"`
	Search   string             `json:"search"`
	Urgent   bool               `json:"urgent"`
	Reason   schemas.Reason     `json:"reason"`
	Cursor   string             `json:"cursor"`
	Limit    int                `json:"limit"`
}

type list struct {
	Items      []item  `json:"items"`
	Total      int     `json:"total" jsonschema:"How many items the list had at its first page."`
	NextCursor *string `json:"next_cursor" jsonschema:"Pass this as cursor for the next page. Null ends the list."`
	schemas.Health
}

// item is one line of the worklist, short enough to list.
type item struct {
	Source schemas.SourceName `json:"source"`
	schemas.Item
	Name             string                   `json:"name,omitempty"`
	Supplier         string                   `json:"supplier,omitempty"`
	State            worklist.State           `json:"state" jsonschema:"open, remainder, unconfirmed, overdue, taken, snoozed, held, settled or forgotten."`
	Status           string                   `json:"status" jsonschema:"Where the item stands, in a planner's words."`
	RecommendationID schemas.RecommendationID `json:"recommendation_id" jsonschema:"Lasts until the item is taken or no longer needs ordering."`
	ToOrder          schemas.Number           `json:"to_order" jsonschema:"What is left to order, after what has been ordered."`
	Urgent           bool                     `json:"urgent" jsonschema:"It has run out, or will before an order could arrive."`
	Position         schemas.Number           `json:"position" jsonschema:"On hand + on order - committed. Null is unknown, not zero."`
	ReorderPoint     schemas.Number           `json:"reorder_point,omitempty"`
	Owed             schemas.Number           `json:"owed,omitempty" jsonschema:"What customers are waiting for."`
	StockOut         schemas.Date             `json:"stock_out,omitzero" jsonschema:"When it is expected to run out with no further order."`
	StockAsOf        time.Time                `json:"stock_as_of,omitzero"`
	Stale            bool                     `json:"stale" jsonschema:"The stock is now older than its limit."`
	Decision         schemas.DecisionID       `json:"decision_id"`
	Reason           schemas.Reason           `json:"reason"`
	Detail           string                   `json:"detail"`
	HeldSince        time.Time                `json:"held_since,omitzero"`
	Release          string                   `json:"release,omitempty" jsonschema:"What would end the hold."`
	Takes            []take                   `json:"takes,omitempty" jsonschema:"Orders that were recorded here and are still awaited."`
	Lines            []schemas.Line           `json:"order_lines,omitempty" jsonschema:"Open lines of purchase orders."`
}

type take struct {
	ID       schemas.TakeID    `json:"id"`
	Quantity schemas.Number    `json:"quantity"`
	Seen     schemas.Number    `json:"seen" jsonschema:"How much of it the stock has shown."`
	Due      time.Time         `json:"due"`
	Ref      string            `json:"ref,omitempty"`
	Who      string            `json:"who"`
	State    schemas.TakeState `json:"state"`
}

func (s *Server) itemOf(e worklist.Entry, d *schemas.Decision) item {
	i := item{
		Source: e.Source, Item: e.Item, Name: e.Name, Supplier: e.Supplier, State: e.State, Status: present.Status(e, s.exchange.Zone),
		RecommendationID: e.Recommendation(), ToOrder: e.ToOrder, Urgent: present.Pressing(e), Position: e.Position, ReorderPoint: e.ReorderPoint,
		Owed: e.Owed, StockOut: e.StockOut, StockAsOf: e.AsOf, Stale: e.Stale, Decision: e.Decision, Reason: e.Reason, Detail: d.Detail,
		HeldSince: e.HeldSince, Release: e.Reason.Release(e.Detail),
	}
	for _, open := range e.Takes[:min(len(e.Takes), maxLines)] {
		t := present.Take(ledger.PlacedTake{Take: open}, e.At)
		i.Takes = append(i.Takes, take{t.ID, t.Quantity, t.Seen, t.Due, t.Ref, t.Who, t.State})
	}
	if d.Orders != nil {
		i.Lines = d.Orders.Lines[:min(len(d.Orders.Lines), maxLines)]
	}
	return i
}

func (s *Server) addLists() {
	var holdReasons []schemas.Reason
	for _, meaning := range schemas.Meanings {
		if meaning.Outcome == schemas.Hold {
			holdReasons = append(holdReasons, meaning.Reason)
		}
	}
	s.addList("list_to_order", "List what to order", "Lists the items that need ordering now, most urgent first, with the quantity left to order of each.",
		ledger.Filter{Open: true}, `"urgent": {"type": "boolean", "default": false, "description": "Only items that have run out, or will before an order could arrive."}`)
	s.addList("list_holds", "List what is held", "Lists the items that could not be decided, such as for stale or missing stock, with what would release each. They may need ordering.",
		ledger.Filter{Outcome: schemas.Hold}, choice("reason", holdReasons, "Only items held for this reason."))
	s.addList("list_to_chase", "List what to chase", "Lists the items that are ordered and needed now: an order is overdue or comes too late, or customers are waiting. Chase these, and do not order them again.",
		ledger.Filter{Chase: true})
}

func (s *Server) addList(name, title, description string, base ledger.Filter, own ...string) {
	tool := mcptool.Tool{Name: name, Title: title, Description: description + " Go on until next_cursor is null.", Input: object(nil, slices.Concat(own, []string{
		text("source", 50, "Only this inventory source. Each list names the sources."),
		text("supplier", 1000, "Only this supplier's items: the whole name, in any case."),
		text("location", schemas.MaxKeyLength, "Only items at this location: the whole name, in any case."),
		text("search", 1000, "Words that must each be part of the SKU, name, supplier or location."),
		text("cursor", 100, "The last page's next_cursor, with the other arguments unchanged."),
		count("limit", defaultPage, maxPage, "The most items in a page."),
	})...)}
	add(s, tool, func(ctx context.Context, in listInput) (list, error) {
		f := base
		f.Source, f.Search, f.Urgent, f.Reason, f.Supplier, f.Location = in.Source, in.Search, in.Urgent, in.Reason, given(in.Supplier), given(in.Location)
		return s.list(ctx, f, in.Cursor, cmp.Or(in.Limit, defaultPage))
	})
}

func given(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

func (s *Server) list(ctx context.Context, f ledger.Filter, cursor string, limit int) (list, error) {
	page, err := s.exchange.Page(ctx, f, cursor, limit)
	if err != nil {
		return list{}, err
	}
	ids := make([]schemas.DecisionID, len(page.Entries))
	for i, e := range page.Entries {
		ids[i] = e.Decision
	}
	records, err := s.exchange.Worklist.Ledger.Records(ctx, ids)
	out := list{Items: make([]item, len(records)), Total: page.Total, NextCursor: given(page.Next), Health: page.Health}
	for i, record := range records {
		var d schemas.Decision
		if err := json.Unmarshal(record, &d); err != nil {
			return out, err
		}
		out.Items[i] = s.itemOf(page.Entries[i], &d)
	}
	return out, err
}
