package demo

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/replenish/replenish/examples"
	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/schemas"
)

// The sample's files.
const (
	stockFile, levelsFile = "stock.csv", "min-max.csv"
	salesFile, ordersFile = "sales.csv", "orders.csv"
)

// SampleCommand is the run that the demo makes of its sample.
const SampleCommand = "replenish run " + stockFile + " --as-of saved --max-age 26h --demand " + salesFile + " --orders " + ordersFile + " --policy " + levelsFile + " --levels forecast"

// WriteSample writes the sample's files as of today. If any other file has one of their names, it writes nothing.
func WriteSample(dir string) (names []string, _ error) {
	today := schemas.DateOf(time.Now())
	names = []string{stockFile, salesFile, ordersFile, levelsFile}
	contents := [][]byte{examples.Stock, examples.Sales(today), examples.Orders(today), examples.Levels}
	for i, name := range names {
		if there, err := os.ReadFile(filepath.Join(dir, name)); !os.IsNotExist(err) && !bytes.Equal(there, contents[i]) {
			return nil, config.InputError{Err: fmt.Errorf("%s exists already, and nothing was written; use an empty folder", name)}
		}
	}
	for i, name := range names {
		if err := os.WriteFile(filepath.Join(dir, name), contents[i], 0o644); err != nil {
			return nil, err
		}
	}
	return names, nil
}

func (p *play) sample(ctx context.Context) error {
	p.say("\nNow a sample shop, from its sales and purchase orders, as:\n%s\n", SampleCommand)
	if _, err := WriteSample(p.Dir); err != nil {
		return err
	}
	in := func(name string) string { return filepath.Join(p.Dir, name) }
	if err := p.run(ctx, config.Empty(), catalogue, config.Flags{
		File: in(stockFile), PolicyFile: in(levelsFile), AsOf: config.AsOfSaved, MaxAge: schemas.Duration(26 * time.Hour), Basis: schemas.ForecastLevels,
		InputFlags: config.InputFlags{Demand: map[config.Channel]string{"": in(salesFile)}, Orders: in(ordersFile)},
	}); err != nil {
		return err
	}
	return p.Terminal.Summary(ctx, p.app.Worklist, catalogue)
}
