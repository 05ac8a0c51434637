package cli

import (
	"cmp"
	"context"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/replenish/replenish/internal/app"
	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/demand"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/present/export"
	"github.com/replenish/replenish/internal/present/terminal"
	"github.com/replenish/replenish/internal/stages/learn"
	"github.com/replenish/replenish/internal/stages/predict"
	"github.com/replenish/replenish/schemas"
)

// forecastOptions are forecast's flags.
type forecastOptions struct {
	config.Flags
	predict.Question
	minMax bool
	limit  int
}

func (c *cli) forecast() *cobra.Command {
	var o forecastOptions
	command := &cobra.Command{
		Use:   "forecast [SKU...]",
		Short: "Forecast demand, or suggest Min and Max",
		Long: `Forecasts the sales that runs have been given. With --demand it reads just those files, and needs no
stock and no earlier run. It decides nothing and stores nothing.

--min-max suggests levels instead. As CSV or xlsx they are a policy file for run --policy, with the
other columns of the source's present one.`,
		Example: `  replenish forecast --demand sales.csv --period week --periods 6
  replenish forecast SKU-17
  replenish forecast --min-max --output suggested.xlsx`,
		ValidArgsFunction: c.completeSKUs,
		RunE: func(command *cobra.Command, skus []string) error {
			for _, sku := range skus {
				o.SKUs = append(o.SKUs, schemas.SKU(sku))
			}
			if err := cmp.Or(c.chooseFormat(), c.checkForecast(&o)); err != nil {
				return err
			}
			ctx := command.Context()
			if len(o.Demand) > 0 {
				return c.forecastFiles(ctx, o)
			}
			return c.withSales(ctx, func(a *app.App, s config.Settings) error { return c.forecastSource(ctx, a, s, o) })
		},
	}
	flags := command.Flags()
	demandFlags(flags, &o.InputFlags)
	flags.Var(choice(&o.Period, schemas.Daily, schemas.Weekly, schemas.Monthly), "period", "day, week or month; finer sales are summed (default: as the sales are)")
	flags.IntVar(&o.Periods, "periods", 0, "`N` periods ahead (default 14 days, 8 weeks or 6 months)")
	flags.Var(optional(&o.Location), "location", "only this location")
	flags.Var(choice(&o.Scope, config.ScopeLocation, config.ScopeTotal), "scope", "with --demand: location (each, the default) or total (their sum)")
	flags.BoolVar(&o.minMax, "min-max", false, "suggest Min and Max, for a system that keeps its own levels")
	termsFlags(flags, &o.Flags)
	formatFlags(flags, &o.FileFormat)
	flags.IntVar(&o.limit, "limit", tableRows, "at most `N` rows in a table; 0 for all")
	return command
}

func (c *cli) checkForecast(o *forecastOptions) error {
	switch {
	case o.Periods > predict.MaxPeriods || o.Periods < 1 && c.flagSet("periods"):
		return usagef("--periods is from 1 to %d", predict.MaxPeriods)
	case o.limit < 0:
		return usagef("--limit is a number of rows, or 0 for all")
	case slices.Contains(slices.Collect(maps.Values(o.Demand)), config.NoValue):
		return usagef("name a file of sales with --demand, or leave it out to use those that runs have been given")
	case len(o.Demand) > 0 && o.minMax && !o.LeadTime.Given():
		return usage(predict.ErrNoLeadTime)
	}
	if c.output != "" && !c.flagSet("limit") {
		o.limit = 0
	}
	return cmp.Or(
		c.onlyWith(len(o.Demand) > 0, "--demand", "scope", "demand-column", "column", "encoding", "decimal", "time-zone", "date-order", "sheet"),
		c.onlyWith(o.minMax, "--min-max", "lead-time", "review", "service-level"),
		usage(o.FileFormat.Check()), c.protect(slices.Collect(maps.Values(o.Demand))...),
	)
}

// onlyWith refuses flags that would do nothing without something else.
func (c *cli) onlyWith(given bool, what string, flags ...string) error {
	if i := slices.IndexFunc(flags, c.flagSet); i >= 0 && !given {
		return usagef("--%s goes with %s", flags[i], what)
	}
	return nil
}

// withSales opens the source that --source names, or the only one that has sales.
func (c *cli) withSales(ctx context.Context, do func(*app.App, config.Settings) error) error {
	errNoSales := usagef("no run has been given sales yet; start with: replenish run stock.csv --demand sales.csv")
	if loaded, err := c.loadConfig(); err != nil || !ledger.Exists(c.dataDir, loaded.Ledger) {
		return cmp.Or(err, errNoSales)
	}
	return c.withApp(ctx, existing, func(a *app.App) error {
		sources, err := a.Ledger.Sources(ctx)
		sources = slices.DeleteFunc(sources, func(s ledger.Source) bool { return len(s.Demand) == 0 || c.source != "" && s.Name != c.sourceName() })
		switch {
		case err != nil || len(sources) == 0:
			return cmp.Or(err, errNoSales)
		case len(sources) > 1:
			return usagef("several sources have sales; name one, as in --source %s", sources[0].Name)
		}
		return do(a, sources[0].Settings)
	})
}

func (c *cli) forecastFiles(ctx context.Context, o forecastOptions) error {
	s := config.Settings{Source: config.Source{FileFormat: o.FileFormat}, Flags: o.Flags, Demand: map[config.Channel]config.Input{}}
	o.Columns = o.DemandColumns.Over(o.Columns)
	s.Flags.DemandColumns = o.Columns
	for channel, file := range o.Demand {
		s.Demand[channel] = config.Input{File: file, FileFormat: o.FileFormat}
	}
	files := map[config.Channel]*demand.Sales{}
	for _, channel := range slices.Sorted(maps.Keys(s.Demand)) {
		sales, err := learn.ReadSales(ctx, s, s.Demand[channel])
		if err != nil {
			return usage(err)
		}
		files[channel] = sales
		c.remarkOnSales(sales)
	}
	report, err := predict.FromSales(ctx, files, learn.DayOf(time.Now(), s), o.Scope == config.ScopeTotal, o.Question)
	if err != nil {
		return err
	}
	if !o.minMax {
		return c.writeForecast(ctx, nil, report, o)
	}
	levels, err := report.Suggest(assumed(o.Flags))
	if err != nil {
		return err
	}
	return c.writeLevels(ctx, nil, report, levels, o)
}

func (c *cli) forecastSource(ctx context.Context, a *app.App, s config.Settings, o forecastOptions) error {
	report, err := predict.FromSource(ctx, a.Learner, s, o.Question)
	if err != nil {
		return err
	}
	if !o.minMax {
		return c.writeForecast(ctx, a, report, o)
	}
	levels, err := report.SuggestFor(ctx, a.Learner, s, assumed(o.Flags))
	if err != nil {
		return err
	}
	return c.writeLevels(ctx, a, report, levels, o)
}

func (c *cli) writeForecast(ctx context.Context, a *app.App, r *predict.Report, o forecastOptions) error {
	c.remarkOnForecast(r)
	return c.writeAs(ctx, a, export.Forecast(r), func(out io.Writer) error {
		encoder := schemas.NewEncoder(out)
		for _, e := range r.Entries {
			if err := cmp.Or(ctx.Err(), encoder.Encode(r.Record(e))); err != nil {
				return err
			}
		}
		return nil
	}, func(t terminal.Printer) error { return t.Forecast(r, o.limit) })
}

func (c *cli) remarkOnForecast(r *predict.Report) {
	for _, remark := range r.Remarks {
		c.say("  %s", remark)
	}
	if r.Period != r.Basis && r.Until.Given() {
		c.say("The sales are by %s, so each one's forecast is spread evenly over its days.", r.Basis)
	}
}

func (c *cli) writeLevels(ctx context.Context, a *app.App, r *predict.Report, levels *predict.Levels, o forecastOptions) error {
	c.remarkOnForecast(r)
	var file export.Download
	if c.format == csvFile || c.format == xlsxFile {
		rows, err := levels.Rows()
		if err != nil {
			return err
		}
		file = export.Policy(rows)
		var without []string
		for _, s := range levels.Suggestions {
			if s.Cause != "" {
				without = append(without, s.Item().String())
			}
		}
		if len(without) > 0 {
			c.say("No suggestion for %s: %s. The table and --format json say why.", schemas.Count(len(without), "item"), some(without, len(without)))
		}
	}
	if r.Until.Given() {
		c.say("These levels come from sales up to %s.", r.Until-1)
	}
	return c.writeAs(ctx, a, file, func(out io.Writer) error { return export.Lines(out, levels.Suggestions...) }, func(t terminal.Printer) error { return t.Levels(levels, o.limit) })
}
