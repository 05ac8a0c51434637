package ledger

import "bytes"

// extent is where one moving part stands in a record. The zero extent means that it has none.
type extent struct{ part, from, to int }

// seeker finds text in a record. A quotation mark within a JSON string is escaped, so nobody's text
// can pass for a key.
type seeker struct {
	record []byte
	at     int // below 0 once something was not found
}

// needle is text to look for, and the place of its rarest byte: a search stops at each false start.
type needle struct {
	text string
	rare int
}

func needleOf(text string) needle {
	n := needle{text: text}
	for i := range len(text) {
		if rarity[text[i]] > rarity[text[n.rare]] {
			n.rare = i
		}
	}
	return n
}

func (s seeker) before(n needle) seeker {
	for at, last := s.at, len(s.record)-len(n.text); at >= 0 && at <= last; at++ {
		i := bytes.IndexByte(s.record[at+n.rare:last+n.rare+1], n.text[n.rare])
		if i < 0 {
			break
		}
		if at += i; string(s.record[at:at+len(n.text)]) == n.text {
			return seeker{s.record, at}
		}
	}
	return seeker{at: -1}
}

func (s seeker) after(n needle) seeker {
	if s = s.before(n); s.at >= 0 {
		s.at += len(n.text)
	}
	return s
}

// last is before, for the last place that the needle has.
func (s seeker) last(n needle) seeker {
	for at := len(s.record) - len(n.text); s.at >= 0 && at >= s.at; at-- {
		if s.record[at+n.rare] == n.text[n.rare] && string(s.record[at:at+len(n.text)]) == n.text {
			return seeker{s.record, at}
		}
	}
	return seeker{at: -1}
}

func (s seeker) upTo(end seeker) extent {
	if s.at < 0 || end.at < s.at {
		return extent{}
	}
	return extent{from: s.at, to: end.at}
}

func (s seeker) until(n needle) extent { return s.upTo(s.before(n)) }

func (s seeker) digits() extent {
	end := s
	for end.at >= 0 && end.at < len(s.record) && s.record[end.at]-'0' <= 9 {
		end.at++
	}
	return s.upTo(end)
}

// rarity ranks bytes by how seldom a record has them.
var rarity = func() (rank [256]uint8) {
	for i, b := range []byte(`:mw_-.T{Z]`) {
		rank[b] = uint8(i + 1)
	}
	return rank
}()
