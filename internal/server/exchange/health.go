package exchange

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/present/phrase"
	"github.com/replenish/replenish/schemas"
)

// Health says how one source is doing or, with no name, all of them.
func (x *Exchange) Health(ctx context.Context, source schemas.SourceName) (schemas.Health, error) {
	statuses, err := present.Statuses(ctx, x.Worklist, x.Config)
	if err != nil {
		return schemas.Health{}, err
	}
	x.statuses.Store(&statuses)
	return healthAmong(statuses, source)
}

// Health counts every item, which in a large ledger costs far more than looking one up.
const (
	manyItems = 10_000
	recently  = 2 * time.Second
)

// recentHealth may be a moment old. It suits only an answer that has its item, and so cannot mislead by omission.
func (x *Exchange) recentHealth(ctx context.Context, source schemas.SourceName) (schemas.Health, error) {
	isRecent := func(s present.SourceStatus) bool {
		return s.Items >= manyItems && x.Worklist.Now().Sub(s.At).Abs() < recently
	}
	if last := x.statuses.Load(); last != nil && slices.ContainsFunc(*last, isRecent) {
		if health, err := healthAmong(*last, source); err == nil {
			return health, nil
		}
	}
	return x.Health(ctx, source)
}

func healthAmong(statuses []present.SourceStatus, source schemas.SourceName) (schemas.Health, error) {
	health := schemas.Health{Warnings: []string{}, Sources: []schemas.SourceHealth{}}
	var names []string
	for _, status := range statuses {
		if names = append(names, string(status.Source)); source != "" && status.Source != source {
			continue
		}
		health.Sources = append(health.Sources, healthOf(status))
		for _, warning := range status.Warnings() {
			health.Warnings = append(health.Warnings, "Source "+string(status.Source)+": "+warning)
		}
	}
	switch {
	case len(health.Sources) > 0:
	case source != "":
		return health, fmt.Errorf("%w: %s%s", config.ErrUnknownSource, schemas.Printable(schemas.Clip(string(source), 60)), phrase.Label("; the sources are ", strings.Join(names, ", ")))
	default:
		health.Warnings = append(health.Warnings, "There is no source yet, so no stock has been read.")
	}
	return health, nil
}

func healthOf(s present.SourceStatus) schemas.SourceHealth {
	return schemas.SourceHealth{
		Source: s.Source, State: s.State, Running: s.LastRun != nil && s.LastRun.State == schemas.Running, Troubles: s.Troubles,
		Items: s.Items, Held: present.CountHeld(s.Holds), StockAsOf: s.StockAsOf, LastGoodRun: s.LastGoodRun, LastGoodRead: s.LastGoodRead,
	}
}
