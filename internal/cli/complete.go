package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/replenish/replenish/internal/app"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/schemas"
)

// A completion that fails offers nothing; a shell has nowhere to show the error.

func (c *cli) completeSources(command *cobra.Command, _ []string, _ string) (names []string, _ cobra.ShellCompDirective) {
	c.source = ""
	_ = c.withApp(command.Context(), existing, func(a *app.App) error {
		found, err := a.SourceNames(command.Context())
		for _, name := range found {
			names = append(names, string(name))
		}
		return err
	})
	return names, cobra.ShellCompDirectiveNoFileComp
}

func (c *cli) completeSKUs(command *cobra.Command, _ []string, typed string) (skus []string, _ cobra.ShellCompDirective) {
	_ = c.withApp(command.Context(), existing, func(a *app.App) error {
		entries, err := ledger.Collect(a.Worklist.List(command.Context(), ledger.Filter{Source: c.sourceName(), Search: typed, Limit: 200}))
		for _, e := range entries {
			if sku := string(e.SKU); completes(typed, sku) {
				skus = append(skus, sku)
			}
		}
		return err
	})
	return skus, cobra.ShellCompDirectiveNoFileComp
}

func (c *cli) completeSuppliers(command *cobra.Command, _ []string, typed string) (names []string, _ cobra.ShellCompDirective) {
	_ = c.withApp(command.Context(), existing, func(a *app.App) error {
		found, err := a.Ledger.Suppliers(command.Context(), 200)
		names = slices.DeleteFunc(found, func(name string) bool { return !completes(typed, name) })
		return err
	})
	return names, cobra.ShellCompDirectiveNoFileComp
}

// completes offers only plain text, since some shells expand what they are offered.
func completes(typed, text string) bool {
	return strings.HasPrefix(text, typed) && text == schemas.Printable(text) && !strings.ContainsAny(text, "$`\\\"'!;&|<>(){}*?[]~")
}
