package demand

import "iter"

// Items yields each item with its net units over the whole history, in order.
func (h *History) Items() iter.Seq[ItemRead] {
	return func(yield func(ItemRead) bool) {
		for _, s := range h.orEmpty().series {
			var millionths float64
			for _, f := range s.figures {
				if !f.unknown() {
					millionths += toMillionths(float64(f.units))
				}
			}
			if !yield(ItemRead{s.item, numberOf(millionths), s.problem()}) {
				return
			}
		}
	}
}

// fewFigures are too few to show that two histories are one.
const fewFigures = 5

// Repeats reports whether another history has, over the days that both know, nearly all the same figures.
// Two channels never do, so it is the same sales under another name.
func (h *History) Repeats(other *History) bool {
	from, until := h.Span()
	otherFrom, otherUntil := other.Span()
	shared, all, same := span{from: max(from, otherFrom), until: min(until, otherUntil)}, 0, 0
	for ours, theirs := range (&merger{stored: h.orEmpty(), series: other.orEmpty().series}).pairs() {
		a, b := within(ours.figures, shared), within(theirs.figures, shared)
		for all += max(len(a), len(b)); len(a) > 0 && len(b) > 0; {
			if a[0].equal(b[0]) {
				same++
			}
			if a[0].day <= b[0].day {
				a = a[1:]
			} else {
				b = b[1:]
			}
		}
	}
	return same >= fewFigures && same*10 >= all*9
}
