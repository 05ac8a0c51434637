package sweep

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/stages/read"
	"github.com/replenish/replenish/internal/stockfile"
	"github.com/replenish/replenish/internal/table"
	"github.com/replenish/replenish/schemas"
)

// ErrNoTime means that a file has no time column and nobody has said when its stock was counted.
var ErrNoTime = errors.New("does not say when its stock was counted")

// Survey is what a sweep is about to read. Export is nil for a live source, and Policies and Suppliers
// without their files.
type Survey struct {
	Export    *read.Export
	Policies  *stockfile.Policies
	Suppliers *stockfile.Suppliers
	// Doubt is why the export would not be believed.
	Doubt schemas.Doubt

	contents table.Contents
	offered  read.Offered
}

// Shapes tell the files that were read from those of other programs.
func (s Survey) Shapes() (shapes []schemas.Digest) {
	if s.Export != nil {
		shapes = append(shapes, s.Export.Table.Shape)
	}
	if s.Policies != nil {
		shapes = append(shapes, s.Policies.Shape)
	}
	return shapes
}

// Preflight finds the mistakes that would spoil a whole sweep, before anything is decided or
// remembered. They are InputErrors.
func (p *Planner) Preflight(ctx context.Context, s config.Settings) (Survey, error) {
	return p.preflight(ctx, s, func(ctx context.Context, s config.Settings, o read.Offered) (schemas.Doubt, error) {
		doubt, err := p.DoubtFile(ctx, s, o)
		if err == nil {
			p.weighed.Store(s.Name, weighing{termsOf(s, o), doubt, p.Now()})
		}
		return doubt, err
	})
}

// weighing is a file, set against the ledger.
type weighing struct {
	terms weighingTerms
	doubt schemas.Doubt
	at    time.Time
}

type weighingTerms struct {
	file                       schemas.Fingerprint
	confirmed, partial, orders bool
}

func termsOf(s config.Settings, o read.Offered) weighingTerms {
	return weighingTerms{o.Fingerprint, s.Confirmed, s.Source.Partial, s.Orders != nil}
}

// weighingLasts is long enough for a command to start the sweep that it has just checked.
const weighingLasts = 5 * time.Second

func (p *Planner) weighOnce(ctx context.Context, s config.Settings, o read.Offered) (schemas.Doubt, error) {
	stored, _ := p.weighed.LoadAndDelete(s.Name)
	if w, ok := stored.(weighing); ok && w.terms == termsOf(s, o) && p.Now().Sub(w.at) < weighingLasts {
		return w.doubt, nil
	}
	return p.DoubtFile(ctx, s, o)
}

func (p *Planner) preflight(ctx context.Context, s config.Settings, weigh func(context.Context, config.Settings, read.Offered) (schemas.Doubt, error)) (survey Survey, err error) {
	mistake := func(err error) (Survey, error) {
		if ctx.Err() != nil {
			return survey, ctx.Err()
		}
		return survey, config.InputError{Err: err}
	}
	var stock *stockfile.Table
	if !s.IsFile() {
		err = read.CheckTools(s)
	} else if survey.contents, err = table.Load(ctx, s.Source.File); err == nil {
		stock, err = p.Sources.Parse(ctx, s, survey.contents)
	}
	if stock != nil {
		if survey.offered, err = p.Offer(ctx, s, stock); err != nil {
			return survey, err
		}
		if survey.Doubt, err = weigh(ctx, s, survey.offered); err != nil {
			return survey, err
		}
		survey.Export = survey.offered.Export
	}
	name := filepath.Base(s.Source.File)
	if errors.Is(err, table.ErrEmpty) || (stock != nil && stock.Len() == 0 && !survey.Doubt.Found() && !s.Confirmed) {
		return mistake(fmt.Errorf("%s has no items, so nothing was decided. Export it again; if it is meant to be part of the stock use --partial, and if it is other stock name it with --source", name))
	}
	// What is in doubt about any of the files is asked at one go.
	var policyErr, suppliersErr error
	survey.Policies, policyErr = p.Sources.Policies(ctx, s)
	survey.Suppliers, suppliersErr = p.Sources.Suppliers(ctx, s)
	if err = errors.Join(err, policyErr, suppliersErr); err != nil {
		return mistake(err)
	}
	if err := p.checkTakes(ctx, s, survey.Export); err != nil || stock == nil {
		return survey, err
	}
	if question := read.ScopeQuestion(s, stock, survey.Policies); question != nil {
		return mistake(question)
	}
	if !stock.HasTime && survey.Export.Stamp.AsOf.IsZero() {
		return mistake(fmt.Errorf("%s %w; give --as-of", name, ErrNoTime))
	}
	return survey, nil
}

// checkTakes refuses to count a SKU another way, as a total or by location, while it has a take
// that is not yet due. The take would stay with the old item, and the new one would be ordered again.
func (p *Planner) checkTakes(ctx context.Context, s config.Settings, export *read.Export) error {
	for row, err := range p.Ledger.List(ctx, ledger.Filter{Source: s.Name, Taken: true, Now: p.Now()}) {
		if err != nil {
			return err
		}
		regrouped := s.Policy.Scope == config.ScopeTotal && row.Location != ""
		if export != nil && row.Location == "" {
			_, whole := export.Table.Lookup(row.Item)
			regrouped = !whole && len(export.Table.Find(row.SKU)) > 0
		}
		if regrouped && slices.ContainsFunc(row.Takes, func(t ledger.Take) bool { return !t.Overdue(p.Now()) }) {
			return config.InputError{Err: fmt.Errorf("%s has an open take, and its SKU would now be counted another way (in total, or by location), so it would be ordered again. "+
				"Keep --scope and the locations as they were, or cancel the takes in replenish list --taken and make them again afterwards", row.Item)}
		}
	}
	return nil
}
