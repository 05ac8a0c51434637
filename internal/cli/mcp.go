package cli

import (
	"errors"
	"io"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/replenish/replenish/internal/app"
	"github.com/replenish/replenish/internal/server/decisionmcp"
	"github.com/replenish/replenish/internal/server/exchange"
	"github.com/replenish/replenish/internal/version"
)

func (c *cli) mcp() *cobra.Command {
	return &cobra.Command{
		Use:   "mcp",
		Short: "Serve the decisions to an assistant, over MCP",
		Long: `Serves list_to_order, explain_item, list_holds, list_to_chase and forecast_item on standard input and
output. They only read; mcp: {takes: true} in the configuration adds record_take. It decides nothing
itself, and needs no serve, which answers the same at /mcp.`,
		Example: "  replenish mcp --config /srv/stock/replenish.yaml --data /srv/stock/.replenish",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if c.source != "" {
				return usagef("mcp serves the whole ledger, so it takes no --source; each tool has a source argument")
			}
			ctx := command.Context()
			return c.withApp(ctx, existing, func(a *app.App) error {
				err := decisionmcp.NewServer(version.String(), exchange.New(a.Worklist, a.Config, a.Log)).Run(ctx, &mcp.StdioTransport{})
				if ctx.Err() != nil || errors.Is(err, io.EOF) {
					return nil //nolint:nilerr // being told to stop is how a server succeeds
				}
				return err
			})
		},
	}
}
