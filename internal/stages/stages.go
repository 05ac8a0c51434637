// Package stages is the five stages, each in the file of its name, with no Temporal in them. A stage
// reads what earlier ones left in the ledger, and can be repeated without harm.
package stages

import (
	"github.com/replenish/replenish/internal/stages/checkpoint"
	"github.com/replenish/replenish/internal/stages/learn"
	"github.com/replenish/replenish/schemas"
)

// Stages does the work of the Replenish workflow. It is safe for concurrent use.
type Stages struct{ *learn.Learner }

// What each stage leaves in the ledger for those after it.
var (
	fetchedPart     = checkpoint.Part[*fetched]("fetched")
	answersPart     = checkpoint.Part[[]schemas.Answer]("answers")
	validationsPart = checkpoint.Part[[]schemas.Validation]("validations")
	resolutionsPart = checkpoint.Part[[]*schemas.Resolution]("resolutions")
)

// shown is how many items a stage's summary describes, for people reading the history.
const shown = 5
