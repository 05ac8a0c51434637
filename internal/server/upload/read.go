package upload

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/demand"
	"github.com/replenish/replenish/internal/stages/learn"
	"github.com/replenish/replenish/internal/stages/read"
	"github.com/replenish/replenish/internal/stockfile"
	"github.com/replenish/replenish/internal/table"
	"github.com/replenish/replenish/schemas"
)

// read reads one file by itself, so that each has its own questions.
func (r *reviewer) read(ctx context.Context, f *File, report *Report) error {
	var stock *stockfile.Table
	like, err := r.recalling(f, func(format config.FileFormat) (shape schemas.Digest, err error) {
		today := r.uploads[f.kind]
		today.Format = format
		r.uploads[f.kind], *report = today, Report{Kind: f.kind, Name: f.name}
		s, err := r.App.Config.Resolve(r.Source, r.flags())
		if err == nil {
			stock, err = r.parse(ctx, s, f, report)
		}
		return report.shape, err
	})
	if err != nil {
		*report = Report{Kind: f.kind, Name: f.name, Unread: r.headers(ctx, f)}
		return r.question(ctx, f.kind, err)
	}
	today := r.uploads[f.kind]
	today.Shape, today.Answers = report.shape, today.Format.Over(like.Answers)
	if f.kind != config.SalesFile {
		today.Answers.Columns = nil // the flags remember them
	}
	r.uploads[f.kind], r.unusual = today, r.unusual || like.Shape == ""
	switch f.kind {
	case config.StockFile:
		return r.dateStock(ctx, f, stock)
	case config.SalesFile:
		return r.chooseChannel(ctx, f)
	default:
		return nil
	}
}

// headers are those of a file that was refused, as far as they can be found.
func (r *reviewer) headers(ctx context.Context, f *File) []string {
	purpose, mapped := purposes[f.kind]
	contents, err := table.Contents{Data: f.text}, error(nil)
	if f.path != "" {
		contents, err = table.Load(ctx, f.path)
	}
	if err != nil || !mapped {
		return nil
	}
	return contents.Headers(ctx, purpose, r.uploads[f.kind].Format)
}

// recalling reads a file with today's answers. Earlier ones settle only what the file leaves in doubt, and
// only if it has the headers of the file that they were given for, which it returns.
func (r *reviewer) recalling(f *File, parse func(config.FileFormat) (schemas.Digest, error)) (like config.Upload, err error) {
	earlier := slices.DeleteFunc(slices.Clone(r.remembered.Uploads), func(u config.Upload) bool { return u.Kind != f.kind })
	for _, like = range earlier {
		format := f.said
		format.Columns = f.said.Columns.Over(like.Answers.Columns)
		shape, err := parse(format)
		for recall(&format, like.Answers, err) {
			shape, err = parse(format)
		}
		if err == nil && shape == like.Shape || err != nil && len(earlier) == 1 {
			return like, err
		}
	}
	format := f.said
	if len(earlier) == 1 { // a column that was named is looked for in any later file, as on the command line
		format.Columns = f.said.Columns.Over(like.Answers.Columns)
	}
	_, err = parse(format)
	return config.Upload{}, err
}

// recall reports whether earlier answers have added to the format.
func recall(format *config.FileFormat, answers config.FileFormat, err error) (added bool) {
	for _, unsettled := range config.UnsettledIn(err) {
		if now := format.Setting(unsettled.Setting); now != nil && *now == "" {
			*now = *answers.Setting(unsettled.Setting)
			added = added || *now != ""
		}
	}
	return added
}

// parse fills in the report, and returns the table if the file is the stock.
func (r *reviewer) parse(ctx context.Context, s config.Settings, f *File, report *Report) (stock *stockfile.Table, err error) {
	switch f.kind {
	case config.StockFile:
		if stock, err = r.App.Sources.Table(ctx, s); err == nil && stock.Len() == 0 {
			err = table.ErrEmpty
		} else if err == nil {
			report.ofStock(stock, r.Zone)
		}
		return stock, err
	case config.LevelsFile:
		levels, err := r.App.Sources.Policies(ctx, s)
		if err == nil {
			report.ofLevels(levels)
		}
		return nil, err
	case config.SuppliersFile:
		suppliers, err := r.App.Sources.Suppliers(ctx, s)
		if err == nil {
			report.ofSuppliers(suppliers)
		}
		return nil, err
	case config.OrdersFile:
		orders, err := r.App.Learner.ReadOrders(ctx, s, read.Freshness{})
		if err == nil {
			report.ofOrders(orders.Orders)
		}
		return nil, err
	default:
		if r.sales, err = r.parseSales(ctx, s, f); err == nil {
			report.ofSales(r.sales)
		}
		return nil, err
	}
}

func (r *reviewer) parseSales(ctx context.Context, s config.Settings, f *File) (_ *demand.Sales, err error) {
	o := demand.Options{FileFormat: r.uploads[f.kind].Format.Over(config.FileFormat{Columns: s.Flags.DemandColumns, TimeZone: s.Source.TimeZone})}
	o.Memory.Columns = slices.DeleteFunc(slices.Collect(maps.Keys(o.Columns)), func(field string) bool { return f.said.Columns[field] != nil })
	if f.sales == nil || f.salesFormat != formatKey(o.FileFormat) {
		version := table.Version{Size: int64(len(f.text)), Modified: cmp.Or(f.saved, r.App.Worklist.Now())}
		f.sales, err = demand.ParseSales(ctx, table.Contents{File: table.File{Path: f.name, Version: version}, Data: f.text}, o)
		f.salesFormat = formatKey(o.FileFormat)
	}
	return f.sales, err
}

// chooseChannel asks which sales these are, unless their headers are those of just one channel. Another
// shop's would otherwise replace the days that they share.
func (r *reviewer) chooseChannel(ctx context.Context, f *File) error {
	today := r.uploads[f.kind]
	channels, err := r.channels(ctx)
	alike := slices.DeleteFunc(slices.Clone(r.remembered.Uploads), func(u config.Upload) bool {
		return u.Kind != f.kind || u.Shape != today.Shape || !slices.Contains(channels, u.Channel)
	})
	switch {
	case f.channel != nil:
		today.Channel = *f.channel
	case len(alike) == 1:
		today.Channel = alike[0].Channel
	case len(channels) > 0:
		r.ask(f.kind, channelQuestion(channels))
	}
	r.uploads[f.kind], r.report(f.kind).Channel = today, today.Channel
	r.unusual = r.unusual || !slices.Contains(channels, today.Channel)
	return err
}

// channels are those that have a history.
func (r *reviewer) channels(ctx context.Context) (channels []config.Channel, _ error) {
	s, err := r.App.Ledger.Settings(ctx, r.Source)
	if errors.Is(err, config.ErrUnknownSource) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	stored, err := learn.StoredSales(ctx, r.App.Ledger, s)
	for _, one := range stored {
		channels = append(channels, one.Channel)
	}
	return channels, err
}
