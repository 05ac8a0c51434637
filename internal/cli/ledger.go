package cli

import (
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/replenish/replenish/internal/app"
	"github.com/replenish/replenish/internal/ledger/verify"
	"github.com/replenish/replenish/schemas"
)

// differencesShown bounds a table of differences. JSON has them all.
const differencesShown = 50

func (c *cli) verify() *cobra.Command {
	var since time.Time
	command := &cobra.Command{
		Use:     "verify",
		Short:   "Recompute every stored decision from its retained evidence",
		Long:    "Reads the retained replies and policy files again, and recomputes each decision from them.\nExits with 1 on any difference.",
		Example: "  replenish verify\n  replenish verify --since 7d",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if err := c.chooseFormat(table, jsonLines); err != nil {
				return err
			}
			ctx := command.Context()
			return c.withApp(ctx, existing, func(a *app.App) error {
				checked, differences := 0, 0
				err := c.write(ctx, a, func(out io.Writer) (err error) {
					// A failed write shows when out is flushed.
					checked, err = verify.Since(ctx, a.Ledger, since, func(d verify.Difference) {
						if differences++; c.format == jsonLines {
							_ = schemas.NewEncoder(out).Encode(d)
						} else if differences <= differencesShown {
							_, _ = fmt.Fprintf(out, "%s %s: %s\n", d.Decision, schemas.Printable(d.Item), d.What)
						}
					})
					if err == nil && differences == 0 && c.format == table {
						_, err = fmt.Fprintf(out, "%s recomputed from the retained evidence, with no difference.\n", schemas.Count(checked, "decision"))
					}
					return err
				})
				if err == nil && differences > 0 {
					return fmt.Errorf("%s found in %s", schemas.Count(differences, "difference"), schemas.Count(checked, "decision"))
				}
				return err
			})
		},
	}
	command.Flags().Var(moment(&since, ago), "since", "only the decisions from a date, or from a length of time ago such as 7d")
	return command
}

func (c *cli) prune() *cobra.Command {
	var (
		before time.Time
		dryRun bool
	)
	command := &cobra.Command{
		Use:   "prune --before DATE",
		Short: "Delete superseded decisions",
		Long:  "Deletes superseded decisions of every source, the evidence that only they rest on, and the changes\nthat other systems follow. Current and taken decisions stay.",
		Example: `  replenish prune --before 2026-07-01 --dry-run
  replenish prune --before 90d`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if c.source != "" {
				return usagef("prune works on the whole ledger, so it takes no --source")
			}
			if err := c.chooseFormat(table, jsonLines); err != nil {
				return err
			}
			return c.withApp(command.Context(), existing, func(a *app.App) error {
				pruned, err := a.Ledger.Prune(command.Context(), before, time.Now(), dryRun)
				if err != nil {
					return err
				}
				verb := "Deleted"
				if dryRun {
					verb = "Would delete"
				}
				return c.write(command.Context(), a, func(out io.Writer) error {
					if c.format == jsonLines {
						return schemas.NewEncoder(out).Encode(struct {
							Pruned int       `json:"pruned"`
							Before time.Time `json:"before"`
							DryRun bool      `json:"dry_run"`
						}{pruned, before, dryRun})
					}
					_, err := fmt.Fprintf(out, "%s %s from before %s.\n", verb, schemas.Count(pruned, "superseded decision"), before.Format("2006-01-02 15:04 MST"))
					return err
				})
			})
		},
	}
	command.Flags().Var(moment(&before, ago), "before", "a date, or a length of time ago such as 90d")
	command.Flags().BoolVar(&dryRun, "dry-run", false, "only count")
	_ = command.MarkFlagRequired("before")
	return command
}
