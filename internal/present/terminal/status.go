package terminal

import (
	"cmp"
	"time"

	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/present/phrase"
	"github.com/replenish/replenish/schemas"
)

// Status prints each source's runs, freshness and holds.
func (t Printer) Status(statuses []present.SourceStatus) error {
	return t.write(func(s screen) {
		if len(statuses) == 0 {
			s.say(0, plain, "There are no sources yet. replenish run FILE reads an export; replenish init writes a configuration.")
		}
		for i, status := range statuses {
			if i > 0 {
				s.gap()
			}
			s.status(status)
		}
		if trouble := present.AlertTrouble(statuses); trouble != "" {
			s.gap()
			s.say(0, bad, trouble)
		}
	})
}

func (s screen) status(status present.SourceStatus) {
	at := func(t time.Time) string {
		if t.IsZero() {
			return ""
		}
		return " (" + present.When(t, s.Zone) + ")"
	}
	run := cmp.Or(status.LastRun, &present.LastRun{})
	s.say(0, bold, string(status.Source)+": "+schemas.Count(status.Items, "item"))
	label := cmp.Or(status.Alarm(), "Warning")
	for _, trouble := range status.Troubles {
		s.field(label, bad, trouble.Problem)
		s.field("", faint, trouble.Remedy)
		label = ""
	}
	s.field("In doubt", bad, status.Doubt)
	s.field("Last run", plain, status.LastRunWords()+at(cmp.Or(run.EndedAt, run.StartedAt)))
	s.field("Next run", plain, status.NextRunWords()+at(status.NextRun))
	s.field("Last good read", plain, status.LastGoodReadWords()+at(status.LastGoodRead))
	s.field("Newest stock", plain, status.StockWords()+at(status.StockAsOf))
	for _, sales := range status.Sales {
		s.field("Sales", plain, present.SalesWords(sales))
	}
	if len(status.Holds) == 0 {
		s.field("Held", plain, "nothing")
	}
	for _, hold := range status.Holds {
		meaning := hold.Reason.Meaning()
		s.field("Held", warn, schemas.Count(hold.Count, "item")+": "+phrase.Lower(meaning.Title)+" ("+string(hold.Reason)+"), the oldest for "+schemas.Spoken(status.At.Sub(hold.Oldest)))
		s.field("", faint, "Released by: "+hold.Release)
	}
}
