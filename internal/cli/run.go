package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/replenish/replenish/internal/app"
	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/present/terminal"
	"github.com/replenish/replenish/internal/temporal/connect"
	"github.com/replenish/replenish/internal/temporal/work"
	"github.com/replenish/replenish/schemas"
)

// runOptions are run's flags.
type runOptions struct {
	config.Flags
	schemas.Once
	reset, failOnHold bool
}

func (c *cli) run() *cobra.Command {
	var o runOptions
	command := &cobra.Command{
		Use:   "run [FILE]",
		Short: "Decide every item of an export, or of the configured sources",
		Long: `Reads FILE (CSV, TSV, xlsx, JSON or JSON Lines) or the configured sources, and says what to order
and what is held. Holds stay parked after it exits.

A file's flags are remembered, so tomorrow's export needs only: replenish run FILE`,
		Example: `  replenish run stock.csv --as-of saved --max-age 26h --policy min-max.xlsx
  replenish run stock.csv --as-of saved --demand sales.csv --orders open-orders.csv --lead-time 14d
  replenish run stock.csv --as-of now --reorder-point 10 --column stock_units="Qty left"
  replenish run --source erp --format json --fail-on-hold`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if err := cmp.Or(c.chooseFormat(), o.complete(args), c.protect(append(slices.Collect(maps.Values(o.Demand)), o.File, o.PolicyFile, o.SuppliersFile, o.Orders)...)); err != nil {
				return err
			}
			return c.runSources(command.Context(), o)
		},
	}
	flags := command.Flags()
	flags.StringVar(&o.AsOf, "as-of", "", "`WHEN` a file with no time column was counted: saved (its modification time), now, or a time")
	flags.Var(duration(&o.MaxAge), "max-age", "how old stock may be, such as 30m or 26h (default 30m)")
	flags.StringVar(&o.Model, "model", "", "the `NAME` of a model to ask, or none")
	fileFlags(flags, &o)
	termsFlags(flags, &o.Flags)
	flags.Var(choice(&o.Basis, schemas.TypedLevels, schemas.ForecastLevels), "levels", "forecast, to order from the forecast even where there is a reorder point; or typed")
	flags.BoolVar(&o.Partial, "partial", false, "leave items that the file omits alone")
	flags.BoolVar(&o.Confirm, "confirm", false, "believe figures that look wrong as a whole, such as a catalogue at zero")
	flags.IntVar(&o.BatchSize, "batch-size", 0, "`N` items a workflow (default 2000 to 10000, or 1 in a run of up to 8)")
	flags.BoolVar(&o.reset, "reset", false, "drop the flags that the source remembers")
	flags.BoolVar(&o.failOnHold, "fail-on-hold", false, "exit with 3 if anything is held")
	return command
}

// fileFlags adds the flags that name the files beside the stock, and say how all of them are read.
func fileFlags(flags *pflag.FlagSet, o *runOptions) {
	flags.Var(number(&o.ReorderPoint), "reorder-point", "the reorder point of items that have none")
	flags.StringVar(&o.PolicyFile, "policy", "", "a `FILE` of reorder levels, or none")
	flags.Var(columns(&o.PolicyColumns), "policy-column", "as --column, for the policy file")
	flags.StringVar(&o.SuppliersFile, "suppliers", "", "a `FILE` of each supplier's minimum order value, lead time, order days and currency, or none")
	flags.Var(choice(&o.Scope, config.ScopeLocation, config.ScopeTotal), "scope", "what a reorder point applies to: location (each) or total (their sum)")
	demandFlags(flags, &o.InputFlags)
	ordersFlags(flags, &o.InputFlags)
	formatFlags(flags, &o.FileFormat)
}

// complete checks the flags, and makes paths absolute so that any later process can use them.
func (o *runOptions) complete(args []string) (err error) {
	if len(args) > 0 {
		if o.File, err = existingFile(args[0]); err != nil {
			return err
		}
	}
	for _, file := range []*string{&o.PolicyFile, &o.SuppliersFile} {
		if *file != "" && *file != config.NoValue {
			if *file, err = existingFile(*file); err != nil {
				return err
			}
		}
	}
	o.Fallback = config.FileFormat{Encoding: o.Encoding, Decimal: o.Decimal, DateOrder: o.DateOrder}
	if o.BatchSize < 0 || o.BatchSize > config.MaxBatchSize {
		return usagef("--batch-size is from 1 to %d", config.MaxBatchSize)
	}
	if err := o.Check(); err != nil {
		return usage(err)
	}
	o.AsOf, err = readAsOf(o.AsOf, o.TimeZone)
	return err
}

func existingFile(path string) (string, error) {
	info, err := os.Stat(path)
	switch {
	case os.IsNotExist(err):
		return "", usagef("there is no file %s", path)
	case err != nil:
		return "", usage(err)
	case !info.Mode().IsRegular():
		return "", usagef("%s is not a file; holds are checked again later, so save the export and name that", path)
	}
	return filepath.Abs(path)
}

// prepared is a source that is ready to be swept, and then how that went.
type prepared struct {
	app.Prepared
	result schemas.SweepResult
}

func (c *cli) runSources(ctx context.Context, o runOptions) error {
	loaded, err := c.loadConfig()
	if err != nil {
		return err
	}
	errNoSource := usagef("name an export, as in: replenish run stock.csv. For a live system, replenish init writes a configuration")
	if o.File == "" && len(loaded.Sources) == 0 && !ledger.Exists(c.dataDir, loaded.Ledger) {
		return errNoSource
	}
	return c.withApp(ctx, creating, func(a *app.App) error {
		names, err := c.sourcesToRun(ctx, a, o)
		if err != nil || len(names) == 0 {
			return cmp.Or(err, errNoSource)
		}
		sources, err := c.prepareAll(ctx, a, names, o)
		if err != nil {
			return err
		}
		return c.withSession(ctx, a, func(ctx context.Context, s *connect.Session) error {
			for i := range sources {
				if sources[i].result, err = c.sweep(ctx, a, s, sources[i].Settings.Name, sources[i].Once); err != nil {
					return err
				}
				if err := c.remarkOnRun(ctx, a, sources[i]); err != nil {
					return err
				}
			}
			if err := c.writeRun(ctx, a, sources); err != nil {
				return err
			}
			c.awaitDigest(ctx, a, s)
			return verdictOnRun(ctx, a, sources, o.failOnHold)
		})
	})
}

// prepareAll remembers nothing until every source has passed its checks.
func (c *cli) prepareAll(ctx context.Context, a *app.App, names []schemas.SourceName, o runOptions) (sources []prepared, err error) {
	sources = make([]prepared, len(names))
	for i, name := range names {
		if sources[i], err = c.prepare(ctx, a, name, o); err != nil {
			return nil, err
		}
	}
	for i := range sources {
		if err := a.Remember(ctx, &sources[i].Prepared); err != nil {
			return nil, err
		}
	}
	return sources, nil
}

func (c *cli) withSession(ctx context.Context, a *app.App, do func(context.Context, *connect.Session) error) error {
	options := connect.Options{Kind: work.OneCommand}
	if c.verbose {
		options.SDKLog = a.Log
	}
	return connect.Use(ctx, a, options, do)
}

func (c *cli) sourcesToRun(ctx context.Context, a *app.App, o runOptions) ([]schemas.SourceName, error) {
	if o.File != "" || c.source != "" {
		name := cmp.Or(c.sourceName(), config.DefaultSource)
		return []schemas.SourceName{name}, usage(name.Check())
	}
	if len(a.Config.Sources) > 0 {
		return slices.Sorted(maps.Keys(a.Config.Sources)), nil
	}
	return a.SourceNames(ctx)
}

func (c *cli) writeRun(ctx context.Context, a *app.App, sources []prepared) error {
	if c.format == jsonLines {
		return c.write(ctx, a, func(out io.Writer) error {
			for _, source := range sources {
				for record, err := range a.Ledger.RunRecords(ctx, source.result.Bookmark.Run) {
					if err == nil {
						_, err = fmt.Fprintf(out, "%s\n", record)
					}
					if err != nil {
						return err
					}
				}
			}
			return nil
		})
	}
	var filter ledger.Filter
	names := make([]schemas.SourceName, len(sources))
	for i, source := range sources {
		names[i] = source.Settings.Name
	}
	if len(names) == 1 {
		filter.Source = names[0]
	}
	return c.writeEntries(ctx, a, a.Worklist.List(ctx, filter), func(t terminal.Printer) error { return summaries(ctx, a, t, names) })
}

func summaries(ctx context.Context, a *app.App, t terminal.Printer, names []schemas.SourceName) error {
	for i, name := range names {
		if len(names) > 1 {
			if _, err := fmt.Fprintf(t.Out, "%sSource %s\n\n", strings.Repeat("\n", min(i, 1)), name); err != nil {
				return err
			}
		}
		if err := t.Summary(ctx, a.Worklist, name); err != nil {
			return err
		}
	}
	return nil
}

// verdictOnRun fails a run whose listing broke off, because it cannot know what it has not seen.
func verdictOnRun(ctx context.Context, a *app.App, sources []prepared, failOnHold bool) error {
	held := 0
	for _, source := range sources {
		if problem := source.result.Problem; problem != "" {
			return fmt.Errorf("source %s could not be listed to its end: %s Try: replenish doctor", source.Settings.Name, problem)
		}
		// The ledger also has the holds of a batch that was terminated before it could report them.
		_, count, err := a.Ledger.Progress(ctx, source.result.Bookmark.Run)
		if err != nil {
			return err
		}
		held += count
	}
	if failOnHold && held > 0 {
		return fmt.Errorf("%s held, and %w was given", schemas.Count(held, "item"), errHeld)
	}
	return nil
}
