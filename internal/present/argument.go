package present

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/replenish/replenish/internal/gate"
	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/internal/present/phrase"
	"github.com/replenish/replenish/schemas"
)

// Point is one step of the argument.
type Point struct {
	Label string
	Lines []string
	// Quote is someone else's words, and QuoteBy whose. They are shown, not vouched for.
	Quote, QuoteBy string
}

// Argument goes from the stock to the recommendation, as far as the decision got.
func (x *Explanation) Argument(zone *time.Location) []Point {
	d := x.Decision
	points := []Point{
		stockPoint(d, x.Now, zone), positionPoint(d), replacesPoint(d), linesPoint(d), salesPoint(d), promotionsPoint(d), leadPoint(d),
		policyPoint(d), changePoint(d, zone), supplierPoint(d), rulePoint(d), recommendationPoint(d), evidencePoint(d),
	}
	for i := range points {
		points[i].Lines = slices.DeleteFunc(points[i].Lines, func(line string) bool { return line == "" })
	}
	return slices.DeleteFunc(points, func(p Point) bool { return len(p.Lines) == 0 })
}

var timeOrigins = map[schemas.TimeOrigin]string{
	schemas.TimeFromSource: "That time is the record's own.",
	schemas.TimeFromRead:   "That is when the live system was read.",
	schemas.TimeFromSaved:  "That is when the file was saved.",
	schemas.TimeFromUser:   "That time was stated with --as-of, or on the page.",
}

func stockPoint(d *schemas.Decision, now time.Time, zone *time.Location) Point {
	p, s := Point{Label: "Stock"}, d.Snapshot
	if s == nil {
		p.Lines = []string{"No record was read, which is not zero stock."}
		return p
	}
	record := "Record " + string(s.EvidenceID)
	if s.Line > 0 {
		record += fmt.Sprintf(", line %d", s.Line)
	}
	age := schemas.Spoken(d.DecidedAt.Sub(s.AsOf).Abs()) + " old"
	if s.AsOf.After(d.DecidedAt) {
		age = strings.TrimSuffix(age, "old") + "ahead of the clock"
	}
	p.Lines = []string{
		"As of " + When(s.AsOf, zone) + ", " + Relative(s.AsOf, now) + ".",
		timeOrigins[s.AsOfFrom],
		"It was " + age + " when decided; the limit is " + d.Policy.MaxAge.String() + ".",
		record + ", from source " + string(d.Source) + ".",
	}
	p.Quote, p.QuoteBy = d.Note(), "The item's note"
	return p
}

func positionPoint(d *schemas.Decision) Point {
	// The numbers of a broken row, or of another item's, add up to nothing.
	if s := d.Snapshot; s == nil || s.Item != d.Item || s.Untracked || s.Problem.Found() && s.Problem.Reason != schemas.PolicyInvalid {
		return Point{}
	}
	return Point{Label: "Position", Lines: []string{policy.Sum(d.Snapshot)}}
}

func policyPoint(d *schemas.Decision) Point {
	p := d.Policy
	levels, inForce := "", p.InForce()
	if d.FromForecast() {
		inForce.ReorderPoint, inForce.OrderUpTo, inForce.DailyDemand = "", "", ""
	}
	if d.Timing != nil { // it has a point of its own
		inForce.LeadTimeDays = ""
	}
	if p.Terms.SetsReview { // and so has this
		inForce.ReviewDays = ""
	}
	for _, field := range schemas.Fields {
		if value := *field.In(&inForce); field.Label != "" && field.Says(value) {
			levels = phrase.Join(", ", levels, field.Label+" "+value)
		}
	}
	if levels == "" {
		return Point{}
	}
	return Point{Label: "Policy", Lines: []string{strings.ToUpper(levels[:1]) + levels[1:] + ".", "From " + p.Origin.String() + "."}}
}

func rulePoint(d *schemas.Decision) Point {
	if !gate.Plannable(&d.Facts) {
		return Point{}
	}
	position, levels := policy.Reckon(&d.Facts)
	steps := policy.Plan(position, levels).Steps
	lines := append([]string{policy.Against(position, levels) + "."}, steps...)
	if d.FromForecast() {
		lines = needLines(d, steps)
	} else if late := policy.Outstanding(policy.Beyond(&d.Facts)); late.IsPositive() {
		lines = slices.Insert(lines, 0, "Less the "+late.String()+" due too late to count: "+position.String())
	}
	if d.Outcome == schemas.Hold {
		lines = append(lines, "This is not to be acted on while the item is held.")
	}
	return Point{Label: "Rule", Lines: lines}
}

func recommendationPoint(d *schemas.Decision) Point {
	p, r := Point{Label: "Recommendation"}, d.Recommendation
	if r == nil {
		return p
	}
	author := "the rules"
	if r.Author == schemas.ByModel {
		author = "the model" + phrase.Label(" ", r.Model)
	}
	if r.Recommendation == nil {
		p.Lines = []string{"None from " + author + ": " + cmp.Or(r.Fault.Detail, r.Invalid)}
		p.Quote, p.QuoteBy = schemas.Clip(r.Reply, schemas.MaxDetailLength), "The model's reply"
		return p
	}
	advice := map[schemas.Advice]string{
		schemas.AdvisePrepare: "Prepare " + string(r.Quantity), schemas.AdviseNothing: "Order nothing", schemas.AdviseHold: "Hold",
	}[r.Decision]
	p.Lines = []string{advice + ", by " + author + "."}
	if r.Reused {
		p.Lines = append(p.Lines, "Reused from an earlier check, since the values have not changed.")
	}
	if r.Author == schemas.ByModel {
		p.Quote, p.QuoteBy = r.Reason, "The model's reason"
	}
	return p
}

func evidencePoint(d *schemas.Decision) Point {
	if d.Evidence == nil {
		return Point{}
	}
	where := "among the records that the ledger retained"
	if d.Evidence.Via == schemas.ViaTool {
		where = "through the source's evidence tool"
	}
	found := "Unresolved: " + d.Evidence.Unresolved
	if cited := d.Cited(); d.Evidence.Own {
		found = "It is the record above."
	} else if cited != nil {
		found = "It is a record of " + cited.String() + ": " + policy.Sum(cited) + "."
	}
	return Point{Label: "Evidence", Lines: []string{"It cites " + string(d.EvidenceID) + ", looked up " + where + ".", found}}
}
