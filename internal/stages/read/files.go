package read

import (
	"context"
	"time"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/server/stockmcp"
	"github.com/replenish/replenish/internal/source"
	"github.com/replenish/replenish/internal/stockfile"
	"github.com/replenish/replenish/internal/table"
	"github.com/replenish/replenish/internal/version"
	"github.com/replenish/replenish/schemas"
)

// Export is one version of a file, served over MCP inside this process.
type Export struct {
	*stockmcp.Stock
	Fingerprint schemas.Fingerprint
	Client      *source.Client
}

// parsed is a table, and the settings that it was read with.
type parsed struct {
	table   *stockfile.Table
	readKey string
}

// exportTools is how the built-in inventory server is read.
var exportTools = config.Source{
	List:    &config.Tool{Tool: "list_stock"},
	Get:     &config.Tool{Tool: "list_stock", Batch: config.DefaultBatchSize},
	Timeout: schemas.Duration(10 * time.Minute),
}.WithDefaults()

// Export serves the current version of a source's file, with the time that its settings give.
func (f *Sources) Export(ctx context.Context, s config.Settings) (*Export, error) {
	table, err := f.Table(ctx, s)
	if err != nil {
		return nil, err
	}
	return f.Serve(s, table, StampOf(s.Source.AsOf, s.Flags.AsOfDigest, table))
}

// Table returns the current version of a source's file, once it has settled.
func (f *Sources) Table(ctx context.Context, s config.Settings) (*stockfile.Table, error) {
	opened := f.lock(s.Name)
	defer opened.mu.Unlock()
	onDisk, err := table.Settle(ctx, s.Source.File)
	if err != nil {
		return nil, err
	}
	if last := opened.parsed; last.readKey == f.readKey(s) && last.table.Version.Equal(onDisk) {
		return last.table, nil
	}
	contents, err := table.Load(ctx, s.Source.File)
	if err != nil {
		return nil, err
	}
	return f.parse(ctx, opened, s, contents)
}

// Parse reads one version of a source's file.
func (f *Sources) Parse(ctx context.Context, s config.Settings, contents table.Contents) (*stockfile.Table, error) {
	opened := f.lock(s.Name)
	defer opened.mu.Unlock()
	return f.parse(ctx, opened, s, contents)
}

func (f *Sources) parse(ctx context.Context, opened *opened, s config.Settings, contents table.Contents) (*stockfile.Table, error) {
	if last := opened.parsed; last.readKey == f.readKey(s) && last.table.Digest == contents.Digest && last.table.Version.Equal(contents.Version) {
		return last.table, nil
	}
	table, err := stockfile.Parse(ctx, contents, f.options(s))
	if err == nil {
		opened.parsed = parsed{table, f.readKey(s)}
	}
	return table, err
}

func (f *Sources) options(s config.Settings) stockfile.Options {
	return stockfile.Options{
		FileFormat: s.Source.FileFormat, Memory: s.Flags.Memory,
		Total: s.Policy.Scope == config.ScopeTotal, Backorders: s.Policy.NegativeStock == schemas.NegativeIsBackorder,
		Now: f.now, ClockSkew: s.Source.ClockSkew,
	}
}

func (f *Sources) readKey(s config.Settings) string { return keyOf(s.Source.File, f.options(s)) }

// Serve serves a table, with a time for the rows that have none, until another is served in its place.
func (f *Sources) Serve(s config.Settings, table *stockfile.Table, stamp stockmcp.Stamp) (*Export, error) {
	opened := f.lock(s.Name)
	defer opened.mu.Unlock()
	fingerprint := schemas.Fingerprint(schemas.DigestOf([]byte(f.readKey(s) + keyOf(table.Digest, stamp)))[:12])
	for _, export := range []*Export{opened.latest, opened.pinned} {
		if export != nil && export.Fingerprint == fingerprint && export.Table.Version.Equal(table.Version) {
			return export, nil
		}
	}
	stock := &stockmcp.Stock{Table: table, Stamp: stamp, Source: s.Name}
	client, err := source.New(s.Name, exportTools, source.Options{
		Version: version.String(), Now: f.now, Server: stockmcp.NewPrivate(version.String(), stock), Dated: source.Dated(stamp),
	})
	if err != nil {
		return nil, err
	}
	if opened.latest != opened.pinned {
		_ = opened.latest.close()
	}
	opened.latest = &Export{Stock: stock, Fingerprint: fingerprint, Client: client}
	return opened.latest, nil
}

// Pin goes on serving an export, for a sweep, until another is pinned. It reports false if the
// export has already been replaced.
func (f *Sources) Pin(name schemas.SourceName, export *Export) bool {
	opened := f.lock(name)
	defer opened.mu.Unlock()
	if export != opened.latest {
		return export == opened.pinned
	}
	if opened.pinned != export {
		_ = opened.pinned.close()
	}
	opened.pinned = export
	return true
}

// Pinned returns the pinned export if it is this fingerprint, or else nil.
func (f *Sources) Pinned(name schemas.SourceName, fingerprint schemas.Fingerprint) *Export {
	opened := f.lock(name)
	defer opened.mu.Unlock()
	if opened.pinned == nil || opened.pinned.Fingerprint != fingerprint {
		return nil
	}
	return opened.pinned
}

// StampOf gives the time of a file's rows: its modification time if the user vouches for that, or
// the time they gave for exactly these bytes. Otherwise the time is unknown.
func StampOf(asOf string, vouchedFor schemas.Digest, table *stockfile.Table) stockmcp.Stamp {
	if asOf == config.AsOfSaved {
		return stockmcp.Stamp{AsOf: table.Version.Modified.UTC(), From: schemas.TimeFromSaved}
	}
	stated, err := time.Parse(time.RFC3339Nano, asOf)
	if err != nil || vouchedFor != table.Digest {
		return stockmcp.Stamp{}
	}
	return stockmcp.Stamp{AsOf: stated.UTC(), From: schemas.TimeFromUser}
}

// close ends the in-process session. A call in flight fails as transient, and is retried.
func (e *Export) close() error {
	if e == nil {
		return nil
	}
	return e.Client.Close()
}
