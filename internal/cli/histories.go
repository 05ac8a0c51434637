package cli

import (
	"cmp"
	"context"
	"io"

	"github.com/replenish/replenish/internal/app"
	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/present/terminal"
	"github.com/replenish/replenish/internal/stages/learn"
	"github.com/replenish/replenish/schemas"
)

// forgotten is what forget --sales or --receipts deleted.
type forgotten struct {
	Source   schemas.SourceName `json:"source"`
	Sales    []learn.Stored     `json:"sales,omitempty"`
	Receipts bool               `json:"receipts,omitempty"`
}

// forgetHistory deletes the stored sales of some channels or, with receipts, the received order lines.
func (c *cli) forgetHistory(ctx context.Context, a *app.App, receipts bool, names []string) error {
	s, err := c.oneSource(ctx, a)
	if err != nil {
		return err
	}
	done, channels := forgotten{Source: s.Name}, make([]config.Channel, len(names))
	for i, name := range names {
		channels[i] = config.Channel(name)
	}
	var said []string
	if !receipts {
		done.Sales, err = learn.ForgetSales(ctx, a.Ledger, s, channels)
	} else if done.Receipts, err = learn.ForgetReceipts(ctx, a.Ledger, s.Name); done.Receipts {
		said = append(said, "Forgot the received order lines. The next run learns from those that the purchase orders have then.")
	} else {
		err = cmp.Or(err, usagef("source %s has no received order lines stored", s.Name))
	}
	if err != nil {
		return err
	}
	for _, one := range done.Sales {
		said = append(said, "Forgot the stored sales ("+present.SalesWords(one)+").")
		if file := s.Demand[one.Channel].File; file != "" {
			said = append(said, "The next run starts again from "+file+", unless --demand names another.")
		}
	}
	said = append(said, "Decisions stand as they are until then.")
	return c.writeAs(ctx, a, nil, func(out io.Writer) error { return schemas.NewEncoder(out).Encode(done) }, func(t terminal.Printer) error { return t.Sentences(said) })
}

// oneSource is the one that --source names, or the only one.
func (c *cli) oneSource(ctx context.Context, a *app.App) (config.Settings, error) {
	if c.source != "" {
		return a.Ledger.Settings(ctx, c.sourceName())
	}
	sources, err := a.Ledger.Sources(ctx)
	if err != nil || len(sources) != 1 {
		return config.Settings{}, cmp.Or(err, usagef("say which source, with --source"))
	}
	return sources[0].Settings, nil
}
