// Package stockmcp serves a stock file as an MCP server, with three read-only tools and a
// resource that announces changes.
package stockmcp

import (
	"context"
	"encoding/json"
	"net/http"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/replenish/replenish/internal/server/mcptool"
	"github.com/replenish/replenish/schemas"
)

// The names that clients use.
const (
	Name        = "replenish-inventory"
	GetStock    = "get_stock"
	ListStock   = "list_stock"
	GetEvidence = "get_evidence"
	ChangesURI  = "stock://changes"
)

// MaxRequestBytes bounds an HTTP request. It has room for MaxPage items with long keys.
const MaxRequestBytes = 8 << 20

// Server is the MCP server.
type Server struct {
	*mcp.Server
	current  func(context.Context) (*Stock, error)
	evidence evidence
}

// NewServer serves whatever current returns, which it asks once for each call. An error from
// current is shown to the caller as a tool error.
func NewServer(version string, current func(context.Context) (*Stock, error)) *Server {
	s := &Server{current: current}
	s.Server = mcp.NewServer(&mcp.Implementation{Name: Name, Title: "Stock from a file", Version: version}, &mcp.ServerOptions{
		Instructions: "Read-only stock records. A null stock_units is unknown, not zero. Do not rely on a record that has a problem. " +
			"Subscribe to " + ChangesURI + " to hear when the stock changes.",
		// There are no prompts, but the SDK answers prompts/list, and what is answered must be declared.
		Capabilities: &mcp.ServerCapabilities{
			Tools: &mcp.ToolCapabilities{}, Resources: &mcp.ResourceCapabilities{Subscribe: true}, Prompts: &mcp.PromptCapabilities{},
		},
		SubscribeHandler: func(_ context.Context, request *mcp.SubscribeRequest) error {
			if request.Params.URI != ChangesURI {
				return mcp.ResourceNotFoundError(request.Params.URI)
			}
			return nil
		},
		UnsubscribeHandler: func(context.Context, *mcp.UnsubscribeRequest) error { return nil },
	})
	s.AddReceivingMiddleware(mcptool.Recovering)
	s.addTools()
	s.AddResource(&mcp.Resource{
		URI: ChangesURI, Name: "changes", Title: "Stock changes", MIMEType: "application/json",
		Description: "The version of the file being served. An update is a prompt to read the stock again.",
	}, s.readChanges)
	return s
}

// Changed tells the subscribers of stock://changes to read the stock again.
func (s *Server) Changed(ctx context.Context) {
	// Delivery is best effort, and the SDK reports no failure.
	_ = s.ResourceUpdated(ctx, &mcp.ResourceUpdatedNotificationParams{URI: ChangesURI})
}

// Handler serves streamable HTTP, with no sessions.
func (s *Server) Handler() http.Handler { return mcptool.Handler(s.Server, MaxRequestBytes) }

func (s *Server) readChanges(ctx context.Context, _ *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
	stock, err := s.current(ctx)
	if err != nil {
		return nil, err
	}
	text, err := json.Marshal(struct {
		Digest   schemas.Digest `json:"digest"`
		Modified time.Time      `json:"modified"`
		Items    int            `json:"items"`
	}{stock.Table.Digest, stock.Table.Version.Modified, stock.Table.Len()})
	return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{URI: ChangesURI, MIMEType: "application/json", Text: string(text)}}}, err
}
