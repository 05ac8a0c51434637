package connect

import (
	"context"
	"errors"
	"fmt"

	"go.temporal.io/sdk/client"

	"github.com/replenish/replenish/internal/app"
	"github.com/replenish/replenish/internal/temporal/cluster"
	"github.com/replenish/replenish/internal/temporal/observe"
)

// ErrNotServed means that a data folder has no serve, and no cluster is named.
var ErrNotServed = errors.New("replenish serve is not running")

// Observe asks the cluster, or the process that is serving a data folder, about sweeps and schedules, and
// records what it says. It starts no server and no worker.
func Observe(ctx context.Context, a *app.App) error {
	options, named, err := cluster.External()
	if err != nil {
		return err
	}
	if !named {
		host, ok := FindHost(a.Dir)
		if !ok || !host.Serving {
			return ErrNotServed
		}
		options = client.Options{HostPort: host.Address}
	}
	c, err := cluster.DialQuietly(ctx, options)
	if err != nil {
		return fmt.Errorf("cannot reach Temporal at %s", options.HostPort)
	}
	defer c.Close()
	return observe.All(ctx, a, c)
}
