package ledger

import "context"

// Ranked returns the items that a filter picks, whatever its page, in the order of List.
func (r reader) Ranked(ctx context.Context, f Filter) ([]ItemID, error) {
	where, args := f.where()
	return Collect(stream(ctx, r, scanOne[ItemID], `SELECT i.id`+fromItems+where+` ORDER BY `+f.order(), args...))
}

// Among returns those of some items, a few thousand at most, that a filter picks.
func (r reader) Among(ctx context.Context, f Filter, ids []ItemID) ([]Row, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	where, args := f.where()
	for _, id := range ids {
		args = append(args, int64(id))
	}
	return Collect(r.rows(ctx, f, `SELECT i.id`+fromItems+where+` AND i.id IN `+tuples(1, len(ids)), args))
}
