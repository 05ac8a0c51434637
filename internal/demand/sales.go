package demand

import (
	"context"
	"iter"
	"math"
	"time"

	"github.com/shopspring/decimal"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/table"
	"github.com/replenish/replenish/internal/table/layout"
	"github.com/replenish/replenish/schemas"
)

// Limits on sales.
const (
	// MaxSalesRows bounds a file's rows, and a wide file's filled cells.
	MaxSalesRows = 30_000_000
	MaxItems     = 1_000_000
	// MaxQuantity is beyond any one sale, and below a barcode in the wrong column.
	MaxQuantity = 1_000_000_000
)

// Sales is what one file, or one listing of a tool, says was sold.
type Sales struct {
	Report
	// Period is empty if there are no rows, or only one date that does not say what it names.
	Period schemas.Period
	// The rows cover the days from From, and before Until.
	From, Until schemas.Date
	// Saved is the day on which a file was last written, and so the last that it can know of.
	Saved schemas.Date
	// First has the first rows that were used.
	First        []Sale
	HasLocations bool

	// series are sorted by item. millionths has the net units of each.
	series     []series
	millionths []float64
	// locations are those that any row names, and dates the periods that any row is in. Both are sorted.
	locations []string
	dates     []schemas.Date
	// located means that there is a column of locations, though it may be blank.
	located bool
	// lines means that a row is one sale, so that an export may start or end within a day.
	lines bool
	// shelves has what a ledger's balances show.
	shelves map[schemas.Item]*shelf
}

// Sale is a row as it was read.
type Sale struct {
	Line       int
	Item       schemas.Item
	Date       schemas.Date
	Quantity   schemas.Number
	OutOfStock bool
}

// ItemRead is what a whole file says of one item.
type ItemRead struct {
	Item schemas.Item
	// Units are net of returns, and so may be below zero.
	Units schemas.Number
	// Problem names the file and the line of a row that could not be read, if any.
	Problem string
}

// ReadSales reads a file once it has settled. A bad row does not fail it, but gives its item a problem.
func ReadSales(ctx context.Context, path string, o Options) (*Sales, error) {
	var sales *Sales
	digest, err := table.Stream(ctx, path, func(contents table.Contents) (err error) {
		sales, err = parseSales(ctx, contents, o)
		return err
	})
	if err != nil {
		return nil, err
	}
	sales.Digest = digest
	return sales, nil
}

// ParseSales is ReadSales for a file that is already loaded.
func ParseSales(ctx context.Context, contents table.Contents, o Options) (*Sales, error) {
	sales, err := parseSales(ctx, contents, o)
	return sales, table.InFile(contents.Path, err)
}

func parseSales(ctx context.Context, contents table.Contents, o Options) (*Sales, error) {
	sales, err := collect(ctx, contents, o, layout.Sales, MaxSalesRows/1_000_000, newSalesReader)
	if saved := contents.Version.Modified; err == nil && !saved.IsZero() {
		sales.Saved = schemas.DateOf(saved.In(zoneOf(o.FileFormat)))
	}
	return sales, err
}

// zoneOf is where the user's days begin and end. The reader has already refused a name that is not known.
func zoneOf(format config.FileFormat) *time.Location {
	if zone, err := time.LoadLocation(format.TimeZone); err == nil && format.TimeZone != "" {
		return zone
	}
	return time.Local
}

// Len counts the items.
func (s *Sales) Len() int { return len(s.series) }

// Items yields each, in order.
func (s *Sales) Items() iter.Seq[ItemRead] {
	return func(yield func(ItemRead) bool) {
		for i := range s.series {
			if !yield(ItemRead{s.series[i].item, numberOf(s.millionths[i]), s.series[i].problem()}) {
				return
			}
		}
	}
}

// Units are summed as whole millionths, so that their sum is exact and does not depend on their order.
func toMillionths(units float64) float64 { return math.Round(units * 1e6) }

func numberOf(millionths float64) schemas.Number {
	return schemas.NumberOf(decimal.NewFromFloat(millionths).Shift(-6))
}

// SalesFields are the keys of a tool's row.
var SalesFields = []string{"sku", "location", "date", "quantity", "in_stock"}

// SalesRows reads sales that come one at a time, as from a tool.
type SalesRows struct {
	feed   *table.Feed
	reader *salesReader
}

// NewSalesRows takes what problems are to call the tool, and how it writes any numbers and dates that are text.
func NewSalesRows(name string, format config.FileFormat) (*SalesRows, error) {
	feed, err := table.NewFeed(name, layout.Sales, SalesFields, format)
	if err != nil {
		return nil, table.InFile(name, err)
	}
	return &SalesRows{feed, newSalesReader(feed.Reader)}, nil
}

// Add reads a row. It fails only past a limit.
func (r *SalesRows) Add(row map[string]any) error {
	record, err := r.feed.Record(row, MaxSalesRows/1_000_000)
	if err == nil {
		err = r.reader.add(record)
	}
	return table.InFile(r.feed.Path, err)
}

// Sales ends the reading.
func (r *SalesRows) Sales() (*Sales, error) {
	sales, err := r.reader.finish()
	if err != nil {
		return nil, table.InFile(r.feed.Path, err)
	}
	sales.located = sales.HasLocations
	return sales, nil
}
