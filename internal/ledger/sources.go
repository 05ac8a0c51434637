package ledger

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/schemas"
)

// Source is a source as the ledger remembers it.
type Source struct {
	config.Settings
	AddedAt time.Time
}

// SaveSettings remembers how a source is to be read and decided.
func (l *Ledger) SaveSettings(ctx context.Context, settings config.Settings) error {
	encoded, err := json.Marshal(settings)
	if err != nil {
		return err
	}
	return l.exec(ctx, `INSERT INTO sources (name, settings, added_at) VALUES (?, ?, ?)
		ON CONFLICT (name) DO UPDATE SET settings = excluded.settings`, settings.Name, string(encoded), nanos(time.Now()))
}

// Settings returns a source's settings, or an error that wraps config.ErrUnknownSource.
func (r reader) Settings(ctx context.Context, name schemas.SourceName) (config.Settings, error) {
	source, err := Source{}, ErrNotFound
	if name.Check() == nil {
		source, err = scanSource(r.row(ctx, `SELECT settings, added_at FROM sources WHERE name = ?`, name))
	}
	if errors.Is(err, ErrNotFound) {
		err = fmt.Errorf("%w: %s", config.ErrUnknownSource, schemas.Printable(schemas.Clip(string(name), 60)))
	}
	return source.Settings, err
}

// Sources returns every source, by name.
func (r reader) Sources(ctx context.Context) ([]Source, error) {
	return Collect(stream(ctx, r, scanSource, `SELECT settings, added_at FROM sources ORDER BY name`))
}

func scanSource(row scanner) (source Source, err error) {
	var encoded []byte
	if err := row.Scan(&encoded, (*moment)(&source.AddedAt)); err != nil {
		return source, err
	}
	err = json.Unmarshal(encoded, &source.Settings)
	return source, err
}

// Wake records that every held item of a source is to be read again. A pass in flight holds
// nothing yet, so no signal finds it; it sees this when it decides.
func (l *Ledger) Wake(ctx context.Context, source schemas.SourceName) error {
	return l.Update(ctx, source, func(tx *Tx) error {
		now, err := tx.Next(ctx)
		if err != nil {
			return err
		}
		return tx.exec(ctx, `UPDATE sources SET woken = ? WHERE name = ?`, now, source)
	})
}

// Woken returns the sequence of the last Wake.
func (r reader) Woken(ctx context.Context, source schemas.SourceName) (Sequence, error) {
	return scanOne[Sequence](r.row(ctx, `SELECT woken FROM sources WHERE name = ?`, source))
}
