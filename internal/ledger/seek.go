package ledger

import (
	"context"
	"strings"

	"github.com/replenish/replenish/schemas"
)

// Place is a point in the order of lists. Unlike an offset, it is as quick to reach at the end of a
// list as at the start, and it stays put when earlier items leave the list.
type Place struct {
	Tier    int     `json:"tier"`
	Urgency float64 `json:"urgency"`
	schemas.Item
	ID ItemID `json:"id"`
}

// Place returns where the item stands in lists.
func (s *Standing) Place() Place {
	return Place{Tier: s.tier, Urgency: s.Urgency, Item: s.Item, ID: s.ID}
}

// Seek returns, in the order of List, up to f.Limit of the items that come just after a place or,
// backwards, just before it. The zero Place is the start.
func (r reader) Seek(ctx context.Context, f Filter, from Place, backwards bool) ([]Row, error) {
	where, args := f.where()
	keys := f.order()
	values := []any{from.Urgency, storable(string(from.SKU)), storable(from.Location), int64(from.ID)}
	if f.tier() < 0 {
		values = append([]any{from.Tier}, values...)
	}
	beyond, nearest := ">", keys
	if backwards {
		beyond, nearest = "<", strings.ReplaceAll(keys, ",", " DESC,")+" DESC"
	}
	if from != (Place{}) {
		where, args = where+" AND ("+keys+") "+beyond+" "+tuples(1, len(values)), append(args, values...)
	}
	return Collect(r.rows(ctx, f, `SELECT i.id`+fromItems+where+` ORDER BY `+nearest+` LIMIT ?`, append(args, f.Limit)))
}
