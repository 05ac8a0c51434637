package demand

import (
	"slices"

	"github.com/replenish/replenish/schemas"
)

// window is the days that a file replaces at one location.
type window struct {
	span
	// stored has no cover at a new location.
	stored place
}

// openWindows narrows the file's span, at each location, to what it knows better than the history.
func (m *merger) openWindows() {
	m.windows = map[string]*window{}
	for _, name := range m.sales.locations {
		w := &window{span: m.span}
		if m.windows[name] = w; m.stored.place(name) == nil {
			continue
		}
		w.stored = *m.stored.place(name)
		if last := m.at(m.until - 1); m.unfinished && w.stored.end() >= last.until && w.stored.all(last) {
			w.until = last.from
		}
		// A few days cannot say what the rest of their week or month sold, so its total stands.
		if old, ok := w.stored.at(w.from); ok && coarseness(old.period) > coarseness(w.period) {
			w.from = w.ceil(old.ceil(w.from))
		}
		if old, ok := w.stored.at(w.until - 1); ok && coarseness(old.period) > coarseness(w.period) {
			w.until = w.floor(old.floor(w.until))
		}
		if w.empty() {
			w.span = span{}
		}
	}
}

// edge is a file's first or last period at one location, beside what the history has for it.
type edge struct {
	span
	stored, read float64
	// items counts those that the history has sales of, and fewer those that the file has less of.
	items, fewer int
	// faulty means that the history has a bad row there, which the file is to put right.
	faulty bool
}

// comparison sets a window's sales beside the stored ones.
type comparison struct {
	edges [2]edge
	// inner is the window without its edges. stored and read are its sales, on the days that both have.
	inner        span
	stored, read float64
}

// keepFullerEdges leaves a stored period in place where the export starts or stops part of the way
// through it. An export of "the last 30 days" does so every time, and each day is some export's
// first, so replacing it would thin the whole history.
func (m *merger) keepFullerEdges() {
	if m.period == "" || m.period == schemas.Daily && !m.sales.lines {
		return
	}
	compared := map[string]*comparison{}
	for name, w := range m.windows {
		if first, last := w.at(w.from), w.at(w.until-1); !w.empty() && w.stored.cover != nil && first != last {
			compared[name] = &comparison{edges: [2]edge{{span: first}, {span: last}}, inner: span{from: first.until, until: last.from}}
		}
	}
	for stored, read := range m.pairs() {
		if c := compared[stored.item.Location]; c != nil {
			c.add(stored, read, m.windows[stored.item.Location].stored.cover)
		}
	}
	for _, name := range m.sales.locations {
		c, w := compared[name], m.windows[name]
		if c == nil {
			continue
		}
		// Only a history that goes on past an edge can know more of it than the file does.
		for i, beyond := range [...]bool{w.stored.from() < w.from, w.stored.until() > w.until} {
			e := &c.edges[i]
			if !beyond || !w.stored.all(e.span) || !c.cutShort(e) {
				continue
			}
			if m.remark("%s has less for the %s of %s than the history, as if it covered only part of it. The history's figures were kept.", m.sales.name(), m.period, e.from); i == 0 {
				w.from = e.until
			} else {
				w.until = e.from
			}
		}
		if w.empty() {
			w.span = span{}
		}
	}
}

func (c *comparison) add(stored, read *series, known cover) {
	for i := range c.edges {
		e := &c.edges[i]
		e.faulty = e.faulty || slices.ContainsFunc(stored.problems, func(p problem) bool { return e.has(p.day) })
		before, now := sold(within(stored.figures, e.span)), sold(within(read.figures, e.span))
		if e.stored, e.read = e.stored+before, e.read+now; before > 0 {
			if e.items++; now < before {
				e.fewer++
			}
		}
	}
	c.stored += sold(within(stored.figures, c.inner))
	for _, s := range known {
		c.read += sold(within(read.figures, span{from: max(s.from, c.inner.from), until: min(s.until, c.inner.until)}))
	}
}

// cutShort tells part of a period from a correction, which lowers the other periods too, or only a few items.
func (c *comparison) cutShort(e *edge) bool {
	share := 1.0
	if c.stored > 0 {
		share = min(1, c.read/c.stored)
	}
	if e.faulty || e.read >= share*e.stored {
		return false
	}
	return e.period == schemas.Daily || e.read < 0.95*share*e.stored && 2*e.fewer > e.items
}
