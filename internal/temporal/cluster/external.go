package cluster

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/log"
)

// External reads Temporal's standard variables and profile. It reports whether they name a cluster.
func External() (options client.Options, named bool, err error) {
	profile, err := envconfig.LoadClientConfigProfile(envconfig.LoadClientConfigProfileOptions{})
	if err == nil && profile.Address != "" {
		options, err = profile.ToClientOptions(envconfig.ToClientOptionsRequest{})
	}
	if err != nil {
		return options, false, fmt.Errorf("cannot read the Temporal profile: %w", err)
	}
	if options.Namespace == "" {
		options.Namespace = client.DefaultNamespace
	}
	return options, profile.Address != "", nil
}

// DialQuietly connects for a brief look, with the SDK's own messages discarded.
func DialQuietly(ctx context.Context, options client.Options) (client.Client, error) {
	options.Logger = log.NewStructuredLogger(slog.New(slog.DiscardHandler))
	return client.DialContext(ctx, options)
}

// longPoll is a little more than the longest that a live worker goes between polls.
const longPoll = 75 * time.Second

// Polled reports whether a worker whose identity starts with prefix is serving the task queue.
func Polled(ctx context.Context, c client.Client, taskQueue, prefix string) (bool, error) {
	queue, err := c.DescribeTaskQueue(ctx, taskQueue, enums.TASK_QUEUE_TYPE_ACTIVITY)
	for _, poller := range queue.GetPollers() {
		if strings.HasPrefix(poller.GetIdentity(), prefix) && time.Since(poller.GetLastAccessTime().AsTime()) < longPoll {
			return true, nil
		}
	}
	return false, err
}
