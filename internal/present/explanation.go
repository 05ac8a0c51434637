package present

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

// earlierShown bounds the decisions and marks that an explanation prints.
const earlierShown = 10

// Explanation prints an explanation.
func (t Terminal) Explanation(x *Explanation) error {
	return t.write(func(s screen) {
		s.verdict(x)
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

func (s screen) verdict(x *Explanation) {
	d, e := x.Decision, x.Entry
	s.say(0, bold, joined(", ", d.String(), e.Name)+labelled(", from ", e.Supplier))
	style := good
	if d.Outcome == schemas.Hold {
		style = warn
	}
	s.say(0, style, x.Verdict()+" ("+string(d.Outcome)+", "+string(d.Reason)+")")
	s.say(0, plain, d.Detail)
	s.say(0, plain, labelled("Released by: ", x.Release()))
	decided := "Decision " + d.ID.String() + ", made " + When(d.DecidedAt, s.Zone)
	if d.HeldSince != nil {
		decided += "; held since " + When(*d.HeldSince, s.Zone)
	}
	s.say(0, faint, decided+".")
	if !x.Current() {
		s.say(0, warn, "This is not the current decision. That is "+e.Decision.String()+": "+lowerFirst(Verdict(e.Reason, e.Quantity))+".")
	}
	if status := Status(e, s.Zone); status != StateWords(e, s.Zone) || !slices.Contains([]worklist.State{worklist.Open, worklist.Held, worklist.Settled}, e.State) {
		s.say(0, warn, "On the worklist now: "+status+labelled("; still to order: ", e.ToOrder)+".")
	}
}

var checkStyles = map[schemas.CheckState]ansi.Style{schemas.Established: good, schemas.Failed: bad, schemas.Unresolved: warn, schemas.NotReached: faint}

func (s screen) checks(x *Explanation) {
	s.gap()
	s.say(0, bold, "Checks")
	for _, stage := range x.Stages {
		s.say(2, faint, string(stage.Name))
		for _, check := range stage.Checks {
			state := CheckMark(check.State) + " " + pad(strings.ReplaceAll(string(check.State), "_", " "), 13, false)
			s.hang("    "+s.paint(checkStyles[check.State], state), plain, check.Claim)
		}
	}
}

func (s screen) takes(x *Explanation) {
	for i, take := range x.Takes {
		if i == 0 {
			s.gap()
			s.say(0, bold, "Takes")
		}
		if take.Open(x.Now) {
			s.say(2, plain, TakeWords(take, x.Now, s.Zone))
		} else if i < earlierShown {
			s.say(2, faint, TakeWords(take, x.Now, s.Zone))
		}
	}
}

func (s screen) marks(x *Explanation) {
	for i, mark := range x.Marks[:min(len(x.Marks), earlierShown)] {
		if i == 0 {
			s.gap()
			s.say(0, bold, "In planning")
		}
		s.hang("  "+s.paint(faint, When(mark.MadeAt, s.Zone))+"  ", plain, Deed(mark, s.Zone))
	}
}

func (s screen) earlier(x *Explanation) {
	steps := slices.DeleteFunc(slices.Clone(x.History), func(step ledger.Step) bool {
		return step.ID == x.Decision.ID || step.DecidedAt.After(x.Decision.DecidedAt)
	})
	if len(steps) == 0 {
		return
	}
	s.gap()
	s.say(0, bold, "Earlier decisions")
	for _, step := range steps[:min(len(steps), earlierShown)] {
		s.hang("  "+s.paint(faint, When(step.DecidedAt, s.Zone)+"  "+pad(step.ID.String(), 8, false))+"  ", plain,
			Verdict(step.Reason, step.Quantity)+labelled("; position ", step.Position))
	}
	s.say(2, faint, "--id ID or --at TIME explains any earlier one.")
}
