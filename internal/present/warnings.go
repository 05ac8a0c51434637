package present

import (
	"fmt"

	"github.com/replenish/replenish/internal/present/phrase"
	"github.com/replenish/replenish/schemas"
)

// Warnings are sentences on why a list of the source's items may leave out something to order.
func (s SourceStatus) Warnings() (warnings []string) {
	for _, t := range s.Troubles {
		warnings = append(warnings, t.Problem)
	}
	if s.Doubt != "" {
		warnings = append(warnings, "It is not believed: "+s.Doubt)
	}
	if s.State == schemas.SourceUnread {
		warnings = append(warnings, "No run has read it whole yet.")
	}
	for _, hold := range s.Holds {
		warnings = append(warnings, fmt.Sprintf("%s held, and may need ordering: %s.", schemas.Count(hold.Count, "item"), phrase.Lower(hold.Reason.Meaning().Title)))
	}
	if !s.Fresh && !s.StockAsOf.IsZero() {
		warnings = append(warnings, "Its newest stock is "+s.StockWords()+".")
	}
	return warnings
}

// Alarm is the word that heads a source's troubles, or nothing if they do not keep it from being read.
func (s SourceStatus) Alarm() string {
	if s.Silent {
		return "Silent"
	}
	return phrase.If(s.failing, "Failing")
}

// LastGoodReadWords says when any of the source's stock was last read and believed.
func (s SourceStatus) LastGoodReadWords() string {
	if s.LastGoodRead.IsZero() {
		return "never"
	}
	return Relative(s.LastGoodRead, s.At)
}
