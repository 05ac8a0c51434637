package schemas

// FitWorkflowID names a source's Fit workflow.
func FitWorkflowID(source SourceName) string { return "fit/" + string(source) }

// FitInput starts a Fit workflow.
type FitInput struct {
	Source SourceName `json:"source"`
	// At is the run that asks, whose reading gives the categories. It is zero for a signal or a timer.
	At Bookmark `json:"at,omitzero"`
}

// DemandRead is ReadDemand's summary.
type DemandRead struct {
	Rows    int      `json:"rows,omitempty"`
	Remarks []string `json:"remarks,omitempty"`
}

// Fitted is FitForecasts' summary.
type Fitted struct {
	// Refitted is false if the forecasts were up to date.
	Refitted bool   `json:"refitted,omitempty"`
	Items    int    `json:"items,omitempty"`
	Period   Period `json:"period,omitempty"`
	// Until is the day after the history's last whole period.
	Until Date `json:"until,omitzero"`
}

// FitResult is what a Fit workflow did.
type FitResult struct {
	DemandRead
	Fitted
}
