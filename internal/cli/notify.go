package cli

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/replenish/replenish/internal/app"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/present/terminal"
	"github.com/replenish/replenish/internal/source"
	"github.com/replenish/replenish/internal/temporal/connect"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

func (c *cli) notify() *cobra.Command {
	var (
		location   string
		failOnHold bool
	)
	command := &cobra.Command{
		Use:   "notify [SKU...]",
		Short: "Say that there is new stock, and show the decisions that follow",
		Long: `Sends the fresh-snapshot signal for these SKUs or, with none, for every held item. The signal is
only a prompt to read the source again: it releases nothing by itself.`,
		Example: `  replenish notify
  replenish notify SKU-17 SKU-18 --location Leeds`,
		ValidArgsFunction: c.completeSKUs,
		RunE: func(command *cobra.Command, args []string) error {
			items := make([]schemas.Item, len(args))
			for i, sku := range args {
				if items[i] = (schemas.Item{SKU: schemas.SKU(sku), Location: location}); !items[i].Valid() {
					return usagef("a SKU has 1 to %d characters", schemas.MaxKeyLength)
				}
			}
			if location != "" && len(items) == 0 {
				return usagef("--location needs a SKU")
			}
			if err := c.chooseFormat(); err != nil {
				return err
			}
			return c.withApp(command.Context(), c.useIfConfigured(), func(a *app.App) error { return c.notifySources(command.Context(), a, items, failOnHold) })
		},
	}
	command.Flags().StringVar(&location, "location", "", "only this `LOCATION` (default: every location of each SKU)")
	command.Flags().BoolVar(&failOnHold, "fail-on-hold", false, "exit with 3 if any of the items is held")
	return command
}

// useIfConfigured lets a configured source be asked about before its first run.
func (c *cli) useIfConfigured() ledgerUse {
	loaded, err := c.loadConfig()
	return err == nil && len(loaded.Sources) > 0
}

func (c *cli) notifySources(ctx context.Context, a *app.App, items []schemas.Item, failOnHold bool) error {
	for name, s := range a.Config.Sources {
		if err := source.Check(s); err != nil && s.File == "" && (c.source == "" || name == c.sourceName()) {
			return usagef("source %s: %w", name, err)
		}
	}
	if err := a.SaveSources(ctx); err != nil {
		return err
	}
	bySource, err := c.sortBySource(ctx, a, items)
	if err != nil {
		return err
	}
	names := slices.Sorted(maps.Keys(bySource))
	return c.withSession(ctx, a, func(ctx context.Context, s *connect.Session) error {
		concerned := map[schemas.SourceName][]schemas.Item{}
		for _, name := range names {
			if concerned[name], err = a.Notify(ctx, s, name, bySource[name]); err != nil {
				return err
			}
			if len(concerned[name]) == 0 {
				c.say("Source %s had nothing held. To check a settled item again, name its SKU.", name)
			}
		}
		if len(items) == 0 {
			err = c.writeEntries(ctx, a, formerlyHeld(ctx, a, concerned), func(t terminal.Printer) error { return summaries(ctx, a, t, names) })
		} else {
			err = c.writeNamed(ctx, a, names, concerned)
		}
		if err != nil || !failOnHold {
			return err
		}
		return failIfHeld(ctx, a, concerned)
	})
}

func failIfHeld(ctx context.Context, a *app.App, concerned map[schemas.SourceName][]schemas.Item) error {
	held := 0
	for name, items := range concerned {
		standings, err := a.Ledger.Standings(ctx, name, items)
		if err != nil {
			return err
		}
		for _, standing := range standings {
			if standing.Outcome() == schemas.Hold && !standing.Dropped {
				held++
			}
		}
	}
	if held == 0 {
		return nil
	}
	return fmt.Errorf("%s held, and %w was given", schemas.Count(held, "item"), errHeld)
}

// formerlyHeld streams the items that a signal for every hold was about, most urgent first.
func formerlyHeld(ctx context.Context, a *app.App, concerned map[schemas.SourceName][]schemas.Item) iter.Seq2[worklist.Entry, error] {
	return func(yield func(worklist.Entry, error) bool) {
		for _, name := range slices.Sorted(maps.Keys(concerned)) {
			items := ledger.Distinct(concerned[name])
			if len(items) == 0 {
				continue
			}
			for e, err := range a.Worklist.List(ctx, ledger.Filter{Source: name}) {
				if _, was := slices.BinarySearchFunc(items, e.Item, schemas.Item.Compare); (was || err != nil) && !yield(e, err) {
					return
				}
			}
		}
	}
}

func (c *cli) writeNamed(ctx context.Context, a *app.App, names []schemas.SourceName, concerned map[schemas.SourceName][]schemas.Item) error {
	var entries, tracked []worklist.Entry
	for _, name := range names {
		for _, item := range concerned[name] {
			e, err := a.Worklist.FindOne(ctx, worklist.Name{Source: name, SKU: item.SKU, Location: &item.Location})
			if err != nil {
				return err
			}
			if entries = append(entries, e); e.Dropped {
				c.say("%s is not tracked: source %s does not have it. %s", e.Item, e.Source, e.Detail)
				continue
			}
			if tracked = append(tracked, e); e.Outcome() == schemas.Hold && !e.Listed {
				c.say("It is not known whether source %s has %s, so it is held and will be read again. If the SKU is a mistake, replenish forget drops it.", e.Source, e.Item)
			}
		}
	}
	return c.writeEntries(ctx, a, each(entries), func(t terminal.Printer) error {
		if len(tracked) == 0 {
			return nil
		}
		return t.Table(tracked, len(tracked))
	})
}

// sortBySource gives each item to the sources that know its SKU. With no items, it names them all.
func (c *cli) sortBySource(ctx context.Context, a *app.App, items []schemas.Item) (map[schemas.SourceName][]schemas.Item, error) {
	names, err := []schemas.SourceName{c.sourceName()}, error(nil)
	if c.source == "" {
		names, err = a.SourceNames(ctx)
	} else {
		_, err = a.Ledger.Settings(ctx, c.sourceName())
	}
	if err != nil || len(names) == 0 {
		return nil, cmp.Or(err, usagef("there is no source yet; start with: replenish run FILE"))
	}
	bySource := map[schemas.SourceName][]schemas.Item{}
	if len(names) == 1 || len(items) == 0 {
		for _, name := range names {
			bySource[name] = items
		}
		return bySource, nil
	}
	for _, item := range items {
		known, err := a.Worklist.Find(ctx, worklist.Name{SKU: item.SKU})
		if err != nil {
			return nil, fmt.Errorf("%w. If it is new, say whose it is with --source", err)
		}
		for _, e := range known {
			bySource[e.Source] = append(bySource[e.Source], item)
		}
	}
	return bySource, nil
}
