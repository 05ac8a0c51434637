package stockfile

import (
	"context"
	"slices"
	"time"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/table"
	"github.com/replenish/replenish/internal/table/layout"
	"github.com/replenish/replenish/schemas"
)

// Options say how to read a stock file.
type Options struct {
	config.FileFormat
	Memory config.Memory
	// Total sums each SKU's locations into one item with no location.
	Total bool
	// Backorders lets a location's negative stock count towards a total. Otherwise the total, which
	// would hide it, has a problem.
	Backorders bool
	// A location dated more than ClockSkew after Now gives its total a problem. Now defaults to time.Now.
	Now       func() time.Time `json:"-"`
	ClockSkew schemas.Duration
}

// Table is one version of a stock file. It is safe for concurrent use.
type Table struct {
	table.File
	// HasTime reports whether the file says when its stock was observed.
	HasTime bool
	// SeveralLocations reports whether the items are at more than one location.
	SeveralLocations bool
	// LevelsOfItem reports whether, even so, the file's levels were set for each SKU as a whole.
	LevelsOfItem bool

	rows    *rows
	index   *index
	options Options
}

// Read reads a stock file once it has settled. A bad row does not fail it: see Snapshot.
func Read(ctx context.Context, path string, o Options) (*Table, error) {
	contents, err := table.Load(ctx, path)
	if err != nil {
		return nil, err
	}
	return Parse(ctx, contents, o)
}

// Parse reads as stock a file that is already loaded.
func Parse(ctx context.Context, contents table.Contents, o Options) (*Table, error) {
	rows, file, err := scan(ctx, contents, o.FileFormat, o.Memory, layout.Stock)
	if err != nil {
		return nil, table.InFile(contents.Path, err)
	}
	several := !o.Total && slices.ContainsFunc(rows.All, func(r table.Row) bool { return r.Location != rows.All[0].Location })
	index := newIndex(rows.All, o.Total)
	return &Table{
		File: file, HasTime: rows.hasTime, SeveralLocations: several,
		LevelsOfItem: several && slices.ContainsFunc(rows.columns, func(c column) bool { return c.OfItem }) && index.sharesSKU(),
		rows:         rows, index: index, options: o,
	}, nil
}

// Len is the number of distinct items. They are numbered in the file's order.
func (t *Table) Len() int { return len(t.index.inFile) }

// Item returns the i-th item.
func (t *Table) Item(i int) schemas.Item { return t.index.itemOf(t.index.rowsOf(i)[0]) }

// Find returns the SKU's item at every location, in the file's order.
func (t *Table) Find(sku schemas.SKU) []int { return t.index.find(sku) }

// Lookup returns exactly this item.
func (t *Table) Lookup(item schemas.Item) (int, bool) { return t.index.lookup(item) }

// Snapshot returns the i-th item's stock. It has a time and an evidence ID only if the file gives
// them, and a Problem if its rows cannot be relied on.
func (t *Table) Snapshot(i int) schemas.Snapshot {
	members := t.index.rowsOf(i)
	if t.index.bySKU {
		return t.total(members)
	}
	return t.atLocation(members)
}
