package present

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/ledger/health"
	"github.com/replenish/replenish/internal/present/phrase"
	"github.com/replenish/replenish/schemas"
)

const (
	// byHandPatience lets a source that is run by hand sit out a long weekend.
	byHandPatience = 4 * schemas.Day
	// outagePatience lets a server restart, or a nightly job write its export, with nobody alerted.
	outagePatience = 15 * time.Minute
)

// diagnosis works out a source's troubles, and whether they make it silent.
type diagnosis struct {
	*SourceStatus
	source     ledger.Source
	conditions ledger.Conditions
	// ended is the last run that came to an end of its own, if any.
	ended      ledger.Run
	schedules  []schemas.Schedule
	configured bool
	// silentAfter, if set, is the only thing that makes the source silent.
	silentAfter time.Duration
}

// diagnose sets the state and all that goes with it. Runs are the source's latest, newest first.
func (s *SourceStatus) diagnose(c *config.Config, source ledger.Source, conditions ledger.Conditions, runs []ledger.Run) {
	d := diagnosis{SourceStatus: s, source: source, conditions: conditions, schedules: schedulesOf(c, s.Source)}
	_, d.configured = c.Sources[s.Source]
	d.silentAfter = cmp.Or(c.Alerts, &config.Alerts{}).SilentAfter.Std()
	if i := slices.IndexFunc(runs, func(run ledger.Run) bool { return run.State != schemas.Running && run.State != schemas.Superseded }); i >= 0 {
		d.ended = runs[i]
	}
	s.Troubles, s.LastGoodRead, s.LastGoodRun = []schemas.Trouble{}, conditions[schemas.StockInput].GoodAt, conditions[schemas.StockInput].SweptAt
	if len(runs) > 0 {
		run := runs[0]
		spoiling, spoiled := conditions.Spoiling(run.ID)
		s.LastRun = &LastRun{
			State: run.State, StartedAt: run.StartedAt, EndedAt: run.EndedAt, Problem: run.Problem, WorkflowID: run.WorkflowID,
			Spoiled: spoiled, Mended: spoiled && !spoiling.Troubled(),
		}
	}
	// One that was taken out of the configuration is not expected to speak.
	if d.configured || c.Path == "" || source.Flags.File != "" {
		d.findFailures()
		d.findFailedRun()
		d.findStoppedSchedules()
		d.findQuiet()
	}

	switch s.Silent = s.Silence != ""; {
	case d.failing || s.Silent || s.Doubt != "":
		s.State = schemas.SourceFailing
	case s.LastGoodRun.IsZero():
		s.State = schemas.SourceUnread
	case len(s.Holds) > 0:
		s.State = schemas.SourceHeld
	case !s.Fresh && !s.StockAsOf.IsZero():
		s.State = schemas.SourceStale
	default:
		s.State = schemas.SourceOK
	}
}

func (d *diagnosis) add(t schemas.Trouble, silences bool) {
	if d.Troubles = append(d.Troubles, t); silences && d.Silence == "" {
		d.Silence = t.Problem
	}
}

func (d *diagnosis) lasted(since time.Time) string { return schemas.Spoken(max(0, d.At.Sub(since))) }

// command is one of ours, about this source.
func (d *diagnosis) command(words string) string {
	return "replenish " + words + phrase.If(d.Source != config.DefaultSource, " --source "+string(d.Source))
}

// fallible is an input that is read, as the source's settings now have it.
type fallible struct {
	input schemas.Input
	// failed begins a sentence. file is the input's, if it is one, and flag names another.
	failed, file, flag string
}

func fallibles(s config.Settings) []fallible {
	files := health.Files(s)
	all := []fallible{{schemas.StockInput, "Its stock cannot be read", files[schemas.StockInput], ""}}
	if s.Source.List != nil {
		all = append(all, fallible{input: schemas.ListingInput, failed: "Its items cannot be listed"})
	}
	if s.Policy.File != "" {
		all = append(all, fallible{schemas.PolicyInput, "Its reorder levels cannot be read", files[schemas.PolicyInput], "--policy "})
	}
	if s.Suppliers != "" {
		all = append(all, fallible{schemas.SuppliersInput, "Its suppliers' terms cannot be read", files[schemas.SuppliersInput], "--suppliers "})
	}
	if s.Orders != nil {
		all = append(all, fallible{schemas.OrdersInput, "Its purchase orders cannot be read", files[schemas.OrdersInput], "--orders "})
	}
	for _, channel := range slices.Sorted(maps.Keys(s.Demand)) {
		flag := "--demand " + phrase.If(channel != "", string(channel)+"=")
		all = append(all, fallible{schemas.SalesInput(string(channel)), "Its sales" + phrase.Label(" from ", channel) + " cannot be read", s.Demand[channel].File, flag})
	}
	if s.Source.Watch != "" {
		all = append(all, fallible{input: schemas.WatchInput, failed: "It cannot be watched"})
	}
	return all
}

func (d *diagnosis) findFailures() {
	var said []string
	for _, in := range fallibles(d.source.Settings) {
		c := d.conditions[in.input]
		if !c.Troubled() || slices.Contains(said, c.Problem) {
			continue
		}
		said, d.failing = append(said, c.Problem), true
		t := schemas.Trouble{Input: in.input, Since: c.Since, Problem: in.failed + ", for " + d.lasted(c.Since) + " now: " + sentence(c.Problem)}
		switch {
		case in.file == "":
			t.Remedy = "It is tried again while replenish serve runs, and " + d.command("doctor") + " says what to fix."
		case c.Cause != ledger.Unreachable:
			t.Remedy = "Save a corrected file in its place."
		case d.configured:
			t.Remedy = "Put the file back, or correct its path in the configuration and restart replenish serve."
		default:
			t.Remedy = "Put the file back, or name another: " + d.command("run "+in.flag+"FILE")
		}
		scheduledRunFailed := len(d.schedules) > 0 && d.silentAfter == 0 && c.Run != 0 && c.Run == d.ended.ID
		d.add(t, scheduledRunFailed || d.At.Sub(c.Since) > cmp.Or(d.silentAfter, outagePatience))
	}
}

func sentence(text string) string { return text + phrase.If(!strings.HasSuffix(text, "."), ".") }

// findFailedRun tells of a run that no input's trouble accounts for.
func (d *diagnosis) findFailedRun() {
	run := d.ended
	if _, explained := d.conditions.Spoiling(run.ID); explained || run.Problem == "" {
		return
	}
	t := schemas.Trouble{Input: schemas.RunInput, Since: run.EndedAt, Problem: "Its last run did not finish: " + sentence(run.Problem)}
	switch run.State {
	case schemas.TimedOut:
		t.Remedy = "Raise the schedule's timeout and restart replenish serve. " + d.command("run") + " has no limit."
	case schemas.Vanished:
		t.Remedy = "replenish serve starts another, and so does " + d.command("run")
	default:
		t.Remedy = "Some items may rest on older stock until the next: " + d.command("run")
	}
	d.failing = true
	d.add(t, len(d.schedules) > 0 && d.silentAfter == 0 && run.State != schemas.Vanished)
}
