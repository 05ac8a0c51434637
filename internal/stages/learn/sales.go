package learn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/demand"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/source"
	"github.com/replenish/replenish/internal/table"
	"github.com/replenish/replenish/schemas"
)

// overlapDays is how much of what it has already given a tool is asked for again, for late entries and returns.
const overlapDays = 28

// Update is a channel's history with new sales merged in, before it is stored.
type Update struct {
	Channel config.Channel
	Sales   *demand.Sales
	demand.Change
	History *demand.History

	was     schemas.Digest
	version schemas.Fingerprint
	// replaces is the channel that it was until now, if it has been renamed.
	replaces *config.Channel
}

// History returns a channel's history, which is nil if it is empty.
func History(ctx context.Context, l *ledger.Ledger, name schemas.SourceName, channel config.Channel) (*demand.History, error) {
	digest, body, err := l.StoredHistory(ctx, name, historyName(channel))
	if err != nil || digest == "" {
		return nil, err
	}
	return demand.DecodeHistory(body)
}

// Histories returns those of a source's channels that are not empty.
func Histories(ctx context.Context, l *ledger.Ledger, s config.Settings) (map[config.Channel]*demand.History, error) {
	all := map[config.Channel]*demand.History{}
	for channel := range s.Demand {
		history, err := History(ctx, l, s.Name, channel)
		if err != nil {
			return nil, err
		}
		if history != nil {
			all[channel] = history
		}
	}
	return all, nil
}

// versionOf names a channel's file as it is now. It is empty if there is no file, as when an export
// has been deleted once read: its history stands.
func versionOf(ctx context.Context, s config.Settings, in config.Input) (schemas.Fingerprint, error) {
	if in.File == "" {
		return "", nil
	}
	version, err := table.Settle(ctx, in.File)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return fingerprint(version, []config.Input{in, {FileFormat: s.Flags.Fallback}}), err
}

// prepareFile gives the file's version even if it is refused, and no Sales if it has not changed.
func (l *Learner) prepareFile(ctx context.Context, s config.Settings, channel config.Channel, head ledger.HistoryHead, stock *Catalogue) (Update, error) {
	in := s.Demand[channel]
	version, err := versionOf(ctx, s, in)
	if err == nil && version == "" && in.File != "" && head.Digest == "" {
		err = fmt.Errorf("there is no file %s, and no sales from it are stored. Name another with --demand, or stop using it with --demand %s",
			in.File, strings.TrimPrefix(string(channel)+"="+config.NoValue, "="))
	}
	if err != nil || version == "" || version == head.Merged {
		return Update{}, mistake(ctx, err)
	}
	sales, err := ReadSales(ctx, s, in)
	if err != nil {
		return Update{version: version}, mistake(ctx, err)
	}
	update, err := l.Merge(ctx, s, channel, sales, stock)
	update.version = version
	return update, err
}

// ReadSales reads a channel's file.
func ReadSales(ctx context.Context, s config.Settings, in config.Input) (*demand.Sales, error) {
	memory := s.Flags.DemandMemory
	if len(s.Demand) > 1 { // a column that is named may be any one's
		memory.Columns = slices.Collect(maps.Keys(s.Flags.DemandColumns))
	}
	in.TimeZone = cmp.Or(in.TimeZone, s.Source.TimeZone) // for the day on which it was saved
	return readFile(ctx, in, s.Flags.Fallback, memory, demand.ReadSales)
}

// Merge merges sales into a channel's history without storing it. It refuses sales that are not this
// stock's, or that would wipe most of what they overlap.
func (l *Learner) Merge(ctx context.Context, s config.Settings, channel config.Channel, sales *demand.Sales, stock *Catalogue) (Update, error) {
	update := Update{Channel: channel, Sales: sales}
	items := make([]schemas.Item, 0, sales.Len())
	for read := range sales.Items() {
		items = append(items, read.Item)
	}
	if err := stock.fits(filepath.Base(sales.Path), "--demand-column", items); err != nil && !s.Confirmed {
		return update, err
	}
	history, err := History(ctx, l.Ledger, s.Name, channel)
	if err != nil {
		return update, err
	}
	if history != nil {
		update.was = history.Digest()
	}
	return l.merge(ctx, s, update, history)
}

func (l *Learner) merge(ctx context.Context, s config.Settings, update Update, into *demand.History) (_ Update, err error) {
	update.History, update.Change, err = into.Merge(update.Sales, demand.MergeOptions{Today: DayOf(l.Now(), s), Confirmed: s.Confirmed})
	if _, wipes := errors.AsType[*demand.WipeError](err); wipes {
		err = fmt.Errorf("%w. Nothing was changed; if it is right, use --confirm", err)
	}
	return update, mistake(ctx, err)
}

// Commit stores histories that have been prepared.
func (l *Learner) Commit(ctx context.Context, name schemas.SourceName, updates ...Update) error {
	for _, u := range updates {
		head, body := ledger.HistoryHead{Digest: u.was, Merged: u.version}, []byte(nil)
		if u.Changed {
			head.Digest, body = u.History.Digest(), u.History.Encode()
		}
		err := l.Ledger.Update(ctx, name, func(tx *ledger.Tx) error {
			err := tx.SaveHistory(ctx, name, historyName(u.Channel), u.was, head, body)
			if err == nil && u.replaces != nil {
				err = tx.DropHistory(ctx, name, historyName(*u.replaces))
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// ReadDemand brings each channel's history up to date. A file that is refused stops a run with an InputError,
// and then no history changes. Between runs it is only remarked on, as a tool that fails always is: its
// history stands until it is stale.
func (l *Learner) ReadDemand(ctx context.Context, in schemas.FitInput) (summary schemas.DemandRead, err error) {
	s, stock, err := l.begin(ctx, in)
	if err != nil || stock == nil {
		return summary, err
	}
	heads, err := l.Ledger.HistoryHeads(ctx, s.Name)
	if err != nil {
		return summary, err
	}
	var updates []Update
	for _, channel := range slices.Sorted(maps.Keys(s.Demand)) {
		update, err := l.prepareChannel(ctx, s, channel, heads[historyName(channel)], stock, in.At.Run)
		_, refused := errors.AsType[config.InputError](err)
		switch _, failed := errors.AsType[source.RowsError](err); {
		case failed || refused && in.At.Run == 0:
			summary.Remarks = append(summary.Remarks, "The sales could not be read, so their history is as it was: "+err.Error())
		case err != nil:
			return summary, err
		case update.Sales != nil:
			summary.Rows, summary.Remarks = summary.Rows+update.Sales.Rows, append(summary.Remarks, update.Remarks...)
			updates = append(updates, update)
		}
	}
	return summary, l.Commit(ctx, s.Name, updates...)
}

// prepareChannel notes the version of a file that is refused, so that only a run reads it again.
func (l *Learner) prepareChannel(ctx context.Context, s config.Settings, channel config.Channel, head ledger.HistoryHead, stock *Catalogue, run schemas.RunID) (Update, error) {
	began := l.Now()
	if s.Demand[channel].IsTool() {
		update, err := l.prepareTool(ctx, s, channel, stock)
		return update, cmp.Or(l.recordSales(ctx, s, channel, run, began, err), err)
	}
	if run == 0 && head.Refused != "" {
		if version, _ := versionOf(ctx, s, s.Demand[channel]); version == head.Refused {
			return Update{}, nil
		}
	}
	update, err := l.prepareFile(ctx, s, channel, head, stock)
	if _, refused := errors.AsType[config.InputError](err); refused && update.version != "" || err == nil && update.Sales == nil && head.Refused != "" {
		head.Refused = update.version
		_ = l.Ledger.Update(ctx, s.Name, func(tx *ledger.Tx) error { // without it, the file is only read again
			return tx.SaveHistory(ctx, s.Name, historyName(channel), head.Digest, head, nil)
		})
	}
	return update, cmp.Or(l.recordSales(ctx, s, channel, run, began, err), err)
}

func (l *Learner) prepareTool(ctx context.Context, s config.Settings, channel config.Channel, stock *Catalogue) (Update, error) {
	in := s.Demand[channel]
	history, err := History(ctx, l.Ledger, s.Name, channel)
	if err != nil {
		return Update{}, err
	}
	var since schemas.Date
	if _, until := history.Span(); history.Period().Valid() && until.Given() {
		since = history.Period().Add(until, -1-history.Period().Between(until-overlapDays, until))
	}
	sales, err := l.SalesFromTool(ctx, s, in, since)
	if _, failed := errors.AsType[source.RowsError](err); err != nil && !failed {
		return Update{}, mistake(ctx, err)
	} else if err != nil {
		return Update{}, err
	}
	return l.Merge(ctx, s, channel, sales, stock)
}

// SalesFromTool reads a channel's tool.
func (l *Learner) SalesFromTool(ctx context.Context, s config.Settings, in config.Input, since schemas.Date) (*demand.Sales, error) {
	client, err := l.Sources.Client(s)
	if err != nil {
		return nil, err
	}
	rows, err := demand.NewSalesRows(in.Tool.Tool, in.FileFormat)
	if err == nil {
		err = client.Rows(ctx, "demand", in.Tool, since, rows.Add)
	}
	if err != nil {
		return nil, err
	}
	return rows.Sales()
}
