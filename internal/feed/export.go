package feed

import (
	"context"
	"errors"
	"time"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/inventory"
	"github.com/replenish/replenish/internal/source"
	"github.com/replenish/replenish/internal/stockfile"
	"github.com/replenish/replenish/internal/version"
	"github.com/replenish/replenish/schemas"
)

// Edition names one version of a file as read with one set of settings.
type Edition string

// ErrChanged means that the version of a file that a sweep began with is gone.
var ErrChanged = errors.New("the file has changed")

// Export is one version of a file, served over MCP inside this process.
type Export struct {
	*inventory.Stock
	Edition Edition
	Client  *source.Client
	readKey string
}

// exportTools is how the built-in inventory server is read.
var exportTools = config.Source{
	List:    &config.Tool{Tool: "list_stock"},
	Get:     &config.Tool{Tool: "list_stock", Batch: config.DefaultBatchSize},
	Timeout: schemas.Duration(10 * time.Minute),
}.WithDefaults()

// Export returns the current version of a source's file, once it has settled.
func (f *Feeds) Export(ctx context.Context, s config.Settings) (*Export, error) {
	feed := f.lock(s.Name)
	defer feed.mu.Unlock()
	return f.current(ctx, feed, s)
}

// Pin returns one version of a source's file, and keeps it until another is pinned. An empty
// edition pins the current one.
func (f *Feeds) Pin(ctx context.Context, s config.Settings, edition Edition) (*Export, error) {
	feed := f.lock(s.Name)
	defer feed.mu.Unlock()
	if feed.swept != nil && feed.swept.Edition == edition {
		return feed.swept, nil
	}
	export, err := f.current(ctx, feed, s)
	if err != nil {
		return nil, err
	}
	if edition != "" && export.Edition != edition {
		return nil, ErrChanged
	}
	if feed.swept != export {
		_ = feed.swept.close()
	}
	feed.swept = export
	return export, nil
}

func (f *Feeds) current(ctx context.Context, feed *feed, s config.Settings) (*Export, error) {
	onDisk, err := stockfile.Settle(ctx, s.Source.File)
	if err != nil {
		return nil, err
	}
	options := stockfile.Options{FileFormat: s.Source.FileFormat, Total: s.Policy.Scope == config.ScopeTotal, Backorders: s.Policy.NegativeStock == schemas.NegativeIsBackorder}
	options.Now, options.ClockSkew = f.now, s.Source.ClockSkew
	readKey := keyOf(s.Source.File, options)
	var table *stockfile.Table
	if last := feed.latest; last != nil && last.readKey == readKey && last.Table.Version.Equal(onDisk) {
		table = last.Table
	} else if table, err = stockfile.Read(ctx, s.Source.File, options); err != nil {
		return nil, err
	}

	stock := &inventory.Stock{Table: table, Stamp: StampOf(s.Source.AsOf, s.Flags.AsOfDigest, table), Source: s.Name}
	edition := Edition(schemas.DigestOf([]byte(readKey + keyOf(table.Digest, stock.Stamp)))[:12])
	if last := feed.latest; last != nil && last.Table == table && last.Edition == edition {
		return last, nil
	}
	server := inventory.NewServer(version.String(), func(context.Context) (*inventory.Stock, error) { return stock, nil })
	client, err := source.New(s.Name, exportTools, source.Options{Version: version.String(), Now: f.now, Server: server.Server})
	if err != nil {
		return nil, err
	}
	if feed.latest != feed.swept {
		_ = feed.latest.close()
	}
	feed.latest = &Export{Stock: stock, Edition: edition, Client: client, readKey: readKey}
	return feed.latest, nil
}

// StampOf gives the time of a file's rows: its modification time if the user vouches for that, or
// the time they gave for exactly these bytes. Otherwise the time is unknown.
func StampOf(asOf string, vouchedFor schemas.Digest, table *stockfile.Table) inventory.Stamp {
	if asOf == config.AsOfSaved {
		return inventory.Stamp{AsOf: table.Version.Modified.UTC(), From: schemas.TimeFromSaved}
	}
	stated, err := time.Parse(time.RFC3339Nano, asOf)
	if err != nil || vouchedFor != table.Digest {
		return inventory.Stamp{}
	}
	return inventory.Stamp{AsOf: stated.UTC(), From: schemas.TimeFromUser}
}

// close ends the in-process session. A call in flight fails as transient, and is retried.
func (e *Export) close() error {
	if e == nil {
		return nil
	}
	return e.Client.Close()
}
