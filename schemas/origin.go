package schemas

import (
	"cmp"
	"strconv"
	"strings"
)

// Origin says which layers gave an item its levels.
type Origin struct {
	Defaults, StockRow bool
	// File and Line are the policy file's row, if it has one.
	File string
	Line int
	// Changed means that a planner has set some of them.
	Changed bool
}

// The record spells an origin as its layers, weakest first.
const (
	noLayer       = "nowhere"
	defaultsLayer = "the defaults"
	stockRowLayer = "the stock row"
	changedLayer  = "a planner's change"
	nextLayer     = ", then "
	atLine        = " line "
)

func (o Origin) String() string {
	layers := make([]string, 0, 4)
	if o.Defaults {
		layers = append(layers, defaultsLayer)
	}
	if o.StockRow {
		layers = append(layers, stockRowLayer)
	}
	if o.File != "" {
		layers = append(layers, o.File+atLine+strconv.Itoa(o.Line))
	}
	if o.Changed {
		layers = append(layers, changedLayer)
	}
	return cmp.Or(strings.Join(layers, nextLayer), noLayer)
}

// MarshalText spells the origin as DECISION-v1 has it.
func (o Origin) MarshalText() ([]byte, error) { return []byte(o.String()), nil }

// UnmarshalText reads what MarshalText wrote.
func (o *Origin) UnmarshalText(text []byte) (err error) {
	rest := string(text) + nextLayer
	rest, o.Changed = strings.CutSuffix(rest, changedLayer+nextLayer)
	rest, o.Defaults = strings.CutPrefix(rest, defaultsLayer+nextLayer)
	rest, o.StockRow = strings.CutPrefix(rest, stockRowLayer+nextLayer)
	o.File, o.Line = "", 0
	if i := strings.LastIndex(rest, atLine); i >= 0 {
		o.File = rest[:i]
		o.Line, err = strconv.Atoi(strings.TrimSuffix(rest[i+len(atLine):], nextLayer))
	}
	return err
}
