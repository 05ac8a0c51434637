package present

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/replenish/replenish/internal/gate"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/present/phrase"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

// historySteps bounds how far back an explanation looks.
const historySteps = 200

// Explanation is one decision as a short argument that a planner can check by hand.
type Explanation struct {
	// Entry is where the item stands now, which may be on a later decision.
	Entry    worklist.Entry
	Decision *schemas.Decision
	Stages   []Stage
	// Course is nil unless the decision has a forecast.
	Course *Course
	// History runs from the item's current decision back. Takes and Marks are newest first too.
	History []ledger.Step
	Takes   []ledger.Take
	Marks   []ledger.Mark
	Links   Links
	Now     time.Time
}

// Stage is one of the five stages, with the checks that judge its work.
type Stage struct {
	Name gate.Stage
	// State is that of its first check that was not established, if any.
	State  schemas.CheckState
	Checks []Check
}

// Check is one of the gate's rules and how it came out.
type Check struct {
	schemas.Check
	Claim string
}

// Explain explains one of an entry's decisions: e.Decision, or an earlier one.
func Explain(ctx context.Context, w *worklist.Worklist, e worklist.Entry, id schemas.DecisionID, links Links) (*Explanation, error) {
	d, err := w.Ledger.Decision(ctx, id)
	if err != nil {
		return nil, err
	}
	if d.Source != e.Source || d.Item != e.Item {
		return nil, fmt.Errorf("%w: decision %s is about %s of %s", worklist.ErrUnknownItem, id, d.Item, d.Source)
	}
	history, historyErr := w.Ledger.History(ctx, e.Decision, historySteps)
	marks, marksErr := w.Ledger.Marks(ctx, e.ID)
	takes, takesErr := w.Ledger.Takes(ctx, e.ID)
	slices.Reverse(takes)
	if err := cmp.Or(historyErr, marksErr, takesErr); err != nil {
		return nil, err
	}
	x := &Explanation{Entry: e, Decision: d, Stages: stagesOf(d), History: history, Takes: takes, Marks: marks, Links: links, Now: w.Now()}
	x.Course, err = x.courseOf(ctx, w.Ledger)
	return x, err
}

// stagesOf shows the states that were recorded, not those that the gate would give today.
func stagesOf(d *schemas.Decision) (stages []Stage) {
	states := map[schemas.CheckName]schemas.CheckState{}
	for _, check := range d.Checks {
		states[check.Name] = check.State
	}
	for _, rule := range gate.Rules {
		if states[rule.Name] == "" {
			continue
		}
		if len(stages) == 0 || stages[len(stages)-1].Name != rule.Stage {
			stages = append(stages, Stage{Name: rule.Stage, State: schemas.Established})
		}
		stage, state := &stages[len(stages)-1], states[rule.Name]
		stage.Checks = append(stage.Checks, Check{schemas.Check{Name: rule.Name, State: state}, rule.Claim})
		if stage.State == schemas.Established {
			stage.State = state
		}
	}
	return stages
}

// Current reports whether the decision is the item's current one.
func (x *Explanation) Current() bool { return x.Decision.ID == x.Entry.Decision }

// Verdict says in a few words what was decided.
func (x *Explanation) Verdict() string {
	if d := x.Decision; d.Reason == schemas.StockSufficient && d.Projection != nil && d.Projection.Urgent() && d.Snapshot.OnOrder.Decimal().IsPositive() {
		return "Enough on order"
	}
	return Verdict(x.Decision.Reason, x.Decision.Quantity)
}

// Release says what would end the hold, if the decision is one.
func (x *Explanation) Release() string { return x.Decision.Reason.Release(x.Decision.Detail) }

// WorkflowURL returns the address of the deciding workflow's page, if the UI's is known.
func (x *Explanation) WorkflowURL() string { return x.Links.Workflow(x.Decision.WorkflowID) }

// CheckMark is a sign for a check's state that does not rely on colour.
func CheckMark(state schemas.CheckState) string {
	switch state {
	case schemas.Established:
		return "✓"
	case schemas.Failed:
		return "✗"
	case schemas.Unresolved:
		return "?"
	default:
		return "·"
	}
}

// Deed says what a planner did, why, and how it ended.
func Deed(m ledger.Mark, zone *time.Location) string {
	var what, ending string
	switch terms := string(m.Quantity) + ", due " + Day(m.Due, zone) + phrase.Label(", ref ", m.Ref); m.Kind {
	case ledger.Took:
		what = "took " + terms + phrase.If(m.Take != 0, " ("+m.Take.String()+")")
	case ledger.Corrected:
		what = "corrected " + m.Take.String() + " to " + terms
	case ledger.Cancelled:
		what = "cancelled " + m.Take.String()
	case ledger.SaidShown:
		what = "said that the stock shows " + m.Take.String()
	case ledger.SaidNot:
		what = "said that the stock does not show " + m.Take.String() + " yet"
	case ledger.Undid:
		what = "undid the last change" + phrase.If(m.Take != 0, " to "+m.Take.String())
	case ledger.Levelled:
		what = cmp.Or(phrase.Label("set ", LevelWords(m.Levels, schemas.OwnLevels{})), "went back to the files' levels")
	case ledger.Snooze:
		what = "snoozed it until " + When(m.Due, zone)
	default:
		what = "forgot it"
	}
	if m.ClosedWhy != "" {
		ending = " Closed " + When(m.ClosedAt, zone) + ": " + m.ClosedWhy + "."
	}
	return cmp.Or(m.Who, "Someone") + " " + what + phrase.Label(": ", m.Why) + "." + ending
}
