package gate

import (
	"github.com/shopspring/decimal"

	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/schemas"
)

// Read validates an answer about a snapshot. A reused answer that cited the record it was shown
// now cites the current one: it is reused only while the values are the same. Any other citation
// stays as the model wrote it.
func Read(answer schemas.Answer, snapshot *schemas.Snapshot) schemas.Validation {
	if answer.Fault.Found() {
		return schemas.Validation{}
	}
	validation := schemas.Validation{Schema: schemas.RecommendationV2.SchemaRef}
	recommendation, err := schemas.ReadRecommendation(answer.Reply)
	if err != nil {
		validation.Invalid = err.Error()
		return validation
	}
	if answer.Reused && recommendation.EvidenceID == answer.Shown {
		recommendation.EvidenceID = snapshot.EvidenceID
	}
	validation.Recommendation = &recommendation
	return validation
}

// Sound reports whether an answer would pass if the snapshot were fresh and the lookup worked:
// whether, that is, nothing is wrong with the answer itself.
func Sound(f schemas.Facts, answer schemas.Answer) bool {
	f.Recommendation = &schemas.Proposal{Answer: answer, Validation: Read(answer, f.Snapshot)}
	f.Evidence = &schemas.Resolution{Own: true}
	f.DecidedAt, f.NewestSeen = f.Snapshot.AsOf, f.Snapshot.AsOf
	verdict := Judge(&f)
	return verdict.Outcome == schemas.Accept || verdict.Outcome == schemas.NoReplenishment
}

func answerComplete(f *schemas.Facts) schemas.Fault {
	if f.Recommendation == nil {
		return schemas.Faultf(schemas.ModelUnavailable, "No recommendation was made.")
	}
	return f.Recommendation.Fault
}

func recommendationValid(f *schemas.Facts) schemas.Fault {
	switch r := f.Recommendation; {
	case r.Recommendation == nil:
		return schemas.Faultf(schemas.RecommendationInvalid, "The reply is rejected: %s.", r.Invalid)
	case r.Item != f.Item:
		return schemas.Faultf(schemas.RecommendationInvalid, "The reply is about %s.", r.Item)
	}
	return established
}

func recommendationFirm(f *schemas.Facts) schemas.Fault {
	if f.Recommendation.Decision == schemas.AdviseHold {
		return schemas.Faultf(schemas.ModelHold, "The model asked for a hold: %q.", schemas.Clip(f.Recommendation.Reason, 300))
	}
	return established
}

func ruleAgrees(f *schemas.Facts) schemas.Fault {
	triggered := policy.Triggered(policy.Reckon(f))
	if triggered != (f.Recommendation.Decision == schemas.AdvisePrepare) {
		return schemas.Faultf(schemas.RuleDisagrees, "%s, but the recommendation is %s.", standing(f), f.Recommendation.Decision)
	}
	return established
}

func quantityInBounds(f *schemas.Facts) schemas.Fault {
	allowed := f.Policy
	var position decimal.Decimal
	position, allowed.Levels = policy.Reckon(f)
	if err := policy.Allows(f.Recommendation.Quantity.Decimal(), position, allowed); err != nil {
		return schemas.Faultf(schemas.QuantityOutOfBounds, "The recommended %s.", err)
	}
	return established
}
