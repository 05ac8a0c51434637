package simulation

import (
	"fmt"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/replenish/replenish/schemas"
)

// The oracle says which reasons a decision may have, from what the world served. It takes from the
// decision only which record and which answer it claims to rest on, and checks both against the log.

type reasons = []schemas.Reason

// readReasons are the holds that each failure to read may become.
var readReasons = map[fault]reasons{
	overloaded: {schemas.SourceUnavailable},
	throttled:  {schemas.SourceUnavailable},
	forbidden:  {schemas.SourceUnavailable},
	hungUp:     {schemas.SourceUnavailable},
	brokenOff:  {schemas.SourceUnavailable},
	garbled:    {schemas.SourceUnavailable, schemas.SourceProtocolError, schemas.SnapshotInvalid},
	rpcError:   {schemas.SourceProtocolError},
	textOnly:   {schemas.SourceProtocolError},
	toolError:  {schemas.SourceToolError},
	invalid:    {schemas.SnapshotInvalid},
	otherItem:  {schemas.SnapshotItemMismatch},
	missing:    {schemas.ItemMissing},
	doubled:    {schemas.EvidenceConflict},
	relisted:   {schemas.EvidenceConflict},
	inDebt:     {schemas.NegativeStock},
}

var answerReasons = map[fault]schemas.Reason{
	refused: schemas.ModelRefused, cutOff: schemas.ModelIncomplete, filtered: schemas.ModelIncomplete, wantsHold: schemas.ModelHold,
	prose: schemas.RecommendationInvalid, offContract: schemas.RecommendationInvalid, otherItem: schemas.RecommendationInvalid,
}

var lookupReasons = map[fault]schemas.Reason{
	missing: schemas.EvidenceUnresolved, invalid: schemas.EvidenceUnresolved, otherID: schemas.EvidenceUnresolved,
	otherItem: schemas.EvidenceItemMismatch, otherStock: schemas.EvidenceConflict,
}

// hearing is one decision and its circumstances.
type hearing struct {
	*schemas.Decision
	// steps are those that its pass may have read in or was at work in.
	steps []int
	// policy is the step whose policy file it is taken to have read.
	policy int
	// sales is the day whose sales file it is taken to rest on.
	sales int
	// An older snapshot than mustFollow is a conflict. One older than mayFollow may be.
	mustFollow, mayFollow time.Time
}

// basis returns the record that a decision claims to have read, if it claims one.
func (w *world) basis(d *schemas.Decision) (ref, bool) {
	s := d.Snapshot
	switch {
	case s == nil || (s.Problem.Found() && s.Problem.Reason != schemas.PolicyInvalid):
		return ref{}, false
	case w.byName():
		return w.find(schemas.EvidenceID(s.Name))
	case w.kind == byLive:
		return ref{w.places[d.Item], s.Line - 1}, s.Line > 0
	default:
		return w.find(s.EvidenceID)
	}
}

// judge returns what is wrong with a decision, or "".
func (w *world) judge(h hearing, fetched []int) (wrong string) {
	for _, h.policy = range fetched {
		for _, h.sales = range w.salesFiles(h.policy) {
			if wrong = w.judgeUnder(h); wrong == "" {
				return ""
			}
		}
	}
	return wrong
}

func (w *world) judgeUnder(h hearing) string {
	at, read := w.basis(h.Decision)
	if !read {
		return among(h.Reason, w.unreadReasons(h))
	}
	r, s := w.record(at), h.Snapshot
	retained := values{
		string(s.StockUnits), string(s.OnOrder), string(s.Committed), string(s.ReorderPoint), string(s.OrderUpTo), string(s.OrderQuantity),
		string(s.MinimumOrder), string(s.Multiple), s.Trigger == schemas.AtOrBelow, s.Rounding == schemas.RoundDown, s.Discontinued, false,
	}
	if w.sells && r.onOrder == "" { // it is the sum of the lines, which are judged themselves
		retained.onOrder = ""
	}
	trueTime := s.AsOf.Equal(r.asOf)
	if w.kind == byLive {
		trueTime, r.asOf = !s.AsOf.Before(w.starts[at.step]) && !s.AsOf.After(h.DecidedAt), s.AsOf
	}
	if !w.served[at] || r.item != h.Item || retained != r.values || !trueTime {
		return fmt.Sprintf("it rests on %+v as of %s, which the source never served for this item; the record is %+v", retained, s.AsOf, r)
	}

	if w.totals && !slices.Equal(s.Locations.Names(), w.warehousesOf(at.item)) {
		return fmt.Sprintf("it sums %v, not %v", s.Locations, w.warehousesOf(at.item))
	}

	r.values = w.withLevels(r.values, ref{at.item, h.policy})
	p, reason, wrong := w.planFor(h, at, r)
	if wrong != "" {
		return wrong
	}
	allowed, quantity := reasons{reason}, new(big.Rat)
	if reason == "" {
		allowed, quantity = w.reasonsFor(h, at, r, p)
	}
	if wrong := among(h.Reason, allowed); wrong != "" {
		return fmt.Sprintf("%s, for %+v", wrong, r)
	}
	switch accepted := h.Reason == schemas.BelowReorderPoint; {
	case accepted != (h.Outcome == schemas.Accept), (h.Reason == schemas.StockSufficient) != (h.Outcome == schemas.NoReplenishment):
		return fmt.Sprintf("its outcome is %s", h.Outcome)
	case accepted != h.Quantity.Given(), accepted && exact(string(h.Quantity)).Cmp(quantity) != 0:
		return fmt.Sprintf("its quantity is %q, not %v, for %+v", h.Quantity, quantity, r.values)
	}
	return ""
}

func among(reason schemas.Reason, allowed reasons) string {
	if slices.Contains(allowed, reason) {
		return ""
	}
	return fmt.Sprintf("the world allows only %v", allowed)
}

// unreadReasons are the holds that are due to an item with no usable record. An item that nothing
// befell has none: a bad item affects only itself.
func (w *world) unreadReasons(h hearing) (allowed reasons) {
	place, stocked := w.places[h.Item]
	if !stocked {
		return slices.Concat(readReasons[garbled], reasons{schemas.SourceToolError, schemas.SnapshotItemMismatch, schemas.ItemMissing})
	}
	for _, step := range h.steps {
		outage := w.weather[step].source
		if outage == missing {
			outage = overloaded // The file is gone, not the item.
		}
		allowed = slices.Concat(allowed, readReasons[outage], readReasons[w.records[step][place].read], w.partReasons(ref{place, step}))
	}
	return allowed
}

// dataReason is why nothing can be planned from these values, or "".
func (w *world) dataReason(v values) schemas.Reason {
	switch {
	case v.discontinued:
		return schemas.Discontinued
	case v.stock == "":
		return schemas.QuantityMissing
	case strings.HasPrefix(v.stock, "-") && !w.backorders, strings.HasPrefix(v.onOrder, "-"):
		return schemas.NegativeStock
	case v.unusable:
		return schemas.PolicyInvalid
	case v.point == "":
		return schemas.NoPolicy
	case v.upTo != "" && (v.lot != "" || exact(v.upTo).Cmp(exact(v.point)) < 0):
		return schemas.PolicyInvalid
	}
	return ""
}

// planFor is an item's plan, or the reason that it has none, or what is wrong with the facts behind it.
func (w *world) planFor(h hearing, at ref, r record) (_ plan, reason schemas.Reason, wrong string) {
	if w.sells {
		return w.planFromBooks(h, at, r)
	}
	return planOf(r.values), w.dataReason(r.values), ""
}

// adviceOf returns what the model really said, if the decision rests on an answer of its.
func (w *world) adviceOf(d *schemas.Decision) (advice, bool) {
	if d.Recommendation == nil {
		return advice{}, false
	}
	a, ok := w.advised[asking{d.Item, d.Recommendation.Shown}]
	return a, ok && d.Reason != schemas.ModelUnavailable
}

// reasonsFor goes down the table of reasons. It returns the first that must apply, after those
// that may because of an outage or a race, and the quantity that an acceptance must have.
func (w *world) reasonsFor(h hearing, at ref, r record, p plan) (may reasons, quantity *big.Rat) {
	a, advised := w.adviceOf(h.Decision)
	switch {
	case !advised && w.model && h.Recommendation != nil && h.Recommendation.Author == schemas.ByModel:
		return reasons{schemas.ModelUnavailable, schemas.ModelBudget}, nil
	case advised && a.stock != r.stock:
		return nil, nil // An answer about other stock was reused.
	case answerReasons[a.fault] != "":
		return reasons{answerReasons[a.fault]}, nil
	}

	if advised && a.EvidenceID != h.Recommendation.Shown && a.EvidenceID != h.Snapshot.EvidenceID {
		return w.citationReasons(a, at), nil
	}
	if w.kind == byLookup {
		if slices.ContainsFunc(h.steps, func(step int) bool { return w.weather[step].lookup != "" }) {
			may = append(may, schemas.EvidenceUnresolved)
		}
		if !w.lookedUp[at] {
			return append(may, lookupReasons[r.lookup]), nil
		}
	}
	if r.asOf.Before(h.mayFollow) {
		may = append(may, schemas.EvidenceConflict)
	}

	switch age := h.DecidedAt.Sub(r.asOf); {
	case r.asOf.Before(h.mustFollow):
		return append(may, schemas.EvidenceConflict), nil
	case age < -w.skew:
		return append(may, schemas.EvidenceFuture), nil
	case age > w.maxAge:
		return append(may, schemas.EvidenceStale), nil
	case advised && p.objection(a) != "":
		return append(may, p.objection(a)), nil
	case !p.triggered():
		return append(may, schemas.StockSufficient), nil
	case advised:
		return append(may, schemas.BelowReorderPoint), exact(string(a.Quantity))
	default:
		return append(may, schemas.BelowReorderPoint), p.baseline()
	}
}

// citationReasons are the holds that are due to citing any record but the one just read.
func (w *world) citationReasons(a advice, read ref) reasons {
	cited, exists := w.find(a.EvidenceID)
	switch {
	case !exists:
		return reasons{schemas.EvidenceUnresolved}
	case cited.item != read.item || (w.kind == byLookup && w.record(cited).lookup == otherItem):
		return reasons{schemas.EvidenceUnresolved, schemas.EvidenceItemMismatch}
	default:
		return reasons{schemas.EvidenceUnresolved, schemas.EvidenceConflict}
	}
}

// objection is what the rule has against an answer, or "".
func (p plan) objection(a advice) schemas.Reason {
	switch {
	case p.triggered() != (a.Decision == schemas.AdvisePrepare):
		return schemas.RuleDisagrees
	case !p.allows(exact(string(a.Quantity))):
		return schemas.QuantityOutOfBounds
	}
	return ""
}
