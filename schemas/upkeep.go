package schemas

// UpkeepID names the schedule that looks after the ledger, and begins the IDs of its workflows.
const UpkeepID = "replenish-upkeep"

// Upkept is what a round of upkeep deleted.
type Upkept struct {
	UnknownSKUs int `json:"unknown_skus"`
	Repeats     int `json:"repeats"`
	// PastRetention counts superseded decisions that were older than retention.decisions.
	PastRetention int `json:"past_retention"`
}
