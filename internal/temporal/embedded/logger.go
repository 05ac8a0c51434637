package embedded

import (
	"context"
	"fmt"
	"log/slog"
	"os"

	"go.temporal.io/server/common/log/tag"
)

// logger passes the server's warnings and errors on at debug level. It logs plenty of both while
// all is well, and what matters to a user also comes back as the error of a call.
type logger struct{ log *slog.Logger }

func (logger) Debug(string, ...tag.Tag) {}
func (logger) Info(string, ...tag.Tag)  {}

func (l logger) Warn(message string, tags ...tag.Tag)   { l.Error(message, tags...) }
func (l logger) DPanic(message string, tags ...tag.Tag) { l.Error(message, tags...) }
func (l logger) Panic(message string, tags ...tag.Tag)  { l.Fatal(message, tags...) }

func (l logger) Error(message string, tags ...tag.Tag) {
	if l.log.Enabled(context.Background(), slog.LevelDebug) {
		l.log.LogAttrs(context.Background(), slog.LevelDebug, "temporal: "+message, attributes(tags)...)
	}
}

// Fatal must not return. Everything is on disk, so the next start carries on.
func (l logger) Fatal(message string, tags ...tag.Tag) {
	fmt.Fprintln(os.Stderr, "replenish: the embedded Temporal server stopped:", message, attributes(tags))
	os.Exit(1)
}

func attributes(tags []tag.Tag) []slog.Attr {
	attrs := make([]slog.Attr, len(tags))
	for i, t := range tags {
		attrs[i] = slog.Any(t.Key(), t.Value())
	}
	return attrs
}
