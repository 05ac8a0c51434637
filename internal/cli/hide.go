package cli

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/replenish/replenish/internal/app"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

// named finds every item with one of these SKUs. One unknown SKU fails them all, before any changes.
func (c *cli) named(ctx context.Context, a *app.App, skus []string, location *string) (entries []worklist.Entry, err error) {
	for _, sku := range skus {
		found, err := a.Worklist.Find(ctx, worklist.Name{Source: c.sourceName(), SKU: schemas.SKU(sku), Location: location})
		if err != nil {
			return nil, err
		}
		entries = append(entries, found...)
	}
	return entries, nil
}

func (c *cli) snooze() *cobra.Command {
	var (
		until    time.Time
		location *string
		cancel   bool
		by       worklist.Signature
	)
	command := &cobra.Command{
		Use:   "snooze SKU...",
		Short: "Hide an item until a date",
		Long:  "Keeps an item off the order list, the page and alerts until a date. It is still read and decided.",
		Example: `  replenish snooze SKU-17 --until 2026-11-01 --why "out of season"
  replenish snooze SKU-17 --cancel`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: c.completeSKUs,
		RunE: func(command *cobra.Command, skus []string) error {
			if err := c.chooseFormat(table, jsonLines); err != nil {
				return err
			}
			ctx := command.Context()
			return c.withApp(ctx, existing, func(a *app.App) error {
				entries, err := c.named(ctx, a, skus, location)
				if err != nil {
					return err
				}
				var result worklist.Result
				if cancel {
					result, err = a.Worklist.WakeAll(ctx, entries, nil, by)
				} else {
					result, err = a.Worklist.SnoozeAll(ctx, entries, until, by)
				}
				if err != nil || result.Done() == 0 {
					return cmp.Or(err, firstRefusal(result))
				}
				return cmp.Or(c.report(ctx, a, result, eachLine), c.refusals(result, "item"))
			})
		},
	}
	flags := command.Flags()
	flags.Var(moment(&until, ahead), "until", "a date, or a length of time such as 14d")
	flags.Var(optional(&location), "location", "only this location (default: every location of the SKU)")
	flags.BoolVar(&cancel, "cancel", false, "show the item again now")
	signatureFlags(flags, &by)
	command.MarkFlagsOneRequired("until", "cancel")
	command.MarkFlagsMutuallyExclusive("until", "cancel")
	return command
}

func (c *cli) forget() *cobra.Command {
	var (
		filter               ledger.Filter
		all, sales, receipts bool
		by                   worklist.Signature
	)
	command := &cobra.Command{
		Use:   "forget [SKU...]",
		Short: "Drop items and their holds until the source lists them again, or a stored history",
		Long: `Drops items until the source lists them again.

With --sales it deletes a channel's stored sales instead, and the arguments are channels. With --receipts
it deletes the received order lines that lead times are learned from. Neither can be undone, so to mend
only some dates, run a corrected export of those dates.`,
		Example: `  replenish forget SKU-17 --why "no longer sold"
  replenish forget --reason item_missing
  replenish forget --all --source default
  replenish forget --sales web`,
		ValidArgsFunction: c.completeSKUs,
		RunE: func(command *cobra.Command, skus []string) error {
			if !sales && (len(skus) > 0) == (all || receipts || filter.Reason != "") {
				return usagef("name SKUs, or pick items with --reason or --all; --sales and --receipts drop a history")
			}
			if err := c.chooseFormat(table, jsonLines); err != nil {
				return err
			}
			ctx := command.Context()
			filter.Source = c.sourceName()
			return c.withApp(ctx, existing, func(a *app.App) error {
				if sales || receipts {
					return c.forgetHistory(ctx, a, receipts, skus)
				}
				entries, err := c.named(ctx, a, skus, filter.Location)
				if len(skus) == 0 {
					entries, err = ledger.Collect(a.Worklist.List(ctx, filter))
				}
				if err != nil {
					return err
				}
				if all && slices.ContainsFunc(entries, func(e worklist.Entry) bool { return e.Source != entries[0].Source }) {
					return usagef("there are several sources; say which to forget with --source")
				}
				result, err := a.Worklist.Forget(ctx, entries, by)
				if err != nil {
					return err
				}
				return c.report(ctx, a, result, func(worklist.Result) []string {
					return []string{"Forgot " + schemas.Count(len(entries), "item") + ". Their history stays, and any that the source lists again come back."}
				})
			})
		},
	}
	flags := command.Flags()
	flags.Var(optional(&filter.Location), "location", "only this location")
	flags.Var(choice(&filter.Reason, reasons()...), "reason", "every item with this reason, such as item_missing")
	flags.BoolVar(&all, "all", false, "every item of the source")
	flags.BoolVar(&sales, "sales", false, "the stored sales of the channels named, or of the only one")
	flags.BoolVar(&receipts, "receipts", false, "the stored received order lines")
	signatureFlags(flags, &by)
	for _, ofItems := range []string{"location", "reason", "all"} {
		command.MarkFlagsMutuallyExclusive("sales", "receipts", ofItems)
	}
	return command
}
