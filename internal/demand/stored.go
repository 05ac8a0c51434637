package demand

import (
	"github.com/replenish/replenish/schemas"
)

// Encode returns the history as a ledger stores it.
func (h *History) Encode() []byte { return h.write().seal(historyKind) }

// Digest identifies what the history holds, however it came to.
func (h *History) Digest() schemas.Digest {
	h = h.orEmpty()
	h.once.Do(func() { h.digest = schemas.DigestOf(h.write()) })
	return h.digest
}

func (h *History) write() (w writer) {
	h = h.orEmpty()
	size := 0
	for i := range h.series {
		size += 32 + 2*len(h.series[i].figures)
	}
	w = make(writer, 0, size)
	w.count(len(h.places))
	for _, p := range h.places {
		w.text(p.name)
		w.flag(p.unfinished)
		w.count(len(p.cover))
		for _, s := range p.cover {
			w.date(s.from)
			w.date(s.until)
			w.text(string(s.period))
		}
	}
	w.count(len(h.series))
	for _, s := range h.series {
		w.item(s.item)
		w.count(len(s.figures))
		var last schemas.Date
		for _, f := range s.figures {
			w.date(f.day - last)
			w.units(f.units)
			last = f.day
		}
		w.count(len(s.problems))
		for _, p := range s.problems {
			w.date(p.day)
			w.text(p.text)
		}
	}
	return w
}

// DecodeHistory reads what Encode returned, in this release or an earlier one.
func DecodeHistory(stored []byte) (*History, error) {
	h := &History{}
	err := unseal(historyKind, "history of demand", stored, func(r *reader) {
		for n := r.count(); n > 0 && !r.failed; n-- {
			p := readPlace(r)
			r.require(len(h.places) == 0 || h.places[len(h.places)-1].name < p.name)
			h.places = append(h.places, p)
		}
		for n := r.count(); n > 0 && !r.failed; n-- {
			s := readSeries(r, h)
			r.require(len(h.series) == 0 || h.series[len(h.series)-1].item.Compare(s.item) < 0)
			h.series = append(h.series, s)
		}
	})
	if err != nil {
		return nil, err
	}
	return h, nil
}

func readPlace(r *reader) place {
	p := place{name: r.text(), unfinished: r.flag()}
	for n := r.count(); n > 0 && !r.failed; n-- {
		s := span{r.date(), r.date(), schemas.Period(r.text())}
		r.require(s.from.Given() && !s.empty() && coarseness(s.period) >= 0 && s.floor(s.from) == s.from && s.floor(s.until) == s.until && (p.cover == nil || p.until() <= s.from))
		p.cover = append(p.cover, s)
	}
	r.require(p.cover != nil)
	return p
}

func readSeries(r *reader, h *History) series {
	s := series{item: r.item(), figures: make([]figure, r.count())}
	p := h.place(s.item.Location)
	if r.require(p != nil); r.failed {
		return s
	}
	var day schemas.Date
	spans := p.cover
	for i := 0; i < len(s.figures) && !r.failed; i++ {
		step := r.date()
		for day += step; len(spans) > 1 && spans[0].until <= day; {
			spans = spans[1:]
		}
		r.require(step > 0 && spans[0].has(day) && (spans[0].period == schemas.Daily || spans[0].floor(day) == day))
		s.figures[i] = figure{day, r.units()}
	}
	for n := r.count(); n > 0 && !r.failed; n-- {
		s.problems = append(s.problems, problem{r.date(), r.text()})
	}
	return s
}

// Encode returns the open lines and the problems, as a ledger stores them.
func (o *Orders) Encode() []byte { return o.write(true).seal(ordersKind) }

// Digest identifies the open lines and the problems, in whatever order the file had them.
func (o *Orders) Digest() schemas.Digest { return schemas.DigestOf(o.write(false)) }

func (o *Orders) write(withRows bool) (w writer) {
	o = o.orEmpty()
	w.flag(o.HasLocations)
	w.lines(o.Open, withRows)
	w.count(len(o.problems))
	for _, p := range o.problems {
		w.item(p.item)
		w.text(p.text)
	}
	return w
}

// DecodeOrders reads what Encode returned, in this release or an earlier one. It has no Report, and no closed lines.
func DecodeOrders(stored []byte) (*Orders, error) {
	o := &Orders{}
	err := unseal(ordersKind, "list of open orders", stored, func(r *reader) {
		o.HasLocations, o.Open = r.flag(), r.lines()
		for n := r.count(); n > 0 && !r.failed; n-- {
			o.problems = append(o.problems, itemProblem{r.item(), r.text()})
		}
	})
	if err != nil {
		return nil, err
	}
	return o, nil
}

// Encode returns the closed lines as a ledger stores them.
func (r *Receipts) Encode() []byte { return r.write().seal(receiptsKind) }

// Digest identifies the closed lines.
func (r *Receipts) Digest() schemas.Digest { return schemas.DigestOf(r.write()) }

func (r *Receipts) write() (w writer) {
	w.lines(r.all(), false)
	return w
}

// DecodeReceipts reads what Encode returned, in this release or an earlier one.
func DecodeReceipts(stored []byte) (*Receipts, error) {
	receipts := &Receipts{}
	if err := unseal(receiptsKind, "history of receipts", stored, func(r *reader) { receipts.lines = r.lines() }); err != nil {
		return nil, err
	}
	return receipts, nil
}

func (w *writer) lines(lines []Line, withRows bool) {
	w.count(len(lines))
	for _, l := range lines {
		w.item(l.Item)
		for _, text := range [...]string{l.Ref, l.Supplier, string(l.Quantity), string(l.ReceivedQuantity), string(l.Open)} {
			w.text(text)
		}
		w.date(l.Ordered)
		w.date(l.Due)
		if w.date(l.Received); !withRows {
			l.Row = 0
		}
		w.count(l.Row)
	}
}

func (r *reader) lines() (lines []Line) {
	for n := r.count(); n > 0 && !r.failed; n-- {
		lines = append(lines, Line{
			Item: r.item(), Ref: r.text(), Supplier: r.text(), Quantity: r.decimal(), ReceivedQuantity: r.decimal(), Open: r.decimal(),
			Ordered: r.date(), Due: r.date(), Received: r.date(), Row: r.number(1 << 30),
		})
	}
	return lines
}

func (r *reader) decimal() schemas.Number {
	text := r.text()
	if text == "" {
		return ""
	}
	number, err := schemas.ParseNumber(text)
	r.require(err == nil)
	return number
}
