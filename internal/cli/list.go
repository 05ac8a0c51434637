package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/replenish/replenish/internal/app"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/present/terminal"
	"github.com/replenish/replenish/schemas"
)

// tableRows is where a table stops unless told otherwise. Files always get every row.
const tableRows = 200

func (c *cli) list() *cobra.Command {
	var filter ledger.Filter
	command := &cobra.Command{
		Use:   "list",
		Short: "Show current decisions, most urgent first",
		Example: `  replenish list --open
  replenish list --open --output orders.xlsx
  replenish list --outcome hold --location Leeds --format json`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if err := c.chooseFormat(); err != nil {
				return err
			}
			if filter.Limit < 0 {
				return usagef("--limit is a number of rows, or 0 for all")
			}
			if c.format == table && c.output == "" && !c.flagSet("limit") {
				filter.Limit = tableRows
			}
			ctx := command.Context()
			filter.Source = c.sourceName()
			return c.withApp(ctx, existing, func(a *app.App) error {
				stream := a.Worklist.List(ctx, filter)
				return c.writeEntries(ctx, a, stream, func(t terminal.Printer) error {
					entries, err := ledger.Collect(stream)
					total := len(entries)
					if err == nil && total == filter.Limit {
						total, err = a.Worklist.Count(ctx, filter)
					}
					switch {
					case err != nil:
						return err
					case filter.Taken:
						return t.Takes(entries, total)
					case filter.Open && !filter.Chase:
						chase, err := present.ToChase(ctx, a.Worklist, filter)
						return cmp.Or(err, t.ToOrder(entries, total, chase))
					default:
						return t.Table(entries, total)
					}
				})
			})
		},
	}
	flags := command.Flags()
	flags.BoolVar(&filter.Open, "open", false, "only what is left to order")
	flags.BoolVar(&filter.Chase, "chase", false, "only overdue takes, and items that have run out with enough on order")
	flags.BoolVar(&filter.Taken, "taken", false, "only items with an open take")
	flags.BoolVar(&filter.Snoozed, "snoozed", false, "only snoozed items")
	flags.Var(choice(&filter.Outcome, schemas.Outcomes...), "outcome", "accept_for_preparation, hold, no_replenishment or excluded")
	flags.Var(choice(&filter.Reason, reasons()...), "reason", "only this reason, such as evidence_stale")
	flags.Var(optional(&filter.Location), "location", "only this location")
	flags.Var(optional(&filter.Supplier), "supplier", "only this supplier")
	flags.StringVar(&filter.Search, "search", "", "only items with each of these `WORDS` in their SKU, name, supplier or location")
	flags.IntVar(&filter.Limit, "limit", 0, "at most `N` rows; 0 for all (default 200 in a table, else all)")
	return command
}

func reasons() []schemas.Reason {
	all := make([]schemas.Reason, len(schemas.Meanings))
	for i, meaning := range schemas.Meanings {
		all[i] = meaning.Reason
	}
	return all
}
