package worklisttest

import "github.com/replenish/replenish/schemas"

// For returns a desk for another source of the same ledger, which may be swept at the same time.
// Only the first desk moves the clock.
func (d *Desk) For(source schemas.SourceName) *Desk {
	return &Desk{Worklist: d.Worklist, Config: d.Config, Source: source, t: d.t, dir: d.dir, app: d.app}
}
