package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/user"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/replenish/replenish/internal/app"
	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/internal/worklist/handin"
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

// takeFlags are the flags of take.
type takeFlags struct {
	worklist.Taking
	name                             worklist.Name
	id                               ledger.TakeID
	correct, cancel, shown, notShown bool

	from       string
	fileFormat config.FileFormat
	dryRun     bool
}

func (c *cli) take() *cobra.Command {
	var f takeFlags
	command := &cobra.Command{
		Use:   "take SKU",
		Short: "Record an order, so that it is not offered again",
		Long: `Records an order line. It counts towards the item's position until the stock shows it. An item may have
several takes, and a new one never changes another: --correct does. A take places no order and changes no decision.`,
		Example: `  replenish take SKU-17 --quantity 48 --due 2026-10-20 --ref PO-1182
  replenish take --from orders.xlsx --dry-run
  replenish take SKU-17 --correct --due 2026-10-27
  replenish take SKU-17 --cancel --id t42 --why "the supplier declined"`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: c.completeSKUs,
		RunE: func(command *cobra.Command, args []string) error {
			switch settles := f.cancel || f.shown || f.notShown; {
			case (len(args) == 0) == (f.from == ""):
				return usagef("name one SKU, or a list with --from")
			case f.id != 0 && !f.correct && !settles:
				return usagef("--id picks a take for --correct, --cancel, --shown or --not-shown")
			case settles && (f.Quantity.Given() || !f.Due.IsZero()):
				return usagef("--quantity and --due are for a new take, or for --correct")
			}
			ctx := command.Context()
			return c.withApp(ctx, existing, func(a *app.App) error {
				if f.from != "" {
					return c.takeList(ctx, a, f)
				}
				f.name.Source, f.name.SKU = c.sourceName(), schemas.SKU(args[0])
				said, err := f.act(ctx, a.Worklist)
				if err == nil {
					c.print("%s", said)
				}
				return err
			})
		},
	}
	flags := command.Flags()
	flags.Var(optional(&f.name.Location), "location", "the item's location, if the SKU has several")
	flags.Var(number(&f.Quantity), "quantity", "what was ordered (default: what is left to order)")
	flags.Var(dueDay(&f.Due), "due", "when it should show in the stock (default: the lead time, else 7d)")
	flags.StringVar(&f.Ref, "ref", "", "a purchase order's `NUMBER`; with --cancel, --shown or --not-shown, it picks the take")
	flags.BoolVar(&f.correct, "correct", false, "change a take's --quantity, --due or --ref, and keep the rest")
	flags.BoolVar(&f.cancel, "cancel", false, "close a take whose order will not come")
	flags.BoolVar(&f.shown, "shown", false, "close a take: the stock already includes it, on order or on hand")
	flags.BoolVar(&f.notShown, "not-shown", false, "count an unconfirmed take again: the stock does not include it yet")
	flags.Var(&value{kind: "ID", set: func(text string) error { return f.id.UnmarshalText([]byte(text)) }}, "id", "which take, if the item has several")
	flags.StringVar(&f.from, "from", "", "take every row of an exported, edited `FILE`")
	flags.BoolVar(&f.dryRun, "dry-run", false, "say what would be taken, and take nothing")
	formatFlags(flags, &f.fileFormat)
	signatureFlags(flags, &f.Signature)
	for _, other := range []string{"quantity", "location", "id"} {
		command.MarkFlagsMutuallyExclusive("from", other)
	}
	for _, one := range []string{"from", "dry-run"} {
		command.MarkFlagsMutuallyExclusive(one, "correct", "cancel", "shown", "not-shown")
	}
	return command
}

// dueDay is endOfDay for a flag to which a number of days also means the whole of the last.
func dueDay(into *time.Time) pflag.Value {
	return &value{kind: "WHEN", set: func(text string) error {
		err := endOfDay(into, ahead).Set(text)
		if length := new(schemas.Duration); length.UnmarshalText([]byte(text)) == nil && length.Std()%schemas.Day == 0 {
			*into = worklist.DueOn(*into)
		}
		return err
	}}
}

// act makes or changes one take, and says what it did.
func (f takeFlags) act(ctx context.Context, w *worklist.Worklist) (string, error) {
	entry, err := w.FindOne(ctx, f.name)
	if err != nil {
		return "", err
	}
	var receipt worklist.Receipt
	did, pick := ledger.Took, worklist.Pick{ID: f.id, Ref: f.Ref}
	// With nothing left to order, a date alone can only be a take's new date.
	redated := f.Terms == worklist.Terms{Due: f.Due} && !f.Due.IsZero() && len(entry.Takes) > 0 && !entry.Left(entry.At).Given()
	switch {
	case f.dryRun:
		take, err := w.Rehearse(ctx, entry, f.Taking)
		return wouldTake(entry, take), err
	case f.correct || redated:
		did = ledger.Corrected
		receipt, err = w.Correct(ctx, entry, worklist.Pick{ID: f.id}, f.Terms, f.Signature)
	case f.cancel:
		did = ledger.Cancelled
		receipt, err = w.Cancel(ctx, entry, pick, f.Signature)
	case f.shown:
		did = ledger.SaidShown
		receipt, err = w.Settle(ctx, entry, pick, true, f.Signature)
	case f.notShown:
		did = ledger.SaidNot
		receipt, err = w.Settle(ctx, entry, pick, false, f.Signature)
	default:
		if receipt, err = w.Take(ctx, entry, f.Taking); is[worklist.Conflict](err) {
			err = fmt.Errorf("%w. To change that take, add --correct; for another order, give its --quantity and its own --ref", err)
		}
	}
	return present.Done(did, receipt, time.Local), err
}

func wouldTake(entry worklist.Entry, take ledger.Take) string {
	return fmt.Sprintf("Would take %s of %s, due %s.", take.Quantity, entry.Item, present.Day(take.Due, time.Local))
}

// takeList takes each row that can be taken, and says why the others cannot. Beside a row that is
// taken, one that was taken before just as it stands is no failure: a list can be handed in again
// after one row has been put right.
func (c *cli) takeList(ctx context.Context, a *app.App, f takeFlags) error {
	path, err := existingFile(f.from)
	if err != nil {
		return err
	}
	list, err := handin.Read(ctx, path, f.fileFormat)
	if err != nil {
		return usage(err)
	}
	plans, err := list.Plan(ctx, a.Worklist, c.sourceName(), f.Taking)
	if err != nil {
		return err
	}
	for _, sheet := range list.Sheets {
		c.say("%s", sheet.Outline(plans))
	}
	if len(plans) == 0 {
		return usagef("no row of the list has a quantity to take")
	}
	refused, repeated := 0, 0
	for _, p := range plans {
		said, err := wouldTake(p.Entry, p.Take), p.Refusal
		if err == nil && !f.dryRun {
			var receipt worklist.Receipt
			receipt, err = a.Worklist.Take(ctx, p.Entry, p.Taking)
			said = present.Done(ledger.Took, receipt, time.Local)
		}
		switch {
		case err == nil:
			c.print("%s", said)
			continue
		case !worklist.Refused(err):
			return err
		case errors.Is(err, worklist.ErrRepeated):
			repeated++
		default:
			refused++
		}
		c.say("%s: %s%s", p.Where, err, remedy(p, err))
	}
	switch {
	case refused > 0:
		return fmt.Errorf("%d of %s not taken. To record one that was ordered all the same: replenish take SKU --quantity N --ref REF", refused, schemas.Count(len(plans), "row"))
	case repeated == len(plans):
		return errors.New("this list has been taken already, so nothing was taken now")
	}
	return nil
}

// remedy says what to do about a row that differs from the take that it made, or that is meant as a new order.
func remedy(p handin.Plan, err error) string {
	conflict, ok := errors.AsType[worklist.Conflict](err)
	switch {
	case ok && conflict.Correctable && p.Decision == 0:
		return fmt.Sprintf(". If the row, for %s, is another order, give it its own ref; if it corrects this one: replenish take SKU --correct --id %s", p.Quantity, conflict.Take.ID)
	case ok && conflict.Correctable:
		return fmt.Sprintf(". The row, for %s, differs and was not applied; to apply it: replenish take SKU --correct --id %s, with the new --quantity, --due or --ref", p.Quantity, conflict.Take.ID)
	case ok && p.Decision == 0:
		return ". If this is another order, give it its own ref"
	default:
		return ""
	}
}
