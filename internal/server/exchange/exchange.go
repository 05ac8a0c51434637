// Package exchange is what other systems may ask and do. The HTTP API and the MCP server are two
// faces of it, so they cannot disagree.
package exchange

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

// Exchange is safe for concurrent use.
type Exchange struct {
	Worklist *worklist.Worklist
	Config   *config.Config
	Log      *slog.Logger
	// Zone is the one that dates are read in.
	Zone *time.Location

	rankings rankings
	statuses atomic.Pointer[[]present.SourceStatus]
}

// New returns the exchange of a worklist, in the machine's time zone.
func New(w *worklist.Worklist, c *config.Config, log *slog.Logger) *Exchange {
	return &Exchange{Worklist: w, Config: c, Log: log, Zone: time.Local}
}

// Refuse returns an error whose words are meant for whoever asked.
func Refuse(code schemas.RefusalCode, format string, args ...any) error {
	return &schemas.Refusal{Code: code, Message: fmt.Sprintf(format, args...)}
}

// codes are tried in order.
var codes = []struct {
	err  error
	code schemas.RefusalCode
}{
	{config.ErrUnknownSource, schemas.RefusedNotFound},
	{worklist.ErrUnknownItem, schemas.RefusedNotFound},
	{worklist.ErrUnknownRecommendation, schemas.RefusedNotFound},
	{worklist.ErrAlreadyTaken, schemas.RefusedAlreadyTaken},
	{worklist.ErrSuperseded, schemas.RefusedSuperseded},
	{worklist.ErrNothingToTake, schemas.RefusedSuperseded},
	{worklist.ErrHeld, schemas.RefusedHeld},
	{ledger.ErrKeyReused, schemas.RefusedKeyReused},
}

// Refusal says what to answer. The words of an unexpected error go to the log instead.
func (x *Exchange) Refusal(ctx context.Context, err error) *schemas.Refusal {
	if refusal, ok := errors.AsType[*schemas.Refusal](err); ok {
		return refusal
	}
	for _, c := range codes {
		if errors.Is(err, c.err) {
			return &schemas.Refusal{Code: c.code, Message: err.Error()}
		}
	}
	if worklist.Refused(err) {
		return &schemas.Refusal{Code: schemas.RefusedInvalid, Message: err.Error()}
	}
	if ctx.Err() == nil {
		x.Log.ErrorContext(ctx, "a request failed", "error", err)
	}
	return &schemas.Refusal{Code: schemas.RefusedFailed, Message: "The ledger could not be read or written. The log of replenish says why."}
}
