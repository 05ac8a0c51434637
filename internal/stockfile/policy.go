package stockfile

import (
	"cmp"
	"context"
	"iter"
	"path/filepath"
	"slices"
	"sync"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/internal/table"
	"github.com/replenish/replenish/internal/table/layout"
	"github.com/replenish/replenish/schemas"
)

// Policies is one version of a policy file. It is safe for concurrent use.
type Policies struct {
	table.Contents
	// HasLocations reports whether any row names a location.
	HasLocations bool

	rows  *rows
	index *index
	// spellings is built when it is first needed.
	spellings func() []spelling
	// changes is nil for a file with no such columns. replaces has the SKUs that name each successor, anywhere.
	changes  map[schemas.Item]*Changes
	replaces map[schemas.SKU][]schemas.SKU
	digest   schemas.Digest
}

// PolicyRow is what a policy file says about one SKU, at one location or at any.
type PolicyRow struct {
	schemas.Item
	schemas.Levels
	Supplier, Note string
	Discontinued   bool
	Changes
	// Bare means that the row has only Changes, and so leaves the rest to a row with no location.
	Bare bool
	Line int
	// Problem says why the row cannot be used, if it cannot. It names the file and the line.
	Problem string
}

// ReadPolicy reads a policy file once it has settled. Any stock columns in it are ignored.
func ReadPolicy(ctx context.Context, path string, f config.FileFormat, memory config.Memory) (*Policies, error) {
	contents, err := table.Load(ctx, path)
	if err != nil {
		return nil, err
	}
	return ParsePolicies(ctx, contents, f, memory)
}

// ParsePolicies is ReadPolicy for bytes that have been read.
func ParsePolicies(ctx context.Context, contents table.Contents, f config.FileFormat, memory config.Memory) (*Policies, error) {
	// The decimal mark was given for the export, so it counts only if this file does not show its own.
	f.TimeZone = "UTC" // its dates are days
	own := f
	own.Decimal = ""
	rows, file, err := scan(ctx, contents, own, memory, layout.Policy)
	if err != nil && f.Decimal != "" {
		rows, file, err = scan(ctx, contents, f, memory, layout.Policy)
	}
	if err != nil {
		return nil, table.InFile(contents.Path, err)
	}
	located := slices.ContainsFunc(rows.All, func(r table.Row) bool { return r.Location != "" })
	contents.File = file
	p := &Policies{Contents: contents, HasLocations: located, rows: rows, index: newIndex(rows.All, false)}
	p.spellings = sync.OnceValue(p.sortSpellings)
	p.readChanges()
	p.digest = p.digestChanges()
	return p, nil
}

// Len is the number of distinct items.
func (p *Policies) Len() int { return len(p.index.inFile) }

// For returns the row for the item's location, or else the SKU's row with no location.
func (p *Policies) For(item schemas.Item) (PolicyRow, bool) {
	var row PolicyRow
	for _, wanted := range [...]schemas.Item{item, {SKU: item.SKU}} {
		if i, ok := p.index.lookup(wanted); ok && (row.Line == 0 || row.Bare) {
			row = p.row(i)
		}
	}
	if row.Changes = p.ChangesOf(item); row.fault != "" {
		row.Problem = cmp.Or(row.Problem, schemas.Printable(filepath.Base(p.Path)+": "+row.fault))
	}
	return row, row.Line != 0
}

// Rows yields each item's row, in the file's order.
func (p *Policies) Rows() iter.Seq[PolicyRow] {
	return func(yield func(PolicyRow) bool) {
		for i := range p.Len() {
			if !yield(p.row(i)) {
				return
			}
		}
	}
}

// row reads an item's rows. Unlike stock, a policy that is stated twice alike is not in doubt, and
// nor is a further row for each promotion.
func (p *Policies) row(i int) PolicyRow {
	members := p.index.rowsOf(i)
	s := p.rows.snapshot(&p.rows.All[members[0]])
	bare := func(s *schemas.Snapshot) bool {
		return p.changes[s.Item] != nil && *s == schemas.Snapshot{Item: s.Item, Line: s.Line}
	}
	for _, r := range members[1:] {
		other := p.rows.snapshot(&p.rows.All[r])
		if bare(&s) {
			s = other
		} else if s.Problem = policy.Graver(s.Problem, other.Problem); !s.Problem.Found() && !bare(&other) && other.Values() != s.Values() {
			conflict := schemas.Faultf(schemas.PolicyInvalid, "The item is on %s, which differ. Keep one row for it.", p.rows.lines(members))
			s = schemas.Snapshot{Item: s.Item, Line: s.Line, Problem: conflict}
		}
	}
	row := PolicyRow{Item: s.Item, Levels: s.Levels, Supplier: s.Supplier, Note: s.Note, Discontinued: s.Discontinued, Line: s.Line}
	row.Changes, row.Bare = *cmp.Or(p.changes[s.Item], &Changes{}), bare(&s)
	if s.Problem.Found() {
		row.Problem = schemas.Printable(filepath.Base(p.Path)) + ": " + s.Problem.Detail
	}
	return row
}
