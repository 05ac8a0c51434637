package schemas

import "fmt"

// Outcome is what was decided.
type Outcome string

// The outcomes. Acceptance passes a recommendation to planning; it is never an order.
const (
	Accept          Outcome = "accept_for_preparation"
	NoReplenishment Outcome = "no_replenishment"
	Hold            Outcome = "hold"
	Excluded        Outcome = "excluded"
)

// Outcomes lists them in the order a planner cares about.
var Outcomes = []Outcome{Accept, Hold, NoReplenishment, Excluded}

// Reason is why. Each reason belongs to one outcome.
type Reason string

// Meaning explains a reason to a planner.
type Meaning struct {
	Reason  Reason
	Outcome Outcome
	Title   string
	// Release says what usually ends a hold. Reason.Release knows the exceptions.
	Release string
	traits  Trait
}

// Trait is something that several reasons have in common.
type Trait uint8

// The traits.
const (
	// Untold means that something could not be found out, as opposed to being found wrong.
	Untold Trait = 1 << iota
	// SourceFailed means that the source gave no answer that could be used.
	SourceFailed
	// OfRecord means that a record may give the reason as its own problem.
	OfRecord
)

// Meanings lists every reason in order of precedence.
var Meanings []Meaning

var meaningOf = map[Reason]Meaning{}

func define(reason Reason, outcome Outcome, title, release string, traits ...Trait) Reason {
	meaning := Meaning{Reason: reason, Outcome: outcome, Title: title, Release: release}
	for _, trait := range traits {
		meaning.traits |= trait
	}
	meaningOf[reason], Meanings = meaning, append(Meanings, meaning)
	return reason
}

const askedAgain = "Newer stock from a run or a signal, or changed values: the model is then asked again."

// The reasons. Adding one here gives it its place in every check, list, filter and page.
var (
	SourceUnavailable    = define("source_unavailable", Hold, "The source could not be reached", "The source answers again. If it refuses the token or has moved, correct that, and restart replenish serve or run again.", Untold, SourceFailed)
	SourceProtocolError  = define("source_protocol_error", Hold, "The source broke the protocol", "The source or its configuration is corrected; replenish doctor says what to fix.", Untold, SourceFailed)
	SourceToolError      = define("source_tool_error", Hold, "The source reported an error", "The source's tool answers without an error.", Untold, SourceFailed)
	SourceSuspect        = define("source_suspect", Hold, "The source's figures look wrong as a whole", "Sound figures from the source. If these are right: replenish run --confirm")
	SnapshotInvalid      = define("snapshot_invalid", Hold, "The stock record cannot be read", "A corrected record or row, or the correction to the mapping that is named.", OfRecord)
	SnapshotItemMismatch = define("snapshot_item_mismatch", Hold, "The source answered about another item", "The source returns this item's own record.")
	ItemMissing          = define("item_missing", Hold, "The source no longer lists the item", "The item is listed again. If it is gone for good, replenish forget drops it.")

	Replaced     = define("replaced", Excluded, "Replaced by another item", "")
	Discontinued = define("discontinued", Excluded, "Discontinued", "")
	Untracked    = define("untracked", Excluded, "Stock is not tracked", "")

	QuantityMissing = define("quantity_missing", Hold, "The quantity is blank", "A quantity for the item; write 0 if there is none.")
	NegativeStock   = define("negative_stock", Hold, "A quantity is negative", "A corrected count, or, if stock below zero is owed to customers, negative_stock: backorder under policy in replenish.yaml; then replenish run.", OfRecord)
	OrdersConflict  = define("orders_conflict", Hold, "The purchase orders and the stock disagree", "Purchase orders exported together with the stock, or a corrected line.")
	NoPolicy        = define("no_policy", Hold, "There is no reorder point", "A reorder point: in the export, in a --policy file, or from --reorder-point. Or sales to forecast from, with --demand.")
	PolicyInvalid   = define("policy_invalid", Hold, "The reorder levels cannot be used", "Corrected levels for the item.", OfRecord)

	DemandInvalid = define("demand_invalid", Hold, "The sales history cannot be used", "A sales export with the item's rows corrected.")
	DemandStale   = define("demand_stale", Hold, "The sales history is too old", "A sales export that runs up to the last week or month.")
	NoDemand      = define("no_demand", Excluded, "Never sold", "")
	NoLeadTime    = define("no_lead_time", Hold, "There is no lead time", "A lead time: from --lead-time, in the export or a --policy file, or from received lines in --orders.")

	ModelUnavailable      = define("model_unavailable", Hold, "The model could not be reached", "The model answers again. If it refuses the key or the request, correct that, and restart replenish serve or run again.", Untold)
	ModelBudget           = define("model_budget", Hold, "The model was not asked in time", "The next check with calls and time to spare; these items go first.", Untold)
	ModelRefused          = define("model_refused", Hold, "The model refused", askedAgain)
	ModelIncomplete       = define("model_incomplete", Hold, "The model's reply was cut off", askedAgain)
	RecommendationInvalid = define("recommendation_invalid", Hold, "The model's reply does not fit the contract", askedAgain)
	ModelHold             = define("model_hold", Hold, "The model asked for a hold", askedAgain)

	EvidenceUnresolved   = define("evidence_unresolved", Hold, "The cited evidence could not be found", "The lookup answers again, or a recommendation cites a record that exists.", Untold)
	EvidenceItemMismatch = define("evidence_item_mismatch", Hold, "The cited evidence is another item's", "A recommendation that cites this item's own record.")
	EvidenceConflict     = define("evidence_conflict", Hold, "The stock records disagree", "One record for the item, no older than the last one seen.", OfRecord)
	EvidenceFuture       = define("evidence_future", Hold, "The stock is dated in the future", "The passing of that time, or a corrected clock, time zone or --as-of. For a clock that runs fast, clock_skew in replenish.yaml; then replenish run.", OfRecord)
	EvidenceStale        = define("evidence_stale", Hold, "The stock is too old", "A fresher export or snapshot, or a longer --max-age.")

	RuleDisagrees       = define("rule_disagrees", Hold, "The model and the rule disagree", askedAgain)
	QuantityOutOfBounds = define("quantity_out_of_bounds", Hold, "The model's quantity is out of bounds", askedAgain)

	BelowReorderPoint = define("below_reorder_point", Accept, "Needs an order", "")
	StockSufficient   = define("stock_sufficient", NoReplenishment, "Enough stock", "")
)

// Meaning returns the reason's entry, or the zero Meaning for an unknown reason.
func (r Reason) Meaning() Meaning { return meaningOf[r] }

// Outcome returns the outcome that the reason belongs to.
func (r Reason) Outcome() Outcome { return meaningOf[r].Outcome }

// Is reports whether the reason has a trait.
func (r Reason) Is(trait Trait) bool { return meaningOf[r].traits&trait != 0 }

// Fault is a reason not to go on with an item, with a sentence for a person.
type Fault struct {
	Reason Reason `json:"reason"`
	Detail string `json:"detail"`
}

// MaxDetailLength bounds a detail, which may quote outside text.
const MaxDetailLength = 600

// Faultf builds a Fault whose detail is bounded and printable.
func Faultf(reason Reason, format string, args ...any) Fault {
	return Fault{Reason: reason, Detail: Printable(Clip(fmt.Sprintf(format, args...), MaxDetailLength))}
}

// Found reports whether there is a fault.
func (f Fault) Found() bool { return f.Reason != "" }
