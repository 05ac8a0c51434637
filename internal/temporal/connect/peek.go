package connect

import (
	"context"
	"errors"
	"fmt"

	"go.temporal.io/sdk/client"

	"github.com/replenish/replenish/internal/temporal/cluster"
	"github.com/replenish/replenish/schemas"
	"github.com/replenish/replenish/starter"
)

// Paused asks the cluster, or the process that is serving a data folder, which sources' schedules
// are paused. It starts no server and no worker.
func Paused(ctx context.Context, dir string) (map[schemas.SourceName]bool, error) {
	options, named, err := cluster.External()
	if err != nil {
		return nil, err
	}
	if !named {
		host, ok := FindHost(dir)
		if !ok || !host.Serving {
			return nil, errors.New("replenish serve is not running")
		}
		options = client.Options{HostPort: host.Address}
	}
	c, err := cluster.DialQuietly(ctx, options)
	if err != nil {
		return nil, fmt.Errorf("cannot reach Temporal at %s", options.HostPort)
	}
	defer c.Close()
	return starter.New(c).Paused(ctx)
}
