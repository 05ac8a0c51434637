package verify

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/goccy/go-json"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/internal/stages/learn"
	"github.com/replenish/replenish/schemas"
)

// fits has the digest of every forecast of each source's current fit.
type fits map[schemas.FitID]map[schemas.Digest]bool

// refit fits each source's stored history again, and reports a forecast that does not come out the same.
func refit(ctx context.Context, l *ledger.Ledger, report func(Difference)) (fits, error) {
	sources, err := l.Sources(ctx)
	all := fits{}
	for _, source := range sources {
		fit, entries, differing, err := learn.Refit(ctx, l, source.Settings)
		if errors.Is(err, learn.ErrUnreadable) {
			report(Difference{What: schemas.Printable(fmt.Sprintf("source %s: %s", source.Name, err))})
			continue
		} else if err != nil {
			return nil, err
		}
		for _, item := range differing {
			report(Difference{Item: item.String(), What: "its stored forecast is not what the sales history gives"})
		}
		if all[fit.ID] = map[schemas.Digest]bool{}; fit.ID == 0 {
			delete(all, 0)
		}
		for _, entry := range entries {
			all[fit.ID][digestOf(entry.SKU, entry.Forecast)] = true
		}
	}
	return all, err
}

func digestOf(sku schemas.SKU, forecast *schemas.Forecast) schemas.Digest {
	encoded, _ := json.Marshal(forecast) // it was read from JSON
	return schemas.DigestOf(append(encoded, sku...))
}

// projected says why a decision's projection does not follow from its stock, forecast and lines.
func (f fits) projected(d *schemas.Decision) error {
	if d.Orders != nil && d.Orders.Summed && (d.Snapshot == nil || !d.Snapshot.OnOrder.Decimal().Equal(policy.Outstanding(d.Orders.Lines))) {
		return errors.New("its on_order is not the sum of its order lines")
	}
	if d.Demand != nil && d.Timing == nil {
		return errors.New("its forecast has no day to start from")
	}
	if d.Demand != nil && d.Demand.Forecast != nil && f[d.Demand.Fit] != nil && !f[d.Demand.Fit][digestOf(d.SKU, d.Demand.Forecast)] {
		return errors.New("its forecast is not the one that was fitted")
	}
	if d.Projection != nil && !reflect.DeepEqual(d.Projection, policy.ProjectionOf(&d.Facts)) {
		return errors.New("its projection does not follow from its stock, forecast and lines")
	}
	return nil
}
