package ledger

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/schemas"
)

// Fit says what a source's forecasts were made from.
type Fit struct {
	ID schemas.FitID `json:"-"`
	// Method is the forecast's version, and Processor the kind that ran it: another may round differently.
	Method    int    `json:"method"`
	Processor string `json:"processor"`
	// Histories is the digest of the channels. Catalogue is that of the stock's categories, and
	// Categories that of those of them that belong to an item with a history.
	Histories  schemas.Digest `json:"histories"`
	Catalogue  schemas.Digest `json:"catalogue"`
	Categories schemas.Digest `json:"categories"`
	ByLocation bool           `json:"by_location"`
	// Locations are those that the histories name.
	Locations []string `json:"locations,omitempty"`
	// Channels says how far each history runs.
	Channels map[config.Channel]Extent `json:"channels,omitempty"`
	// Day is set when the stock is from a past day, and the sales since were left out.
	Day schemas.Date `json:"day,omitzero"`
	// Until is the day after the last whole period.
	Period schemas.Period `json:"period"`
	Until  schemas.Date   `json:"until,omitzero"`
	Items  int            `json:"items"`
	Shards int            `json:"shards"`
}

// Extent is how far a history runs. Until is the day after its last whole period.
type Extent struct {
	From   schemas.Date   `json:"from,omitzero"`
	Until  schemas.Date   `json:"until,omitzero"`
	Period schemas.Period `json:"period,omitempty"`
	Items  int            `json:"items,omitempty"`
}

// Fit returns a source's current fit, or the zero Fit.
func (r reader) Fit(ctx context.Context, source schemas.SourceName) (fit Fit, err error) {
	var summary []byte
	err = r.row(ctx, `SELECT id, summary FROM fits WHERE source = ? ORDER BY id DESC LIMIT 1`, source).Scan(&fit.ID, &summary)
	if errors.Is(err, ErrNotFound) {
		return fit, nil
	}
	if err == nil {
		err = json.Unmarshal(summary, &fit)
	}
	return fit, err
}

// SaveFit stores a new fit, and keeps the one before for the passes that are reading it. Given a
// fit that has an ID, it changes only what is said of it.
func (l *Ledger) SaveFit(ctx context.Context, source schemas.SourceName, fit Fit, shards [][]byte) error {
	summary, err := json.Marshal(fit)
	if err != nil {
		return err
	}
	if fit.ID != 0 {
		return l.exec(ctx, `UPDATE fits SET summary = ? WHERE id = ?`, string(summary), fit.ID)
	}
	for i := range shards {
		shards[i] = compressor.EncodeAll(shards[i], nil)
	}
	return l.Update(ctx, source, func(tx *Tx) error {
		before, err := tx.Fit(ctx, source)
		if err != nil {
			return err
		}
		id, err := tx.Next(ctx)
		if err != nil {
			return err
		}
		for i, shard := range shards {
			if err := tx.exec(ctx, `INSERT INTO forecasts (fit, shard, body) VALUES (?, ?, ?)`, id, i, shard); err != nil {
				return err
			}
		}
		return errors.Join(
			tx.exec(ctx, `DELETE FROM forecasts WHERE fit IN (SELECT id FROM fits WHERE source = ? AND id < ?)`, source, before.ID),
			tx.exec(ctx, `DELETE FROM fits WHERE source = ? AND id < ?`, source, before.ID),
			tx.exec(ctx, `INSERT INTO fits (id, source, summary) VALUES (?, ?, ?)`, id, source, string(summary)),
		)
	})
}

// Shard returns one share of a fit's forecasts or, numbered on from those, of the sales that it was made from.
func (r reader) Shard(ctx context.Context, fit schemas.FitID, shard int) ([]byte, error) {
	body, err := scanOne[[]byte](r.row(ctx, `SELECT body FROM forecasts WHERE fit = ? AND shard = ?`, fit, shard))
	if err != nil {
		return nil, err
	}
	return decompress(body)
}

// CountTyped counts a source's decided items, and those of them that are ordered from a reorder point.
func (r reader) CountTyped(ctx context.Context, source schemas.SourceName) (typed, all int, err error) {
	err = r.row(ctx, `SELECT COUNT(NULLIF(reorder_point, '')), COUNT(*) FROM items WHERE source = ? AND tier IN (0, 2)`, source).Scan(&typed, &all)
	return typed, all, err
}
