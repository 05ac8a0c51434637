package upload

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/gate"
	"github.com/replenish/replenish/internal/source"
	"github.com/replenish/replenish/internal/stages/learn"
	"github.com/replenish/replenish/internal/stages/read"
	"github.com/replenish/replenish/schemas"
)

// warn says what a run of these files would hold, while there is still time to add what is lacking.
func (r *reviewer) warn(ctx context.Context) error {
	p, now := &r.prepared, r.App.Worklist.Now()
	s, export := p.Settings, p.Survey.Export
	layers := read.Layers{Settings: s, Suppliers: p.Survey.Suppliers, Policies: p.Survey.Policies, Now: learn.Local(now, s)}
	changes, err := r.App.Learner.LevelChanges(ctx, r.Source)
	if err != nil {
		return err
	}
	var newest time.Time
	var unlevelled, untimed, matched int
	for i := range export.Table.Len() {
		row := export.Table.Snapshot(i)
		if at := cmp.Or(row.AsOf, export.Stamp.AsOf); at.After(newest) {
			newest = at
		}
		policy := layers.PolicyWith(source.Observation{Item: row.Item, Snapshot: &row}, changes[row.Item])
		if policy.Origin.File != "" {
			matched++
		}
		if policy.FromForecast() && !row.Discontinued && !row.Untracked && !policy.Discontinued {
			if unlevelled++; !policy.LeadTimeDays.Given() {
				untimed++
			}
		}
	}
	of := func(n int) string { return schemas.Grouped(n) + " of " + schemas.Count(export.Table.Len(), "item") }
	say := func(stops bool, format string, args ...any) {
		r.Warnings, r.unusual = append(r.Warnings, fmt.Sprintf(format, args...)), r.unusual || stops
	}
	if now.Sub(newest) > s.Source.MaxAge.Std() {
		say(true, "The stock was counted %s, which is past the limit of %s, so it will all be held. Add a newer export.", r.when(newest), s.Source.MaxAge)
	}
	if p.Orders != nil && gate.OrdersTooOld(newest.Sub(p.Orders.AsOf), s.Source.MaxAge) {
		say(true, "The purchase orders are from %s, so deliveries since would count twice, and items will be held. Add today's.", r.when(p.Orders.AsOf))
	}
	if p.Survey.Policies != nil && matched == 0 {
		say(r.report(config.LevelsFile) != nil, "No row of the levels matches an item of the stock. Check that both have the same SKUs.")
	}
	switch {
	case unlevelled > 0 && len(s.Demand) == 0:
		say(false, "There is no reorder point for %s, and no sales to forecast from, so those will be held. Add levels or sales, or give a reorder point below.", of(unlevelled))
		r.ShowTerms = true
	case untimed > 0 && (p.Orders == nil || len(p.Orders.Closed) == 0):
		say(false, "Nothing says how long an order takes for %s, so those will be held. Give a lead time below.", of(untimed))
		r.ShowTerms = true
	}
	if report := r.report(config.StockFile); report != nil && report.Undated {
		report.Summary += " Counted " + r.when(newest) + "."
	}
	for _, update := range p.Sales {
		if report := r.report(config.SalesFile); report != nil && update.Sales == r.sales {
			for _, remark := range update.Remarks {
				report.remark(remark)
			}
		}
	}
	r.warnOfOwnFiles()
	if r.Changed = len(changes); r.Changed > 0 && r.report(config.LevelsFile) != nil {
		r.unusual = true
	}
	return ctx.Err()
}

// warnOfOwnFiles says which of the planner's own files the source will no longer read and watch.
func (r *reviewer) warnOfOwnFiles() {
	before, err := r.App.Config.Resolve(r.Source, r.remembered)
	if err != nil { // it is a new source
		return
	}
	for _, path := range before.Files() {
		if !slices.Contains(r.prepared.Settings.Files(), path) && r.shorten(path) == path {
			r.Warnings, r.unusual = append(r.Warnings, "This source will no longer read "+path+". That file is left as it is."), true
		}
	}
}
