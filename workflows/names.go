// Package workflows is the orchestration: Sweep runs a source, Replenish takes a batch through the
// five stages and parks what is held, Fit keeps the forecasts, Intake routes signals, Digest sends alerts,
// and Upkeep keeps the ledger small.
//
// Parked workflows outlive releases. Guard any change to the order of commands with
// workflow.GetVersion; the replay test in tests/replay fails otherwise.
package workflows

import (
	"fmt"
	"strings"
	"unicode"

	"go.temporal.io/sdk/temporal"

	"github.com/replenish/replenish/schemas"
)

// The signals between our own workflows and workers.
const (
	// LookForNews has Digest run once more.
	LookForNews = "look-for-news"

	holdsTakenOver = "holds-taken-over"
	firstPassDone  = "first-pass-done"
)

// DigestID is the one alert workflow. Being one, it tells nothing twice.
const DigestID = "alerts"

// replenishID reads like replenish/erp/SKU-17/run-4.2. The origin makes it unique, so the subject
// can be shortened and simplified to suit an ID. It must be ASCII: the SDK sends it in a gRPC header.
func replenishID(source schemas.SourceName, only *schemas.Item, items int, origin string) string {
	subject := fmt.Sprintf("%d-items", items)
	if only != nil {
		subject = strings.Map(func(r rune) rune {
			if r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("._@", r)) {
				return r
			}
			return '-'
		}, schemas.Clip(strings.TrimSuffix(string(only.SKU)+"@"+only.Location, "@"), 36))
	}
	return "replenish/" + string(source) + "/" + subject + "/" + origin
}

// State is what a workflow is doing, as a search attribute.
type State string

// The states.
const (
	Evaluating State = "evaluating"
	Parked     State = "parked"
	Done       State = "done"
)

// The search attributes.
var (
	SourceKey  = temporal.NewSearchAttributeKeyKeyword(schemas.SourceAttribute)
	SKUKey     = temporal.NewSearchAttributeKeyKeyword("ReplenishSku")
	StateKey   = temporal.NewSearchAttributeKeyKeyword("ReplenishState")
	ReasonsKey = temporal.NewSearchAttributeKeyKeywordList("ReplenishHoldReasons")
	HeldKey    = temporal.NewSearchAttributeKeyKeywordList("ReplenishHeldSkus")
)

// SearchAttributes are those that a namespace must have registered.
var SearchAttributes = []temporal.SearchAttributeKey{SourceKey, SKUKey, StateKey, ReasonsKey, HeldKey}
