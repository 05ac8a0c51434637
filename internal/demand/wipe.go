package demand

import (
	"fmt"

	"github.com/replenish/replenish/schemas"
)

// WipeError says that a file would replace a history with much less, and so has not been merged.
type WipeError struct {
	// The history is at risk from From, and before Until: at one Location, if that is set.
	From, Until schemas.Date
	Location    string
	// Stored and Read are the units that the history and the file have for those days.
	Stored, Read float64
	// differs is set instead where the two cannot be laid over each other at all.
	differs string
}

func (e *WipeError) Error() string {
	const channel = "If it is another sales channel, give it a name of its own, as in --demand NAME=FILE"
	if e.differs != "" {
		return fmt.Sprintf("this file %s, so the two cannot be joined. Export it as before. %s. Confirming it starts the history again, without %s to %s",
			e.differs, channel, e.From, e.Until-1)
	}
	where := ""
	if e.Location != "" {
		where = " at " + schemas.Printable(e.Location)
	}
	return fmt.Sprintf("this file would wipe most of the sales known%s from %s to %s: it lacks them, or has under half as much (%s units in all, against %s). If the export was filtered, export everything. %s",
		where, e.From, e.Until-1, schemas.Grouped(int(e.Read)), schemas.Grouped(int(e.Stored)), channel)
}

// loss is what a file would take from the stored sales that it overlaps.
type loss struct {
	WipeError
	// figures counts the stored periods with sales, and halved those that would lose over half.
	figures, halved int
	// vanished are the units of the items that would be left with none.
	vanished float64
}

// How many stored figures it takes to judge a whole file, and one of its locations.
const (
	fileFigures     = 4
	locationFigures = 20
)

// grave goes by figures rather than units, so that correcting one huge row is no wipe.
func (l *loss) grave(enough int) bool {
	return l.figures >= enough && (2*l.halved > l.figures || 2*l.vanished > l.Stored)
}

// checkWipe refuses what looks like a filtered export, or another channel's.
func (m *merger) checkWipe() error {
	losses := map[string]*loss{}
	for stored, read := range m.pairs() {
		w := m.windows[stored.item.Location]
		if w == nil || w.empty() {
			continue
		}
		if losses[stored.item.Location] == nil {
			losses[stored.item.Location] = &loss{}
		}
		judged := w.span
		if m.sales.lines && w.period == schemas.Daily && w.stored.cover != nil && w.stored.until() == w.from+1 && w.until > w.from+1 {
			judged.from++ // the last export ended on the day that this one starts, and each has a part of it
		}
		for _, known := range w.stored.cover {
			if overlap := (span{max(known.from, judged.from), min(known.until, judged.until), known.period}); !overlap.empty() {
				losses[stored.item.Location].add(within(stored.figures, overlap), within(read.figures, overlap), overlap, known.inStep(w.span))
			}
		}
	}
	var whole loss
	var local *loss
	for _, name := range m.sales.locations {
		l := losses[name]
		if l == nil || l.figures == 0 {
			continue
		}
		whole.widen(span{from: l.From, until: l.Until})
		whole.Stored, whole.Read, whole.vanished = whole.Stored+l.Stored, whole.Read+l.Read, whole.vanished+l.vanished
		whole.figures, whole.halved = whole.figures+l.figures, whole.halved+l.halved
		if l.Location = name; local == nil && l.grave(locationFigures) {
			local = l
		}
	}
	switch {
	case whole.grave(fileFigures):
		return &whole.WipeError
	case local != nil:
		return &local.WipeError
	}
	return nil
}

func (l *loss) widen(s span) {
	if !l.From.Given() || s.from < l.From {
		l.From = s.from
	}
	l.Until = max(l.Until, s.until)
}

// add compares one item's figures: period by period if they are in step, and otherwise in all.
func (l *loss) add(stored, read []figure, overlap span, inStep bool) {
	before, now := sold(stored), sold(read)
	l.widen(overlap)
	if l.Stored, l.Read = l.Stored+before, l.Read+now; len(read) == 0 {
		l.vanished += before
	}
	for _, f := range stored {
		for len(read) > 0 && read[0].day < f.day {
			read = read[1:]
		}
		if !(f.units > 0) {
			continue
		}
		l.figures++
		if inStep && (len(read) == 0 || read[0].day > f.day || read[0].units < f.units/2) || !inStep && now < before/2 {
			l.halved++
		}
	}
}
