package terminal_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/present/terminal"
	"github.com/replenish/replenish/internal/worklist/worklisttest"
	"github.com/replenish/replenish/schemas"
)

func TestStatusShowsRunsFreshnessAndHolds(t *testing.T) {
	d := worklisttest.New(t)
	d.Config.Schedules = []schemas.Schedule{{Source: d.Source, Cron: "0 * * * *"}}
	d.Run(header, "A,,,2,10,30", "B,,,,10,30")
	d.Wait(31 * time.Minute)
	statuses, err := present.Statuses(t.Context(), d.Worklist, d.Config)
	require.NoError(t, err)
	assert.Equal(t, `default: 2 items
  Last run        31 minutes ago (2026-10-12 08:00 EDT)
  Next run        in 29 minutes (2026-10-12 09:00 EDT)
  Last good read  31 minutes ago (2026-10-12 08:00 EDT)
  Newest stock    31 minutes old, past the 30m limit (2026-10-12 08:00 EDT)
  Held            1 item: the quantity is blank (quantity_missing), the oldest for 31 minutes
                  Released by: A quantity for the item; write 0 if there is none.
`, printed(t, terminal.Printer{}, func(printer terminal.Printer) error { return printer.Status(statuses) }))
}

func TestStatusSaysWhyASourceIsNotBelieved(t *testing.T) {
	d := worklisttest.New(t)
	d.Run("sku,stock_units,on_order,reorder_point", "A,2,30,10")
	d.Export(0, "sku,stock_units,reorder_point", "A,2,10")
	require.NoError(t, d.Notify(t.Context(), d.Source, []schemas.Item{{SKU: "A"}}))
	statuses, err := present.Statuses(t.Context(), d.Worklist, d.Config)
	require.NoError(t, err)
	text := printed(t, terminal.Printer{}, func(printer terminal.Printer) error { return printer.Status(statuses) })
	assert.Regexp(t, `In doubt +\S+ no longer gives any quantity on order`, text)
	assert.Contains(t, text, "old, and not believed")
}
