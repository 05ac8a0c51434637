package sweep

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger/health"
	"github.com/replenish/replenish/internal/source"
	"github.com/replenish/replenish/internal/stages/read"
	"github.com/replenish/replenish/schemas"
)

// probedItems is how many of its configured items a source with no listing is asked for.
const probedItems = 3

// Probe finds out whether a run of a live source would get further than the last, and keeps nothing that it
// reads. A run that failed again would hold every item again. Wait is any delay that the server asked for.
func (p *Planner) Probe(ctx context.Context, s config.Settings) (sound bool, wait time.Duration, err error) {
	began := p.Now()
	var page source.Page
	client, err := p.Sources.Client(s)
	switch {
	case err != nil:
		page.Fault, err = read.Unreadable(s, err), nil
	case s.Source.List == nil:
		page, err = p.firstItems(ctx, s, client)
	default:
		page, err = lastPage(ctx, s, client)
	}
	if err != nil {
		return false, 0, err
	}
	return !page.Fault.Found(), page.RetryAfter, p.Health.Probed(ctx, s, began, page.Fault)
}

// firstItems has no need to ask if a hold's own timer has already found the source to be back.
func (p *Planner) firstItems(ctx context.Context, s config.Settings, client *source.Client) (page source.Page, err error) {
	conditions, err := p.Ledger.Conditions(ctx, s.Name)
	if err != nil || !conditions[schemas.StockInput].Troubled() {
		return page, err
	}
	page.Reading, err = client.Get(ctx, s.Source.Items[:min(probedItems, len(s.Source.Items))])
	if got := page.Observations; len(got) > 0 && !slices.ContainsFunc(got, health.Answered) {
		page.Fault, page.RetryAfter = got[0].Fault, got[0].RetryAfter
	}
	return page, err
}

// lastPage lists until the end or a failure.
func lastPage(ctx context.Context, s config.Settings, client *source.Client) (page source.Page, err error) {
	for rows := 0; ; {
		page, err = client.List(ctx, page.Next, batchSize(s, math.MaxInt))
		if rows += len(page.Observations); err != nil || page.Fault.Found() {
			return page, err
		}
		if page.Next == "" {
			if empty := read.Empty(s); rows == 0 && empty.Found() {
				page.Fault = empty.Fault()
			}
			return page, nil
		}
	}
}
