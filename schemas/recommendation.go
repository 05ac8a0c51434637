package schemas

import "sync"

// Advice is what a recommendation says to do.
type Advice string

// The advice a recommender may give.
const (
	AdviseNothing Advice = "no_replenishment"
	AdvisePrepare Advice = "prepare_replenishment"
	AdviseHold    Advice = "hold"
)

// Recommendation is RECOMMENDATION-v2.
type Recommendation struct {
	Item
	EvidenceID EvidenceID `json:"evidence_id"`
	Decision   Advice     `json:"decision"`
	Quantity   Number     `json:"quantity"`
	Reason     string     `json:"reason"`
}

// Question is what a program's own recommender is asked about one item.
type Question struct {
	// Facts has the item's snapshot and policy and, if its source has them, its order lines and forecast.
	Facts Facts
	// Baseline is the rule's own recommendation, which passes the gate as it is.
	Baseline Recommendation
	// If the rule orders, another quantity must lie from Low to High, and be a multiple of Step if that is given.
	Low, High, Step Number
}

// spareMaps save making one for every item of a run.
var spareMaps = sync.Pool{New: func() any { return map[string]any{} }}

// ReadRecommendation validates a reply against RECOMMENDATION-v2. It never repairs one.
func ReadRecommendation(reply string) (Recommendation, error) {
	members := spareMaps.Get().(map[string]any)
	defer spareMaps.Put(members)
	defer clear(members)
	value, err := parseInto(members, []byte(reply))
	if err != nil {
		return Recommendation{}, err
	}
	if err := RecommendationV2.Validate(value); err != nil {
		return Recommendation{}, err
	}
	f := fieldsOf(value)
	r := Recommendation{
		Item:       Item{SKU: SKU(f.text("sku")), Location: f.text("location")},
		EvidenceID: EvidenceID(f.text("evidence_id")),
		Decision:   Advice(f.text("decision")),
		Quantity:   f.number("quantity"),
		Reason:     f.text("reason"),
	}
	return r, f.err
}

// Author says who made a recommendation.
type Author string

// The authors.
const (
	ByRules Author = "rules"
	ByModel Author = "model"
)

// Tokens counts what model calls used.
type Tokens struct {
	Input  int64 `json:"input"`
	Output int64 `json:"output"`
}

// Answer is a recommender's reply as it came, before anything is believed about it.
type Answer struct {
	Author Author `json:"author"`
	// Model is the name in the model's reply, which may differ from the one asked for.
	Model  string `json:"model,omitempty"`
	Prompt Digest `json:"prompt,omitempty"`
	Reply  string `json:"reply,omitempty"`
	Tokens Tokens `json:"tokens,omitzero"`
	// Shown is the snapshot that the model saw.
	Shown EvidenceID `json:"shown,omitempty"`
	// Reused marks an answer given to an earlier pass about the same values.
	Reused bool `json:"reused,omitempty"`
	// Fault is set when there is no complete reply: the model was down, refused or was cut off.
	Fault Fault `json:"fault,omitzero"`
}

// Validation is the result of checking an answer against the contract.
type Validation struct {
	// Recommendation is nil unless the reply fits the contract.
	*Recommendation
	Schema  SchemaRef `json:"schema,omitzero"`
	Invalid string    `json:"invalid,omitempty"`
}
