package cli

import (
	"cmp"
	"context"
	"io"
	"log/slog"
	"math"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/replenish/replenish/internal/app"
	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/present/export"
	"github.com/replenish/replenish/internal/present/terminal"
	"github.com/replenish/replenish/internal/stages/backtest"
	"github.com/replenish/replenish/internal/temporal/connect"
	"github.com/replenish/replenish/internal/temporal/work"
	"github.com/replenish/replenish/schemas"
)

func (c *cli) backtest() *cobra.Command {
	var (
		o       backtest.Options
		trial   runOptions
		ofFiles []string
	)
	command := &cobra.Command{
		Use:   "backtest [FILE]",
		Short: "Replay your sales under your typed levels, and under the forecast",
		Long: `Plays the source's own sales history twice, through the code that decides orders, and compares fill
rate, units short, average stock and its value. Items with no typed levels are compared with a rule of thumb.

With a stock FILE and --demand, it needs no earlier run. It changes nothing, either way.`,
		Example: `  replenish backtest
  replenish backtest --service-level 0.98 --output backtest.xlsx
  replenish backtest stock.csv --policy min-max.csv --demand sales.csv --lead-time 14d`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if o.Weeks < 1 || o.Weeks > backtest.MaxWeeks || o.Items < 0 {
				return usagef("--weeks is from 1 to %d, and --items is a number, or 0 for all", backtest.MaxWeeks)
			}
			o.Items, o.Assumed = cmp.Or(o.Items, math.MaxInt32/10), assumed(trial.Flags)
			if err := cmp.Or(c.chooseFormat(), c.onlyWith(len(args) > 0, "a stock FILE", ofFiles...)); err != nil {
				return err
			}
			ctx := command.Context()
			replay := func(a *app.App, s config.Settings) error { return c.writeBacktest(ctx, a, s, o) }
			if len(args) == 0 {
				return c.withSales(ctx, replay)
			}
			if len(trial.Demand) == 0 {
				return usagef("name the sales to replay, with --demand")
			}
			if err := trial.complete(args); err != nil {
				return err
			}
			return c.withTrialRun(ctx, trial, replay)
		},
	}
	flags := command.Flags()
	fileFlags(flags, &trial)
	flags.VisitAll(func(flag *pflag.Flag) { ofFiles = append(ofFiles, flag.Name) })
	termsFlags(flags, &trial.Flags)
	flags.IntVar(&o.Weeks, "weeks", backtest.DefaultWeeks, "score at most the last `N` weeks")
	flags.IntVar(&o.Items, "items", backtest.DefaultItems, "play a sample of at most `N` items; 0 for all")
	return command
}

// withTrialRun decides some files in a temporary folder, by the rule alone and under the configured policy.
func (c *cli) withTrialRun(ctx context.Context, o runOptions, do func(*app.App, config.Settings) error) (err error) {
	loaded, err := c.loadConfig()
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "replenish-backtest-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	own := config.Empty()
	own.Policy, o.AsOf = loaded.Policy, cmp.Or(o.AsOf, config.AsOfSaved)
	a, err := app.Open(ctx, own, dir, c.logger(slog.LevelError))
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, a.Close()) }()
	sources, err := c.prepareAll(ctx, a, []schemas.SourceName{config.DefaultSource}, o)
	if err == nil {
		err = c.protect(sources[0].Settings.Files()...)
	}
	if err != nil {
		return err
	}
	err = connect.Use(ctx, a, connect.Options{Kind: work.OneCommand, Embedded: true}, func(ctx context.Context, s *connect.Session) error {
		_, err := c.sweep(ctx, a, s, config.DefaultSource, sources[0].Once)
		return err
	})
	if err != nil {
		return err
	}
	return do(a, sources[0].Settings)
}

func (c *cli) writeBacktest(ctx context.Context, a *app.App, s config.Settings, o backtest.Options) error {
	if isTerminal(c.err) {
		c.say("Replaying the sales…")
	}
	result, err := backtest.Run(ctx, a.Learner, s, o)
	if err != nil {
		return err
	}
	return c.writeAs(ctx, a, export.Backtest(result), func(out io.Writer) error { return export.Lines(out, result) },
		func(t terminal.Printer) error { return t.Backtest(result) })
}
