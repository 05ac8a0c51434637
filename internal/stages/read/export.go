package read

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/gate"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/server/stockmcp"
	"github.com/replenish/replenish/internal/stages/checkpoint"
	"github.com/replenish/replenish/internal/stockfile"
	"github.com/replenish/replenish/internal/table"
	"github.com/replenish/replenish/internal/table/layout"
	"github.com/replenish/replenish/schemas"
)

// Offered is a version of a source's file, before it is believed.
type Offered struct {
	*Export
	// earlier is what the ledger knows of the same bytes.
	earlier ledger.Export
	// oldCopy is set for a fresh copy of an export that has since been replaced.
	oldCopy schemas.Doubt
}

// Offer gives a table its time. Saving an old export again does not make its stock new.
func (r *Reader) Offer(ctx context.Context, s config.Settings, stock *stockfile.Table) (o Offered, err error) {
	stamp := StampOf(s.Source.AsOf, s.Flags.AsOfDigest, stock)
	if o.earlier, err = r.Ledger.Export(ctx, s.Name, stock.Digest); err != nil {
		return o, err
	}
	if first := o.earlier.FirstSaved; stamp.From == schemas.TimeFromSaved && !stock.HasTime && !first.IsZero() && !s.Confirmed {
		replaced, err := r.Ledger.ExportedBetween(ctx, s.Name, o.earlier.LastSaved, stamp.AsOf)
		if err != nil {
			return o, err
		}
		if replaced {
			stamp.AsOf = first
			o.oldCopy.Detail = fmt.Sprintf("%s is a copy of the export of %s, which a later one has replaced.", filepath.Base(stock.Path), first.Format("2006-01-02 15:04 MST"))
		}
	}
	o.Export, err = r.Sources.Serve(s, stock, stamp)
	return o, err
}

// DoubtFile sets a file against what the source's items were.
func (r *Reader) DoubtFile(ctx context.Context, s config.Settings, o Offered) (schemas.Doubt, error) {
	c, err := r.Compare(ctx, s, func(c *gate.Comparison) error {
		lacks := func(field layout.Field) bool {
			return !slices.ContainsFunc(o.Table.Columns, func(use table.Use) bool { return use.Field == string(field) })
		}
		c.NoOnOrderColumn, c.NoCommittedColumn = lacks(layout.OnOrder), lacks(layout.Committed) && lacks(layout.Available)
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

func (r *Reader) believe(ctx context.Context, s config.Settings, o Offered) error {
	saved := cmp.Or(o.Stamp.AsOf, o.Table.Version.Modified)
	return r.Ledger.SaveExport(ctx, s.Name, o.Table.Digest, ledger.Export{FirstSaved: saved, LastSaved: saved, Fingerprint: string(o.Fingerprint), Partial: s.Source.Partial})
}

// readFromFile reads items from the file as it is now, which no sweep may have weighed yet.
func (r *Reader) readFromFile(ctx context.Context, s config.Settings, items []schemas.Item, wanted Freshness) (Reading, error) {
	stock, err := r.Sources.Table(ctx, s)
	if err != nil {
		return failing(items, Unreadable(s, err), errors.Is(err, table.ErrUnsettled)), ctx.Err()
	}
	o, err := r.Offer(ctx, s, stock)
	if err != nil {
		return Reading{}, err
	}
	s.Source.Partial = s.Source.Partial || o.earlier.Partial
	var doubt schemas.Doubt
	if o.earlier.Fingerprint != string(o.Fingerprint) || o.oldCopy.Found() {
		if doubt, _, err = r.doubts.Get(ctx, r, s.Name, o.Fingerprint, wanted, func() (schemas.Doubt, error) {
			doubt, err := r.DoubtFile(ctx, s, o)
			if stock.Len() == 0 {
				doubt = cmp.Or(doubt, Empty(s))
			}
			if err == nil && !doubt.Found() {
				err = r.believe(ctx, s, o)
			}
			return doubt, err
		}); err != nil {
			return Reading{}, err
		}
	}
	got, err := o.Client.Get(ctx, items)
	if err != nil {
		return Reading{}, err
	}
	return r.hold(ctx, s.Name, Reading{Reading: got, Partial: s.Source.Partial, Table: stock}, doubt)
}

// kept is the version of a file that a sweep reads. Its bytes stay in the ledger until the run ends,
// so that any worker can finish that version, however often the file is rewritten meanwhile.
type kept struct {
	File        table.File          `json:"file"`
	Stamp       stockmcp.Stamp      `json:"stamp"`
	Fingerprint schemas.Fingerprint `json:"fingerprint"`
	Total       int                 `json:"total"`
	Doubt       schemas.Doubt       `json:"doubt,omitzero"`
}

var keptPart = checkpoint.Part[*kept]("kept")

const keptBytes ledger.PartName = "kept-bytes"

// Keep stores a version of a file for a run, and remembers it if there is no doubt about it. A retry
// gets whichever version the first attempt stored.
func (r *Reader) Keep(ctx context.Context, s config.Settings, at schemas.Bookmark, o Offered, contents table.Contents) (_ schemas.Bookmark, err error) {
	if at.Kept, err = r.Ledger.BeginPass(ctx, fmt.Sprintf("%s%d/file", RunKey, at.Run), s.Name, at.Run, r.Now()); err != nil {
		return at, err
	}
	k, done, err := keptPart.Done(ctx, r.Checkpoints, at.Kept)
	if err == nil && !done && !at.Doubt.Found() {
		err = r.believe(ctx, s, o)
	}
	if err == nil && !done {
		r.Sources.Pin(s.Name, o.Export)
		k = &kept{File: contents.File, Stamp: o.Stamp, Fingerprint: o.Fingerprint, Total: o.Table.Len(), Doubt: at.Doubt}
		k, err = keptPart.Save(ctx, r.Checkpoints, at.Kept, k, ledger.Part{Name: keptBytes, Body: []byte(contents.Data)})
	}
	if err == nil {
		at.Fingerprint, at.Total, at.Doubt = k.Fingerprint, k.Total, k.Doubt
	}
	return at, err
}

// Kept returns the version of the file that a run began with. It fails with ErrObsolete once
// the run has ended, or the settings would read those bytes differently.
func (r *Reader) Kept(ctx context.Context, s config.Settings, id schemas.PassID, fingerprint schemas.Fingerprint) (*Export, error) {
	if export := r.Sources.Pinned(s.Name, fingerprint); export != nil {
		return export, nil
	}
	k, keptErr := keptPart.Load(ctx, r.Checkpoints, id)
	data, err := r.Ledger.Part(ctx, id, keptBytes)
	if err = cmp.Or(keptErr, checkpoint.Lost(err)); errors.Is(err, checkpoint.ErrPassLost) {
		return nil, ErrObsolete
	} else if err != nil {
		return nil, err
	}
	stock, err := r.Sources.Parse(ctx, s, table.Contents{File: k.File, Data: string(data)})
	if err != nil {
		return nil, cmp.Or(ctx.Err(), ErrObsolete)
	}
	for {
		export, err := r.Sources.Serve(s, stock, k.Stamp)
		if err != nil || export.Fingerprint != fingerprint {
			return nil, cmp.Or(err, ErrObsolete)
		}
		if r.Sources.Pin(s.Name, export) {
			return export, nil
		}
	}
}
