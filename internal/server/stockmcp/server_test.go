package stockmcp

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/stockfile"
	"github.com/replenish/replenish/internal/table"
	"github.com/replenish/replenish/schemas"
)

const sample = "SKU,Location,Qty\n007,North,9.99999999999999999\nB,North,0\nB,South,\nC,South,5\n"

var noon = time.Date(2026, 10, 12, 12, 0, 0, 0, time.UTC)

func stockOf(t testing.TB, text string) *Stock {
	t.Helper()
	path := filepath.Join(t.TempDir(), "stock.csv")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	require.NoError(t, os.Chtimes(path, time.Time{}, time.Unix(1e9, 0)))
	table, err := stockfile.Read(t.Context(), path, stockfile.Options{})
	require.NoError(t, err)
	return &Stock{Table: table, Stamp: Stamp{AsOf: noon, From: schemas.TimeFromUser}, Source: "test"}
}

// fixture is a server, and a client that holds each result to its tool's declared schema.
type fixture struct {
	t       testing.TB
	stock   atomic.Pointer[Stock]
	server  *Server
	session *mcp.ClientSession
	outputs map[string]*schemas.Schema
	updates chan string
}

func newFixture(t testing.TB, text string) *fixture {
	f := &fixture{t: t, outputs: map[string]*schemas.Schema{}, updates: make(chan string, 1000)}
	f.stock.Store(stockOf(t, text))
	f.server = NewServer("test", func(context.Context) (*Stock, error) { return f.stock.Load(), nil })
	return f
}

func serve(t testing.TB, text string) *fixture { return newFixture(t, text).inProcess("") }

func (f *fixture) inProcess(edition string) *fixture {
	near, far := mcp.NewInMemoryTransports()
	_, err := f.server.Connect(f.t.Context(), far, nil)
	require.NoError(f.t, err)
	return f.connect(near, edition)
}

func (f *fixture) overHTTP(edition string) *fixture {
	web := httptest.NewServer(f.server.Handler())
	f.t.Cleanup(web.Close)
	return f.connect(&mcp.StreamableClientTransport{Endpoint: web.URL}, edition)
}

func (f *fixture) connect(transport mcp.Transport, edition string) *fixture {
	client := mcp.NewClient(&mcp.Implementation{Name: "test"}, &mcp.ClientOptions{
		ResourceUpdatedHandler: func(_ context.Context, r *mcp.ResourceUpdatedNotificationRequest) { f.updates <- r.Params.URI },
	})
	var err error
	f.session, err = client.Connect(f.t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: edition})
	require.NoError(f.t, err)
	f.t.Cleanup(func() { _ = f.session.Close() })
	for tool, err := range f.session.Tools(f.t.Context(), nil) {
		require.NoError(f.t, err)
		require.True(f.t, tool.Annotations.ReadOnlyHint)
		text, err := json.Marshal(tool.OutputSchema)
		require.NoError(f.t, err)
		f.outputs[tool.Name], err = schemas.Compile(tool.Name, text)
		require.NoError(f.t, err)
	}
	return f
}

// call returns the text of a result, or of a tool error as an error.
func (f *fixture) call(tool, args string) (string, error) {
	f.t.Helper()
	result, err := f.session.CallTool(f.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(args)})
	require.NoError(f.t, err)
	text := result.Content[0].(*mcp.TextContent).Text
	if result.IsError {
		require.Nil(f.t, result.StructuredContent)
		return "", errors.New(text)
	}
	value, err := schemas.Parse([]byte(text))
	require.NoError(f.t, err)
	require.NoError(f.t, f.outputs[tool].Validate(value))
	var copied any
	require.NoError(f.t, json.Unmarshal([]byte(text), &copied))
	require.Equal(f.t, copied, result.StructuredContent)
	return text, nil
}

func (f *fixture) record(tool, args string) (s schemas.Snapshot) {
	f.t.Helper()
	text, err := f.call(tool, args)
	require.NoError(f.t, err)
	require.NoError(f.t, json.Unmarshal([]byte(text), &s))
	return s
}

func TestEveryEditionOverHTTP(t *testing.T) {
	for _, edition := range config.Editions {
		f := newFixture(t, sample).overHTTP(edition)
		assert.Equal(t, edition, f.session.InitializeResult().ProtocolVersion)
		assert.EqualValues(t, "9.99999999999999999", f.record(GetStock, `{"sku": "007"}`).StockUnits)
	}
}

func TestErrorsSayWhatToChange(t *testing.T) {
	f := serve(t, sample)
	for _, c := range [][3]string{
		{GetStock, `{"sku": "7"}`, `there is no SKU "7"`},
		{GetStock, `{"sku": "B"}`, `is at "North", "South"; give one as location`},
		{GetStock, `{"sku": "C", "location": "North"}`, `its locations are "South"`},
		{GetStock, `{"sku": 7}`, "sku: got number, want string"},
		{GetStock, `{"SKU": "C"}`, "missing property 'sku'"},
		{GetEvidence, `{"evidence_id": "made-up"}`, "no record has the evidence_id"},
		{ListStock, `{"limit": 0}`, "limit: minimum"},
		{ListStock, `{"limit": 10001}`, "limit: maximum"},
		{ListStock, `{"items": [` + strings.Repeat(`{"sku": "C"},`, MaxPage) + `{"sku": "C"}]}`, "items: maxItems"},
		{ListStock, `{"only": "low"}`, "'out_of_stock'"},
		{ListStock, `{"cursor": "junk"}`, "not one that this server gave"},
		{ListStock, `{"cursor": "` + Cursor(f.stock.Load(), 5) + `"}`, "not one that this server gave"},
	} {
		_, err := f.call(c[0], c[1])
		assert.ErrorContains(t, err, c[2])
	}
}

func TestUndatedStockHasAProblem(t *testing.T) {
	f := serve(t, "SKU,Qty,Min\nA,1,5\nB,1,junk\n")
	f.stock.Store(&Stock{Table: f.stock.Load().Table})
	for _, sku := range []string{"A", "B"} {
		s := f.record(GetStock, `{"sku": "`+sku+`"}`)
		assert.Equal(t, schemas.SnapshotInvalid, s.Problem.Reason)
		assert.Contains(t, s.Problem.Detail, "--as-of")
		assert.EqualValues(t, 1e9, s.AsOf.Unix())
	}
}

func TestEvidenceOutlivesOneChange(t *testing.T) {
	f := serve(t, sample)
	first := f.record(GetStock, `{"sku": "C"}`)
	assert.Equal(t, first.DeriveEvidenceID("test"), first.EvidenceID)
	cite := `{"evidence_id": "` + string(first.EvidenceID) + `"}`
	assert.Equal(t, first, f.record(GetEvidence, cite))

	f.stock.Store(stockOf(t, "SKU,Qty\nC,6\n"))
	assert.Equal(t, first, f.record(GetEvidence, cite))
	f.stock.Store(stockOf(t, "SKU,Qty\nC,7\n"))
	_, err := f.call(GetEvidence, cite)
	assert.ErrorContains(t, err, "the file may have changed")
}

func TestAFilesOwnTimesAndIDs(t *testing.T) {
	const header = "sku,qty,as_of,evidence_id\n"
	f := serve(t, header+"A,1,2026-10-12T09:00:00Z,r1\nB,1,2026-10-12T09:00:00Z,r2\nC,1,2026-10-12T09:00:00Z,r2\n")
	s := f.record(GetEvidence, `{"evidence_id": "r1"}`)
	assert.Equal(t, []any{schemas.SKU("A"), noon.Add(-3 * time.Hour), schemas.TimeFromSource}, []any{s.SKU, s.AsOf, s.AsOfFrom})
	_, err := f.call(GetEvidence, `{"evidence_id": "r2"}`)
	assert.ErrorContains(t, err, "several items")

	f.stock.Store(stockOf(t, header+"A,2,2026-10-12T10:00:00Z,r1\n"))
	assert.EqualValues(t, "2", f.record(GetEvidence, `{"evidence_id": "r1"}`).StockUnits, "the current file speaks first")
}

func TestSubscribersHearOfChanges(t *testing.T) {
	for _, f := range []*fixture{
		newFixture(t, sample).inProcess("2025-11-25"), newFixture(t, sample).inProcess("2026-07-28"), newFixture(t, sample).overHTTP("2026-07-28"),
	} {
		require.NoError(t, f.session.Subscribe(t.Context(), &mcp.SubscribeParams{URI: ChangesURI}))
		// Subscribe may return before the server has the subscription.
		require.Eventually(t, func() bool { f.server.Changed(t.Context()); return len(f.updates) > 0 }, time.Minute, 10*time.Millisecond)
		assert.Equal(t, ChangesURI, <-f.updates)
		result, err := f.session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: ChangesURI})
		require.NoError(t, err)
		assert.Contains(t, result.Contents[0].Text, f.stock.Load().Table.Digest)
	}
}

func TestFailuresStayInTheirCall(t *testing.T) {
	f := newFixture(t, sample)
	var calls atomic.Int32
	f.server.current = func(context.Context) (*Stock, error) {
		switch calls.Add(1) {
		case 1:
			panic("broken")
		case 2:
			return nil, table.ErrUnsettled
		}
		return f.stock.Load(), nil
	}
	f.inProcess("")
	_, err := f.session.CallTool(t.Context(), &mcp.CallToolParams{Name: ListStock})
	assert.ErrorContains(t, err, "the server failed")
	_, err = f.call(ListStock, `{}`)
	assert.ErrorContains(t, err, "still being written")
	assert.EqualValues(t, "5", f.record(GetStock, `{"sku": "C"}`).StockUnits)
}

func TestHTTPGuards(t *testing.T) {
	web := httptest.NewServer(newFixture(t, sample).server.Handler())
	defer web.Close()
	const ping = `{"jsonrpc": "2.0", "id": 1, "method": "ping"}`
	for _, c := range []struct {
		origin, host, body string
		status             int
	}{
		{"", "", ping, http.StatusOK},
		{"https://shop.example", "", ping, http.StatusForbidden},
		{"", "shop.example", ping, http.StatusForbidden},
		{"", "", ping + strings.Repeat(" ", MaxRequestBytes+1-len(ping)), http.StatusRequestEntityTooLarge},
	} {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, web.URL, strings.NewReader(c.body))
		require.NoError(t, err)
		request.Host = c.host
		request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}, "Origin": {c.origin}}
		response, err := web.Client().Do(request)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		assert.Equal(t, c.status, response.StatusCode)
	}
}
