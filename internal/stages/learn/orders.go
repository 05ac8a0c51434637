package learn

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/demand"
	"github.com/replenish/replenish/internal/forecast"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/internal/source"
	"github.com/replenish/replenish/internal/stages/read"
	"github.com/replenish/replenish/internal/stockfile"
	"github.com/replenish/replenish/internal/table"
	"github.com/replenish/replenish/schemas"
)

const (
	receiptsName  ledger.HistoryName = "receipts"
	confirmedName ledger.HistoryName = "confirmed orders"
)

// Orders is one reading of a source's purchase orders.
type Orders struct {
	*demand.Orders
	AsOf time.Time

	version  schemas.Fingerprint
	believed atomic.Bool
	// spellings has the items by their loose SKUs, and closed the closed lines by theirs.
	spellings map[string][]schemas.Item
	closed    map[schemas.SKU][]*demand.Line

	mu       sync.Mutex
	supplies *forecast.Supplies
	learned  supplyKey
}

type supplyKey struct {
	day        schemas.Date
	byLocation bool
}

func newOrders(read *demand.Orders, asOf time.Time) *Orders {
	o := &Orders{Orders: read, AsOf: asOf.UTC(), spellings: map[string][]schemas.Item{}, closed: map[schemas.SKU][]*demand.Line{}}
	for _, item := range read.Items() {
		if open := read.For(item); len(open.Lines) > 0 || open.Problem != "" {
			key := stockfile.Loose(string(item.SKU))
			o.spellings[key] = append(o.spellings[key], item)
		}
	}
	for i, line := range read.Closed {
		o.closed[line.Item.SKU] = append(o.closed[line.Item.SKU], &read.Closed[i])
	}
	return o
}

// ReadOrders returns the purchase orders as they are now: the file's current version, or a reading of
// the tool that is fresh enough. It is nil for a source that has none.
func (l *Learner) ReadOrders(ctx context.Context, s config.Settings, wanted read.Freshness) (*Orders, error) {
	in := s.Orders
	if in == nil {
		return nil, nil
	}
	if in.IsTool() {
		orders, _, err := l.orders.Get(ctx, l.Reader, s.Name, fingerprint(in, s.Source.URL), wanted, func() (*Orders, error) { return l.OrdersFromTool(ctx, s) })
		return orders, err
	}
	k := l.kept(s.Name)
	k.mu.Lock()
	defer k.mu.Unlock()
	onDisk, err := table.Settle(ctx, in.File)
	if err != nil {
		return nil, err
	}
	if version := fingerprint(onDisk, []config.Input{*in, {FileFormat: s.Flags.Fallback}}); k.orders == nil || k.orders.version != version {
		read, err := readFile(ctx, *in, s.Flags.Fallback, s.Flags.OrdersMemory, demand.ReadOrders)
		if err != nil {
			return nil, err
		}
		k.orders = newOrders(read, read.Version.Modified)
		k.orders.version = version
	}
	return k.orders, nil
}

// OrdersFromTool reads the tool now, and needs no ledger.
func (l *Learner) OrdersFromTool(ctx context.Context, s config.Settings) (*Orders, error) {
	asOf := l.Now()
	client, err := l.Sources.Client(s)
	if err != nil {
		return nil, err
	}
	rows, err := demand.NewOrderRows(s.Orders.Tool.Tool, s.Orders.FileFormat)
	if err == nil {
		err = client.Rows(ctx, "orders", s.Orders.Tool, 0, rows.Add)
	}
	if err != nil {
		return nil, err
	}
	read, err := rows.Orders()
	if err != nil {
		return nil, err
	}
	return newOrders(read, asOf), nil
}

// CheckOrders reads the purchase orders, and refuses any that are not this stock's. A tool is read only
// for a run, and its failure is left to hold the items.
func (l *Learner) CheckOrders(ctx context.Context, s config.Settings, stock *Catalogue, run schemas.RunID) (*Orders, error) {
	if s.Orders == nil || s.Orders.IsTool() && run == 0 {
		return nil, nil
	}
	orders, err := l.ReadOrders(ctx, s, read.Wanted(0, schemas.Batch{Slice: &schemas.Slice{Run: run}}, s))
	if _, failed := errors.AsType[source.RowsError](err); failed {
		return nil, nil
	} else if err != nil {
		return nil, mistake(ctx, err)
	}
	return orders, l.believe(ctx, s, orders, stock)
}

// believe says why orders are not this stock's. The user's word that they are holds for these lines.
func (l *Learner) believe(ctx context.Context, s config.Settings, o *Orders, stock *Catalogue) error {
	refusal := stock.fits(filepath.Base(o.Path), "--orders-column", o.Items())
	if refusal != nil {
		heads, err := l.Ledger.HistoryHeads(ctx, s.Name)
		confirmed := ledger.HistoryHead{Merged: schemas.Fingerprint(o.Digest())}
		if err == nil && s.Confirmed {
			err = l.Ledger.Update(ctx, s.Name, func(tx *ledger.Tx) error { return tx.SaveHistory(ctx, s.Name, confirmedName, "", confirmed, nil) })
		} else if err == nil && heads[confirmedName] != confirmed {
			err = refusal
		}
		if err != nil {
			return err
		}
	}
	o.believed.Store(true)
	return nil
}

// supplies learns how lines have been delivered, from these orders and all the closed lines before them.
// Suppliers gives those of the items whose lines name none.
func (l *Learner) supplies(ctx context.Context, s config.Settings, o *Orders, key supplyKey, suppliers func([]schemas.Item) (map[schemas.Item]string, error)) (*forecast.Supplies, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.supplies != nil && o.learned == key {
		return o.supplies, nil
	}
	receipts, err := l.keepReceipts(ctx, s, o)
	for errors.Is(err, ledger.ErrOvertaken) {
		receipts, err = l.keepReceipts(ctx, s, o)
	}
	if err != nil {
		return nil, err
	}
	lines := demand.Deliveries(receipts, o.Orders, key.byLocation)
	var unnamed []schemas.Item
	for _, line := range lines {
		if line.Supplier == "" {
			unnamed = append(unnamed, line.Item)
		}
	}
	named, err := suppliers(ledger.Distinct(unnamed))
	if err != nil {
		return nil, err
	}
	for i, line := range lines {
		lines[i].Supplier = string(policy.KeyOf(cmp.Or(line.Supplier, named[line.Item])))
	}
	o.supplies, o.learned = forecast.LearnSupply(lines, key.day), key
	return o.supplies, nil
}

func (l *Learner) keepReceipts(ctx context.Context, s config.Settings, o *Orders) (receipts *demand.Receipts, err error) {
	was, body, err := l.Ledger.StoredHistory(ctx, s.Name, receiptsName)
	if err == nil && was != "" {
		receipts, err = demand.DecodeReceipts(body)
	}
	if err != nil {
		return nil, err
	}
	merged := receipts.Merge(o.Orders, DayOf(l.Now(), s))
	if merged == receipts {
		return merged, nil
	}
	return merged, l.Ledger.Update(ctx, s.Name, func(tx *ledger.Tx) error {
		return tx.SaveHistory(ctx, s.Name, receiptsName, was, ledger.HistoryHead{Digest: merged.Digest()}, merged.Encode())
	})
}
