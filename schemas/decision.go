package schemas

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// DecisionID names a decision in its ledger: its pass, and its place in that pass.
type DecisionID int64

// MaxPassSize is one more than the highest place in a pass.
const MaxPassSize = 1 << 20

// NewDecisionID names the decision at a place in a pass.
func NewDecisionID(pass int64, place int) DecisionID {
	return DecisionID(pass*MaxPassSize + int64(place))
}

// Pass returns the pass that made the decision.
func (id DecisionID) Pass() int64 { return int64(id) / MaxPassSize }

// Place returns the decision's place in its pass.
func (id DecisionID) Place() int { return int(id % MaxPassSize) }

func (id DecisionID) String() string {
	return "d" + strconv.FormatInt(id.Pass(), 10) + "-" + strconv.Itoa(id.Place())
}

// MarshalText writes the ID as people see it, such as d42-7.
func (id DecisionID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

// UnmarshalText reads an ID such as d42-7.
func (id *DecisionID) UnmarshalText(text []byte) error {
	left, right, _ := strings.Cut(strings.TrimPrefix(string(text), "d"), "-")
	pass, passErr := strconv.ParseUint(left, 10, 42)
	place, placeErr := strconv.ParseUint(right, 10, 20)
	if passErr != nil || placeErr != nil {
		return fmt.Errorf("%q is not a decision ID such as d42-7", Clip(string(text), 40))
	}
	*id = NewDecisionID(int64(pass), int(place))
	return nil
}

// NegativeRule says what stock below zero means.
type NegativeRule string

// The readings of negative stock.
const (
	NegativeHolds       NegativeRule = "hold"
	NegativeIsBackorder NegativeRule = "backorder"
)

// Policy is everything that governed one item's decision.
type Policy struct {
	Levels
	Origin        Origin       `json:"origin"`
	RuleVersion   int          `json:"rule_version"`
	NegativeStock NegativeRule `json:"negative_stock"`
	MaxAge        Duration     `json:"max_age"`
	ClockSkew     Duration     `json:"clock_skew,omitempty"`
	QuantityBand  Number       `json:"quantity_band,omitempty"`
	// Supplier, Note and Discontinued come from a policy file.
	Supplier     string `json:"supplier,omitempty"`
	Note         string `json:"note,omitempty"`
	Discontinued bool   `json:"discontinued,omitempty"`
	// Successor is the SKU that is ordered in this one's place.
	Successor SKU `json:"successor,omitempty"`
	// Terms come from a suppliers file.
	Terms SupplierTerms `json:"supplier_terms,omitzero"`
	// Change is a planner's, and has been laid over the other levels.
	Change LevelChange `json:"change,omitzero"`
	// Problem is set when the item's row in the policy file cannot be relied on.
	Problem string `json:"problem,omitempty"`
}

// Read says where a record came from and what it was validated against.
type Read struct {
	Server  string    `json:"server,omitempty"`
	Edition string    `json:"edition,omitempty"`
	Tool    string    `json:"tool,omitempty"`
	At      time.Time `json:"at,omitzero"`
	// Digests name the retained replies that hold the record.
	Digests []Digest    `json:"digests,omitempty"`
	Schemas []SchemaRef `json:"schemas,omitempty"`
}

// Resolver says how cited evidence was looked up.
type Resolver string

// The resolvers.
const (
	ViaTool   Resolver = "tool"
	ViaLedger Resolver = "ledger"
)

// Resolution is what a citation turned out to name.
type Resolution struct {
	Via Resolver `json:"via"`
	// Own means that the ledger's record under this ID is the decision's own snapshot.
	Own    bool      `json:"own,omitempty"`
	Record *Snapshot `json:"record,omitempty"`
	Read   *Read     `json:"read,omitempty"`
	// Unresolved says why there is no record.
	Unresolved string `json:"unresolved,omitempty"`
}

// Proposal is an answer together with its validation.
type Proposal struct {
	Answer
	Validation
}

// Facts are all that the gate looks at. A decision retains them, so it can be recomputed.
type Facts struct {
	Item
	DecidedAt time.Time `json:"decided_at"`
	// SourceFault is set when the source gave no usable snapshot.
	SourceFault Fault     `json:"source_fault,omitzero"`
	Snapshot    *Snapshot `json:"snapshot"`
	Read        *Read     `json:"read,omitempty"`
	Policy      Policy    `json:"policy"`
	// These four are set for a source that has purchase orders or sales.
	Orders     *Orders     `json:"orders,omitempty"`
	Demand     *Demand     `json:"demand,omitempty"`
	Timing     *Timing     `json:"timing,omitempty"`
	Projection *Projection `json:"projection,omitempty"`
	// Predecessors and Uplifts follow from a policy file. Uplifts that are over are left out.
	Predecessors []Predecessor `json:"predecessors,omitempty"`
	Uplifts      []Uplift      `json:"uplifts,omitempty"`

	Recommendation *Proposal   `json:"recommendation"`
	Evidence       *Resolution `json:"evidence"`
	// NewestSeen is the time of the newest usable snapshot known before this one.
	NewestSeen time.Time `json:"newest_seen,omitzero"`
}

// Cited returns the record that the recommendation's citation resolved to, or nil.
func (f *Facts) Cited() *Snapshot {
	switch {
	case f.Evidence == nil:
		return nil
	case f.Evidence.Own:
		return f.Snapshot
	default:
		return f.Evidence.Record
	}
}

// Supplier prefers the policy file's word to the stock row's, and spells it as a suppliers file does.
func (f *Facts) Supplier() string {
	if f.Policy.Terms.Name != "" {
		return f.Policy.Terms.Name
	}
	if f.Policy.Supplier != "" || f.Snapshot == nil {
		return f.Policy.Supplier
	}
	return f.Snapshot.Supplier
}

// Note prefers the policy file's word to the stock row's.
func (f *Facts) Note() string {
	if f.Policy.Note != "" || f.Snapshot == nil {
		return f.Policy.Note
	}
	return f.Snapshot.Note
}

// CheckName names one of the gate's checks.
type CheckName string

// CheckState is how a check came out.
type CheckState string

// The states. Unresolved means that it could not be told, which is not the same as failing.
const (
	Established CheckState = "established"
	Failed      CheckState = "failed"
	Unresolved  CheckState = "unresolved"
	NotReached  CheckState = "not_reached"
)

// Check is one check and its state.
type Check struct {
	Name  CheckName  `json:"name"`
	State CheckState `json:"state"`
}

// Verdict is what the gate makes of the facts.
type Verdict struct {
	Outcome Outcome `json:"outcome"`
	Reason  Reason  `json:"reason"`
	Detail  string  `json:"detail"`
	// Quantity is supplied only on acceptance.
	Quantity   Number     `json:"quantity"`
	EvidenceID EvidenceID `json:"evidence_id"`
	Checks     []Check    `json:"checks"`
}

// Decision is DECISION-v1.
type Decision struct {
	ID     DecisionID `json:"id"`
	Source SourceName `json:"source"`
	Facts
	Verdict
	HeldSince  *time.Time `json:"held_since"`
	WorkflowID WorkflowID `json:"workflow_id"`
}
