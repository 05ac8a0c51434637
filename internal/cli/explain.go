package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/replenish/replenish/internal/app"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/temporal/connect"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

// lookup is which decisions explain is asked about.
type lookup struct {
	worklist.Name
	at time.Time
	id schemas.DecisionID
}

// found is one of them, with its item as it stands now.
type found struct {
	entry worklist.Entry
	id    schemas.DecisionID
}

func (c *cli) explain() *cobra.Command {
	var l lookup
	command := &cobra.Command{
		Use:   "explain SKU",
		Short: "Show why an item was decided as it was",
		Example: `  replenish explain SKU-17
  replenish explain SKU-17 --at "2026-10-12 09:00"
  replenish explain --id d42-7`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: c.completeSKUs,
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) == 0 && l.id == 0 {
				return usagef("name a SKU, or a decision with --id")
			}
			if len(args) > 0 {
				l.SKU = schemas.SKU(args[0])
			}
			l.Source = c.sourceName()
			if err := c.chooseFormat(table, jsonLines); err != nil {
				return err
			}
			ctx := command.Context()
			return c.withApp(ctx, existing, func(a *app.App) error {
				decisions, err := l.find(ctx, a)
				if err != nil {
					return err
				}
				return c.write(ctx, a, func(out io.Writer) error { return c.writeExplanations(ctx, a, out, decisions) })
			})
		},
	}
	flags := command.Flags()
	flags.Var(optional(&l.Location), "location", "only this location")
	flags.Var(endOfDay(&l.at, ago), "at", "the decision that was current at this time, at the end of this day, or this long ago")
	flags.Var(&value{kind: "ID", set: func(text string) error { return l.id.UnmarshalText([]byte(text)) }}, "id", "this decision")
	command.MarkFlagsMutuallyExclusive("at", "id")
	return command
}

func (l lookup) find(ctx context.Context, a *app.App) ([]found, error) {
	if l.id != 0 {
		entry, err := a.Worklist.FindByDecision(ctx, l.id)
		if err == nil && l.SKU != "" && l.SKU != entry.SKU {
			return nil, usagef("decision %s is about %s, not %s", l.id, entry.Item, l.SKU)
		}
		return []found{{entry, l.id}}, err
	}

	entries, err := a.Worklist.Find(ctx, l.Name)
	if err != nil {
		return nil, err
	}
	var decisions []found
	for _, entry := range entries {
		id := entry.Decision
		if !l.at.IsZero() {
			if id, err = a.Ledger.DecisionAt(ctx, id, l.at); errors.Is(err, ledger.ErrNotFound) {
				continue
			} else if err != nil {
				return nil, err
			}
		}
		decisions = append(decisions, found{entry, id})
	}
	if len(decisions) == 0 {
		return nil, usagef("the ledger has no decision about %s from %s or before", l.SKU, l.at.Format("2006-01-02 15:04:05 MST"))
	}
	return decisions, nil
}

func (c *cli) writeExplanations(ctx context.Context, a *app.App, out io.Writer, decisions []found) error {
	links := connect.FindLinks(a.Config, a.Dir)
	for i, d := range decisions {
		if c.format == jsonLines {
			records, err := a.Ledger.Records(ctx, []schemas.DecisionID{d.id})
			if err != nil {
				return err
			}
			_, _ = fmt.Fprintf(out, "%s\n", records[0]) // a failed write shows when out is flushed
			continue
		}
		explanation, err := present.Explain(ctx, a.Worklist, d.entry, d.id, links)
		if err != nil {
			return err
		}
		if i > 0 {
			_, _ = fmt.Fprintln(out)
		}
		if err := c.terminal(out).Explanation(explanation); err != nil {
			return err
		}
	}
	return nil
}
