package cli

import (
	"context"
	"errors"

	"github.com/replenish/replenish/internal/app"
	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/sweep"
	"github.com/replenish/replenish/schemas"
)

// prepare works out a source's settings, and checks its files.
func (c *cli) prepare(ctx context.Context, a *app.App, name schemas.SourceName, o runOptions) (source prepared, err error) {
	remembered, err := a.Remembered(ctx, name)
	if err != nil {
		return source, err
	}
	if o.reset {
		remembered = config.Flags{File: remembered.File}
	}
	flags := o.Over(remembered)
	if configured, ok := a.Config.Sources[name]; ok {
		flags = o.WithAnswers(remembered, configured, a.Config.Policy)
	}
	if source.Prepared, err = a.Check(ctx, name, flags, o.Once); errors.Is(err, sweep.ErrNoTime) {
		if flags, err = c.askForTime(source, flags); err == nil {
			source.Prepared, err = a.Check(ctx, name, flags, o.Once)
		}
	}
	c.remarkOnMemory(flags, o.Flags, source.Survey)
	if err != nil {
		return source, err
	}
	c.remarkOnFiles(source)
	if err := c.prepareInputs(ctx, a, &source, o.Demand); err != nil {
		return source, err
	}
	source.Tie()
	if o.Partial && o.File != "" {
		err = readBeside(ctx, a, &source)
	}
	return source, err
}

// readBeside has one run read a file with part of the stock, while the source keeps its own file.
func readBeside(ctx context.Context, a *app.App, source *prepared) error {
	own, err := a.Ledger.Settings(ctx, source.Settings.Name)
	if errors.Is(err, config.ErrUnknownSource) {
		own, err = a.Config.Resolve(source.Settings.Name, config.Flags{})
	}
	if errors.Is(err, config.ErrUnknownSource) || (err == nil && (!own.IsFile() || own.Source.File == source.Settings.Source.File)) {
		return nil
	}
	source.Once.Part, source.Settings.Part = true, new(source.Settings.Export())
	source.Settings = source.Settings.WithFileOf(own)
	return err
}
