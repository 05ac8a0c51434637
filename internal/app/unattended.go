package app

import (
	"context"
	"fmt"
	"slices"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/stages/read"
)

// PrepareToServe finds at the start what would otherwise go wrong with nobody watching, and then
// saves the sources.
func (a *App) PrepareToServe(ctx context.Context) error {
	mistake := func(format string, args ...any) error { return config.InputError{Err: fmt.Errorf(format, args...)} }
	if a.Config.Alerts != nil && a.Alerter() == nil {
		return mistake("alerts are configured, but %s is not set", a.Config.Alerts.URLEnv)
	}
	for name := range a.Config.Sources {
		s, _ := a.Config.Resolve(name, config.Flags{}) // SaveSources says what is wrong with one that fails
		if err := read.CheckTools(s); err != nil && !s.IsFile() {
			return mistake("source %s: %w", name, err)
		}
	}
	names, err := a.SourceNames(ctx)
	if err != nil {
		return err
	}
	for _, schedule := range a.Config.Schedules {
		if !slices.Contains(names, schedule.Source) {
			return mistake("source %s has a schedule, but no file yet; start with: replenish run FILE", schedule.Source)
		}
	}
	return a.SaveSources(ctx)
}
