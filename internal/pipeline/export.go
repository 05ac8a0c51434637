package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/feed"
	"github.com/replenish/replenish/internal/gate"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/server/stockmcp"
	"github.com/replenish/replenish/internal/stockfile"
	"github.com/replenish/replenish/schemas"
)

// offered is a version of a source's file, before it is believed.
type offered struct {
	*feed.Export
	// earlier is what the ledger knows of the same bytes.
	earlier ledger.Export
	// oldCopy is set for a fresh copy of an export that has since been replaced.
	oldCopy gate.Doubt
}

// offer gives a table its time. Saving an old export again does not make its stock new.
func (p *Pipeline) offer(ctx context.Context, s config.Settings, table *stockfile.Table) (o offered, err error) {
	stamp := feed.StampOf(s.Source.AsOf, s.Flags.AsOfDigest, table)
	if o.earlier, err = p.Ledger.Export(ctx, s.Name, table.Digest); err != nil {
		return o, err
	}
	if first := o.earlier.FirstSaved; stamp.From == schemas.TimeFromSaved && !table.HasTime && !first.IsZero() && !s.Confirmed {
		replaced, err := p.Ledger.ExportedBetween(ctx, s.Name, o.earlier.LastSaved, stamp.AsOf)
		if err != nil {
			return o, err
		}
		if replaced {
			stamp.AsOf = first
			o.oldCopy.Detail = fmt.Sprintf("%s is a copy of the export of %s, which a later one has replaced.", filepath.Base(table.Path), first.Format("2006-01-02 15:04 MST"))
		}
	}
	o.Export, err = p.Feeds.Serve(s, table, stamp)
	return o, err
}

// doubtFile sets a file against what the source's items were.
func (p *Pipeline) doubtFile(ctx context.Context, s config.Settings, o offered) (gate.Doubt, error) {
	c, err := p.compare(ctx, s, func(c *gate.Comparison) error {
		for i := range o.Table.Len() {
			row := o.Table.Snapshot(i)
			c.See(row.Item, &row, schemas.Fault{})
		}
		return nil
	})
	doubt := c.Doubt(filepath.Base(o.Table.Path))
	if doubt.Short {
		return doubt, err
	}
	return cmp.Or(o.oldCopy, doubt), err
}

func (p *Pipeline) believe(ctx context.Context, s config.Settings, o offered) error {
	saved := cmp.Or(o.Stamp.AsOf, o.Table.Version.Modified)
	return p.Ledger.SaveExport(ctx, s.Name, o.Table.Digest, ledger.Export{FirstSaved: saved, LastSaved: saved, Edition: string(o.Edition), Partial: s.Source.Partial})
}

// readFromFile reads items from the file as it is now, which no sweep may have weighed yet.
func (p *Pipeline) readFromFile(ctx context.Context, s config.Settings, items []schemas.Item, wanted freshness) (reading, error) {
	table, err := p.Feeds.Table(ctx, s)
	if err != nil {
		return failing(items, unreadable(s, err), errors.Is(err, stockfile.ErrUnsettled)), ctx.Err()
	}
	o, err := p.offer(ctx, s, table)
	if err != nil {
		return reading{}, err
	}
	s.Source.Partial = s.Source.Partial || o.earlier.Partial
	var doubt gate.Doubt
	if o.earlier.Edition != string(o.Edition) || o.oldCopy.Found() {
		if doubt, _, err = p.doubts.get(ctx, p, s.Name, o.Edition, wanted, func() (gate.Doubt, error) {
			doubt, err := p.doubtFile(ctx, s, o)
			if err == nil && !doubt.Found() {
				err = p.believe(ctx, s, o)
			}
			return doubt, err
		}); err != nil {
			return reading{}, err
		}
	}
	got, err := o.Client.Get(ctx, items)
	if err != nil {
		return reading{}, err
	}
	return p.hold(ctx, s.Name, reading{Reading: got, partial: s.Source.Partial, table: table}, doubt)
}

// kept is the version of a file that a sweep reads. Its bytes stay in the ledger until the run ends,
// so that any worker can finish that version, however often the file is rewritten meanwhile.
type kept struct {
	File    stockfile.File `json:"file"`
	Stamp   stockmcp.Stamp `json:"stamp"`
	Edition feed.Edition   `json:"edition"`
	Total   int            `json:"total"`
	Doubt   gate.Doubt     `json:"doubt,omitzero"`
}

var keptPart = part[*kept]("kept")

const keptBytes ledger.PartName = "kept-bytes"

// keep stores the surveyed file for a run. A retry gets whichever version the first attempt stored.
func (p *Pipeline) keep(ctx context.Context, s config.Settings, run ledger.RunID, survey Survey) (ledger.PassID, *kept, error) {
	id, err := p.Ledger.BeginPass(ctx, fmt.Sprintf("%s%d/file", listingKey, run), s.Name, run, p.Now())
	if err != nil {
		return 0, nil, err
	}
	k, err := keptPart.once(ctx, p, id, func() (k *kept, _ []ledger.Part, err error) {
		o := survey.offered
		if p.Feeds.Pin(s.Name, o.Export); !survey.Doubt.Found() {
			err = p.believe(ctx, s, o)
		}
		k = &kept{File: survey.contents.File, Stamp: o.Stamp, Edition: o.Edition, Total: o.Table.Len(), Doubt: survey.Doubt}
		return k, []ledger.Part{{Name: keptBytes, Body: []byte(survey.contents.Data)}}, err
	})
	return id, k, err
}

// keptExport returns the version of the file that a run began with. It fails with errObsolete once
// the run has ended, or the settings would read those bytes differently.
func (p *Pipeline) keptExport(ctx context.Context, s config.Settings, id ledger.PassID, edition feed.Edition) (*feed.Export, error) {
	if export := p.Feeds.Pinned(s.Name, edition); export != nil {
		return export, nil
	}
	k, keptErr := keptPart.load(ctx, p, id)
	data, err := p.Ledger.Part(ctx, id, keptBytes)
	if err = cmp.Or(keptErr, lost(err)); errors.Is(err, ErrPassLost) {
		return nil, errObsolete
	} else if err != nil {
		return nil, err
	}
	table, err := p.Feeds.Parse(ctx, s, stockfile.Contents{File: k.File, Data: string(data)})
	if err != nil {
		return nil, cmp.Or(ctx.Err(), errObsolete)
	}
	for {
		export, err := p.Feeds.Serve(s, table, k.Stamp)
		if err != nil || export.Edition != edition {
			return nil, cmp.Or(err, errObsolete)
		}
		if p.Feeds.Pin(s.Name, export) {
			return export, nil
		}
	}
}
