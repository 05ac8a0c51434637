package present

import (
	"time"

	"github.com/replenish/replenish/internal/present/phrase"
	"github.com/replenish/replenish/schemas"
)

// LevelWords lists some levels, each beside the one that it replaces, if that differs.
func LevelWords(set, over schemas.OwnLevels) (words string) {
	ours, theirs := set.Levels(), over.Levels()
	for _, field := range schemas.Fields {
		if value, was := *field.In(&ours), *field.In(&theirs); value != "" {
			words = phrase.Join(", ", words, field.Label+" "+value+phrase.If(was != "" && was != value, " (in place of "+was+")"))
		}
	}
	return words
}

// changePoint says who changed the levels that a decision used.
func changePoint(d *schemas.Decision, zone *time.Location) Point {
	c := d.Policy.Change
	if !c.Made() {
		return Point{}
	}
	return Point{
		Label: "Changed", Lines: []string{"On " + Day(c.At, zone) + ", " + c.Who + " set " + LevelWords(c.Set, c.Over) + "."},
		Quote: c.Why, QuoteBy: "The reason given",
	}
}
