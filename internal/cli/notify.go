package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/replenish/replenish/internal/app"
	"github.com/replenish/replenish/internal/report"
	"github.com/replenish/replenish/internal/session"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

func (c *cli) notify() *cobra.Command {
	var location string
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
			return c.withApp(command.Context(), c.useIfConfigured(), func(a *app.App) error { return c.notifySources(command.Context(), a, items) })
		},
	}
	command.Flags().StringVar(&location, "location", "", "only this `LOCATION` (default: every location of each SKU)")
	return command
}

// useIfConfigured lets a configured source be asked about before its first run.
func (c *cli) useIfConfigured() ledgerUse {
	loaded, err := c.loadConfig()
	return err == nil && len(loaded.Sources) > 0
}

func (c *cli) notifySources(ctx context.Context, a *app.App, items []schemas.Item) error {
	if err := a.SaveSources(ctx); err != nil {
		return err
	}
	bySource, err := c.sortBySource(ctx, a, items)
	if err != nil {
		return err
	}
	names := slices.Sorted(maps.Keys(bySource))
	return c.withSession(ctx, a, func(ctx context.Context, s *session.Session) error {
		var entries []worklist.Entry
		for _, name := range names {
			decided, err := a.Notify(ctx, s, name, bySource[name])
			if err != nil {
				return err
			}
			entries = append(entries, decided...)
		}
		for _, e := range entries {
			if e.Dropped {
				c.say("%s is not tracked: source %s does not have it. %s", e.Item, e.Source, e.Detail)
			}
		}
		if len(entries) == 0 {
			c.say("Nothing was held. To check a settled item again, name its SKU.")
		}
		return c.writeEntries(ctx, a, each(entries), func(t report.Terminal) error {
			if len(items) == 0 {
				return summaries(ctx, a, t, names)
			}
			tracked := slices.DeleteFunc(entries, func(e worklist.Entry) bool { return e.Dropped })
			if len(tracked) == 0 {
				return nil
			}
			return t.Table(tracked, len(tracked))
		})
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
