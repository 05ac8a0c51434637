package present

import (
	"cmp"
	"slices"
	"time"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/config/cron"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/present/phrase"
	"github.com/replenish/replenish/schemas"
)

// findStoppedSchedules also sets the next run, which is one that will happen.
func (d *diagnosis) findStoppedSchedules() {
	var firing []schemas.Schedule
	var stopped []schemas.Trouble
	quiet := d.source.AddedAt
	if d.LastRun != nil {
		quiet = latest(d.LastRun.StartedAt, d.LastRun.EndedAt)
	}
	for i, schedule := range d.schedules {
		input, id := schemas.ScheduleInput(i+1), schemas.ScheduleID(d.Source, i+1)
		c := d.conditions[input]
		switch t := (schemas.Trouble{Input: input, Since: c.Since}); {
		case !c.Troubled():
			firing, quiet = append(firing, schedule), latest(quiet, c.GoodAt)
		case c.Cause == ledger.Paused:
			t.Problem = "Its schedule has been paused in Temporal for " + d.lasted(c.Since) + sentence(phrase.Label(": ", c.Problem))
			t.Remedy = "Resume it in Temporal UI, or: temporal schedule toggle --unpause --schedule-id " + id
			stopped, d.Paused = append(stopped, t), true
		default:
			t.Problem = "Temporal has no schedule " + id + ", so it will not run."
			t.Remedy = "Restart replenish serve to create it, or take it out of the configuration."
			stopped = append(stopped, t)
		}
	}
	d.NextRun, _ = nextRun(firing, d.At)
	d.Paused, d.Unscheduled = d.Paused && len(firing) == 0, len(stopped) > 0 && len(firing) == 0 && !d.Paused

	// With none left to fire, the source is silent once it has missed a run.
	due, schedule := nextRun(d.schedules, quiet)
	for _, t := range stopped {
		d.add(t, len(firing) == 0 && d.silentAfter == 0 && !due.IsZero() && d.At.Sub(due) > schedule.CatchUp.Std())
	}
	if d.silentAfter == 0 {
		d.findMissed(firing, quiet)
	}
}

// findMissed allows a run its catch-up window to start, and its timeout to finish.
func (d *diagnosis) findMissed(firing []schemas.Schedule, since time.Time) {
	due, schedule := nextRun(firing, since)
	switch late := d.At.Sub(due) - schedule.CatchUp.Std(); {
	case due.IsZero() || late <= 0:
	case d.LastRun == nil || d.LastRun.State != schemas.Running:
		d.add(schemas.Trouble{
			Input: schemas.RunInput, Since: due, Problem: "A run was due " + Relative(due, d.At) + ", and none has started since.",
			Remedy: "Schedules run only while replenish serve does. To make up for it: " + d.command("run"),
		}, true)
	case late > schedule.Timeout.Std():
		d.add(schemas.Trouble{
			Input: schemas.RunInput, Since: due, Problem: "The run that started " + Relative(d.LastRun.StartedAt, d.At) + " has not finished.",
			Remedy: "It goes on only while replenish serve or a worker does. " + d.command("run") + " replaces it.",
		}, true)
	}
}

// findQuiet tells of a source that no run has read for too long, unless the reason has been told.
func (d *diagnosis) findQuiet() {
	since, patience := cmp.Or(d.LastGoodRun, d.source.AddedAt), cmp.Or(d.silentAfter, byHandPatience)
	if d.Silence != "" || d.silentAfter == 0 && len(d.schedules) > 0 || d.At.Sub(since) <= patience {
		return
	}
	d.add(schemas.Trouble{
		Input: schemas.RunInput, Since: since.Add(patience), Problem: "No run has read it whole for " + d.lasted(since) + ".",
		Remedy: phrase.If(d.source.IsFile(), "Export it again. ") + "To read it now: " + d.command("run"),
	}, true)
}

func latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }

func schedulesOf(c *config.Config, source schemas.SourceName) (schedules []schemas.Schedule) {
	for _, schedule := range c.Schedules {
		if schedule.Source == source {
			schedules = append(schedules, schedule.WithDefaults())
		}
	}
	return schedules
}

// nextRun returns the first time after another at which any of the schedules fires, and which.
func nextRun(schedules []schemas.Schedule, after time.Time) (next time.Time, which schemas.Schedule) {
	for _, schedule := range schedules {
		if at := fires(schedule, after); !at.IsZero() && (next.IsZero() || at.Before(next)) {
			next, which = at.UTC(), schedule
		}
	}
	return next, which
}

// fires relies on the configuration's check, which has refused an expression or a zone that cannot be read.
func fires(schedule schemas.Schedule, after time.Time) time.Time {
	times, _ := cron.Parse(schedule.Cron)
	zone, _ := time.LoadLocation(schedule.TimeZone)
	return times.Next(after, cmp.Or(zone, time.UTC))
}
