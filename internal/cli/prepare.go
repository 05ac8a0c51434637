package cli

import (
	"context"
	"errors"

	"github.com/replenish/replenish/internal/app"
	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/pipeline"
	"github.com/replenish/replenish/schemas"
)

// prepare works out a source's settings, and checks its files.
func (c *cli) prepare(ctx context.Context, a *app.App, name schemas.SourceName, o runOptions) (source prepared, err error) {
	flags := o.Flags
	if _, configured := a.Config.Sources[name]; !configured {
		remembered, err := a.Remembered(ctx, name)
		if err != nil {
			return source, err
		}
		if o.reset {
			remembered = config.Flags{File: remembered.File}
		}
		c.remarkOnMemory(remembered, flags)
		flags = flags.Over(remembered)
	}
	if source, err = c.check(ctx, a, name, flags); errors.Is(err, pipeline.ErrNoTime) {
		if flags, err = c.askForTime(source, flags); err == nil {
			source, err = c.check(ctx, a, name, flags)
		}
	}
	if err == nil {
		c.remarkOnFiles(source)
	}
	return source, err
}

func (c *cli) check(ctx context.Context, a *app.App, name schemas.SourceName, flags config.Flags) (source prepared, err error) {
	if source.settings, err = a.Config.Resolve(name, flags); err != nil {
		return source, usage(err)
	}
	// A time that has just been stated holds for the bytes that are there now, and for no others.
	if flags.AsOf != "" && flags.AsOf != config.AsOfSaved && flags.AsOfDigest == "" {
		if export, err := a.Pipeline.Feeds.Export(ctx, source.settings); err == nil {
			source.settings.Flags.AsOfDigest = export.Table.Digest
		}
	}
	source.survey, err = a.Pipeline.Preflight(ctx, source.settings)
	return source, err
}
