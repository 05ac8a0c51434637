package ledger

import (
	"context"
	"encoding/json"

	"github.com/replenish/replenish/schemas"
)

// Relevelled is an item whose levels a planner has changed, and the mark that says how.
type Relevelled struct {
	Mark
	Source schemas.SourceName
	Of     schemas.Item
}

// Change is the mark as a decision records it.
func (m *Mark) Change() schemas.LevelChange {
	return schemas.LevelChange{Set: m.Levels, Who: m.Who, Why: m.Why, At: m.MadeAt.UTC()}
}

// Relevelled returns the changes that are in force in a source or, with none, in all. The newest is first.
func (r reader) Relevelled(ctx context.Context, source schemas.SourceName) ([]Relevelled, error) {
	return Collect(stream(ctx, r, func(row scanner) (c Relevelled, err error) {
		err = row.Scan(append(c.targets(), (*text)(&c.Source), (*text)(&c.Of.SKU), (*text)(&c.Of.Location))...)
		return c, err
	}, `SELECT `+prefixed("m", markColumns)+`, i.source, i.sku, i.location FROM marks m CROSS JOIN items i
		WHERE m.kind = 'level' AND m.closed_at = 0 AND i.id = m.item AND (i.source = ? OR ?) ORDER BY m.id DESC`, source, source == ""))
}

// storedLevels are JSON, or empty for none.
type storedLevels schemas.OwnLevels

func (l *storedLevels) Scan(value any) error {
	if *l = (storedLevels{}); value == nil || value == "" {
		return nil
	}
	content, _ := value.(string)
	return json.Unmarshal([]byte(content), l)
}

func (l storedLevels) text() string {
	if l == (storedLevels{}) {
		return ""
	}
	content, _ := json.Marshal(l) // its numbers have been parsed
	return string(content)
}
