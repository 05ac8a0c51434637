package grid

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"unicode/utf8"
)

// tokens is a part's XML. The decoder reads no further than the tag that it has returned, so what follows
// one can be taken straight from the input.
type tokens struct {
	*xml.Decoder
	input *bufio.Reader
}

// storedCell is a cell as its XML has it. Its attributes last until more is read.
type storedCell struct {
	place, style, kind []byte
	value              string
	has                children
}

// longestPlain bounds how far plainCell looks ahead.
const longestPlain = 512

// plainCell reads the next cell if it is spelled as nearly all are, with no formula and nothing escaped.
// That is several times quicker than by tokens, which read any other.
func (t tokens) plainCell() (c storedCell, ok bool) {
	ahead, _ := t.input.Peek(longestPlain) // the decoder will meet any error
	rest := ahead
	skip := func(text string) (found bool) {
		if found = len(rest) >= len(text) && string(rest[:len(text)]) == text; found {
			rest = rest[len(text):]
		}
		return found
	}
	if ok = skip("<c"); !ok {
		return c, false
	}
	between := func(open, closing string) (text []byte, found bool) {
		if !skip(open) {
			return nil, false
		}
		end := max(0, bytes.IndexByte(rest, closing[0]))
		text, rest = rest[:end], rest[end:]
		ok = ok && skip(closing) && isPlain(text)
		return text, true
	}
	c.place, _ = between(` r="`, `"`)
	c.style, _ = between(` s="`, `"`)
	c.kind, _ = between(` t="`, `"`)
	if !skip("/>") && !skip("></c>") {
		value, found := between("><v>", "</v></c>")
		if !found {
			value, found = between("><is><t>", "</t></is></c>")
		}
		ok, c.value, c.has.value = ok && found, string(value), true
	}
	if ok {
		_, _ = t.input.Discard(len(ahead) - len(rest)) // it has been peeked at
	}
	return c, ok
}

// isPlain reports whether XML, and Excel's own escapes, leave text as it stands.
func isPlain(text []byte) bool {
	for i, b := range text {
		// The characters that XML forbids, other than controls, begin with 0xef.
		if b < ' ' || b == '&' || b == '<' || b == '>' || b == 0xef || b == 'x' && i > 0 && text[i-1] == '_' {
			return false
		}
	}
	return utf8.Valid(text)
}
