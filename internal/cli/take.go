package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/user"
	"strings"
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

	supplier *string
	topUp    bool
	newRef   string

	list       string
	fileFormat config.FileFormat
	dryRun     bool
}

func (c *cli) take() *cobra.Command {
	var f takeFlags
	command := &cobra.Command{
		Use:   "take [SKU]",
		Short: "Record an order, so that it is not offered again",
		Long: `Records an order line. It counts towards the item's position until the stock shows it. An item may have
several takes, and a new one never changes another: --correct does. A take places no order and changes no decision.

With no SKU, it records a list or a supplier's whole order, or changes every line of a --ref. replenish undo reverses it.`,
		Example: `  replenish take SKU-17 --quantity 48 --due 2026-10-20 --ref PO-1182
  replenish take --from orders.xlsx --dry-run
  replenish take --supplier Acme --ref PO-1183 --top-up
  replenish take SKU-17 --location Leeds --transfer-from York
  replenish take SKU-17 --correct --due 2026-10-27
  replenish take --ref PO-1183 --due 2026-10-27
  replenish take --ref PO-1183 --cancel --why "the supplier declined"`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: c.completeSKUs,
		RunE: func(command *cobra.Command, args []string) error {
			if err := cmp.Or(f.check(len(args) == 1), c.chooseFormat(table, jsonLines)); err != nil {
				return err
			}
			ctx := command.Context()
			return c.withApp(ctx, existing, func(a *app.App) error {
				switch {
				case len(args) == 1:
					f.name.Source, f.name.SKU = c.sourceName(), schemas.SKU(args[0])
					return c.takeOne(ctx, a, f)
				case f.list != "":
					return c.takeList(ctx, a, f)
				case f.supplier != nil && f.amends() == "":
					return c.takeDraft(ctx, a, f)
				default:
					return c.amendOrder(ctx, a, f)
				}
			})
		},
	}
	flags := command.Flags()
	flags.Var(optional(&f.name.Location), "location", "the item's location, if the SKU has several")
	flags.Var(number(&f.Quantity), "quantity", "what was ordered, in the stock's own unit (default: what is left to order)")
	flags.Var(dueDay(&f.Due), "due", "when it should show in the stock (default: the lead time, else 7d)")
	flags.StringVar(&f.Ref, "ref", "", "a purchase order's `NUMBER`; with no SKU, or with --cancel, --shown or --not-shown, it picks the takes")
	flags.Var(optional(&f.From), "transfer-from", "move the stock from this location, and buy none")
	flags.BoolVar(&f.correct, "correct", false, "change a take's --quantity, --due or --ref, and keep the rest")
	flags.StringVar(&f.newRef, "new-ref", "", "give this `NUMBER` to every line of --ref, or to those of --supplier that have none")
	flags.BoolVar(&f.cancel, "cancel", false, "close a take whose order will not come")
	flags.BoolVar(&f.shown, "shown", false, "close a take: the stock already includes it, on order or on hand")
	flags.BoolVar(&f.notShown, "not-shown", false, "count an unconfirmed take again: the stock does not include it yet")
	flags.Var(&value{kind: "ID", set: func(text string) error { return f.id.UnmarshalText([]byte(text)) }}, "id", "which take, if the item has several")
	flags.Var(optional(&f.supplier), "supplier", "take all that is to order from this supplier; with --correct, --cancel or --shown, only its lines of --ref")
	flags.BoolVar(&f.topUp, "top-up", false, "with --supplier, also take what brings a short order up to the minimum")
	flags.StringVar(&f.list, "from", "", "take every row of an exported, edited `FILE`")
	flags.BoolVar(&f.dryRun, "dry-run", false, "say what would be taken, and take nothing")
	formatFlags(flags, &f.fileFormat)
	signatureFlags(flags, &f.Signature)
	for _, other := range []string{"location", "supplier"} {
		command.MarkFlagsMutuallyExclusive("from", other)
	}
	for _, one := range []string{"from", "dry-run", "transfer-from", "top-up"} {
		command.MarkFlagsMutuallyExclusive(one, "correct", "cancel", "shown", "not-shown")
	}
	_ = command.RegisterFlagCompletionFunc("supplier", c.completeSuppliers)
	return command
}

// amends says which change to existing takes the flags name, if any.
func (f takeFlags) amends() ledger.MarkKind {
	switch {
	case f.cancel:
		return ledger.Cancelled
	case f.shown:
		return ledger.SaidShown
	case f.notShown:
		return ledger.SaidNot
	case f.correct || f.newRef != "":
		return ledger.Corrected
	}
	return ""
}

func (f takeFlags) check(named bool) error {
	amends := f.amends()
	order := !named && f.list == "" && (f.supplier == nil || amends != "")
	switch {
	case named && (f.list != "" || f.supplier != nil), order && strings.TrimSpace(f.Ref) == "" && (f.supplier == nil || f.newRef == ""):
		return usagef("name one SKU, or a list with --from, a supplier with --supplier, or a whole order with --ref")
	case !named && (f.Quantity.Given() || f.id != 0 || f.From != nil):
		return usagef("--quantity, --id and --transfer-from are for one SKU")
	case f.id != 0 && amends == "":
		return usagef("--id picks a take for --correct, --cancel, --shown or --not-shown")
	case amends != "" && amends != ledger.Corrected && (f.Quantity.Given() || !f.Due.IsZero() || f.newRef != ""):
		return usagef("--quantity and --due are for a new take, or for --correct")
	case f.topUp && f.supplier == nil, f.newRef != "" && !order:
		return usagef("--top-up goes with --supplier, and --new-ref with a whole order's --ref")
	case order && f.dryRun:
		return usagef("--dry-run is for new takes; replenish orders %s shows what would be changed", shellWord(f.Ref))
	case order && cmp.Or(amends, ledger.Corrected) == ledger.Corrected && f.Due.IsZero() && f.newRef == "":
		return usagef("say what to do with the order: --due DATE, --new-ref NUMBER, --cancel, --shown or --not-shown")
	}
	return nil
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

// takeOne makes or changes one take.
func (c *cli) takeOne(ctx context.Context, a *app.App, f takeFlags) error {
	w := a.Worklist
	entry, err := w.FindOne(ctx, f.name)
	if err != nil {
		return err
	}
	change := worklist.Amendment{Kind: f.amends(), Signature: f.Signature}
	// With nothing left to order, a date alone can only be a take's new date.
	if f.Terms == (worklist.Terms{Due: f.Due}) && !f.Due.IsZero() && len(entry.Takes) > 0 && !entry.Left(entry.At).Given() && f.From == nil && !f.dryRun {
		change.Kind = ledger.Corrected
	}
	var receipt worklist.Receipt
	switch {
	case f.dryRun:
		receipt, err = worklist.Only(w.Rehearse(ctx, []worklist.Wanted{{Entry: entry, Taking: f.Taking}}, f.Signature))
	case change.Kind == ledger.Corrected:
		receipt, err = w.Correct(ctx, entry, worklist.Pick{ID: f.id}, f.Terms, f.Signature)
	case change.Kind != "":
		receipt, err = w.Amend(ctx, entry, worklist.Pick{ID: f.id, Ref: f.Ref}, change)
	default:
		if receipt, err = w.Take(ctx, entry, f.Taking); is[worklist.Conflict](err) {
			err = fmt.Errorf("%w. To change that take, add --correct; for another order, give its --quantity and its own --ref", err)
		}
	}
	if err != nil {
		return err
	}
	return c.report(ctx, a, worklist.Result{Receipts: []worklist.Receipt{receipt}}, eachLine)
}

func (c *cli) takeDraft(ctx context.Context, a *app.App, f takeFlags) error {
	draft, err := a.Worklist.Draft(ctx, ledger.Filter{Source: c.sourceName(), Supplier: f.supplier, Location: f.name.Location})
	if err != nil {
		return err
	}
	result, err := a.Worklist.TakeDraft(ctx, draft.Chosen(f.topUp), f.Terms, f.Signature, f.dryRun)
	if err != nil {
		return err
	}
	c.say("%s", present.DraftWords(draft, f.topUp))
	return cmp.Or(c.report(ctx, a, result, eachLine), c.refusals(result, "line"))
}

func (c *cli) amendOrder(ctx context.Context, a *app.App, f takeFlags) error {
	result, err := a.Worklist.AmendOrder(ctx, ledger.Filter{Source: c.sourceName(), Ref: &f.Ref, Supplier: f.supplier, Location: f.name.Location},
		worklist.Amendment{Kind: cmp.Or(f.amends(), ledger.Corrected), Terms: worklist.Terms{Due: f.Due, Ref: f.newRef}, Signature: f.Signature})
	if err != nil {
		return err
	}
	return cmp.Or(c.report(ctx, a, result, inSum), c.refusals(result, "line"))
}

// takeList takes each row that can be taken, and says why the others cannot. Beside a row that is
// taken, one that was taken before just as it stands is no failure: a list can be handed in again
// after one row has been put right.
func (c *cli) takeList(ctx context.Context, a *app.App, f takeFlags) error {
	path, err := existingFile(f.list)
	if err != nil {
		return err
	}
	list, err := handin.Read(ctx, path, f.fileFormat)
	if err != nil {
		return usage(err)
	}
	result, err := list.Take(ctx, a.Worklist, handin.Options{Source: c.sourceName(), Due: f.Due, Ref: f.Ref, Signature: f.Signature, Rehearse: f.dryRun})
	if err != nil {
		return err
	}
	for _, sentence := range list.Outline(result) {
		c.say("%s", sentence)
	}
	if len(list.Rows) == 0 {
		return usagef("no row of the list has a quantity to take")
	}
	if err := c.report(ctx, a, result, eachLine); err != nil {
		return err
	}
	refused, repeated := 0, 0
	for i, receipt := range result.Receipts {
		switch {
		case receipt.Refusal == nil:
			continue
		case errors.Is(receipt.Refusal, worklist.ErrRepeated):
			repeated++
		default:
			refused++
		}
		c.say("%s: %s%s", list.Rows[i].Where, receipt.Refusal, remedy(list.Rows[i], receipt.Refusal))
	}
	switch {
	case refused > 0:
		return fmt.Errorf("%d of %s not taken. To record one that was ordered all the same: replenish take SKU --quantity N --ref REF", refused, schemas.Count(len(list.Rows), "row"))
	case repeated == len(list.Rows):
		return errors.New("this list has been taken already, so nothing was taken now")
	}
	return nil
}

// remedy says what to do about a row that differs from the take that it made, or that is meant as a new order.
func remedy(row handin.Row, err error) string {
	conflict, ok := errors.AsType[worklist.Conflict](err)
	switch {
	case ok && conflict.Correctable && row.Decision == 0:
		return fmt.Sprintf(". If the row, for %s, is another order, give it its own ref; if it corrects this one: replenish take SKU --correct --id %s", row.Quantity, conflict.Take.ID)
	case ok && conflict.Correctable:
		return fmt.Sprintf(". The row, for %s, differs and was not applied; to apply it: replenish take SKU --correct --id %s, with the new --quantity, --due or --ref", row.Quantity, conflict.Take.ID)
	case ok && row.Decision == 0:
		return ". If this is another order, give it its own ref"
	default:
		return ""
	}
}
