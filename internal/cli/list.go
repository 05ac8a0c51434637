package cli

import (
	"cmp"
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/replenish/replenish/internal/app"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/present/export"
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
  replenish list --chase
  replenish list --taken --ref PO-1182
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
				switch {
				case filter.Overstock:
					return c.listOverstock(ctx, a, filter)
				case filter.Chase:
					return c.listChase(ctx, a, filter)
				case filter.Taken || filter.Ref != nil:
					return c.listTaken(ctx, a, filter)
				default:
					return c.listItems(ctx, a, filter)
				}
			})
		},
	}
	flags := command.Flags()
	flags.BoolVar(&filter.Open, "open", false, "only what is left to order")
	flags.BoolVar(&filter.Chase, "chase", false, "takes and order lines that are overdue, or due after the item runs out, by supplier")
	flags.BoolVar(&filter.Pressing, "urgent", false, "only what will run out before an order could come, or has run out with customers waiting")
	flags.BoolVar(&filter.Overstock, "overstock", false, "items with cover far past need, the most valuable first")
	flags.BoolVar(&filter.Taken, "taken", false, "only items with an open take")
	flags.Var(optional(&filter.Ref), "ref", "only the open takes with this reference")
	flags.BoolVar(&filter.Snoozed, "snoozed", false, "only snoozed items")
	flags.Var(choice(&filter.Outcome, schemas.Outcomes...), "outcome", "accept_for_preparation, hold, no_replenishment or excluded")
	flags.Var(choice(&filter.Reason, reasons()...), "reason", "only this reason, such as evidence_stale")
	flags.Var(optional(&filter.Location), "location", "only this location")
	flags.Var(optional(&filter.Supplier), "supplier", "only this supplier")
	flags.StringVar(&filter.Search, "search", "", "only items with each of these `WORDS` in their SKU, name, supplier or location, or with --taken or --chase a reference")
	flags.IntVar(&filter.Limit, "limit", 0, "at most `N` rows; 0 for all (default 200 in a table, else all)")
	command.MarkFlagsMutuallyExclusive("overstock", "chase")
	_ = command.RegisterFlagCompletionFunc("supplier", c.completeSuppliers)
	return command
}

func (c *cli) listItems(ctx context.Context, a *app.App, filter ledger.Filter) error {
	stream := a.Worklist.List(ctx, filter)
	return c.writeEntries(ctx, a, stream, func(t terminal.Printer) error {
		entries, err := ledger.Collect(stream)
		total := len(entries)
		if err == nil && total == filter.Limit {
			total, err = a.Worklist.Count(ctx, filter)
		}
		if err != nil {
			return err
		}
		if !filter.Open {
			return t.Table(entries, total)
		}
		chase, err := present.ToChase(ctx, a.Worklist, filter)
		return cmp.Or(err, t.ToOrder(entries, total, chase))
	})
}

func (c *cli) listTaken(ctx context.Context, a *app.App, filter ledger.Filter) error {
	filter.Taken = true
	stream := a.Worklist.Taken(ctx, filter)
	return c.writeAs(ctx, a, export.Takes(stream),
		func(out io.Writer) error { return export.JSON(ctx, out, a.Worklist, a.Worklist.List(ctx, filter)) },
		func(t terminal.Printer) error {
			lines, err := ledger.Collect(stream)
			total, countErr := a.Worklist.Count(ctx, filter)
			if err = cmp.Or(err, countErr); err != nil {
				return err
			}
			return t.Takes(lines, total)
		})
}

func (c *cli) listChase(ctx context.Context, a *app.App, filter ledger.Filter) error {
	chase, err := present.ToChase(ctx, a.Worklist, filter)
	if err != nil {
		return err
	}
	return c.writeAs(ctx, a, export.Chase(chase.Groups),
		func(out io.Writer) error { return export.ChaseJSON(ctx, out, a.Worklist, chase) },
		func(t terminal.Printer) error { return t.Chase(chase) })
}

func (c *cli) listOverstock(ctx context.Context, a *app.App, filter ledger.Filter) error {
	over, err := a.Worklist.Overstock(ctx, filter)
	if err != nil {
		return err
	}
	return c.writeAs(ctx, a, export.Overstock(over),
		func(out io.Writer) error { return export.OverstockJSON(ctx, out, a.Worklist, over) },
		func(t terminal.Printer) error { return t.Overstock(over) })
}

func reasons() []schemas.Reason {
	all := make([]schemas.Reason, len(schemas.Meanings))
	for i, meaning := range schemas.Meanings {
		all[i] = meaning.Reason
	}
	return all
}
