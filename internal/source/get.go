package source

import (
	"context"
	"slices"

	"github.com/replenish/replenish/schemas"
)

// Get returns an observation of each item, in order. An item with no location, whose SKU the source
// knows only by location, is marked Expanded, and its locations follow the rest. A source with no
// get tool is listed whole.
func (c *Client) Get(ctx context.Context, items []schemas.Item) (Reading, error) {
	if len(items) == 0 {
		return Reading{}, ctx.Err()
	}
	if c.get == nil {
		listing, err := c.Whole(ctx, func(Observation) {})
		if err != nil {
			return Reading{}, err
		}
		return listing.Pick(items)
	}
	var questions []Question
	for batch := range slices.Chunk(distinct(items), max(c.get.Batch, 1)) {
		questions = append(questions, Question{Items: batch})
	}
	answers, replies, err := c.askAll(ctx, c.get, questions)
	if err != nil {
		return Reading{}, err
	}
	var found findings
	for i := range answers {
		c.get.observe(&found, questions[i].Items, &answers[i], c.total)
	}
	return Reading{Replies: replies, Observations: found.observations()}, nil
}

func (m *mapper) observe(found *findings, items []schemas.Item, a *answer, totals *Totals) {
	absent := absence(a.failure.Fault, a.truncated, len(a.rows), a.noSKU)
	if m.single() && len(a.rows) == 1 {
		item, r := items[0], a.rows[0]
		switch {
		case r.Fault.Found():
			a.rows, absent = nil, r.Fault
		case r.SKU != item.SKU || (r.Location != item.Location && item.Location != ""):
			a.rows, absent = nil, schemas.Faultf(schemas.SnapshotItemMismatch, "The source answered about %s.", r.Item)
		}
	}
	newIndex(a.observations(m.source, totals)).find(found, items, a.fault(absent))
}

func distinct[T comparable](values []T) []T {
	seen := make(map[T]bool, len(values))
	return slices.DeleteFunc(slices.Clone(values), func(value T) bool {
		repeated := seen[value]
		seen[value] = true
		return repeated
	})
}
