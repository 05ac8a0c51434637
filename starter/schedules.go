package starter

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"github.com/replenish/replenish/schemas"
)

// Schedule sweeps a source at the times of a cron expression. Only Source and Cron are required:
// the defaults are UTC, skipping overlaps, a 10-minute catch-up window and a 50-minute run timeout.
type Schedule = schemas.Schedule

// What a Schedule does when its last run is still going.
const (
	OverlapSkip   = schemas.OverlapSkip
	OverlapBuffer = schemas.OverlapBuffer
	OverlapCancel = schemas.OverlapCancel
)

var overlaps = map[schemas.Overlap]enums.ScheduleOverlapPolicy{
	schemas.OverlapSkip:   enums.SCHEDULE_OVERLAP_POLICY_SKIP,
	schemas.OverlapBuffer: enums.SCHEDULE_OVERLAP_POLICY_BUFFER_ONE,
	schemas.OverlapCancel: enums.SCHEDULE_OVERLAP_POLICY_CANCEL_OTHER,
}

// SyncSchedules makes Temporal's schedules match these: it creates, updates and removes them. A
// pause made in the UI is kept. Schedules whose IDs do not start with "replenish/" are left alone.
func (c *Client) SyncSchedules(ctx context.Context, schedules []Schedule) error {
	for _, s := range schedules {
		if s.Cron == "" {
			return fmt.Errorf("a schedule of source %s has no cron expression", s.Source)
		}
		if err := s.Source.Check(); err != nil {
			return fmt.Errorf("schedule %q: %w", s.Cron, err)
		}
		if _, known := overlaps[s.WithDefaults().Overlap]; !known {
			return fmt.Errorf("schedule %q: %q is not one of %s, %s, %s", s.Cron, s.Overlap, OverlapSkip, OverlapBuffer, OverlapCancel)
		}
	}
	wanted := map[string]bool{}
	for _, schedule := range schedules {
		id := schemas.ScheduleID(schedule.Source, 1)
		for n := 2; wanted[id]; n++ {
			id = schemas.ScheduleID(schedule.Source, n)
		}
		wanted[id] = true
		if err := persist(ctx, func() error { return c.putSchedule(ctx, id, schedule.WithDefaults()) }); err != nil {
			return fmt.Errorf("schedule %s: %w", id, err)
		}
	}
	existing, err := c.schedules(ctx)
	for _, entry := range existing {
		if wanted[entry.ID] {
			continue
		}
		err := c.temporal.ScheduleClient().GetHandle(ctx, entry.ID).Delete(ctx)
		if _, gone := errors.AsType[*serviceerror.NotFound](err); err != nil && !gone {
			return fmt.Errorf("schedule %s: %w", entry.ID, err)
		}
	}
	return err
}

func (c *Client) putSchedule(ctx context.Context, id string, s Schedule) error {
	spec := client.ScheduleSpec{CronExpressions: []string{s.Cron}, TimeZoneName: s.TimeZone}
	start := c.startOptions(schemas.SweepID(s.Source, "scheduled"+strings.ReplaceAll(strings.TrimPrefix(id, schemas.SchedulePrefix+string(s.Source)), "/", "-")), s.Source, "Scheduled run over every item")
	action := &client.ScheduleWorkflowAction{
		ID: start.ID, TaskQueue: start.TaskQueue, TypedSearchAttributes: start.TypedSearchAttributes, StaticSummary: start.StaticSummary,
		Workflow: schemas.SweepWorkflow, Args: []any{schemas.SweepInput{Source: s.Source}},
		// One stuck run would otherwise suppress all that follow.
		WorkflowExecutionTimeout: s.Timeout.Std(),
	}
	_, err := c.temporal.ScheduleClient().Create(ctx, client.ScheduleOptions{
		ID: id, Spec: spec, Action: action, Overlap: overlaps[s.Overlap], CatchupWindow: s.CatchUp.Std(),
	})
	if !errors.Is(err, temporal.ErrScheduleAlreadyRunning) {
		return err
	}
	return c.temporal.ScheduleClient().GetHandle(ctx, id).Update(ctx, client.ScheduleUpdateOptions{
		DoUpdate: func(current client.ScheduleUpdateInput) (*client.ScheduleUpdate, error) {
			return &client.ScheduleUpdate{Schedule: &client.Schedule{
				Spec: &spec, Action: action, State: current.Description.Schedule.State,
				Policy: &client.SchedulePolicies{Overlap: overlaps[s.Overlap], CatchupWindow: s.CatchUp.Std()},
			}}, nil
		},
	})
}

func (c *Client) schedules(ctx context.Context) (ours []*client.ScheduleListEntry, err error) {
	all, err := c.temporal.ScheduleClient().List(ctx, client.ScheduleListOptions{})
	for err == nil && all.HasNext() {
		var entry *client.ScheduleListEntry
		if entry, err = all.Next(); err == nil && strings.HasPrefix(entry.ID, schemas.SchedulePrefix) {
			ours = append(ours, entry)
		}
	}
	return ours, err
}

// Paused returns the sources whose schedules are all paused.
func (c *Client) Paused(ctx context.Context) (map[schemas.SourceName]bool, error) {
	entries, err := c.schedules(ctx)
	paused := map[schemas.SourceName]bool{}
	for _, entry := range entries {
		name, _, _ := strings.Cut(strings.TrimPrefix(entry.ID, schemas.SchedulePrefix), "/")
		soFar, seen := paused[schemas.SourceName(name)]
		paused[schemas.SourceName(name)] = entry.Paused && (soFar || !seen)
	}
	return paused, err
}
