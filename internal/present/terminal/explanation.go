package terminal

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/present/phrase"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

// earlierShown bounds the decisions and marks that an explanation prints.
const earlierShown = 10

// Explanation prints an explanation.
func (t Printer) Explanation(x *present.Explanation) error {
	return t.write(func(s screen) {
		s.verdict(x)
		s.course(x.Course)
		s.gap()
		for _, point := range x.Argument(s.Zone) {
			if point.Quote != "" {
				point.Lines = append(point.Lines, point.QuoteBy+": “"+point.Quote+"”")
			}
			s.field(point.Label, plain, point.Lines...)
		}
		s.checks(x)
		s.takes(x)
		s.marks(x)
		s.earlier(x)
		s.gap()
		s.say(0, faint, "Workflow "+string(x.Decision.WorkflowID))
		if address := x.WorkflowURL(); address != "" {
			s.say(2, plain, address)
			if !x.Links.Running {
				s.say(2, faint, "replenish serve brings Temporal UI up.")
			}
		}
	})
}

func (s screen) verdict(x *present.Explanation) {
	d, e := x.Decision, x.Entry
	s.say(0, bold, phrase.Join(", ", d.String(), e.Name)+phrase.Label(", from ", e.Supplier))
	style := good
	if d.Outcome == schemas.Hold {
		style = warn
	}
	// A forecast's acceptance is recorded under the reason that a typed level's is, whose name would mislead here.
	s.say(0, style, x.Verdict()+" ("+string(d.Outcome)+phrase.If(!d.FromForecast() || d.Outcome != schemas.Accept, ", "+string(d.Reason))+")")
	s.say(0, plain, x.Lead(s.Zone))
	s.say(0, plain, phrase.Label("Released by: ", x.Release()))
	decided := "Decision " + d.ID.String() + ", made " + present.When(d.DecidedAt, s.Zone)
	if d.HeldSince != nil {
		decided += "; held since " + present.When(*d.HeldSince, s.Zone)
	}
	s.say(0, faint, decided+".")
	if !x.Current() {
		s.say(0, warn, "This is not the current decision. That is "+e.Decision.String()+": "+phrase.Lower(present.Verdict(e.Reason, e.Quantity))+".")
	}
	if status := present.Status(e, s.Zone); status != present.StateWords(e, s.Zone) || !slices.Contains([]worklist.State{worklist.Open, worklist.Held, worklist.Settled}, e.State) {
		s.say(0, warn, "On the worklist now: "+status+phrase.Label("; still to order: ", e.ToOrder)+".")
	}
}

var checkStyles = map[schemas.CheckState]ansi.Style{schemas.Established: good, schemas.Failed: bad, schemas.Unresolved: warn, schemas.NotReached: faint}

func (s screen) checks(x *present.Explanation) {
	s.gap()
	s.say(0, bold, "Checks")
	for _, stage := range x.Stages {
		s.say(2, faint, string(stage.Name))
		for _, check := range stage.Checks {
			state := present.CheckMark(check.State) + " " + pad(strings.ReplaceAll(string(check.State), "_", " "), 13, false)
			s.hang("    "+s.paint(checkStyles[check.State], state), plain, check.Claim)
		}
	}
}

func (s screen) takes(x *present.Explanation) {
	for i, take := range x.Takes {
		if i == 0 {
			s.gap()
			s.say(0, bold, "Takes")
		}
		if take.Open(x.Now) {
			s.say(2, plain, present.TakeWords(take, x.Now, s.Zone))
		} else if i < earlierShown {
			s.say(2, faint, present.TakeWords(take, x.Now, s.Zone))
		}
	}
}

func (s screen) marks(x *present.Explanation) {
	for i, mark := range x.Marks[:min(len(x.Marks), earlierShown)] {
		if i == 0 {
			s.gap()
			s.say(0, bold, "In planning")
		}
		s.hang("  "+s.paint(faint, present.When(mark.MadeAt, s.Zone))+"  ", plain, present.Deed(mark, s.Zone))
	}
}

func (s screen) earlier(x *present.Explanation) {
	steps := slices.DeleteFunc(slices.Clone(x.History), func(step ledger.Step) bool {
		return step.ID == x.Decision.ID || step.DecidedAt.After(x.Decision.DecidedAt)
	})
	if len(steps) == 0 {
		return
	}
	s.gap()
	s.say(0, bold, "Earlier decisions")
	for _, step := range steps[:min(len(steps), earlierShown)] {
		s.hang("  "+s.paint(faint, present.When(step.DecidedAt, s.Zone)+"  "+pad(step.ID.String(), 8, false))+"  ", plain,
			present.Verdict(step.Reason, step.Quantity)+phrase.Label("; position ", step.Position))
	}
	s.say(2, faint, "--id ID or --at TIME explains any earlier one.")
}
