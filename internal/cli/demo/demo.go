// Package demo plays the reference example through the real workflows, then runs a sample catalogue.
package demo

import (
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"time"

	"github.com/replenish/replenish/internal/app"
	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/present/terminal"
	"github.com/replenish/replenish/internal/server"
	"github.com/replenish/replenish/internal/server/listen"
	"github.com/replenish/replenish/internal/temporal/connect"
	"github.com/replenish/replenish/internal/temporal/metrics"
	"github.com/replenish/replenish/internal/temporal/work"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

// Options say where the demo runs and how it ends.
type Options struct {
	// Dir is an empty folder.
	Dir      string
	Terminal terminal.Printer
	Log      *slog.Logger
	// Stay leaves the page and Temporal UI up, at these addresses, until the context ends.
	Stay                   bool
	PageAddress, UIAddress string
}

// The demo's sources. The last two each hold one fault of the reference example.
const (
	catalogue     schemas.SourceName = "sample"
	reference     schemas.SourceName = "reference"
	wrongCitation schemas.SourceName = "wrong-citation"
	lookupDown    schemas.SourceName = "lookup-down"
)

type play struct {
	Options
	app     *app.App
	session *connect.Session
	props   *props
}

// Play runs the demo.
func Play(ctx context.Context, o Options) error {
	p := &play{Options: o}
	options := connect.Options{Kind: work.OneCommand, Embedded: true}
	var page listen.Endpoint
	var err error
	if o.Stay {
		if page, err = listen.On(o.PageAddress, ""); err != nil {
			return config.InputError{Err: err}
		}
		defer func() { _ = page.Close() }()
		options.Kind, options.UIAddress = work.LongLived, o.UIAddress
	}
	if p.props, err = startProps(ctx, o.Dir); err != nil {
		return err
	}
	defer p.props.stop()
	if p.app, err = app.Open(ctx, config.Empty(), filepath.Join(o.Dir, config.DefaultData), o.Log); err != nil {
		return err
	}
	defer func() { _ = p.app.Close() }()

	return connect.Use(ctx, p.app, options, func(ctx context.Context, s *connect.Session) error {
		p.session = s
		for _, act := range []func(context.Context) error{p.stale, p.fresh, p.wrongItem, p.unresolved, p.sample} {
			if err := act(ctx); err != nil {
				return err
			}
		}
		if !o.Stay {
			p.say("\nTry it on your own export with replenish run FILE, or on these files after replenish demo --files.")
			return nil
		}
		served := server.Server{App: p.app, Temporal: s.Temporal, Links: s.Links, Metrics: metrics.New(p.app), Endpoint: page}
		return served.Serve(ctx, func() {
			p.say("\nThe planner's page   %s\nTemporal UI          %s\n\nCtrl-C ends the demo and deletes its data. Then try: replenish run FILE", page.URL(), s.Links.UI)
		})
	})
}

func (p *play) say(format string, args ...any) {
	_, _ = fmt.Fprintf(p.Terminal.Out, format+"\n", args...)
}

func (p *play) stale(ctx context.Context) error {
	p.say("The reference example: reorder %s below 10 units, on stock at most 30 minutes old.", sku)
	p.say("\n1. The inventory system has DEMO-STOCK-r1: 30 units, counted three hours ago.")
	if err := p.props.stock(30, 180*time.Minute, "r1"); err != nil {
		return err
	}
	return p.sweep(ctx, reference, "/mcp", nil)
}

func (p *play) fresh(ctx context.Context) error {
	p.say("\n2. It gets DEMO-STOCK-r2: 4 units, counted five minutes ago. A fresh-snapshot signal wakes the hold.")
	if err := p.props.stock(4, 5*time.Minute, "r2"); err != nil {
		return err
	}
	if _, err := p.app.Notify(ctx, p.session.Client, reference, []schemas.Item{{SKU: sku}}); err != nil {
		return err
	}
	return p.show(ctx, reference)
}

func (p *play) wrongItem(ctx context.Context) error {
	p.say("\n3. The same stock, but the recommendation cites another SKU's record.")
	p.say("   This wrong citation is scripted: a stand-in model gives it, and no real model is called.")
	return p.sweep(ctx, wrongCitation, "/mcp", new(config.Model{Name: "scripted-stand-in", BaseURL: p.props.url + "/v1"}.WithDefaults()))
}

func (p *play) unresolved(ctx context.Context) error {
	p.say("\n4. The same stock and the right citation, but the evidence lookup has been switched off.")
	return p.sweep(ctx, lookupDown, "/lookup-down", nil)
}

func (p *play) sweep(ctx context.Context, name schemas.SourceName, path string, model *config.Model) error {
	c := config.Empty()
	c.Policy.ReorderPoint, c.Model = "10", model
	c.Sources = map[schemas.SourceName]config.Source{name: {
		URL: p.props.url + path, Items: []schemas.Item{{SKU: sku}},
		Get: &config.Tool{Tool: "get_stock"}, Evidence: &config.Tool{Tool: "get_evidence"},
	}}
	if err := p.run(ctx, c, name, config.Flags{}); err != nil {
		return err
	}
	return p.show(ctx, name)
}

func (p *play) run(ctx context.Context, c *config.Config, name schemas.SourceName, flags config.Flags) error {
	settings, err := c.Resolve(name, flags)
	if err == nil {
		err = p.app.Ledger.SaveSettings(ctx, settings)
	}
	if err == nil {
		_, err = p.session.Run(ctx, name)
	}
	return err
}

// show prints what the ledger says was decided.
func (p *play) show(ctx context.Context, name schemas.SourceName) error {
	entry, err := p.app.Worklist.FindOne(ctx, worklist.Name{Source: name, SKU: sku})
	if err != nil {
		return err
	}
	d, err := p.app.Ledger.Decision(ctx, entry.Decision)
	if err != nil {
		return err
	}
	if r := d.Recommendation; r != nil && r.Recommendation != nil {
		p.say("   recommended  %s, citing %s", r.Decision, r.EvidenceID)
	}
	p.say("   decided      %s (%s)\n                %s\n   workflow     %s", d.Outcome, d.Reason, d.Detail, d.WorkflowID)
	return nil
}
