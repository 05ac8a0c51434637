package cli

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/replenish/replenish/internal/app"
	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/sweep"
	tables "github.com/replenish/replenish/internal/table"
	"github.com/replenish/replenish/schemas"
)

// remarkOnMemory names the flags from an earlier run that bear on how today's file is read.
func (c *cli) remarkOnMemory(all, given config.Flags, survey sweep.Survey) {
	var flags []string
	add := func(flag, value, today string, givenFor []schemas.Digest) {
		if value != "" && today == "" && (givenFor == nil || survey.Export != nil && config.Reaches(givenFor, survey.Export.Table.Shape)) {
			flags = append(flags, flag+shellWord(value))
		}
	}
	addColumns := func(flag string, columns, today config.Columns) {
		for _, field := range slices.Sorted(maps.Keys(columns)) {
			for _, header := range columns[field] {
				if !slices.Contains(today[field], header) {
					add(flag, field+"="+header, "", nil)
				}
			}
		}
	}
	addColumns("--column ", all.Columns, given.Columns)
	addColumns("--policy-column ", all.PolicyColumns, given.PolicyColumns)
	add("--encoding ", all.Encoding, given.Encoding, nil)
	add("--decimal ", all.Decimal, given.Decimal, all.Memory.DecimalFor)
	add("--time-zone ", all.TimeZone, given.TimeZone, nil)
	add("--date-order ", all.DateOrder, given.DateOrder, all.Memory.DateOrderFor)
	add("--sheet ", all.Sheet, given.Sheet, nil)
	if len(flags) > 0 {
		c.say("Remembered from an earlier run: %s (--reset drops every remembered flag).", strings.Join(flags, " "))
	}
}

// remarkOnFiles says how the files were read, so that a misreading can be seen at once.
func (c *cli) remarkOnFiles(source prepared) {
	if export := source.Survey.Export; export != nil {
		c.remarkOnFile(export.Table.File, export.Table.Len(), "--column")
		limit := fmt.Sprintf("Stock over %s old is held.", source.Settings.Source.MaxAge)
		if export.Table.HasTime {
			c.say("  Times come from the file. %s", limit)
		} else {
			c.say("  Counted %s (%s). %s", export.Stamp.AsOf.Local().Format("2006-01-02 15:04 MST"), export.Stamp.From, limit)
		}
	}
	if policies := source.Survey.Policies; policies != nil {
		c.remarkOnFile(policies.File, policies.Len(), "--policy-column")
	}
	if suppliers := source.Survey.Suppliers; suppliers != nil {
		c.say("%s: %s.", filepath.Base(suppliers.Path), schemas.Count(len(suppliers.Rows), "supplier"))
		c.remarkOnColumns(suppliers.File)
		if len(suppliers.Unread) > 0 {
			c.say("  Not read: %s.", some(suppliers.Unread, len(suppliers.Unread)))
		}
		if lines := slices.Sorted(slices.Values(slices.Concat(suppliers.NoSKU, suppliers.Skipped))); len(lines) > 0 {
			c.say("  %s left out as having no supplier, or as totals or notes: line %s.", schemas.Count(len(lines), "row"), someLines(lines))
		}
	}
}

func (c *cli) remarkOnFile(file tables.File, items int, columnFlag string) {
	name := filepath.Base(file.Path)
	if file.Sheet != "" {
		name += " (" + file.Sheet + ")"
	}
	c.say("%s: %s, %s layout.", name, schemas.Count(items, "item"), file.Layout)
	c.remarkOnColumns(file)
	if file.Places != nil {
		c.say("  Locations, from the headers: %s.", some(file.Places, len(file.Places)))
	}
	if len(file.Unread) > 0 && file.Layout == "plain" {
		c.say("  Not read: %s. To read one, give %s FIELD=HEADER.", some(file.Unread, len(file.Unread)), columnFlag)
	}
	if file.Caveat != "" {
		c.say("  %s", file.Caveat)
	}
	if len(file.NoSKU) > 0 {
		c.say("  %s with no SKU left out: line %s.", schemas.Count(len(file.NoSKU), "row"), someLines(file.NoSKU))
	}
	if len(file.Skipped) > 0 {
		c.say("  %s left out as totals, notes or repeated headers: line %s.", schemas.Count(len(file.Skipped), "row"), someLines(file.Skipped))
	}
}

func (c *cli) remarkOnColumns(file tables.File) {
	var used []string
	for i, column := range file.Columns {
		switch {
		case i > 0 && column.Field == file.Columns[i-1].Field:
			used[len(used)-1] += fmt.Sprintf(" and %q", column.Header)
		case column.Header == column.Field:
			used = append(used, column.Field)
		default:
			used = append(used, fmt.Sprintf("%s from %q", column.Field, column.Header))
		}
	}
	c.say("  Columns: %s.", strings.Join(used, ", "))
}

const exampleCount = 8

// some lists the first few of total things.
func some(first []string, total int) string {
	first = first[:min(len(first), exampleCount)]
	text := strings.Join(first, ", ")
	if total > len(first) {
		text += " and " + schemas.Grouped(total-len(first)) + " more"
	}
	return text
}

func someLines(lines []int) string {
	var first []string
	for _, line := range lines[:min(len(lines), exampleCount)] {
		first = append(first, strconv.Itoa(line))
	}
	return some(first, len(lines))
}

// remarkOnRun says what only the run itself could show.
func (c *cli) remarkOnRun(ctx context.Context, a *app.App, source prepared) error {
	result := source.result
	if n := result.Bookmark.NoSKU; n > 0 {
		c.say("Source %s listed %s with no SKU.", source.Settings.Name, schemas.Count(n, "row"))
	}
	if result.Bookmark.Truncated {
		c.say("The listing of source %s may have been cut short, so items that it omits were left alone. Raise its limit, or page it.", source.Settings.Name)
	}
	if result.Bookmark.Gaps {
		c.say("A batch of source %s was terminated before it decided. Run again to be sure of its new items.", source.Settings.Name)
	}
	for _, remark := range result.Fit.Remarks {
		c.say("%s", remark)
	}
	if fit := result.Fit; fit.Refitted && fit.Items > 0 {
		c.say("Forecast %s, from sales by %s up to %s.", schemas.Count(fit.Items, "item"), fit.Period, fit.Until-1)
	}
	if usage := result.Model; source.Settings.Model != nil {
		c.say("Model %s: %s, %s reused; %s in, %s out.", source.Settings.Model.Name, schemas.Count(usage.Calls, "call"),
			schemas.Count(usage.Reused, "answer"), schemas.Count(int(usage.Tokens.Input), "token"), schemas.Grouped(int(usage.Tokens.Output)))
	}
	if err := c.remarkOnDemand(ctx, a, source.Settings); err != nil {
		return err
	}
	misses, err := a.Sweeps.Unmatched(ctx, source.Settings.Name, source.Survey)
	for _, miss := range misses {
		c.say("%s %s: %s.", schemas.Count(len(miss.Names), miss.Noun), miss.Where, some(miss.Names, len(miss.Names)))
	}
	return err
}
