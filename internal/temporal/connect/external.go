package connect

import (
	"context"
	"fmt"
	"time"

	"go.temporal.io/sdk/client"

	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/temporal/cluster"
	"github.com/replenish/replenish/internal/temporal/work"
)

// joinCluster connects to an external cluster. A passing command leaves the work to the standing
// workers, which have the secrets and the files, and does it itself only while there are none.
func (s *Session) joinCluster(ctx context.Context, options client.Options) (err error) {
	s.Links = present.Links{UI: s.app.Config.TemporalUI, Namespace: options.Namespace, Running: true}
	if s.Temporal, err = client.DialContext(ctx, s.complete(ctx, options)); err != nil {
		s.Temporal = nil
		return fmt.Errorf("cannot reach Temporal at %s (%w); unset TEMPORAL_ADDRESS and the profile to use the embedded server", options.HostPort, err)
	}
	if s.options.Kind == work.LongLived {
		return s.startWorker(ctx)
	}
	if err := cluster.Prepare(ctx, s.Temporal, options.Namespace, s.app.Ledger.ID(), s.app.Log); err != nil {
		return err
	}
	s.background.Go(func() {
		for {
			if polled, err := cluster.Polled(ctx, s.Temporal, s.app.Config.TaskQueue, string(work.LongLived)); err == nil && !polled {
				if err := s.startWorker(ctx); err != nil {
					s.fail(err)
				}
				return
			}
			select {
			case <-ctx.Done():
				return
			case <-time.After(2 * time.Second):
			}
		}
	})
	return nil
}
