package policy

// A watch is the days that today's order answers for: from its arrival until that of any order
// placed later. Every day falls in exactly one order's watch, so if each order keeps the service
// level in its own, the item keeps it throughout, even when orders overtake each other or are lost.
type watch struct {
	begins odds // given that no later order has come first
	// waiting is, for each day, the chance that no later order has come by its start.
	waiting []float64
}

// Past this chance, or this many days after the latest arrival, the wait for a later order is cut off.
const (
	negligible = 0.001
	maxWait    = 2 * MaxDays
)

func newWatch(order odds, review int) watch {
	var w watch
	pending, next := 1.0, 0 // of the next order
	for day := 0; day <= order[0].day || (w.waiting[day-1] > negligible && day < order[0].day+maxWait); day++ {
		if day < review {
			w.waiting = append(w.waiting, 1)
			continue
		}
		for ; next < len(order) && order[next].day <= day-review; next++ {
			pending -= order[next].chance
		}
		// The orders after the next are to it as all of them are to today's.
		w.waiting = append(w.waiting, pending*w.waiting[day-review])
	}
	w.waiting[len(w.waiting)-1] = 0
	for _, o := range order {
		if o.day < len(w.waiting)-1 {
			w.begins = append(w.begins, outcome{o.day, o.chance * w.waiting[o.day]})
		}
	}
	w.begins.scale(1)
	return w
}

// wait is the days until the watch begins, on average.
func (w *watch) wait() (days float64) {
	for _, o := range w.begins {
		days += float64(o.chance * float64(o.day))
	}
	return days
}

// end is the latest day on which the watch can end.
func (w *watch) end() int { return len(w.waiting) - 1 }

// sure reports whether the watch can only begin on one day, and end on one.
func (w *watch) sure() bool { return w.begins.sure() && w.waiting[w.end()-1] == 1 }

func (w *watch) pick(first, second float64) (begin, end int) {
	begin = w.begins.pick(first)
	limit := w.waiting[begin] * second
	for end = begin + 1; w.waiting[end] > limit; {
		end++
	}
	return begin, end
}
