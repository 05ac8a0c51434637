// Package tracing sends OpenTelemetry traces of workflows and activities to a collector, if the
// standard OTEL_* variables name one.
package tracing

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/resource"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
	"go.opentelemetry.io/otel/trace/noop"
	"go.temporal.io/sdk/contrib/opentelemetry"
	"go.temporal.io/sdk/interceptor"

	"github.com/replenish/replenish/internal/version"
)

// flushPatience is the longest that a collector can keep a command from ending.
const flushPatience = 3 * time.Second

// Start returns the interceptors for a Temporal client, which its workers take over, and a function
// that sends the last spans. With tracing off there are none, and nothing is started.
func Start(ctx context.Context, log *slog.Logger) (_ []interceptor.ClientInterceptor, flush func()) {
	exporter, err := exporterFromEnvironment(ctx)
	if err != nil {
		log.ErrorContext(ctx, "no traces will be sent", "error", err)
	}
	if err != nil || exporter == nil {
		return nil, func() {}
	}
	// What the environment says of the service comes last, and so wins. Any part that it gets wrong is left out.
	service, _ := resource.New(ctx, resource.WithAttributes(attribute.String("service.name", "replenish"), attribute.String("service.version", version.String())),
		resource.WithTelemetrySDK(), resource.WithFromEnv())
	provider := sdk.NewTracerProvider(sdk.WithBatcher(&reporting{SpanExporter: exporter, log: log}), sdk.WithResource(service))
	tracer, _ := opentelemetry.NewTracingInterceptor(opentelemetry.TracerOptions{ // it never fails
		Tracer: provider.Tracer("temporal-sdk-go"), SpanStarter: startSpan, AllowInvalidParentSpans: true,
	})
	return []interceptor.ClientInterceptor{tracer}, func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), flushPatience)
		defer cancel()
		_ = provider.Shutdown(ctx) // spans that are lost are no reason to fail
	}
}

func exporterFromEnvironment(ctx context.Context) (sdk.SpanExporter, error) {
	otlp := func(name string) string {
		return cmp.Or(os.Getenv("OTEL_EXPORTER_OTLP_TRACES_"+name), os.Getenv("OTEL_EXPORTER_OTLP_"+name))
	}
	kind := strings.ToLower(os.Getenv("OTEL_TRACES_EXPORTER"))
	switch protocol := cmp.Or(otlp("PROTOCOL"), "http/protobuf"); {
	case strings.EqualFold(os.Getenv("OTEL_SDK_DISABLED"), "true"), kind == "none", kind == "" && otlp("ENDPOINT") == "":
		return nil, nil
	case kind != "" && !slices.Contains(strings.Split(kind, ","), "otlp"):
		return nil, fmt.Errorf("OTEL_TRACES_EXPORTER is %q; give otlp or none", kind)
	case protocol == "http/protobuf":
		return otlptracehttp.New(ctx)
	case protocol == "grpc":
		return otlptracegrpc.New(ctx)
	default:
		return nil, fmt.Errorf("the OTLP protocol is %q; set OTEL_EXPORTER_OTLP_PROTOCOL to http/protobuf or grpc", protocol)
	}
}

// untraced are the spans that would tie a year of work into one trace, as the parent of every scheduled run
// or every signal, and the look that each parked workflow gets once a minute.
var untraced = []string{"CreateSchedule:", "StartWorkflow:Intake", "RunWorkflow:Intake", "StartWorkflow:Replenish"}

func startSpan(ctx context.Context, tracer trace.Tracer, name string, options ...trace.SpanStartOption) trace.Span {
	if slices.ContainsFunc(untraced, func(start string) bool { return strings.HasPrefix(name, start) }) {
		return noop.Span{}
	}
	_, span := tracer.Start(ctx, name, options...)
	return span
}

// reporting logs a collector's outage once. OpenTelemetry's own handler of errors is global, and
// the embedded server takes it over.
type reporting struct {
	sdk.SpanExporter
	log     *slog.Logger
	failing atomic.Bool
}

func (r *reporting) ExportSpans(ctx context.Context, spans []sdk.ReadOnlySpan) error {
	err := r.SpanExporter.ExportSpans(ctx, spans)
	if was := r.failing.Swap(err != nil); err != nil && !was {
		cause, _, _ := strings.Cut(err.Error(), " (body:") // which may echo a header
		r.log.WarnContext(ctx, "the collector is not taking traces", "error", cause)
	} else if err == nil && was {
		r.log.InfoContext(ctx, "the collector is taking traces again")
	}
	return nil
}
