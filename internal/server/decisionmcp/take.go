package decisionmcp

import (
	"context"
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/server/exchange"
	"github.com/replenish/replenish/internal/server/mcptool"
	"github.com/replenish/replenish/schemas"
)

type taken struct {
	Take     schemas.Take `json:"take"`
	Repeated bool         `json:"repeated" jsonschema:"An earlier call with the same arguments made this take. Nothing more was recorded."`
}

func (s *Server) addTake() {
	add(s, mcptool.Tool{
		Name: "record_take", Title: "Record that a recommendation has been ordered",
		Description: "Records that an item has been ordered, so that it leaves the list to order. It places no order: call it only when the user says that they have ordered, or are about to. " +
			"A recommendation can be taken once.",
		Annotations: &mcp.ToolAnnotations{IdempotentHint: true, DestructiveHint: new(false), OpenWorldHint: new(false)},
		Input: object([]string{"recommendation_id"},
			`"recommendation_id": {"type": "string", "pattern": "^r[0-9a-z-]{1,40}$", "description": "From list_to_order or explain_item."}`,
			`"quantity": {"type": "number", "exclusiveMinimum": 0, "description": "What was ordered. By default, what is left to order now."}`,
			`"due": {"type": "string", "pattern": "^[0-9]{4}-[0-9]{2}-[0-9]{2}$", "description": "When it should arrive, such as 2026-01-31. By default, after the lead time."}`,
			text("ref", exchange.MaxRemark, "The order's reference."),
			text("who", exchange.MaxRemark, "The person who ordered."),
		),
	}, s.take)
}

// take is its own idempotency key: a recommendation is taken once, so the same arguments are the same request.
func (s *Server) take(ctx context.Context, in schemas.TakeRequest) (out taken, err error) {
	asked, err := json.Marshal(in)
	if err == nil {
		out.Take, out.Repeated, err = s.exchange.Take(ctx, in, ledger.RequestKey("mcp/"+schemas.DigestOf(asked)), "an assistant")
	}
	return out, err
}
