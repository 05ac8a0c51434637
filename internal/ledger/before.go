package ledger

import (
	"context"
	"iter"

	"github.com/replenish/replenish/internal/gate"
	"github.com/replenish/replenish/schemas"
)

// expected picks the items that the next reading of a source should have.
const expected = `SELECT sku, location, last_on_hand, last_on_order, last_committed, last_position, last_locations, quantity
	FROM items WHERE source = ? AND tier < 4 AND listed AND NOT absent`

// beforeScanner serves one query.
func beforeScanner() func(scanner) (gate.Before, error) {
	var b gate.Before
	targets := []any{
		(*text)(&b.SKU), &b.Location, (*text)(&b.OnHand), (*text)(&b.OnOrder), (*text)(&b.Committed), (*text)(&b.Position),
		(*storedLocations)(&b.Locations), (*text)(&b.Recommended),
	}
	return func(row scanner) (gate.Before, error) {
		err := row.Scan(targets...)
		return b, err
	}
}

// Before returns the item as it last stood.
func (s *Standing) Before() gate.Before {
	return gate.Before{
		Item: s.Item, OnHand: s.Last.OnHand, OnOrder: s.Last.OnOrder, Committed: s.Last.Committed, Position: s.Last.Position,
		Locations: s.Last.Locations, Recommended: s.Quantity,
	}
}

// Expected yields the items that the next reading of a source should have, as they last stood.
func (r reader) Expected(ctx context.Context, source schemas.SourceName) iter.Seq2[gate.Before, error] {
	return stream(ctx, r, beforeScanner(), expected, source)
}

// Expects counts those items, up to a limit.
func (r reader) Expects(ctx context.Context, source schemas.SourceName, limit int) (int, error) {
	return scanOne[int](r.row(ctx, `SELECT COUNT(*) FROM (`+expected+` LIMIT ?) AS few`, source, limit))
}

// Sample returns up to limit of those items, from all over the catalogue, preferring those with stock.
func (r reader) Sample(ctx context.Context, source schemas.SourceName, limit int) ([]gate.Before, error) {
	return Collect(stream(ctx, r, beforeScanner(), expected+` ORDER BY last_on_hand IN ('', '0'), stock_values LIMIT ?`, source, limit))
}

// storedLocations is a set of locations as a JSON array, or no text for none.
type storedLocations schemas.Locations

func (l storedLocations) text() string {
	if l == "" {
		return ""
	}
	encoded, _ := schemas.Locations(l).MarshalJSON() // names always encode
	return string(encoded)
}

func (l *storedLocations) Scan(value any) error {
	*l = ""
	if encoded, _ := value.(string); encoded != "" {
		return (*schemas.Locations)(l).UnmarshalJSON([]byte(encoded))
	}
	return nil
}

// Categorised is an item and its category.
type Categorised struct {
	schemas.Item
	Category string
}

// Categories yields the items that a source had when last read.
func (r reader) Categories(ctx context.Context, source schemas.SourceName) iter.Seq2[Categorised, error] {
	return stream(ctx, r, func(row scanner) (c Categorised, err error) {
		err = row.Scan((*text)(&c.SKU), &c.Location, &c.Category)
		return c, err
	}, `SELECT sku, location, category FROM items WHERE source = ? AND tier < 4 AND listed AND NOT absent ORDER BY id`, source)
}

// Places returns those of them that have these SKUs.
func (r reader) Places(ctx context.Context, source schemas.SourceName, skus map[schemas.SKU]bool) ([]schemas.Item, error) {
	items := make([]schemas.Item, 0, len(skus))
	for sku := range skus {
		items = append(items, schemas.Item{SKU: sku})
	}
	return forItems(ctx, r, scanItem, `SELECT i.sku, i.location FROM %s AS v CROSS JOIN items i
		WHERE i.sku = v.column1 AND i.source = ? AND i.tier < 4 AND NOT i.absent`, source, items)
}
