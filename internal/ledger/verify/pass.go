package verify

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/goccy/go-json"

	"github.com/replenish/replenish/internal/gate"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/internal/stages/read"
	"github.com/replenish/replenish/schemas"
)

// passAudit checks the decisions of one pass.
type passAudit struct {
	ledger *ledger.Ledger
	pass   schemas.PassID
	fits   fits
	files  *read.RetainedFiles

	layers      *read.Layers
	layersErr   error
	recent      *recent
	evidence    map[ledger.PartName]*evidence
	checked     int
	differences []Difference
}

// run is given the items whose current decision was in this pass.
func (a *passAudit) run(ctx context.Context, items []ledger.ItemID) error {
	standings, err := a.ledger.StillIn(ctx, a.pass, items)
	if err != nil {
		return err
	}
	a.layers, a.layersErr = a.files.Layers(ctx, a.ledger, a.pass)
	stored, err := ledger.Collect(a.ledger.PassSteps(ctx, a.pass))
	if err != nil {
		return err
	}
	steps := map[schemas.DecisionID]ledger.Step{}
	for _, step := range stored {
		steps[step.ID] = step
	}
	current := map[schemas.DecisionID][]*ledger.Standing{}
	for _, item := range standings {
		current[item.Decision] = append(current[item.Decision], item)
	}

	repeats, err := a.ledger.Repeats(ctx, a.pass)
	if err != nil {
		return err
	}
	for record, err := range a.ledger.PassRecords(ctx, a.pass) {
		if errors.Is(err, ledger.ErrDamaged) {
			continue // each decision not reached is reported below
		}
		if err != nil {
			return err
		}
		a.checked++
		var d schemas.Decision
		err = decode(record, &d)
		if err == nil {
			err = a.recompute(ctx, &d)
		}
		if record.Repeat {
			if repeats--; err == nil {
				steps[record.ID] = ledger.StepOf(&d, 0)
			}
		}
		if err == nil {
			err = compareCopies(&d, steps[record.ID], current[record.ID])
		}
		if err != nil {
			a.differ(record.ID, d.Item, "%s", err)
		}
		delete(steps, record.ID)
		delete(current, record.ID)
	}
	for _, step := range stored {
		if _, unmatched := steps[step.ID]; unmatched && current[step.ID] == nil {
			a.differ(step.ID, schemas.Item{}, "its record is missing or damaged")
		}
	}
	for _, item := range standings {
		if current[item.Decision] != nil {
			a.differ(item.Decision, item.Item, "its record is missing or damaged")
			if _, whole := steps[item.Decision]; !whole {
				repeats--
			}
		}
	}
	if repeats > 0 {
		a.differ(schemas.NewDecisionID(int64(a.pass), 0), schemas.Item{}, "the records of %d repeated decisions in its pass are missing or damaged", repeats)
	}
	return ctx.Err()
}

func decode(record ledger.Record, d *schemas.Decision) error {
	if err := json.Unmarshal(record.JSON, d); err != nil {
		return err
	}
	if d.ID != record.ID {
		return fmt.Errorf("its record calls itself %s", d.ID)
	}
	// A repeat has the shape of the record that it repeats, and the schema is half of the work.
	if record.Repeat {
		return nil
	}
	value, err := schemas.Parse(record.JSON)
	if err != nil {
		return err
	}
	return schemas.DecisionV1.Validate(value)
}

// recompute follows a decision from the retained bytes to its verdict.
func (a *passAudit) recompute(ctx context.Context, d *schemas.Decision) error {
	if d.Policy.RuleVersion != policy.RuleVersion {
		return fmt.Errorf("it was made by version %d of the rule, which this program does not have", d.Policy.RuleVersion)
	}
	if err := a.derived(ctx, d.Source, ledger.Evidence, d.Read, d.Given()); err != nil {
		return fmt.Errorf("its snapshot %w", err)
	}
	if err := a.levelled(d); err != nil {
		return err
	}
	for _, p := range d.Predecessors {
		// An earlier decision's reading is checked with that decision.
		if err := a.derived(ctx, d.Source, ledger.Evidence, p.Read, p.Snapshot); err != nil && p.Decision == 0 {
			return fmt.Errorf("the stock of %s, which it replaces, %w", p.Item, err)
		}
	}
	if e := d.Evidence; e != nil && e.Via == schemas.ViaTool {
		if err := a.derived(ctx, d.Source, ledger.Lookups, e.Read, e.Record); err != nil {
			return fmt.Errorf("its looked-up evidence %w", err)
		}
	}
	if r := d.Recommendation; r != nil {
		if d.Snapshot == nil || !reflect.DeepEqual(gate.Read(r.Answer, d.Snapshot).Recommendation, r.Recommendation) {
			return errors.New("its recommendation is not what the retained reply says")
		}
	}

	if err := a.fits.projected(d); err != nil {
		return err
	}
	again := gate.Judge(&d.Facts)
	if again.Outcome != d.Outcome || again.Reason != d.Reason || again.Quantity != d.Quantity {
		return fmt.Errorf("it is stored as %s, and recomputes as %s", verdictOf(d.Verdict), verdictOf(again))
	}
	for _, check := range d.Checks {
		if !slices.Contains(again.Checks, check) {
			return fmt.Errorf("its check %s does not recompute as %s", check.Name, check.State)
		}
	}
	if again.EvidenceID != d.EvidenceID || (d.HeldSince != nil) != (d.Outcome == schemas.Hold) {
		return errors.New("its evidence_id or held_since does not follow from the rest")
	}
	return nil
}

func verdictOf(v schemas.Verdict) string {
	if v.Quantity.Given() {
		return fmt.Sprintf("%s of %s", v.Outcome, v.Quantity)
	}
	return fmt.Sprintf("%s (%s)", v.Outcome, v.Reason)
}

// compareCopies checks what the history and the lists say about a decision.
func compareCopies(d *schemas.Decision, step ledger.Step, current []*ledger.Standing) error {
	if step.Previous, step.Base = 0, 0; step != ledger.StepOf(d, 0) {
		return errors.New("the item's history disagrees with its record")
	}
	for _, item := range current {
		shown := ledger.ShownOf(d, step)
		shown.Inherit(d, &item.Shown)
		// These only order and compare items, and a later release may work them out differently.
		shown.Urgency, shown.Urgent, shown.Values = item.Urgency, item.Urgent, item.Values
		// And these are estimates, which may differ by the time zone or the processor too.
		shown.CoverDays, shown.StockOut, shown.Surplus = item.CoverDays, item.StockOut, item.Surplus
		if reading := ledger.ReadingOf(d); (reading.Known() || item.Last.Decision == d.ID) && item.Last != reading {
			return errors.New("the item's last reading disagrees with its record")
		}
		if item.Shown != shown || item.Item != d.Item || item.Source != d.Source || item.Misfiled() {
			return errors.New("the item's current row disagrees with its record")
		}
	}
	return nil
}
