package jq

import (
	"cmp"
	"strings"
)

// depths is a set of places in a value. Bit 0 is the value itself, bit 1 its members, and so on.
type depths uint64

const (
	itself   depths = 1
	anywhere        = ^depths(0)
)

// flow is what can be known, without running it, of the values that an expression yields.
type flow struct {
	// text is where there may be text, and raw where that may be outside text, from the variable named.
	text, raw depths
	from      string
	// number is set when the value can only be one.
	number bool
	// quoted text has outside text in it, in quotes of its own. open has a bit for each kind of
	// quotation mark that the text may have opened and not closed.
	quoted bool
	open   uint8
	// flaw is how outside text has become part of a longer string.
	flaw error
}

func literal(text string) flow {
	text = strings.NewReplacer(`\\`, "", `\'`, "", `\"`, "").Replace(text)
	return flow{text: itself, open: uint8(strings.Count(text, `'`)%2 | strings.Count(text, `"`)%2<<1)}
}

// or is a value that may be either.
func (f flow) or(g flow) flow {
	return flow{
		text: f.text | g.text, raw: f.raw | g.raw, from: cmp.Or(f.from, g.from), number: f.number && g.number,
		quoted: f.quoted || g.quoted, open: f.open | g.open, flaw: cmp.Or(f.flaw, g.flaw),
	}
}

// boxed is an array or object of such values, and member the reverse.
func (f flow) boxed() flow {
	f.text, f.raw, f.number = f.text<<1, f.raw<<1, false
	return f
}

func (f flow) member() flow {
	f.text, f.raw, f.number = f.text>>1, f.raw>>1, false
	return f
}

// reshaped is whatever might be made out of the value.
func (f flow) reshaped() flow {
	if f.text, f.number = anywhere, false; f.raw != 0 {
		f.raw = anywhere
	}
	return f
}

// spelled is the value as tostring writes it. In an array or object, text is quoted as JSON.
func (f flow) spelled() flow {
	f.text, f.raw, f.number = itself, f.raw&itself, false
	return f
}

// enquoted is the value in quotes. Text is then safe however it was put together.
func (f flow) enquoted() flow {
	if f.text == itself {
		f.flaw = nil
	}
	return flow{text: itself, from: f.from, quoted: f.from != "", flaw: f.flaw}
}

// spliced is the value as part of a longer string.
func (f flow) spliced() flow {
	if f.raw&itself != 0 {
		f.flaw = cmp.Or(f.flaw, unquoted(f.from))
	}
	return f
}

// plus is a sum, a merge or a concatenation.
func (f flow) plus(g flow) flow {
	if f.number || g.number {
		return flow{number: true}
	}
	if f.text&g.text&itself == 0 {
		return f.or(g)
	}
	sum := f.spliced().or(g.spliced())
	if sum.open = f.open ^ g.open; f.open != 0 && g.quoted {
		sum.flaw = cmp.Or(sum.flaw, quotedTwice(g.from))
	}
	return sum
}
