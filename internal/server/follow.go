package server

import (
	"context"
	"time"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/temporal/observe"
)

const (
	// followInterval is how soon what is done elsewhere shows: in Temporal, or by another process.
	followInterval = 3 * time.Second
	deedsAtOnce    = 1000
)

// repeat does something at once and then at intervals until ctx ends. It logs only the first of a row of failures.
func (s *Server) repeat(ctx context.Context, failure string, do func(context.Context) error) {
	for failing := false; ; {
		err := do(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			s.App.Log.WarnContext(ctx, failure, "error", err)
		}
		failing = err != nil
		select {
		case <-ctx.Done():
			return
		case <-time.After(followInterval):
		}
	}
}

// followTemporal keeps the ledger's word on sweeps and schedules true.
func (s *Server) followTemporal(ctx context.Context) {
	s.repeat(ctx, "cannot ask Temporal about sweeps and schedules", func(ctx context.Context) error { return observe.All(ctx, s.App, s.Temporal) })
}

// logTakes logs what is done about takes after a mark. It follows the ledger, because a take may be
// made by any process.
func (s *Server) logTakes(ctx context.Context, after ledger.MarkID) {
	catchUp := func(ctx context.Context) error {
		for {
			deeds, err := s.App.Ledger.Deeds(ctx, after, deedsAtOnce)
			for _, d := range deeds {
				s.App.Log.InfoContext(ctx, "a take was recorded", "did", d.Kind, "take", d.Take.String(), "source", d.Source, "sku", d.Of.SKU, "location", d.Of.Location,
					"quantity", string(d.Quantity), "due", d.Due, "ref", d.Ref, "who", d.Who)
				after = d.ID
			}
			if len(deeds) < deedsAtOnce {
				return err
			}
		}
	}
	s.repeat(ctx, "cannot read the takes to log them", catchUp)
	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	_ = catchUp(last) // the ledger has them in any case
}
