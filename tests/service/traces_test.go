package service

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	otlp "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/replenish/replenish/schemas"
	"github.com/replenish/replenish/tests/harness"
)

// collector takes OTLP traces over HTTP and gRPC.
type collector struct {
	otlp.UnimplementedTraceServiceServer
	http, grpc string

	mu       sync.Mutex
	services []string
	// traces has the names of each trace's spans.
	traces map[string][]string
}

func newCollector(t *testing.T) *collector {
	c := &collector{traces: map[string][]string{}}
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request otlp.ExportTraceServiceRequest
		if body, _ := io.ReadAll(r.Body); r.URL.Path != "/v1/traces" || proto.Unmarshal(body, &request) != nil {
			http.Error(w, "refused "+r.Header.Get("Authorization"), http.StatusBadRequest)
			return
		}
		_, _ = c.Export(r.Context(), &request)
	}))
	t.Cleanup(web.Close)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	rpc := grpc.NewServer()
	otlp.RegisterTraceServiceServer(rpc, c)
	go func() { _ = rpc.Serve(listener) }()
	t.Cleanup(rpc.Stop)
	c.http, c.grpc = web.URL, "http://"+listener.Addr().String()
	return c
}

func (c *collector) Export(_ context.Context, request *otlp.ExportTraceServiceRequest) (*otlp.ExportTraceServiceResponse, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, resource := range request.GetResourceSpans() {
		for _, attribute := range resource.GetResource().GetAttributes() {
			if name := attribute.GetValue().GetStringValue(); attribute.GetKey() == "service.name" && !slices.Contains(c.services, name) {
				c.services = append(c.services, name)
			}
		}
		for _, scope := range resource.GetScopeSpans() {
			for _, span := range scope.GetSpans() {
				c.traces[string(span.GetTraceId())] = append(c.traces[string(span.GetTraceId())], span.GetName())
			}
		}
	}
	return &otlp.ExportTraceServiceResponse{}, nil
}

// with returns the traces that have a span.
func (c *collector) with(span string) (traces [][]string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, names := range c.traces {
		if slices.Contains(names, span) {
			traces = append(traces, slices.Clone(names))
		}
	}
	return traces
}

func TestARunIsOneTrace(t *testing.T) {
	t.Parallel()
	f, erp, c := harness.NewFolder(t), harness.NewERP(t, map[string]string{"A": harness.Low}), newCollector(t)
	f.Write("replenish.yaml", erp.Config())
	plain := f.Env
	run := func(env ...string) string {
		f.Env = slices.Concat(plain, env)
		result := f.Call("run")
		require.Zero(t, result.Code, result.Stderr)
		return result.Stderr
	}

	run("OTEL_EXPORTER_OTLP_ENDPOINT="+c.http, "OTEL_SDK_DISABLED=true")
	require.Contains(t, run("OTEL_EXPORTER_OTLP_ENDPOINT="+c.http, "OTEL_TRACES_EXPORTER=zipkin"), "give otlp or none")
	require.Empty(t, c.with("RunWorkflow:Sweep"))

	run("OTEL_EXPORTER_OTLP_ENDPOINT="+c.http, "OTEL_TRACES_EXPORTER=otlp", "OTEL_EXPORTER_OTLP_TRACES_PROTOCOL=http/protobuf")
	traces := c.with("StartWorkflow:Sweep")
	require.Len(t, traces, 1)
	require.Subset(t, traces[0], []string{"RunWorkflow:Sweep", "RunActivity:BeginRun", "RunActivity:FetchSnapshot", "RunActivity:Decide", "RunActivity:EndRun"})
	require.Equal(t, []string{"replenish"}, c.services, "the embedded server sends none of its own")

	run("OTEL_EXPORTER_OTLP_ENDPOINT="+c.grpc, "OTEL_EXPORTER_OTLP_PROTOCOL=grpc", "OTEL_SERVICE_NAME=buying")
	require.Len(t, c.with("RunActivity:Decide"), 2)
	require.Equal(t, []string{"replenish", "buying"}, c.services)
}

func TestEachScheduledRunAndSignalHasATraceOfItsOwn(t *testing.T) {
	t.Parallel()
	f, erp, c := harness.NewFolder(t), harness.NewERP(t, map[string]string{"A": harness.Low}), newCollector(t)
	f.Write("replenish.yaml", erp.Config()+"schedules: [{source: erp, cron: '@every 2s'}]\n")
	f.Env = append(f.Env, "OTEL_EXPORTER_OTLP_ENDPOINT="+c.http, "OTEL_BSP_SCHEDULE_DELAY=100")
	s := f.Serve()
	s.Await("A", schemas.BelowReorderPoint)
	for n := 1; n <= 2; n++ {
		s.Webhook("erp", `{"items": [{"sku": "A"}]}`)
		s.Until("the signal had a trace", func() bool { return len(c.with("RunActivity:WakeHolders")) == n })
	}
	s.Until("two runs had traces", func() bool { return len(c.with("RunActivity:EndRun")) >= 2 })
}

func TestACollectorThatRefusesIsLoggedOnce(t *testing.T) {
	t.Parallel()
	f, erp, c := harness.NewFolder(t), harness.NewERP(t, map[string]string{"A": harness.Low}), newCollector(t)
	f.Write("replenish.yaml", erp.Config())
	f.Env = append(f.Env, "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT="+c.http+"/elsewhere", "OTEL_EXPORTER_OTLP_HEADERS=authorization=hush-hush", "OTEL_BSP_SCHEDULE_DELAY=100")
	s := f.Serve()
	f.OK("run")
	s.Says("the collector is not taking traces")
	f.OK("run")
	stopped := s.Interrupt()
	require.Zero(t, stopped.Code)
	require.NotContains(t, stopped.Stderr, "hush-hush")
	require.Len(t, slices.DeleteFunc(logOf(t, stopped.Stderr), func(l logLine) bool { return l.Level == "INFO" }), 1)
}
