package present

import (
	"github.com/replenish/replenish/internal/present/phrase"
	"github.com/replenish/replenish/internal/stages/learn"
	"github.com/replenish/replenish/schemas"
)

// SalesWords says how far a channel's history runs.
func SalesWords(s learn.Stored) string {
	words := "read, and not yet forecast"
	switch {
	case s.Unused:
		words = "kept, but no longer used"
	case s.Until > s.From:
		words = s.From.String() + " to " + (s.Until - 1).String() + phrase.Label(" by ", s.Period) + ", " + schemas.Count(s.Items, "item")
	case s.From.Given():
		words = "no whole period yet"
	}
	return phrase.Join(": ", string(s.Channel), words) + phrase.If(s.Refused, "; its latest file was refused, and replenish run says why")
}
