package schemas

// Fetched is FetchSnapshot's summary.
type Fetched struct {
	Pass  Pass `json:"pass"`
	Items int  `json:"items"`
	// Obsolete means that nothing was read: a newer sweep or a newer file has taken over.
	Obsolete bool           `json:"obsolete,omitempty"`
	Faults   map[Reason]int `json:"faults,omitempty"`
	// Unfitted means that nothing was read, because the forecasts must first be brought up to date.
	Unfitted bool `json:"unfitted,omitempty"`
	// UsesModel sends the next stage to the model's task queue.
	UsesModel bool `json:"uses_model,omitempty"`
	// Offline means that the next three stages call nothing outside: there is no model and no evidence tool.
	Offline bool          `json:"offline,omitempty"`
	First   []FetchedItem `json:"first,omitempty"`
}

// FetchedItem is one item as the source gave it.
type FetchedItem struct {
	Item     string    `json:"item"`
	Snapshot *Snapshot `json:"snapshot,omitempty"`
	Fault    Fault     `json:"fault,omitzero"`
}

// Usage is what the model was asked, and what that cost.
type Usage struct {
	Calls  int    `json:"calls,omitempty"`
	Reused int    `json:"reused,omitempty"`
	Tokens Tokens `json:"tokens,omitzero"`
}

// Add counts another pass's usage.
func (u *Usage) Add(other Usage) {
	u.Calls += other.Calls
	u.Reused += other.Reused
	u.Tokens.Input += other.Tokens.Input
	u.Tokens.Output += other.Tokens.Output
}

// Generated is GenerateRecommendation's summary.
type Generated struct {
	ByRules int             `json:"by_rules,omitempty"`
	Model   Usage           `json:"model,omitzero"`
	Faults  map[Reason]int  `json:"faults,omitempty"`
	First   []GeneratedItem `json:"first,omitempty"`
}

// GeneratedItem is one item's answer, not yet validated.
type GeneratedItem struct {
	Item string `json:"item"`
	Answer
}

// Validated is ValidateRecommendation's summary.
type Validated struct {
	Schema  SchemaRef       `json:"schema"`
	Valid   int             `json:"valid"`
	Invalid int             `json:"invalid"`
	First   []ValidatedItem `json:"first,omitempty"`
}

// ValidatedItem is one item's recommendation, or what is wrong with its reply.
type ValidatedItem struct {
	Item           string          `json:"item"`
	Recommendation *Recommendation `json:"recommendation,omitempty"`
	Invalid        string          `json:"invalid,omitempty"`
}

// Resolved is ResolveEvidence's summary.
type Resolved struct {
	Via        Resolver       `json:"via,omitempty"`
	Resolved   int            `json:"resolved"`
	Unresolved int            `json:"unresolved"`
	First      []ResolvedItem `json:"first,omitempty"`
}

// ResolvedItem is what one item's citation turned out to name.
type ResolvedItem struct {
	Item       string     `json:"item"`
	Cited      EvidenceID `json:"cited"`
	Record     *Snapshot  `json:"record,omitempty"`
	Unresolved string     `json:"unresolved,omitempty"`
}

// Tally counts decisions by reason.
type Tally map[Reason]int

// Of counts the decisions with an outcome.
func (t Tally) Of(outcome Outcome) (count int) {
	for _, meaning := range Meanings {
		if meaning.Outcome == outcome {
			count += t[meaning.Reason]
		}
	}
	return count
}

// Add counts another tally's decisions.
func (t Tally) Add(other Tally) {
	for _, meaning := range Meanings {
		if count := other[meaning.Reason]; count > 0 {
			t[meaning.Reason] += count
		}
	}
}

// Decided is Decide's summary.
type Decided struct {
	Decisions Tally         `json:"decisions"`
	First     []DecidedItem `json:"first,omitempty"`
	// Holding is all that the deciding workflow now has parked.
	Holding Holding `json:"holding"`
	// Displaced are the other workflows that this pass took holds from.
	Displaced []WorkflowID `json:"displaced,omitempty"`
	// ReadAgain means that a signal for every held item came while this pass was in flight.
	ReadAgain bool `json:"read_again,omitempty"`
}

// DecidedItem is one item's verdict.
type DecidedItem struct {
	Item string     `json:"item"`
	ID   DecisionID `json:"id"`
	Verdict
}
