package exchange

import (
	"context"
	"fmt"
	"strings"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/present/phrase"
	"github.com/replenish/replenish/schemas"
)

// Health says how one source is doing or, with no name, all of them.
func (x *Exchange) Health(ctx context.Context, source schemas.SourceName) (schemas.Health, error) {
	health := schemas.Health{Warnings: []string{}, Sources: []schemas.SourceHealth{}}
	statuses, err := present.Statuses(ctx, x.Worklist, x.Config)
	if err != nil {
		return health, err
	}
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
