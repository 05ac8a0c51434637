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

// byHandPatience lets a source that is run by hand sit out a long weekend.
const byHandPatience = 4 * schemas.Day

// silence says why a source counts as silent, or nothing. Runs are its latest, newest first.
func (s *SourceStatus) silence(c *config.Config, source ledger.Source, schedules []schemas.Schedule, runs []ledger.Run) string {
	if _, configured := c.Sources[s.Source]; !configured && c.Path != "" && source.Flags.File == "" {
		return "" // It was taken out of the configuration.
	}
	since := cmp.Or(s.LastGoodRun, source.AddedAt)
	patience := cmp.Or(c.Alerts, &config.Alerts{}).SilentAfter.Std()
	if patience == 0 && len(schedules) > 0 {
		return cmp.Or(s.failure(runs), s.unanswered(0), s.missed(schedules, since))
	}
	if patience = cmp.Or(patience, byHandPatience); s.At.Sub(since) > patience {
		return "No run has read it whole for " + schemas.Spoken(s.At.Sub(since)) + "."
	}
	return s.unanswered(patience)
}

// failure looks at the last run that came to an end of its own.
func (s *SourceStatus) failure(runs []ledger.Run) string {
	i := slices.IndexFunc(runs, func(run ledger.Run) bool { return run.State == schemas.Finished || run.State == schemas.Stopped })
	if i < 0 || runs[i].State == schemas.Finished && runs[i].Problem == "" {
		return ""
	}
	return "Its last run failed" + cmp.Or(phrase.Label(": ", runs[i].Problem), ".")
}

// unanswered catches the run that finishes in good order with a hold for every item, as one does
// when a source that is read item by item is down.
func (s *SourceStatus) unanswered(patience time.Duration) string {
	failed := slices.DeleteFunc(slices.Clone(s.Holds), func(h Hold) bool {
		return !h.Reason.Is(schemas.SourceFailed) || s.At.Sub(h.Oldest) < patience
	})
	if len(failed) == 0 || CountHeld(failed) < s.Items {
		return ""
	}
	return "It gave no stock for any item: " + phrase.Lower(failed[0].Reason.Meaning().Title) + "."
}

// missed allows a run its catch-up window to start, and its timeout to finish.
func (s *SourceStatus) missed(schedules []schemas.Schedule, since time.Time) string {
	due, schedule := nextRun(schedules, since)
	allowed := schedule.CatchUp.Std()
	if s.LastRun != nil && s.LastRun.State == schemas.Running {
		allowed += schedule.Timeout.Std()
	}
	if due.IsZero() || s.At.Sub(due) <= allowed {
		return ""
	}
	return "A run was due " + Relative(due, s.At) + ", and none has finished since. Schedules run only while replenish serve does."
}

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
