// Package gate turns the facts about one item into a verdict. It does no I/O and reads no clock,
// so the same facts always give the same verdict.
package gate

import (
	"slices"

	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/schemas"
)

// Stage is one of the five stages of a pass.
type Stage string

// The stages, by the names of their activities.
const (
	Fetch    Stage = "FetchSnapshot"
	Generate Stage = "GenerateRecommendation"
	Validate Stage = "ValidateRecommendation"
	Resolve  Stage = "ResolveEvidence"
	Decide   Stage = "Decide"
)

// Rule is one thing that must be established. It may rely on every rule before it.
type Rule struct {
	Name schemas.CheckName
	// Stage is the stage whose work the rule judges.
	Stage Stage
	// Claim is what is true when the rule is established.
	Claim string
	check func(*schemas.Facts) schemas.Fault
	// applies is nil for a rule that every item meets.
	applies func(*schemas.Facts) bool
}

// Rules are the conditions of acceptance, and equally of no_replenishment. The first that is not
// established gives the reason.
var Rules = []Rule{
	{"snapshot_read", Fetch, "The source gave a valid record of this item", snapshotRead, nil},
	{"item_stocked", Fetch, "The item is tracked and not discontinued", itemStocked, nil},
	{"quantity_known", Fetch, "Its quantities are given and usable", quantityKnown, nil},
	{"orders_agree", Fetch, "Its order lines are current, and agree with the stock", ordersAgree, hasOrders},
	{"predecessors_counted", Fetch, "The stock and orders of the items that it replaces are known", predecessorsCounted, hasPredecessors},
	{"policy_usable", Fetch, "It has usable reorder levels", policyUsable, nil},
	{"demand_current", Fetch, "Its sales history is readable and recent, and the forecast is in keeping with it", DemandCurrent, (*schemas.Facts).FromForecast},
	{"forecast_usable", Fetch, "It has sold, and has a lead time", forecastUsable, (*schemas.Facts).FromForecast},
	{"answer_complete", Generate, "The recommender gave a complete answer", answerComplete, nil},
	{"recommendation_valid", Validate, "The answer fits the contract and names this item", recommendationValid, nil},
	{"recommendation_firm", Validate, "The recommender did not ask for a hold", recommendationFirm, nil},
	{"evidence_resolved", Resolve, "The cited evidence exists", evidenceResolved, nil},
	{"evidence_same_item", Decide, "The evidence is this item's", evidenceSameItem, nil},
	{"evidence_current", Decide, "It matches the stock just read, and nothing newer is known", evidenceCurrent, nil},
	{"evidence_fresh", Decide, "It is inside the freshness limit", evidenceFresh, nil},
	{"predecessors_fresh", Decide, "So is the stock of the items that it replaces", predecessorsFresh, hasPredecessors},
	{"rule_agrees", Decide, "The rule reaches the same conclusion", ruleAgrees, nil},
	{"quantity_in_bounds", Decide, "The quantity is one the policy allows", quantityInBounds, nil},
}

func (r *Rule) meets(f *schemas.Facts) bool { return r.applies == nil || r.applies(f) }

// Judge applies the rules in order.
func Judge(f *schemas.Facts) schemas.Verdict { return JudgeAfter(f, nil) }

// JudgeAfter is Judge for one of many. If its checks come out as the last one's did, the two share them.
func JudgeAfter(f *schemas.Facts, last []schemas.Check) schemas.Verdict {
	verdict, checks := schemas.Verdict{EvidenceID: evidenceID(f), Checks: last}, make([]schemas.Check, 0, 32)
	var fault schemas.Fault
	for _, rule := range Rules {
		if !rule.meets(f) {
			continue
		}
		state := schemas.NotReached
		if !fault.Found() {
			fault = rule.check(f)
			state = stateOf(fault.Reason)
		}
		checks = append(checks, schemas.Check{Name: rule.Name, State: state})
	}
	if !slices.Equal(checks, last) {
		verdict.Checks = append([]schemas.Check(nil), checks...)
	}

	switch {
	case fault.Found():
		verdict.Reason, verdict.Detail = fault.Reason, fault.Detail
	case f.Recommendation.Decision == schemas.AdvisePrepare:
		verdict.Reason, verdict.Quantity = schemas.BelowReorderPoint, f.Recommendation.Quantity
		verdict.Detail = standing(f) + ": prepare " + string(verdict.Quantity) + "."
		if line, late := policy.TooLate(f); late {
			verdict.Detail += " Or pull forward " + policy.Describe(line) + "."
		}
	default:
		verdict.Reason, verdict.Detail = schemas.StockSufficient, standing(f)+"."
	}
	verdict.Outcome = verdict.Reason.Outcome()
	return verdict
}

// Plannable reports whether the snapshot and policy are enough to recommend anything from.
func Plannable(f *schemas.Facts) bool {
	for _, rule := range Rules {
		if rule.Stage == Fetch && rule.meets(f) && rule.check(f).Found() {
			return false
		}
	}
	return true
}

// stateOf tells what could not be found out from what was found to be wrong.
func stateOf(reason schemas.Reason) schemas.CheckState {
	switch {
	case reason == "":
		return schemas.Established
	case reason.Is(schemas.Untold):
		return schemas.Unresolved
	default:
		return schemas.Failed
	}
}

func standing(f *schemas.Facts) string {
	switch p := f.Projection; {
	case !f.FromForecast():
		return policy.Against(policy.Reckon(f))
	case p.Need == "0":
		return "At about " + string(p.Weekly) + " a week, there is enough until a later order could come"
	default:
		return "At about " + string(p.Weekly) + " a week, " + string(p.Need) + " more are needed from " + p.Arrival.String()
	}
}

func evidenceID(f *schemas.Facts) schemas.EvidenceID {
	switch {
	case f.Recommendation != nil && f.Recommendation.Recommendation != nil:
		return f.Recommendation.EvidenceID
	case f.Snapshot != nil:
		return f.Snapshot.EvidenceID
	default:
		return ""
	}
}
