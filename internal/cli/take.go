package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/user"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/replenish/replenish/internal/app"
	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/report"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

// signatureFlags adds who and why, which every change to the worklist records.
func signatureFlags(flags *pflag.FlagSet, into *worklist.Signature) {
	who := os.Getenv("USER")
	if current, err := user.Current(); err == nil {
		who = current.Username
	}
	flags.StringVar(&into.Who, "who", cmp.Or(who, "unknown"), "the `NAME` to record")
	flags.StringVar(&into.Why, "why", "", "a `REASON` to record")
}

func (c *cli) take() *cobra.Command {
	var (
		taking     worklist.Taking
		name       worklist.Name
		from       string
		fileFormat config.FileFormat
		cancel     bool
	)
	command := &cobra.Command{
		Use:   "take SKU",
		Short: "Mark a recommendation as taken into planning",
		Long: `Keeps an item off "list --open" until the stock shows the order. The item comes back, marked, if the
take is overdue or is no longer enough. A take places no order and changes no decision.`,
		Example: `  replenish take SKU-17 --quantity 48 --due 2026-10-20 --ref PO-1182
  replenish take --from orders.xlsx
  replenish take SKU-17 --cancel --why "the supplier declined"`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: c.completeSKUs,
		RunE: func(command *cobra.Command, args []string) error {
			if (len(args) == 0) == (from == "") {
				return usagef("name one SKU, or a list with --from")
			}
			ctx := command.Context()
			return c.withApp(ctx, existing, func(a *app.App) error {
				if from != "" {
					return c.takeList(ctx, a, from, fileFormat, taking)
				}
				name.Source, name.SKU = c.sourceName(), schemas.SKU(args[0])
				entry, err := a.Worklist.FindOne(ctx, name)
				if err != nil {
					return err
				}
				if !cancel {
					take, err := a.Worklist.Take(ctx, entry, taking)
					if err == nil {
						c.printTake(entry, take)
					}
					return err
				}
				if err = a.Worklist.CancelTake(ctx, entry, taking.Signature); err == nil {
					c.print("Cancelled the take of %s.", entry.Item)
				}
				return err
			})
		},
	}
	flags := command.Flags()
	flags.Var(optional(&name.Location), "location", "the item's location, if the SKU has several")
	flags.Var(number(&taking.Quantity), "quantity", "what was ordered (default: what was recommended)")
	flags.Var(endOfDay(&taking.Due, ahead), "due", "when it should show in the stock (default: the lead time, else 7d)")
	flags.StringVar(&taking.Ref, "ref", "", "a purchase order's `NUMBER`")
	flags.BoolVar(&cancel, "cancel", false, "put the item back on the list")
	flags.StringVar(&from, "from", "", "take every row of an exported, edited `FILE`")
	formatFlags(flags, &fileFormat)
	signatureFlags(flags, &taking.Signature)
	for _, other := range []string{"quantity", "cancel", "location"} {
		command.MarkFlagsMutuallyExclusive("from", other)
	}
	return command
}

func (c *cli) printTake(entry worklist.Entry, take *ledger.Mark) {
	rest := ""
	if take.Remainder.Given() {
		rest = " That does not clear its reorder point, so " + string(take.Remainder) + " more stay open."
	}
	c.print("Took %s of %s, due %s.%s", take.Quantity, entry.Item, take.Due.Local().Format("2006-01-02 MST"), rest)
}

// takeList takes each row that can be taken, and says why the others cannot. A row that is taken
// already is no failure, so a list can be handed in again after one row has been put right.
func (c *cli) takeList(ctx context.Context, a *app.App, path string, fileFormat config.FileFormat, shared worklist.Taking) error {
	path, err := existingFile(path)
	if err != nil {
		return err
	}
	rows, err := report.ReadTakes(ctx, path, fileFormat)
	if err != nil {
		return usage(err)
	}
	if len(rows) == 0 {
		return usagef("no row of the list has a quantity to take")
	}
	refused := 0
	for _, row := range rows {
		row.Source, row.Due, row.Ref = cmp.Or(row.Source, c.sourceName()), cmp.Or(row.Due, shared.Due), cmp.Or(row.Ref, shared.Ref)
		switch entry, take, err := row.Take(ctx, a.Worklist, shared.Signature); {
		case err == nil:
			c.printTake(entry, take)
		case !worklist.Refused(err):
			return err
		default:
			if c.say("%s: %s", row.Where, err); !errors.Is(err, worklist.ErrAlreadyTaken) {
				refused++
			}
		}
	}
	if refused > 0 {
		return fmt.Errorf("%d of %s not taken. To record one that was ordered all the same: replenish take SKU --quantity N", refused, schemas.Count(len(rows), "row"))
	}
	return nil
}
