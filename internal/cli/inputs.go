package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/pflag"

	"github.com/replenish/replenish/internal/app"
	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/demand"
	"github.com/replenish/replenish/internal/table/notation"
	"github.com/replenish/replenish/schemas"
)

// namedChannel leaves a path with an equals sign in a folder's name to be a path.
var namedChannel = regexp.MustCompile(`^([\pL\pN_.-]{1,50})=(.+)$`)

// demandFlags adds the flags that name sales.
func demandFlags(flags *pflag.FlagSet, into *config.InputFlags) {
	flags.Var(&value{kind: "[NAME=]FILE", set: func(text string) (err error) {
		var channel config.Channel
		if _, err := os.Stat(text); err != nil && namedChannel.MatchString(text) {
			name, file, _ := strings.Cut(text, "=")
			channel, text = config.Channel(name), file
		}
		if into.Demand[channel] != "" {
			return errors.New("give each sales channel a name, as in --demand shop=shop.csv --demand web=web.csv")
		}
		if into.Demand == nil {
			into.Demand = map[config.Channel]string{}
		}
		into.Demand[channel], err = fileOrNone(text)
		return err
	}}, "demand", "a sales export to forecast from, or none; repeat with names for several channels")
	flags.Var(columns(&into.DemandColumns), "demand-column", "as --column, for sales")
}

// planningFlags adds the flags that name purchase orders, and the defaults of an order from a forecast.
func planningFlags(flags *pflag.FlagSet, into *config.Flags) {
	flags.Var(&value{kind: "FILE", set: func(text string) (err error) {
		into.Orders, err = fileOrNone(text)
		return err
	}}, "orders", "an export of purchase order lines, or none")
	flags.Var(columns(&into.OrdersColumns), "orders-column", "as --column, for purchase orders")
	flags.Var(wholeDays(&into.LeadTime), "lead-time", "how long an order takes, such as 14d, for items that nothing else gives one for")
	flags.Var(wholeDays(&into.Review), "review", "how long it is until the next chance to order (default 7d)")
	flags.Var(number(&into.ServiceLevel), "service-level", "the chance of not running out in a review period (default 0.95)")
	flags.Var(choice(&into.Basis, schemas.TypedLevels, schemas.ForecastLevels), "levels", "forecast, to order from the forecast even where there is a reorder point; or typed")
}

func fileOrNone(text string) (string, error) {
	if text == config.NoValue {
		return text, nil
	}
	return existingFile(text)
}

// prepareInputs checks a file source's sales and orders against its stock, and merges the sales, before
// anything is remembered. A live source's stock is not known until its sweep, which does the same.
func (c *cli) prepareInputs(ctx context.Context, a *app.App, source *prepared) error {
	s := source.settings.With(source.once)
	if !s.Learns() || source.survey.Export == nil {
		return nil
	}
	stock := source.survey.Export.Table
	if source.survey.Doubt.Found() {
		stock = nil
	}
	catalogue, err := a.Learner.CatalogueOf(ctx, s, stock)
	if err != nil {
		return err
	}
	orders, ordersErr := a.Learner.CheckOrders(ctx, s, catalogue, 0)
	source.sales, err = a.Learner.Prepare(ctx, s, catalogue)
	if err = errors.Join(err, ordersErr); err != nil {
		return err
	}
	var shapes []schemas.Digest
	for _, update := range source.sales {
		shapes = append(shapes, update.Sales.Shape)
		c.remarkOnSales(update.Sales)
		for _, remark := range update.Remarks {
			c.say("  %s", remark)
		}
	}
	if orders != nil {
		shapes = append(shapes, orders.Shape)
		c.remarkOnReport(orders.Report, fmt.Sprintf("%s open, %s closed", schemas.Count(len(orders.Open), "line"), schemas.Grouped(len(orders.Closed))))
	}
	source.settings.Flags.InputFlags = source.settings.Flags.TieInputs(shapes...)
	return nil
}

func (c *cli) remarkOnSales(sales *demand.Sales) {
	what := schemas.Count(sales.Len(), "item")
	if sales.Rows > 0 {
		what += fmt.Sprintf(", %s to %s", sales.From, sales.Until-1)
	}
	if sales.Period != "" {
		what += " by " + string(sales.Period)
	}
	c.remarkOnReport(sales.Report, what)
}

func (c *cli) remarkOnReport(report demand.Report, what string) {
	c.say("%s: %s, %s layout.", filepath.Base(report.Path), what, report.Layout)
	c.remarkOnColumns(report.File)
	for _, out := range report.LeftOut {
		c.say("  %s left out: %s, as on line %s.", schemas.Count(out.Rows, "row"), out.Why, someLines(out.Lines[:min(3, len(out.Lines))]))
	}
}

// wholeDays is a number of days, written as 14, 14d or 2w.
func wholeDays(into *schemas.Number) pflag.Value {
	return &value{kind: "D", set: func(text string) (err error) {
		if *into, err = new(notation.Numbers).Measures().Read(schemas.Days, text); err != nil || into.Negative() {
			return errors.New("write it in days or weeks, such as 14d or 2w")
		}
		return nil
	}}
}
