package stockmcp

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/replenish/replenish/internal/server/mcptool"
)

// NewPrivate serves one version of a file to our own client, which validates each record itself and is
// given the stock's stamp. So a page has no text copy, and no time or evidence ID that the client can
// work out: it is the same bytes for as long as its rows are.
func NewPrivate(version string, stock *Stock) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: Name, Version: version}, nil)
	server.AddReceivingMiddleware(mcptool.Recovering)
	mcptool.Add(server, mcptool.Tool{
		Name: ListStock, Input: []byte(listStockInput), StructuredOnly: true,
		Answer: func(_ context.Context, args map[string]any) ([]byte, error) { return listWith(&encoder{}, stock, args) },
	})
	return server
}
