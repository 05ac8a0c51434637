package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/server/stockmcp"
	"github.com/replenish/replenish/internal/stages/read"
	tables "github.com/replenish/replenish/internal/table"
	"github.com/replenish/replenish/internal/version"
	"github.com/replenish/replenish/schemas"
)

func (c *cli) inventory() *cobra.Command {
	var (
		o      runOptions
		listen string
	)
	command := &cobra.Command{
		Use:   "inventory FILE",
		Short: "Serve an export as an MCP server",
		Long: `Serves FILE through the read-only tools get_stock, list_stock and get_evidence, on standard input
and output or over HTTP. Subscribers of stock://changes hear when the file changes.`,
		Example: `  replenish inventory stock.csv --as-of saved
  replenish inventory stock.csv --as-of saved --listen 127.0.0.1:9000`,
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if err := o.complete(args); err != nil {
				return err
			}
			err := c.serveInventory(command.Context(), o.Flags, listen)
			if command.Context().Err() != nil || errors.Is(err, io.EOF) {
				return nil //nolint:nilerr // being told to stop is how a server succeeds
			}
			return err
		},
	}
	flags := command.Flags()
	flags.StringVar(&listen, "listen", "", "serve streamable HTTP at this `ADDRESS`; off loopback it needs "+tokenVariable)
	flags.StringVar(&o.AsOf, "as-of", "", "`WHEN` a file with no time column was counted: saved, now, or a time")
	formatFlags(flags, &o.FileFormat)
	return command
}

func (c *cli) serveInventory(ctx context.Context, flags config.Flags, listen string) error {
	sources := read.Open(config.Empty(), time.Now)
	defer func() { _ = sources.Close() }()
	settings, err := config.Empty().Resolve(cmp.Or(c.sourceName(), config.DefaultSource), flags)
	if err != nil {
		return usage(err)
	}
	first, err := sources.Export(ctx, settings)
	if err != nil {
		return usage(err)
	}
	if !first.Table.HasTime && flags.AsOf == "" {
		return usagef("the file does not say when its stock was counted. If that is whenever it is saved, type:\n  %s --as-of saved", c.commandLine())
	}
	settings.Flags.AsOfDigest = first.Table.Digest

	server := stockmcp.NewServer(version.String(), func(ctx context.Context) (*stockmcp.Stock, error) {
		export, err := sources.Export(ctx, settings)
		if err != nil {
			return nil, err
		}
		return export.Stock, nil
	})
	go tables.WatchFrom(ctx, flags.File, first.Table.Version, func(tables.Version) { server.Changed(ctx) })
	if listen == "" {
		return server.Run(ctx, &mcp.StdioTransport{})
	}
	endpoint, err := openEndpoint(listen)
	if err != nil {
		return err
	}
	routes := http.NewServeMux()
	routes.Handle("/", server.Handler())
	routes.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") })
	c.say("Serving %s at %s/mcp", schemas.Count(first.Table.Len(), "item"), endpoint.URL())
	return endpoint.Serve(ctx, routes)
}
