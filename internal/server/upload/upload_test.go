package upload_test

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger/verify"
	"github.com/replenish/replenish/internal/server/upload"
	"github.com/replenish/replenish/internal/stages/learn"
	"github.com/replenish/replenish/schemas"
)

func TestAnswersAreAskedForOnceAndReachOnlyTheirOwnFile(t *testing.T) {
	y := newTray(t)
	export := func(onHand string) sent { return stock("Ours;On hand;Due in soon\nT\xdcR;" + onHand + ";2\n") }
	minMax := levels("SKU;Min;Max\nTÜR;1.500;2.000\n")
	require.False(t, y.send(export("1.250"), minMax))
	y.choose("Western European (Windows")
	y.choose("Ours")
	y.choose("on its way in")
	y.choose("A point")
	y.answer("levels.decimal", ",")
	y.choose("When the file was saved")
	assert.Equal(t, [][]string{{"2", "TÜR", "1.25", "2"}}, y.shown.Files[0].Rows)
	sources, err := y.Ledger.Sources(t.Context())
	require.NoError(t, err)
	assert.Empty(t, sources, "a draft is nothing to the ledger")
	y.use()
	assert.EqualValues(t, "1996.75", y.Entry("TÜR").Quantity)

	y.Wait(24 * time.Hour)
	require.True(t, y.send(export("3.500")), "the next day is one upload")
	assert.EqualValues(t, "1994.5", y.Entry("TÜR").Quantity)
	assert.Equal(t, y.Now().Add(-time.Minute), y.Entry("TÜR").AsOf.UTC())
	assert.ElementsMatch(t, []string{export("3.500").text, minMax.text}, y.copies())

	y.Wait(24 * time.Hour)
	require.True(t, y.send(stock("Ours;On hand;Due in soon\nTÜR;4.500;2\n"), levels("SKU;Min;Max\nTÜR;1.500;3.000\n")))
	assert.EqualValues(t, "2993.5", y.Entry("TÜR").Quantity, "the old encoding does not garble UTF-8")

	require.False(t, y.send(levels("SKU;Reorder point\nTÜR;1.500\n")))
	assert.Contains(t, y.said(), "Which is the decimal mark?", "another program's file is asked about afresh")
}

func TestYesterdaysFileDoesNotPassForFresh(t *testing.T) {
	file := catalogue(3, 1)
	for name, age := range map[string]time.Duration{"as it was": 48*time.Hour + time.Minute, "downloaded again": 0, "with no time": -1} {
		t.Run(name, func(t *testing.T) {
			y := newTray(t)
			y.begin(stock(file))
			counted := y.Entry("A0").AsOf
			y.Wait(24 * time.Hour)
			require.False(t, y.send(sent{config.StockFile, file, age}))
			if age <= 0 {
				y.choose("that same export")
			}
			assert.Contains(t, y.said(), "past the limit of 26h")
			y.use()
			assert.Equal(t, schemas.EvidenceStale, y.Entry("A0").Reason)
			assert.Equal(t, counted, y.Entry("A0").AsOf)
			assert.True(t, y.send(stock(catalogue(3, 2))), "and a new one still needs no answer")
		})
	}
}

func TestTheTimeOfTheCount(t *testing.T) {
	y := newTray(t)
	require.False(t, y.send(sent{config.StockFile, catalogue(3, 1), -1}))
	assert.NotContains(t, y.said(), "When the file was saved")
	y.answer("stock.counted_at", "2026-10-12T12:01")
	assert.Contains(t, y.said(), "cannot be later than now")
	y.answer("stock.counted_at", "2026-10-12T07:30")
	y.use()
	assert.Equal(t, time.Date(2026, 10, 12, 7, 30, 0, 0, time.UTC), y.Entry("A0").AsOf.UTC())

	y.Wait(time.Hour)
	require.False(t, y.send(stock(catalogue(3, 2))), "a stated time is for those bytes alone")
	y.choose("When the file was saved")
	y.use()

	require.False(t, y.send(sent{config.StockFile, catalogue(3, 3), 2 * time.Hour}))
	assert.Contains(t, y.said(), "a later export has been read already")
}

func TestARefusedUploadChangesNothing(t *testing.T) {
	const header = "Date,SKU,Quantity,Customer"
	y := newTray(t)
	y.begin(stock(catalogue(40, 1)), sales(y.sold(header, 40, 30, 5)))
	history := func() schemas.Digest {
		h, err := learn.History(t.Context(), y.Ledger, y.Source, "")
		require.NoError(t, err)
		return h.Digest()
	}
	settings, copies, sold := y.settings(), y.copies(), history()
	good := stock(catalogue(40, 2))
	for want, files := range map[string][]sent{
		"has no rows":                 {stock("")},
		"The file has no rows":        {stock("SKU,On hand\n")},
		"Is this the right file?":     {stock(catalogue(2, 1)), sales(y.sold(header, 40, 3, 6))},
		"looks like":                  {stock(y.sold("Order date,SKU,Quantity,Customer", 40, 3, 5))},
		"would wipe most":             {good, sales(y.sold(header, 40, 20, 1))},
		"only 0 of them are in the":   {good, orders("SKU,Quantity,Due\nZ9,5,2026-11-01\n")},
		"Which column has the SKU?":   {good, levels("Ours,Min\nA1,5\n")},
		"its headers must be Supplie": {good, {config.SuppliersFile, "a,b\n1,2\n", 0}},
	} {
		require.False(t, y.send(files...), want)
		require.False(t, y.submit(upload.Form{Draft: y.shown.Draft, Use: true}), want)
		assert.Contains(t, strings.ToLower(y.said()), strings.ToLower(want))
		assert.NotContains(t, y.said(), y.App().Dir, "our copy's path is no concern of the planner's")
		assert.NotRegexp(t, `--[a-z]`, y.said())
		y.inbox.Discard(y.shown.Draft)
		assert.Equal(t, settings, y.settings())
		assert.Equal(t, copies, y.copies())
		assert.Equal(t, sold, history())
	}
	assert.Equal(t, 1, y.runs)
}

func TestVouchingForOneFileVouchesForNoOther(t *testing.T) {
	const header = "Date,SKU,Quantity,Customer"
	y := newTray(t)
	y.begin(stock(catalogue(40, 1)), sales(y.sold(header, 40, 30, 5)))
	require.False(t, y.send(stock(catalogue(12, 1)), sales(y.sold(header, 12, 20, 1))))
	y.choose("the file is right")
	assert.Contains(t, y.said(), "would wipe most")
	y.choose("replace the sales")
	y.use()
	assert.Equal(t, schemas.ItemMissing, y.Entry("A39").Reason)
}

func TestSalesAreNeverWrittenDown(t *testing.T) {
	y := newTray(t)
	require.False(t, y.send(stock("SKU,On hand\nA0,3\n"), sales(y.sold("Date,SKU,Quantity,Customer", 1, 90, 5))))
	y.choose("When the file was saved")
	assert.NotContains(t, y.said(), "Zebedee")
	assert.Len(t, y.shown.Files[1].Rows, 5)
	assert.Len(t, y.copies(), 1)
	assert.Contains(t, y.said(), "Give a lead time")
	y.answer("lead_time", "soon")
	assert.False(t, y.shown.Ready())
	y.answer("lead_time", "2 weeks")
	y.use()
	assert.Equal(t, schemas.Accept, y.Entry("A0").Reason.Outcome())
	assert.Len(t, y.copies(), 1)
	assert.NotContains(t, fmt.Sprint(y.settings()), "Zebedee")
}

func TestAnotherShopsSalesAreAddedOn(t *testing.T) {
	const shop, web = "Date,SKU,Quantity,Customer", "Order date,Ours,Qty,Buyer"
	y := newTray(t)
	y.begin(stock(catalogue(3, 1)), sales(y.sold(shop, 3, 30, 5)))
	require.False(t, y.send(sales(y.sold(web, 3, 30, 4))))
	assert.Contains(t, y.shown.Files[0].Unread, "Ours", "a file that is refused can still have a column named")
	y.submit(upload.Form{Draft: y.shown.Draft, Answers: url.Values{"sales.header": {"Ours"}, "sales.field": {"sku"}}})
	assert.Contains(t, y.said(), "Which sales are these?")
	y.answer("sales.new_channel", "web")
	y.use()

	y.Wait(24 * time.Hour)
	require.True(t, y.send(stock(catalogue(3, 2))))
	for _, file := range []string{y.sold(web, 3, 5, 4), y.sold(shop, 3, 5, 5)} {
		require.True(t, y.send(sales(file)), "each is known by its headers")
	}
	histories, err := learn.Histories(t.Context(), y.Ledger, y.settings())
	require.NoError(t, err)
	require.Len(t, histories, 2)
	for channel, h := range histories {
		_, until := h.Span()
		assert.Equal(t, schemas.DateOf(y.Now()), until, channel)
	}
}

func TestOldOrdersAreWarnedOfAndCanBeDropped(t *testing.T) {
	y := newTray(t)
	y.begin(stock(catalogue(3, 1)), orders("SKU,Quantity,Due\nA0,20,2026-11-01\n"))
	assert.Equal(t, schemas.NoReplenishment, y.Entry("A0").Reason.Outcome())
	y.Wait(24 * time.Hour)
	require.False(t, y.send(stock(catalogue(3, 2))))
	assert.Contains(t, y.said(), "would count twice")
	y.answer("remove", "orders")
	assert.Contains(t, y.said(), "would be ordered again")
	y.choose("the file is right")
	y.use()
	assert.Equal(t, schemas.Accept, y.Entry("A0").Reason.Outcome())
	assert.Len(t, y.copies(), 1)
}

func TestScopeIsAsked(t *testing.T) {
	y := newTray(t)
	require.False(t, y.send(stock("SKU,Location,On hand\nA,North,4\nA,South,3\n"), levels("SKU,Min\nA,10\n")))
	y.choose("When the file was saved")
	y.choose("The total")
	y.use()
	assert.EqualValues(t, "3", y.Entry("A").Quantity)
}

func TestTheUsersOwnFilesAndConfiguredSourcesAreLeftAlone(t *testing.T) {
	y := newTray(t)
	y.Run("SKU,On hand,Min", "A0,1,10")
	own := y.settings().Source.File
	y.Wait(time.Hour)
	require.False(t, y.send(stock(catalogue(1, 2))))
	y.choose("When the file was saved")
	assert.Contains(t, y.said(), "will no longer read "+own)
	y.use()
	text, err := os.ReadFile(own)
	require.NoError(t, err)
	assert.Equal(t, "SKU,On hand,Min\nA0,1,10\n", string(text))

	y.Config.Sources = map[schemas.SourceName]config.Source{"erp": {File: own}}
	configured, err := y.Config.Resolve("erp", config.Flags{})
	require.NoError(t, err)
	configured.Name = "once-configured"
	require.NoError(t, y.Ledger.SaveSettings(t.Context(), configured))
	for _, name := range []schemas.SourceName{"erp", configured.Name, "../up"} {
		f, err := y.inbox.Receive(config.StockFile, "stock.csv", strings.NewReader("x"))
		require.NoError(t, err)
		_, err = y.inbox.Submit(t.Context(), upload.Form{Source: name, Files: []*upload.File{f}, Answers: url.Values{}})
		require.ErrorAs(t, err, new(config.InputError), name)
	}
	assert.Len(t, y.copies(), 1)
}

func TestAnyNameStaysInItsFolderAndIsTidiedAway(t *testing.T) {
	y := newTray(t)
	y.begin(stock(catalogue(1, 1)))
	mine := filepath.Join(y.App().Dir, "uploads", "notes.txt")
	require.NoError(t, os.WriteFile(mine, []byte("mine"), 0o600))
	names := []string{"../../ledger.db", `C:\Users\me\stock.csv`, "..", "/", "a\x00b\n.csv", strings.Repeat("é", 300)}
	for _, name := range names {
		_, err := y.inbox.Receive(config.StockFile, name, strings.NewReader("left"))
		require.NoError(t, err, name)
	}
	assert.Len(t, y.copies(), 2+len(names))
	require.NoError(t, y.inbox.Tidy(t.Context()))
	assert.ElementsMatch(t, []string{catalogue(1, 1), "mine"}, y.copies())
}

func TestOneWorkbookCanBeTheStockAndTheLevels(t *testing.T) {
	workbook := func(onHand int) string {
		book := excelize.NewFile()
		for sheet, rows := range map[string][][]any{
			"Sheet1": {{"SKU", "On hand", "Min"}, {"A", 99, 1}},
			"Today":  {{"SKU", "On hand"}, {"A", onHand}},
			"Levels": {{"SKU", "Min"}, {"A", 10}},
		} {
			_, err := book.NewSheet(sheet)
			require.NoError(t, errors.Join(err, book.SetSheetRow(sheet, "A1", &rows[0]), book.SetSheetRow(sheet, "A2", &rows[1])))
		}
		data, err := book.WriteToBuffer()
		require.NoError(t, err)
		return data.String()
	}
	y := newTray(t)
	require.False(t, y.send(stock(workbook(4)), levels(workbook(4))))
	y.choose("Today")
	y.choose("Levels")
	y.choose("When the file was saved")
	y.use()
	assert.EqualValues(t, "6", y.Entry("A").Quantity)

	y.Wait(24 * time.Hour)
	require.True(t, y.send(stock(workbook(3)), levels(workbook(3))))
	assert.EqualValues(t, "7", y.Entry("A").Quantity)
	_, err := verify.Verify(t.Context(), y.Ledger, func(d verify.Difference) { t.Error(d) })
	require.NoError(t, err)
}

func TestTheOrderOfADateIsRememberedForEachFile(t *testing.T) {
	y := newTray(t)
	day := func(onHand int) []sent {
		return []sent{
			stock(catalogue(1, onHand)), sales("Date,SKU,Quantity\n09/10/2026,A0,1\n10/10/2026,A0,2\n11/10/2026,A0,2\n"), orders("SKU,Quantity,Due\nA0,2,11/01/2026\n"),
		}
	}
	require.False(t, y.send(day(1)...))
	y.answer("sales.date_order", "dmy")
	y.answer("orders.date_order", "mdy")
	y.choose("When the file was saved")
	assert.Contains(t, y.said(), "9 Oct 2026")
	assert.Contains(t, y.said(), "1 Nov 2026")
	y.use()
	y.Wait(24 * time.Hour)
	require.True(t, y.send(day(2)...))
	read, err := y.App().Learner.CheckOrders(t.Context(), y.settings(), &learn.Catalogue{}, 0)
	require.NoError(t, err)
	assert.Equal(t, "2026-11-01", read.Open[0].Due.String())
}

func TestAFileThatHasNotBeenShownIsNotUsed(t *testing.T) {
	y := newTray(t)
	require.False(t, y.send(stock(catalogue(1, 1))))
	y.choose("When the file was saved")
	require.False(t, y.submit(upload.Form{Draft: y.shown.Draft, Use: true}, levels("SKU,Min\nA0,20\n")))
	draft := y.shown.Draft
	y.use()
	_, err := y.inbox.Submit(t.Context(), upload.Form{Draft: draft, Use: true})
	require.ErrorIs(t, err, upload.ErrGone, "a second press")
	assert.Equal(t, 1, y.runs)
}

func TestAFilePastTheLimitIsRefusedAndNotKept(t *testing.T) {
	y := newTray(t)
	upload.SetLimit(t, 100)
	for _, kind := range []config.FileKind{config.StockFile, config.SalesFile} {
		_, err := y.inbox.Receive(kind, "big.csv", strings.NewReader(catalogue(100, 1)))
		require.ErrorContains(t, err, "which is the limit")
	}
	assert.Empty(t, y.copies())
}

func TestAFileThatHasGoneIsAskedForAgain(t *testing.T) {
	y := newTray(t)
	y.begin(stock(catalogue(1, 1)), levels("SKU,Min\nA0,20\n"))
	require.NoError(t, os.RemoveAll(filepath.Join(y.App().Dir, "uploads")))
	require.False(t, y.send(stock(catalogue(1, 2))))
	assert.Regexp(t, `^levels.csv: .* upload it again`, y.shown.Problems[0])
	y.submit(upload.Form{Draft: y.shown.Draft}, levels("SKU,Min\nA0,20\n"))
	y.use()
	assert.EqualValues(t, "48", y.Entry("A0").Quantity)
}
