// Package learn keeps what is learned from a source's sales and purchase orders: the histories, the
// forecasts fitted to them, and how suppliers keep their dates. It gives the first stage each item's share.
package learn

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/demand"
	"github.com/replenish/replenish/internal/stages/read"
	"github.com/replenish/replenish/schemas"
)

// Learner does the work of the Fit workflow. It is safe for concurrent use.
type Learner struct {
	*read.Reader

	orders  read.Shared[schemas.Fingerprint, *Orders]
	sources sync.Map
}

// kept is what one process remembers of a source.
type kept struct {
	mu     sync.Mutex
	orders *Orders
	shards shards

	catalogue atomic.Pointer[keptCatalogue]
}

func (l *Learner) kept(name schemas.SourceName) *kept {
	k, _ := l.sources.LoadOrStore(name, &kept{})
	return k.(*kept)
}

// DayOf is the day of a time where the source is.
func DayOf(t time.Time, s config.Settings) schemas.Date { return schemas.DateOf(t.In(zoneOf(s))) }

// Local is a time as it is told where the source is.
func Local(t time.Time, s config.Settings) time.Time { return t.In(zoneOf(s)) }

func zoneOf(s config.Settings) *time.Location {
	if zone, err := time.LoadLocation(s.Source.TimeZone); err == nil && s.Source.TimeZone != "" {
		return zone
	}
	return time.Local
}

// fingerprint names plain data.
func fingerprint[A, B any](a A, b B) schemas.Fingerprint {
	first, _ := json.Marshal(a)
	second, _ := json.Marshal(b)
	return schemas.Fingerprint(schemas.DigestOf(append(first, second...))[:16])
}

// readFile reads sales or orders as the file shows itself to be written. The command's --encoding,
// --decimal and --date-order may be meant for another file, so they count only if that is not enough.
func readFile[T any](ctx context.Context, in config.Input, fallback config.FileFormat, memory config.Memory,
	read func(context.Context, string, demand.Options) (T, error),
) (T, error) {
	got, err := read(ctx, in.File, demand.Options{FileFormat: in.FileFormat, Memory: config.Memory{Columns: memory.Columns}})
	if err == nil || ctx.Err() != nil || fallback.Encoding+fallback.Decimal+fallback.DateOrder == "" {
		return got, err
	}
	return read(ctx, in.File, demand.Options{FileFormat: in.Over(fallback), Memory: memory})
}

func mistake(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	return config.InputError{Err: err}
}

func mistakef(format string, args ...any) error {
	return config.InputError{Err: fmt.Errorf(format, args...)}
}

func unsettled(setting config.Setting, advice, format string, args ...any) error {
	return config.InputError{Err: &config.Unsettled{Setting: setting, Doubt: fmt.Sprintf(format, args...), Advice: advice}}
}
