// Package mcptool is how our MCP servers offer tools.
package mcptool

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"runtime/debug"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/replenish/replenish/schemas"
)

// Tool is a tool with both its schemas. It only reads, unless it has other annotations.
type Tool struct {
	Name, Title, Description string
	Input, Output            json.RawMessage
	Annotations              *mcp.ToolAnnotations
	// StructuredOnly leaves out the text copy of a result.
	StructuredOnly bool
	// Answer gets arguments that fit Input, and returns the structured result. The caller reads its error.
	Answer func(ctx context.Context, arguments map[string]any) ([]byte, error)
}

// Add uses the SDK's raw form, because its typed one passes numbers through float64.
func Add(server *mcp.Server, t Tool) {
	input, err := schemas.Compile("the input schema of "+t.Name, t.Input)
	if err != nil {
		panic(err) // It is a constant.
	}
	if t.Annotations == nil {
		t.Annotations = &mcp.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true, DestructiveHint: new(false), OpenWorldHint: new(false)}
	}
	tool := &mcp.Tool{Name: t.Name, Title: t.Title, Description: t.Description, InputSchema: t.Input, Annotations: t.Annotations}
	if t.Output != nil {
		tool.OutputSchema = t.Output
	}
	server.AddTool(tool, func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		encoded, err := t.call(ctx, input, request.Params.Arguments)
		if err != nil {
			return &mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: err.Error()}}}, nil //nolint:nilerr // a tool's error is a result
		}
		if t.StructuredOnly {
			return &mcp.CallToolResult{StructuredContent: json.RawMessage(encoded)}, nil
		}
		return Result(encoded), nil
	})
}

func (t Tool) call(ctx context.Context, input *schemas.Schema, raw json.RawMessage) ([]byte, error) {
	if len(raw) == 0 || string(raw) == "null" {
		raw = json.RawMessage("{}")
	}
	value, err := schemas.Parse(raw)
	if err == nil {
		err = input.Validate(value)
	}
	if err != nil {
		return nil, fmt.Errorf("change the arguments: %w", err)
	}
	arguments, _ := value.(map[string]any)
	return t.Answer(ctx, arguments)
}

// Result adds the text copy, for clients that read no structured content.
func Result(encoded json.RawMessage) *mcp.CallToolResult {
	return &mcp.CallToolResult{StructuredContent: encoded, Content: []mcp.Content{&mcp.TextContent{Text: string(encoded)}}}
}

// Handler serves streamable HTTP. It keeps no sessions, which edition 2026-07-28 requires; the older
// editions can then call tools but have no stream on which to hear of changes.
func Handler(server *mcp.Server, maxRequestBytes int64) http.Handler {
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{
		Stateless: true, MaxRequestBodyBytes: maxRequestBytes, PropagateRequestCancellation: true,
	})
	return http.NewCrossOriginProtection().Handler(handler)
}

// Recovering keeps a panic to its own request. The SDK runs handlers on goroutines of its own, where
// a panic would end the process whatever the HTTP server does.
func Recovering(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (result mcp.Result, err error) {
		defer func() {
			if cause := recover(); cause != nil {
				slog.ErrorContext(ctx, "an MCP request panicked", "method", method, "cause", fmt.Sprint(cause), "stack", string(debug.Stack()))
				result, err = nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: "the server failed; its log says why"}
			}
		}()
		return next(ctx, method, request)
	}
}
