package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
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

// actionsListed is how many actions undo --list shows.
const actionsListed = 30

func (c *cli) undo() *cobra.Command {
	var (
		list bool
		by   worklist.Signature
	)
	command := &cobra.Command{
		Use:   "undo [ACTION]",
		Short: "Reverse your last take, change, snooze or forget",
		Long:  "Reverses one action, however many lines it had. A line that has changed since is left as it is, and named.",
		Example: `  replenish undo
  replenish undo --list
  replenish undo a42`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			var id ledger.ActionID
			if len(args) == 1 {
				if err := id.UnmarshalText([]byte(args[0])); err != nil {
					return usagef("%w; replenish undo --list shows them", err)
				}
			}
			if err := c.chooseFormat(table, jsonLines); err != nil {
				return err
			}
			ctx := command.Context()
			return c.withApp(ctx, existing, func(a *app.App) error {
				if list {
					return c.listActions(ctx, a)
				}
				result, err := a.Worklist.Undo(ctx, id, by)
				if err != nil {
					return err
				}
				return cmp.Or(c.report(ctx, a, result, inSum), c.refusals(result, "change"))
			})
		},
	}
	command.Flags().BoolVar(&list, "list", false, "show the latest actions, and undo nothing")
	signatureFlags(command.Flags(), &by)
	return command
}

func (c *cli) listActions(ctx context.Context, a *app.App) error {
	actions, err := a.Ledger.Actions(ctx, actionsListed)
	if err != nil {
		return err
	}
	return c.writeAs(ctx, a, nil, func(out io.Writer) error { return export.Lines(out, actions...) }, func(t terminal.Printer) error { return t.Actions(actions) })
}

// report writes what an action did, in JSON or in some words.
func (c *cli) report(ctx context.Context, a *app.App, r worklist.Result, words func(worklist.Result) []string) error {
	err := c.writeAs(ctx, a, nil, func(out io.Writer) error { return export.ResultJSON(out, r) }, func(t terminal.Printer) error { return t.Sentences(words(r)) })
	if r.ID != 0 && r.UndoneAt.IsZero() && r.Done() > 1 {
		c.say("To reverse all %s: replenish undo %s", schemas.Grouped(r.Done()), r.ID)
	}
	return err
}

func eachLine(r worklist.Result) (lines []string) {
	for _, receipt := range r.Receipts {
		switch {
		case receipt.Refusal != nil:
		case receipt.Action == 0:
			lines = append(lines, present.Rehearsed(receipt, time.Local))
		default:
			lines = append(lines, present.Done(receipt, time.Local))
		}
	}
	return lines
}

func inSum(r worklist.Result) []string {
	if r.Done() == 0 {
		return nil
	}
	return []string{present.ResultWords(r, time.Local)}
}

// refusals says why each of an action's items was refused, and fails if any was.
func (c *cli) refusals(r worklist.Result, noun string) error {
	for _, receipt := range r.Receipts {
		if receipt.Refusal != nil {
			c.say("%s", receipt.Refusal)
		}
	}
	if refused := len(r.Receipts) - r.Done(); refused > 0 {
		return fmt.Errorf("%s of %s refused", schemas.Grouped(refused), schemas.Count(len(r.Receipts), noun))
	}
	return nil
}

func firstRefusal(r worklist.Result) error {
	if len(r.Receipts) == 0 {
		return nil
	}
	return r.Receipts[0].Refusal
}
