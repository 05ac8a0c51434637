package terminal

import (
	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

// ToOrder lists open entries, which are the first of total, and then what there is to chase.
func (t Printer) ToOrder(entries []worklist.Entry, total int, c present.Chase) error {
	return t.write(func(s screen) {
		if total == 0 && c.Count > 0 {
			s.say(0, plain, "No items to order match.")
		} else {
			s.listing(entries, total, func() { s.table(entries, 0) })
		}
		s.chase(c)
	})
}

func (s screen) chase(c present.Chase) {
	if c.Count == 0 {
		return
	}
	s.gap()
	s.say(0, bold, "To chase: "+schemas.Count(c.Count, "item"))
	s.table(c.First, 2)
	s.more(2, c.Count-len(c.First), "--chase", c.Source)
}
