// Package app opens what every command and worker shares: the configuration, the ledger and the
// work over them.
package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/ledger/health"
	"github.com/replenish/replenish/internal/ledger/upkeep"
	"github.com/replenish/replenish/internal/present/alert"
	"github.com/replenish/replenish/internal/stages"
	"github.com/replenish/replenish/internal/stages/checkpoint"
	"github.com/replenish/replenish/internal/stages/learn"
	"github.com/replenish/replenish/internal/stages/read"
	"github.com/replenish/replenish/internal/sweep"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

// App is one process's view of a data folder.
type App struct {
	Config   *config.Config
	Dir      string
	Ledger   *ledger.Ledger
	Health   *health.Recorder
	Sources  *read.Sources
	Learner  *learn.Learner
	Keeper   *upkeep.Keeper
	Stages   *stages.Stages
	Sweeps   *sweep.Planner
	Worklist *worklist.Worklist
	Log      *slog.Logger
}

// Open opens the ledger, creating it if need be. It starts nothing.
func Open(ctx context.Context, c *config.Config, dir string, log *slog.Logger) (*App, error) {
	l, err := ledger.Open(ctx, dir, c.Ledger)
	if err != nil {
		return nil, err
	}
	a := Assemble(c, l, time.Now)
	a.Dir, a.Log, a.Health.Log = dir, log, log
	return a, nil
}

// Assemble builds the work on a ledger and a clock.
func Assemble(c *config.Config, l *ledger.Ledger, now func() time.Time) *App {
	reader := &read.Reader{Ledger: l, Sources: read.Open(c, now), Checkpoints: &checkpoint.Store{Ledger: l}, Now: now}
	reader.Health = &health.Recorder{Ledger: l, Now: now, Log: slog.New(slog.DiscardHandler)}
	learner := &learn.Learner{Reader: reader}
	return &App{
		Config: c, Ledger: l, Health: reader.Health, Sources: reader.Sources, Learner: learner,
		Stages: &stages.Stages{Learner: learner}, Sweeps: &sweep.Planner{Learner: learner},
		Keeper:   &upkeep.Keeper{Ledger: l, Config: c, Now: now},
		Worklist: &worklist.Worklist{Ledger: l, Now: now}, Log: slog.New(slog.DiscardHandler),
	}
}

// Close ends sessions and child processes, and closes the ledger.
func (a *App) Close() error { return errors.Join(a.Sources.Close(), a.Ledger.Close()) }

// Alerter returns nil unless alerts are configured and this process has the webhook's URL.
func (a *App) Alerter() *alert.Alerter {
	if a.Config.Alerts == nil || os.Getenv(a.Config.Alerts.URLEnv) == "" {
		return nil
	}
	return &alert.Alerter{Worklist: a.Worklist, Config: a.Config, URL: os.Getenv(a.Config.Alerts.URLEnv)}
}

// Remembered returns the flags that a source was last run with, if it has been.
func (a *App) Remembered(ctx context.Context, name schemas.SourceName) (config.Flags, error) {
	settings, err := a.Ledger.Settings(ctx, name)
	if errors.Is(err, config.ErrUnknownSource) {
		err = nil
	}
	return settings.Flags, err
}

// SourceNames returns the configured sources and the files that were run by hand.
func (a *App) SourceNames(ctx context.Context) ([]schemas.SourceName, error) {
	names := slices.Collect(maps.Keys(a.Config.Sources))
	sources, err := a.Ledger.Sources(ctx)
	for _, source := range sources {
		if source.Flags.File != "" {
			names = append(names, source.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names), err
}

// SaveSources brings the ledger's settings up to date with the configuration file, keeping the
// flags that each source was last run with. With no such file it changes nothing.
func (a *App) SaveSources(ctx context.Context) error {
	if a.Config.Path == "" {
		return nil
	}
	names, err := a.SourceNames(ctx)
	if err != nil {
		return err
	}
	for _, name := range names {
		flags, err := a.Remembered(ctx, name)
		if err != nil {
			return err
		}
		settings, err := a.Config.Resolve(name, a.Config.Applicable(name, flags))
		if err != nil {
			return config.InputError{Err: fmt.Errorf("source %s: %w", name, err)}
		}
		if err := a.Ledger.SaveSettings(ctx, settings); err != nil {
			return err
		}
	}
	return nil
}
