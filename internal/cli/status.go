package cli

import (
	"context"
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
		Short:   "Show each source's last and next run, and its holds by cause",
		Example: "  replenish status",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if err := c.chooseFormat(table, jsonLines); err != nil {
				return err
			}
			ctx := command.Context()
			return c.withApp(ctx, c.useIfConfigured(), func(a *app.App) error {
				statuses, err := present.Statuses(ctx, a.Worklist, a.Config)
				if err != nil {
					return err
				}
				statuses = slices.DeleteFunc(statuses, func(s present.SourceStatus) bool { return c.source != "" && s.Source != c.sourceName() })
				paused := c.pausedSources(ctx, a)
				for i := range statuses {
					statuses[i].Paused = paused[statuses[i].Source]
				}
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

// pausedSources asks Temporal, if it is up. status itself starts nothing.
func (c *cli) pausedSources(ctx context.Context, a *app.App) map[schemas.SourceName]bool {
	if len(a.Config.Schedules) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	paused, err := connect.Paused(ctx, a.Dir)
	if err != nil {
		c.say("No scheduled run will happen: %s.", err)
	}
	return paused
}
