package cli

import (
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/replenish/replenish/internal/app"
	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/temporal/connect"
	"github.com/replenish/replenish/schemas"
)

func (c *cli) status() *cobra.Command {
	return &cobra.Command{
		Use:     "status",
		Short:   "Show what is wrong with each source, its last and next run, and its holds",
		Example: "  replenish status",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if err := c.chooseFormat(table, jsonLines); err != nil {
				return err
			}
			ctx := command.Context()
			return c.withApp(ctx, c.useIfConfigured(), func(a *app.App) error {
				if err := c.lookAround(ctx, a); err != nil {
					return err
				}
				statuses, err := present.Statuses(ctx, a.Worklist, a.Config)
				if err != nil {
					return err
				}
				statuses = slices.DeleteFunc(statuses, func(s present.SourceStatus) bool { return c.source != "" && s.Source != c.sourceName() })
				return c.write(ctx, a, func(out io.Writer) error {
					if c.format == table {
						return c.terminal(out).Status(statuses)
					}
					for _, status := range statuses {
						if err := schemas.NewEncoder(out).Encode(status); err != nil {
							return err
						}
					}
					return nil
				})
			})
		},
	}
}

// lookAround finds out what serve would have: from Temporal, if that is up, or else from the files. It starts nothing.
func (c *cli) lookAround(ctx context.Context, a *app.App) error {
	limited, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	asked := connect.Observe(limited, a)
	if asked != nil && len(a.Config.Schedules) > 0 {
		c.say("No scheduled run will happen: %s.", asked)
	}
	// A shared ledger may be read from a machine that does not have the files.
	if !errors.Is(asked, connect.ErrNotServed) || a.Config.Ledger != "" {
		return nil
	}
	sources, err := a.Ledger.Sources(ctx)
	for i := 0; i < len(sources) && err == nil; i++ {
		err = a.Health.LookAtFiles(ctx, sources[i].Settings)
	}
	return err
}
