package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/replenish/replenish/internal/app"
	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/demand"
	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/stages/learn"
	"github.com/replenish/replenish/schemas"
)

// demandFlags adds the flags that name sales.
func demandFlags(flags *pflag.FlagSet, into *config.InputFlags) {
	flags.Var(&value{kind: "[NAME=]FILE", set: func(text string) (err error) {
		var channel config.Channel
		// A path with an equals sign in a folder's name is still a path.
		name, file, _ := strings.Cut(text, "=")
		if _, err := os.Stat(text); err != nil && file != "" && config.Channel(name).Valid() {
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

// ordersFlags adds the flags that name purchase orders.
func ordersFlags(flags *pflag.FlagSet, into *config.InputFlags) {
	flags.Var(&value{kind: "FILE", set: func(text string) (err error) {
		into.Orders, err = fileOrNone(text)
		return err
	}}, "orders", "an export of purchase order lines, or none")
	flags.Var(columns(&into.OrdersColumns), "orders-column", "as --column, for purchase orders")
}

// termsFlags adds the defaults of an order from a forecast.
func termsFlags(flags *pflag.FlagSet, into *config.Flags) {
	flags.Var(wholeDays(&into.LeadTime, 0), "lead-time", "how long an order takes, such as 14d, for items that nothing else gives one for")
	flags.Var(wholeDays(&into.Review, 1), "review", "how long it is until the next chance to order (default 7d)")
	flags.Var(&value{kind: "N", set: func(text string) (err error) {
		into.ServiceLevel, err = app.ReadServiceLevel(text)
		return err
	}}, "service-level", "the chance of not running out in a review period (default 0.95)")
}

func assumed(f config.Flags) learn.Assumed {
	return learn.Assumed{LeadDays: f.LeadTime, ReviewDays: f.Review, ServiceLevel: f.ServiceLevel}
}

func fileOrNone(text string) (string, error) {
	if text == config.NoValue {
		return text, nil
	}
	return existingFile(text)
}

// prepareInputs checks the sales and orders, and says how they were read.
func (c *cli) prepareInputs(ctx context.Context, a *app.App, source *prepared, given map[config.Channel]string) error {
	in := app.Inputs{Given: learn.Given{Files: given}, TrustSales: source.Once.Confirm, TrustOrders: source.Once.Confirm}
	if err := errors.Join(a.CheckInputs(ctx, &source.Prepared, in)); err != nil {
		return err
	}
	for _, update := range source.Sales {
		c.remarkOnSales(update.Sales)
		for _, remark := range update.Remarks {
			c.say("  %s", remark)
		}
	}
	if orders := source.Orders; orders != nil {
		c.remarkOnReport(orders.Report, fmt.Sprintf("%s open, %s closed", schemas.Count(len(orders.Open), "line"), schemas.Grouped(len(orders.Closed))))
	}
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
func wholeDays(into *schemas.Number, least float64) pflag.Value {
	return &value{kind: "D", set: func(text string) (err error) {
		*into, err = app.ReadDays(text, least)
		return err
	}}
}

// remarkOnDemand says what a run's sales were used for, where that may not be what was meant.
func (c *cli) remarkOnDemand(ctx context.Context, a *app.App, s config.Settings) error {
	if len(s.Demand) == 0 {
		return nil
	}
	stored, err := learn.StoredSales(ctx, a.Ledger, s)
	if stored = slices.DeleteFunc(stored, func(one learn.Stored) bool { return one.Unused }); len(stored) > 1 {
		c.say("The sales of %s add up:", schemas.Count(len(stored), "channel"))
		for _, one := range stored {
			c.say("  %s", present.SalesWords(one))
		}
	}
	if err != nil || s.Policy.Basis != "" {
		return err
	}
	typed, all, err := a.Ledger.CountTyped(ctx, s.Name)
	if 2*typed > all {
		c.say("Typed levels decide %s of %s, for which sales only say how urgent they are. "+
			"--levels forecast orders from the sales instead, and replenish backtest compares the two.", schemas.Grouped(typed), schemas.Count(all, "item"))
	}
	return err
}
