package schemas

import "time"

// The default task queues. Model calls have their own because a rate limit on a queue slows all of it.
const (
	TaskQueue      = "replenish"
	ModelTaskQueue = TaskQueue + modelQueueSuffix

	modelQueueSuffix = "-model"
)

// ModelQueueOf names the model calls' queue that goes with a task queue.
func ModelQueueOf(taskQueue string) string { return taskQueue + modelQueueSuffix }

// The workflows' types.
const (
	SweepWorkflow  = "Sweep"
	IntakeWorkflow = "Intake"
	// CheckSourceWorkflow takes a SourceName, and returns whether the workers know it.
	CheckSourceWorkflow = "CheckSource"
)

// FreshSnapshotSignal takes a FreshSnapshot. Both Intake and a parked Replenish accept it.
const FreshSnapshotSignal = "fresh-snapshot"

// HoldingQuery asks a Replenish workflow what it has parked. The answer is a Parked.
const HoldingQuery = "holding"

// SourceAttribute is the search attribute that names a workflow's source.
const SourceAttribute = "ReplenishSource"

// SignalPriority is the priority key of work that answers a signal. It is the highest.
const SignalPriority = 1

// IntakeID names a source's Intake.
func IntakeID(source SourceName) string { return "stock/" + string(source) }

// SweepID names a sweep. A schedule adds the time itself.
func SweepID(source SourceName, label string) string {
	return "sweep/" + string(source) + "/" + label
}

// SweepInput starts a Sweep workflow.
type SweepInput struct {
	Source SourceName `json:"source"`
	// Once is what was said for this run alone.
	Once Once `json:"once,omitzero"`
	// Progress carries a run over a continue-as-new.
	Progress *SweepResult `json:"progress,omitempty"`
}

// SweepResult is what a run decided in its first pass over each item, and how it ended.
type SweepResult struct {
	Report
	Ending
	Bookmark Bookmark  `json:"position"`
	Fit      FitResult `json:"fit,omitzero"`
	Batches  int       `json:"batches"`
}

// IntakeInput starts an Intake workflow.
type IntakeInput struct {
	Source SourceName `json:"source"`
	// Waiting carries what was not yet passed on over a continue-as-new.
	Waiting *Wake         `json:"waiting,omitempty"`
	Merge   time.Duration `json:"merge,omitempty"`
}

// ReplenishInput starts a Replenish workflow. With no batch it takes up the holds that the ledger
// has under its ID.
type ReplenishInput struct {
	Source SourceName `json:"source"`
	Batch  *Batch     `json:"batch,omitempty"`
	// Backoff and NextCheck carry the timer over a continue-as-new.
	Backoff   time.Duration `json:"backoff,omitempty"`
	NextCheck time.Time     `json:"next_check,omitzero"`
}

// Report is what a workflow's passes decided.
type Report struct {
	Workflow  WorkflowID `json:"workflow,omitempty"`
	Decisions Tally      `json:"decisions"`
	Model     Usage      `json:"model,omitzero"`
	// Obsolete means that a sweep's batch was not read, because a newer sweep or file took over.
	Obsolete bool `json:"obsolete,omitempty"`
}
