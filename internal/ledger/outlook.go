package ledger

import (
	"slices"
	"time"

	"github.com/goccy/go-json"

	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/schemas"
)

// outlook is what an item's takes leave to order until each of them closes. A take can close with
// no new reading, so this is worked out ahead, and a list is then right by the clock alone.
// It is a JSON array of spans, after the last of which no take counts.
type outlook string

type span struct {
	Until   int64          `json:"until"`
	ToOrder schemas.Number `json:"to_order"`
}

// Cover sets what the item's open takes leave to order of its current decision.
func (s *Standing) Cover(current *schemas.Decision, open []Take) {
	s.outlook, s.RunsOut = "", 0
	counted := slices.DeleteFunc(slices.Clone(open), func(t Take) bool { return t.Unconfirmed })
	slices.SortStableFunc(counted, func(a, b Take) int { return a.ClosesAt.Compare(b.ClosesAt) })
	var ordered schemas.Date
	if !s.TakenAt.IsZero() && len(counted) == len(open) {
		ordered = schemas.DateOf(s.TakenAt.Local())
	}
	lines := make([]schemas.Line, len(counted))
	for i, take := range counted {
		lines[i] = take.Line()
	}
	if len(lines) > 0 && s.CoverDays.Given() {
		s.RunsOut = policy.RunsOutBefore(&current.Facts, lines)
	}
	if current.Outcome != schemas.Accept {
		return
	}
	var spans []span
	for i, take := range counted {
		if i == 0 || take.ClosesAt.After(counted[i-1].ClosesAt) {
			spans = append(spans, span{nanos(take.ClosesAt), policy.Left(current, lines[i:], ordered)})
		}
	}
	if nextReview := s.TakenAt.AddDate(0, 0, int(policy.NextReview(&current.Policy, ordered)-ordered)); current.FromForecast() && nextReview.After(current.DecidedAt) &&
		(spans == nil || spans[len(spans)-1].Until < nanos(nextReview)) && !policy.Left(current, nil, ordered).Given() {
		spans = append(spans, span{Until: nanos(nextReview)})
	}
	s.outlook = outlookOf(spans)
}

// Left is what there is to order at a time, if anything.
func (s *Standing) Left(at time.Time) schemas.Number {
	for _, span := range s.outlook.spans() {
		if nanos(at) < span.Until {
			return span.ToOrder
		}
	}
	return s.Quantity
}

// openFrom is the time from which there is something to order. Takes only close as time passes, so
// there then always is.
func (s *Standing) openFrom() (from int64) {
	if s.Outcome() != schemas.Accept {
		return nanos(Never)
	}
	for _, span := range s.outlook.spans() {
		if !span.ToOrder.Given() {
			from = span.Until
		}
	}
	return from
}

func outlookOf(spans []span) outlook {
	if spans == nil {
		return ""
	}
	encoded, _ := json.Marshal(spans) // Plain data always encodes.
	return outlook(encoded)
}

func (o outlook) spans() []span {
	if o == "" {
		return nil
	}
	var spans []span
	_ = json.Unmarshal([]byte(o), &spans) // Scan has checked it.
	return spans
}

func (o *outlook) Scan(value any) error {
	encoded, _ := value.(string)
	if *o = outlook(encoded); encoded != "" && !json.Valid([]byte(encoded)) {
		return ErrDamaged
	}
	return nil
}
