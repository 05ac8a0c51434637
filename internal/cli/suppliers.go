package cli

import (
	"context"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/replenish/replenish/internal/app"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/present/export"
	"github.com/replenish/replenish/internal/present/terminal"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

func (c *cli) suppliers() *cobra.Command {
	var (
		filter ledger.Filter
		terms  worklist.Terms
		topUp  bool
	)
	command := &cobra.Command{
		Use:   "suppliers [NAME]",
		Short: "Show who to order from today, or one supplier's order",
		Long: `Adds up what is left to order from each supplier, and sets it against that supplier's minimum.
With a NAME it shows the order, and as CSV or xlsx that is the sheet to send. "" names the items that have no supplier.`,
		Example: `  replenish suppliers
  replenish suppliers Acme
  replenish suppliers Acme --top-up --ref PO-1183 --output PO-1183.xlsx`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: c.completeSuppliers,
		RunE: func(command *cobra.Command, args []string) error {
			if err := c.chooseFormat(); err != nil {
				return err
			}
			if len(args) == 0 && (topUp || terms != worklist.Terms{}) {
				return usagef("--top-up, --ref and --due are for one supplier's sheet; name the supplier")
			}
			ctx := command.Context()
			filter.Source = c.sourceName()
			return c.withApp(ctx, existing, func(a *app.App) error {
				if len(args) == 0 {
					return c.listSuppliers(ctx, a, filter)
				}
				filter.Supplier = &args[0]
				return c.showDraft(ctx, a, filter, terms, topUp)
			})
		},
	}
	flags := command.Flags()
	flags.Var(optional(&filter.Location), "location", "only this location")
	flags.BoolVar(&topUp, "top-up", false, "put on the sheet what brings a short order up to the minimum")
	flags.StringVar(&terms.Ref, "ref", "", "the purchase order's `NUMBER`, to print on the sheet")
	flags.Var(dueDay(&terms.Due), "due", "when it is wanted, to print on the sheet")
	return command
}

func (c *cli) listSuppliers(ctx context.Context, a *app.App, filter ledger.Filter) error {
	suppliers, err := a.Worklist.Suppliers(ctx, filter)
	if err != nil {
		return err
	}
	return c.writeAs(ctx, a, export.Suppliers(suppliers), func(out io.Writer) error { return export.Lines(out, suppliers...) }, func(t terminal.Printer) error {
		filter.Outcome = schemas.Hold
		held, err := a.Worklist.Count(ctx, filter)
		if err != nil {
			return err
		}
		return t.Suppliers(suppliers, held)
	})
}

func (c *cli) showDraft(ctx context.Context, a *app.App, filter ledger.Filter, terms worklist.Terms, topUp bool) error {
	draft, err := a.Worklist.Draft(ctx, filter)
	if err != nil {
		return err
	}
	if c.format == csvFile || c.format == xlsxFile { // what the sheet must not say, the buyer must still hear
		c.say("%s", strings.Join(append([]string{present.DraftWords(draft, topUp)}, present.DraftDoubts(draft)...), "\n"))
	}
	return c.writeAs(ctx, a, export.DraftSheet(draft, topUp, terms, a.Worklist.Now()),
		func(out io.Writer) error { return export.DraftJSON(out, draft) }, func(t terminal.Printer) error { return t.Draft(draft) })
}

func (c *cli) orders() *cobra.Command {
	var filter ledger.Filter
	command := &cobra.Command{
		Use:   "orders [REF]",
		Short: "Show what has been ordered, by reference",
		Long:  "Groups the open takes by reference and supplier. With a REF it shows that order's lines, and as CSV or xlsx that is its sheet.",
		Example: `  replenish orders
  replenish orders PO-1183 --output PO-1183.xlsx`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if err := c.chooseFormat(); err != nil {
				return err
			}
			if filter.Source = c.sourceName(); len(args) == 1 {
				filter.Ref = &args[0]
			}
			ctx := command.Context()
			return c.withApp(ctx, existing, func(a *app.App) error {
				orders, err := a.Worklist.Orders(ctx, filter)
				if err != nil {
					return err
				}
				sheet := export.Takes(a.Worklist.Taken(ctx, filter))
				if filter.Ref != nil && (c.format == csvFile || c.format == xlsxFile) {
					order, err := worklist.Sendable(orders)
					if err != nil {
						return err
					}
					sheet = export.PlacedSheet(order, time.Local)
				}
				return c.writeAs(ctx, a, sheet, func(out io.Writer) error { return export.OrdersJSON(out, orders) },
					func(t terminal.Printer) error { return t.Orders(orders, filter.Ref != nil) })
			})
		},
	}
	flags := command.Flags()
	flags.Var(optional(&filter.Supplier), "supplier", "only this supplier")
	flags.Var(optional(&filter.Location), "location", "only this location")
	flags.StringVar(&filter.Search, "search", "", "only takes with each of these `WORDS` in their reference, SKU, name, supplier or location")
	return command
}
