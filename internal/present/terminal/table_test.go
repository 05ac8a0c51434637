package terminal_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/present/terminal"
	"github.com/replenish/replenish/internal/worklist/worklisttest"
	"github.com/replenish/replenish/schemas"
)

const header = "sku,name,supplier,on hand,min,max"

var newYork = time.FixedZone("EDT", -4*3600)

func printed(t *testing.T, printer terminal.Printer, write func(terminal.Printer) error) string {
	t.Helper()
	var out strings.Builder
	printer.Out, printer.Zone = &out, newYork
	require.NoError(t, write(printer))
	return out.String()
}

func table(t *testing.T, d *worklisttest.Desk, printer terminal.Printer, f ledger.Filter) string {
	t.Helper()
	total, err := d.Count(t.Context(), f)
	require.NoError(t, err)
	return printed(t, printer, func(printer terminal.Printer) error { return printer.Table(d.Entries(f), total) })
}

func TestTableMarksEachStateAndSaysSharedValuesOnce(t *testing.T) {
	d := worklisttest.New(t)
	d.Run(header, "A,,Acme,1,10,30", "B,,Acme,2,10,30", "C,,Acme,3,10,30", "D,,Acme,4,10,30", "E,,Acme,5,10,30", "F,,Acme,6,10,30", "G,,Acme,,10,30", "H,,Acme,11,10,30")
	d.MustTake("B", "")
	d.Wait(7*schemas.Day + 12*time.Hour)
	d.MustTake("C", "1")
	d.MustTake("D", "")
	d.MustSnooze("E", 12*time.Hour)
	assert.Equal(t, `SKU  Order  Position  Status
A       29         1  urgent; stale
B                  2  overdue: 28 due 2026-10-19 EDT
C       26         3  urgent; remainder: 1 already taken; stale
D                  4  taken: 26 due 2026-10-27 EDT
E                  5  snoozed until 2026-10-20 EDT
F       24         6  to order; stale
G                     held: the quantity is blank
All of these: reorder point 10; supplier Acme; stock age 7 days.
Stale: the stock is now older than its limit. replenish run reads it again.
Overdue: chase the order, then replenish take SKU with --correct --due DATE, --shown or --cancel. For a whole order, give --ref in place of the SKU.
Showing 7 of 8; --limit 0 shows all.

G: The quantity on hand is blank on line 8, which is not zero.
Released by: A quantity for the item; write 0 if there is none.
`, table(t, d, terminal.Printer{}, ledger.Filter{Limit: 7}))
	assert.Contains(t, table(t, d, terminal.Printer{}, ledger.Filter{Search: "nothing like it"}), "replenish run")
}

func TestTableFitsWithoutCuttingASKUOrAQuantity(t *testing.T) {
	d := worklisttest.New(t)
	d.Run(header, "LONG-SKU-0000000001,抹茶ラテ用の粉末、業務用の大袋入り一キログラム,宇治の茶問屋,1,10,1234567.5", "B,"+strings.Repeat("wide ", 30)+",Acme,9,12,30")
	for width := 10; width <= 160; width += 5 {
		text := table(t, d, terminal.Printer{Width: width, Colour: true}, ledger.Filter{})
		assert.Contains(t, text, "LONG-SKU-0000000001")
		assert.Contains(t, text, "1234566.5")
		for line := range strings.Lines(text) {
			assert.LessOrEqual(t, ansi.StringWidth(line), max(width, 40), line)
		}
	}
}

func TestOutsideTextCannotSteerTheTerminal(t *testing.T) {
	d := worklisttest.New(t)
	d.Run(header, "A\x1b[2J,\"two\nlines\x1b]0;title\x07\",\u202eAcme,1,10,30", "B\x1b[2J,,,,10,30")
	text := table(t, d, terminal.Printer{}, ledger.Filter{}) + summary(t, d)
	for _, e := range d.Entries(ledger.Filter{}) {
		text += explanation(t, d, e, e.Decision)
	}
	assert.False(t, strings.ContainsAny(text, "\x1b\x07\u202e"), text)
}

func summary(t *testing.T, d *worklisttest.Desk) string {
	t.Helper()
	return printed(t, terminal.Printer{}, func(printer terminal.Printer) error { return printer.Summary(t.Context(), d.Worklist, d.Source) })
}

func TestSummaryIsShortHoweverLongTheList(t *testing.T) {
	d := worklisttest.New(t)
	assert.Contains(t, summary(t, d), "There are no items yet")

	lines := []string{header + ",discontinued", "OLD,,,0,10,30,yes", "FULL,,,20,10,30,"}
	for i := range 30 {
		lines = append(lines, fmt.Sprintf("LOW-%02d,,,%d,100,300,", i, i), fmt.Sprintf("BLANK-%02d,,,,10,30,", i))
	}
	d.Run(lines...)
	d.MustTake("LOW-00", "")
	d.MustSnooze("BLANK-00", time.Hour)
	text := summary(t, d)
	for _, want := range []string{
		"To order: 29 items", "LOW-20", "and 9 more: replenish list --open\n",
		"Held: 29 items", "BLANK-03: The quantity on hand is blank", "and 26 more: replenish list --reason quantity_missing\n", "Released by: A quantity",
		"62 items in all: 1 with enough stock, 1 excluded, 1 taken, 1 snoozed.",
	} {
		assert.Contains(t, text, want)
	}
	assert.NotRegexp(t, "LOW-21|BLANK-00|BLANK-04", text)
	assert.Regexp(t, `To chase: 1 item\n.*\n  LOW-00 +300 +2026-10-19 +out of stock until it comes`, text)
}

func TestSummaryNeverReadsAHoldAsAllIsWell(t *testing.T) {
	d := worklisttest.New(t)
	d.Export(3*time.Hour, header, "A,,,30,10,30")
	d.Sweep()
	assert.Contains(t, summary(t, d), "held items may need ordering")
	d.Run(header, "A,,,30,10,30")
	assert.Contains(t, summary(t, d), "Nothing to order.")
}
