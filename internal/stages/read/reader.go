// Package read is how the first stage gets stock: from a file, a listing or a lookup, and never from
// a source that is having a bad day.
package read

import (
	"context"
	"errors"
	"time"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/gate"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/ledger/health"
	"github.com/replenish/replenish/internal/source"
	"github.com/replenish/replenish/internal/stages/checkpoint"
	"github.com/replenish/replenish/schemas"
)

// Reader reads sources on behalf of passes and sweeps. It is safe for concurrent use.
type Reader struct {
	Ledger      *ledger.Ledger
	Sources     *Sources
	Checkpoints *checkpoint.Store
	Health      *health.Recorder
	Now         func() time.Time

	wholes  Shared[*source.Client, whole]
	samples Shared[*source.Client, *gate.Comparison]
	doubts  Shared[schemas.Fingerprint, schemas.Doubt]
}

// ErrObsolete means that a slice's run, file or listing has been replaced.
var ErrObsolete = errors.New("obsolete")

// Settings returns a source's settings, with what was said for one run unless that is 0. It fails
// with ErrObsolete once the run has ended.
func (r *Reader) Settings(ctx context.Context, name schemas.SourceName, id schemas.RunID) (config.Settings, error) {
	s, err := r.Ledger.Settings(ctx, name)
	if errors.Is(err, config.ErrUnknownSource) {
		err = config.InputError{Err: err}
	}
	if err != nil || id == 0 {
		return s, err
	}
	run, err := r.Ledger.Run(ctx, id)
	if errors.Is(err, ledger.ErrNotFound) || (err == nil && run.State != schemas.Running) {
		return s, ErrObsolete
	}
	return s.With(run.Once), err
}
