package exchange

import (
	"context"
	"fmt"
	"slices"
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
		own, warnings := healthOf(status)
		health.Sources = append(health.Sources, own)
		for _, warning := range warnings {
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

func healthOf(s present.SourceStatus) (h schemas.SourceHealth, warnings []string) {
	h = schemas.SourceHealth{
		Source: s.Source, State: schemas.SourceOK, Running: s.LastRun != nil && s.LastRun.State == schemas.Running,
		Items: s.Items, Held: present.CountHeld(s.Holds), StockAsOf: s.StockAsOf, LastGoodRun: s.LastGoodRun,
	}
	warn := func(state schemas.SourceState, warning string) {
		if warnings = append(warnings, warning); h.State == schemas.SourceOK {
			h.State = state
		}
	}
	switch {
	case s.Silent:
		warn(schemas.SourceFailing, s.Silence)
	case s.LastRun != nil && s.LastRun.Problem != "":
		warn(schemas.SourceFailing, "Its last run failed: "+s.LastRun.Problem)
	case s.Doubt != "":
		warn(schemas.SourceFailing, "Its figures are not believed. "+s.Doubt)
	case slices.ContainsFunc(s.Holds, func(h present.Hold) bool {
		return h.Reason.Is(schemas.SourceFailed)
	}):
		warn(schemas.SourceFailing, "It is not giving stock that can be used.")
	case s.LastGoodRun.IsZero():
		warn(schemas.SourceUnread, "No run has read it whole yet.")
	}
	for _, hold := range s.Holds {
		warn(schemas.SourceHeld, fmt.Sprintf("%s held, and may need ordering: %s.", schemas.Count(hold.Count, "item"), phrase.Lower(hold.Reason.Meaning().Title)))
	}
	if !s.Fresh && !s.StockAsOf.IsZero() {
		warn(schemas.SourceStale, "Its newest stock is "+s.StockWords()+".")
	}
	return h, warnings
}
