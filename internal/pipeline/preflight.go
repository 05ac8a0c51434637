package pipeline

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/feed"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/source"
	"github.com/replenish/replenish/internal/stockfile"
	"github.com/replenish/replenish/schemas"
)

// ErrNoTime means that a file has no time column and nobody has said when its stock was counted.
var ErrNoTime = errors.New("does not say when its stock was counted")

// Survey is what a sweep is about to read. Export is nil for a live source, and Policies without a
// policy file.
type Survey struct {
	Export   *feed.Export
	Policies *stockfile.Policies
}

// Preflight finds the mistakes that would spoil a whole sweep, before anything is decided or
// remembered. They are InputErrors.
func (p *Pipeline) Preflight(ctx context.Context, s config.Settings) (survey Survey, err error) {
	mistake := func(err error) (Survey, error) {
		if ctx.Err() != nil {
			return survey, ctx.Err()
		}
		return survey, InputError{err}
	}
	if s.IsFile() {
		survey.Export, err = p.Feeds.Pin(ctx, s, "")
	} else {
		err = source.Check(s.Source)
	}
	if errors.Is(err, stockfile.ErrEmpty) || (survey.Export != nil && survey.Export.Table.Len() == 0) {
		return mistake(fmt.Errorf("%s has no items, so nothing was decided. Export it again; if it is meant to be part of the stock use --partial, and if it is other stock name it with --source",
			filepath.Base(s.Source.File)))
	}
	if err != nil {
		return mistake(err)
	}
	if survey.Policies, err = p.Feeds.Policies(ctx, s); err != nil {
		return mistake(err)
	}
	if err := p.checkTakes(ctx, s, survey.Export); err != nil || survey.Export == nil {
		return survey, err
	}

	table, name := survey.Export.Table, filepath.Base(s.Source.File)
	if file := survey.Policies; file != nil && !file.HasLocations && table.SeveralLocations && s.Policy.Scope == "" {
		return mistake(fmt.Errorf(scopeQuestion, filepath.Base(file.Path)))
	}
	if !s.Source.Partial {
		known, kept, err := p.overlap(ctx, s.Name, table)
		if err != nil {
			return survey, err
		}
		if kept*2 < known {
			return mistake(fmt.Errorf("%s lacks %s of the %s that source %s had, so nothing was decided. If it is part of the stock use --partial, and if it is other stock name it with --source; replenish forget --all starts the source afresh",
				name, schemas.Grouped(known-kept), schemas.Count(known, "item"), s.Name))
		}
	}
	if !table.HasTime && survey.Export.Stamp.AsOf.IsZero() {
		return mistake(fmt.Errorf("%s %w; give --as-of", name, ErrNoTime))
	}
	return survey, nil
}

// checkTakes refuses to count a SKU another way, as a total or by location, while it has a take
// that is not yet due. The take would stay with the old item, and the new one would be ordered again.
func (p *Pipeline) checkTakes(ctx context.Context, s config.Settings, export *feed.Export) error {
	for row, err := range p.Ledger.List(ctx, ledger.Filter{Source: s.Name, Taken: true}) {
		if err != nil {
			return err
		}
		regrouped := s.Policy.Scope == config.ScopeTotal && row.Location != ""
		if export != nil && row.Location == "" {
			_, whole := export.Table.Lookup(row.Item)
			regrouped = !whole && len(export.Table.Find(row.SKU)) > 0
		}
		if regrouped && row.Take.Due.After(p.Now()) {
			return InputError{fmt.Errorf("%s has an open take, and its SKU would now be counted another way (in total, or by location), so it would be ordered again. "+
				"Keep --scope and the locations as they were, or cancel the takes in replenish list --taken and make them again afterwards", row.Item)}
		}
	}
	return nil
}

// overlap counts the items that a source has had, and those of them that a file still has. A SKU
// counts as kept when --scope total has merged its locations, or the reverse.
func (p *Pipeline) overlap(ctx context.Context, name schemas.SourceName, table *stockfile.Table) (known, kept int, err error) {
	for item, err := range p.Ledger.Present(ctx, name) {
		if err != nil {
			return 0, 0, err
		}
		known++
		if slices.ContainsFunc(table.Find(item.SKU), func(row int) bool {
			location := table.Item(row).Location
			return location == item.Location || location == "" || item.Location == ""
		}) {
			kept++
		}
	}
	return known, kept, nil
}
