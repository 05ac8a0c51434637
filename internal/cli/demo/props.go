package demo

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/replenish/replenish/internal/server/listen"
	"github.com/replenish/replenish/internal/server/stockmcp"
	"github.com/replenish/replenish/internal/stockfile"
	"github.com/replenish/replenish/internal/version"
	"github.com/replenish/replenish/schemas"
)

const sku schemas.SKU = "SKU-DEMO-17"

// props are the outside world of the reference example, on one loopback port: our inventory server,
// the same with its evidence lookup switched off, and a model with one scripted answer.
type props struct {
	url     string
	file    string
	current atomic.Pointer[stockmcp.Stock]
	stop    context.CancelFunc
}

func startProps(ctx context.Context, dir string) (*props, error) {
	endpoint, err := listen.On("127.0.0.1:0", "")
	if err != nil {
		return nil, err
	}
	p := &props{url: endpoint.URL(), file: filepath.Join(dir, "reference.csv")}
	current := func(context.Context) (*stockmcp.Stock, error) { return p.current.Load(), nil }
	broken := stockmcp.NewServer(version.String(), current)
	broken.AddReceivingMiddleware(switchOffLookup)

	routes := http.NewServeMux()
	routes.Handle("/mcp", stockmcp.NewServer(version.String(), current).Handler())
	routes.Handle("/lookup-down", broken.Handler())
	routes.HandleFunc("POST /v1/chat/completions", citeAnotherItem)
	ctx, p.stop = context.WithCancel(context.WithoutCancel(ctx))
	go func() { _ = endpoint.Serve(ctx, routes) }()
	return p, nil
}

// stock gives the inventory system a new revision of its records.
func (p *props) stock(units int, age time.Duration, revision string) error {
	asOf := time.Now().Add(-age).UTC().Format(time.RFC3339)
	rows := fmt.Sprintf("sku,stock_units,as_of,evidence_id\n%s,%d,%s,DEMO-STOCK-%s\nSKU-DEMO-99,4,%[3]s,DEMO-OTHER-ITEM-%[4]s\n", sku, units, asOf, revision)
	if err := os.WriteFile(p.file, []byte(rows), 0o600); err != nil {
		return err
	}
	table, err := stockfile.Read(context.Background(), p.file, stockfile.Options{})
	p.current.Store(&stockmcp.Stock{Table: table, Source: reference})
	return err
}

func switchOffLookup(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		if call, ok := request.(*mcp.CallToolRequest); ok && call.Params.Name == stockmcp.GetEvidence {
			return &mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: "the evidence store is offline"}}}, nil
		}
		return next(ctx, method, request)
	}
}

// citeAnotherItem answers with a recommendation that fits its schema and is right in all but its evidence.
func citeAnotherItem(w http.ResponseWriter, _ *http.Request) {
	answer, _ := json.Marshal(schemas.Recommendation{
		Item: schemas.Item{SKU: sku}, EvidenceID: "DEMO-OTHER-ITEM-r2", Decision: schemas.AdvisePrepare, Quantity: "6",
		Reason: "Scripted for the demo: 4 units is below the reorder point of 10.",
	})
	w.Header().Set("Content-Type", "application/json")
	_, _ = fmt.Fprintf(w, `{"model":"scripted-stand-in","choices":[{"finish_reason":"stop","message":{"role":"assistant","content":%q}}]}`, answer)
}
