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
	if source, err = c.check(ctx, a, name, flags, o.Once); errors.Is(err, sweep.ErrNoTime) {
		if flags, err = c.askForTime(source, flags); err == nil {
			source, err = c.check(ctx, a, name, flags, o.Once)
		}
	}
	c.remarkOnMemory(flags, o.Flags, source.survey)
	if err != nil {
		return source, err
	}
	c.remarkOnFiles(source)
	if err := c.prepareInputs(ctx, a, &source, o.Demand); err != nil {
		return source, err
	}
	source.settings.Flags = source.settings.Flags.Tie(source.survey.Shapes()...)
	if o.Partial && o.File != "" {
		err = readBeside(ctx, a, &source)
	}
	return source, err
}

// readBeside has one run read a file with part of the stock, while the source keeps its own file.
func readBeside(ctx context.Context, a *app.App, source *prepared) error {
	own, err := a.Ledger.Settings(ctx, source.settings.Name)
	if errors.Is(err, config.ErrUnknownSource) {
		own, err = a.Config.Resolve(source.settings.Name, config.Flags{})
	}
	if errors.Is(err, config.ErrUnknownSource) || (err == nil && (!own.IsFile() || own.Source.File == source.settings.Source.File)) {
		return nil
	}
	source.once.Part, source.settings.Part = true, new(source.settings.Export())
	source.settings = source.settings.WithFileOf(own)
	return err
}

func (c *cli) check(ctx context.Context, a *app.App, name schemas.SourceName, flags config.Flags, once schemas.Once) (source prepared, err error) {
	source.once = once
	if source.settings, err = a.Config.Resolve(name, flags); err != nil {
		return source, usage(err)
	}
	// A time that has just been stated holds for the bytes that are there now, and for no others.
	if flags.AsOf != "" && flags.AsOf != config.AsOfSaved && flags.AsOfDigest == "" {
		if table, err := a.Sources.Table(ctx, source.settings); err == nil {
			source.settings.Flags.AsOfDigest = table.Digest
		}
	}
	source.survey, err = a.Sweeps.Preflight(ctx, source.settings.With(once))
	// It is more likely the wrong file than a bad day, so the source is left on the one it had.
	if doubt := source.survey.Doubt; doubt.Short {
		return source, usagef("%s Nothing was decided. If it is part of the stock use --partial, if it is other stock name it with --source, and if those items are gone use --confirm", doubt.Detail)
	}
	return source, err
}
