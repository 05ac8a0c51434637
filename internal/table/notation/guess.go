package notation

import (
	"cmp"
	"strconv"
)

// A file that is too large to keep is read as it is surveyed, by a guess at its decimal mark.

func (n *Numbers) inUse() Mark { return cmp.Or(n.mark, n.guess, Point) }

// Reconsider changes the guess if the numbers so far speak against it, and reports whether it did.
func (n *Numbers) Reconsider() bool {
	if n.mark != 0 || n.guess == Comma || n.comma.count <= n.point.count {
		return false
	}
	n.guess = Comma
	return true
}

// Forget starts the survey again.
func (n *Numbers) Forget() { n.point, n.comma, n.either = sample{}, sample{}, sample{} }

// Misread reports whether any number read before Settle would now be read otherwise.
func (n *Numbers) Misread() bool {
	return !n.stated && n.mark != cmp.Or(n.guess, Point) && n.point.count+n.comma.count+n.either.count > 0
}

// Float surveys and reads a number that need not be exact. The usual ones cost no pattern or allocation.
func (n *Numbers) Float(text string, line int) (float64, bool) {
	value, scale, mark, whole := 0.0, 1.0, Mark(0), 0
	digits := text
	if len(text) > 1 && text[0] == '-' {
		digits, scale = text[1:], -1
	}
	plain := digits != "" && len(digits) <= 15
	for i := 0; i < len(digits) && plain; i++ {
		switch c := digits[i]; {
		case '0' <= c && c <= '9':
			if value = value*10 + float64(c-'0'); mark != 0 {
				scale *= 10
			}
		case (c == '.' || c == ',') && mark == 0 && i > 0 && i < len(digits)-1:
			mark, whole = Mark(c), i
		default:
			plain = false
		}
	}
	switch {
	case !plain:
		n.Survey(text, line)
		number, ok := n.inUse().Read(text)
		value, _ = strconv.ParseFloat(string(number), 64)
		return value, ok
	case mark == 0:
	case len(digits)-whole == 4 && whole <= 3 && digits[0] != '0': // the mark may group thousands
		if n.either.add(text, line); mark != n.inUse() {
			scale /= 1000
		}
	case mark == Point:
		n.point.add(text, line)
		plain = n.inUse() == Point
	default:
		n.comma.add(text, line)
		plain = n.inUse() == Comma
	}
	return value / scale, plain
}
