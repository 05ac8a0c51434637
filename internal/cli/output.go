package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/replenish/replenish/internal/app"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/present/export"
	"github.com/replenish/replenish/internal/present/terminal"
	"github.com/replenish/replenish/internal/worklist"
)

// format is how a result is written.
type format string

const (
	table     format = "table"
	jsonLines format = "json"
	csvFile   format = "csv"
	xlsxFile  format = "xlsx"
)

var formatByEnding = map[string]format{".json": jsonLines, ".jsonl": jsonLines, ".csv": csvFile, ".xlsx": xlsxFile}

// chooseFormat settles the format before any work is done. With formats, only those are allowed.
func (c *cli) chooseFormat(formats ...format) error {
	c.format = cmp.Or(c.format, formatByEnding[strings.ToLower(filepath.Ext(c.output))], table)
	if len(formats) > 0 && !slices.Contains(formats, c.format) {
		return usagef("this command cannot write %s; use --format %s or %s", c.format, formats[0], formats[1])
	}
	if c.output == "" {
		if c.format == xlsxFile && isTerminal(c.out) {
			return usagef("a workbook cannot be shown on a terminal; add --output orders.xlsx")
		}
		return nil
	}
	if info, err := os.Stat(filepath.Dir(c.output)); err != nil || !info.IsDir() {
		return usagef("cannot write %s: there is no folder %s", c.output, filepath.Dir(c.output))
	}
	return nil
}

// protect refuses an --output that would replace something the decisions are made from.
func (c *cli) protect(inputs ...string) error {
	output, err := os.Stat(c.output)
	if err != nil {
		return nil //nolint:nilerr // a file that does not exist is nobody's input
	}
	for _, path := range append(inputs, c.configFile, filepath.Join(c.dataDir, ledger.FileName)) {
		if input, err := os.Stat(path); err == nil && os.SameFile(input, output) {
			return usagef("--output %s would replace one of replenish's own inputs; choose another name", c.output)
		}
	}
	return nil
}

// protectSources protects every file that a source reads. There is no app for a command that needs no ledger.
func (c *cli) protectSources(ctx context.Context, a *app.App) error {
	if a == nil {
		return nil
	}
	sources, err := a.Ledger.Sources(ctx)
	for _, source := range sources {
		err = cmp.Or(err, c.protect(source.Files()...))
	}
	return err
}

// write sends a result to standard output, or to --output, which is replaced only by a whole result.
func (c *cli) write(ctx context.Context, a *app.App, result func(io.Writer) error) error {
	buffered := func(out io.Writer) error {
		buffer := bufio.NewWriterSize(out, 1<<16)
		return cmp.Or(result(buffer), buffer.Flush())
	}
	if c.output == "" {
		return buffered(c.out)
	}
	if err := c.protectSources(ctx, a); err != nil {
		return err
	}

	// A device or a link is written through; renaming over it would replace it.
	path := c.output + ".part"
	if info, err := os.Lstat(c.output); err == nil && !info.Mode().IsRegular() {
		path = c.output
	}
	file, err := os.Create(path)
	if err != nil {
		return usage(err)
	}
	err = cmp.Or(buffered(file), file.Close())
	if path != c.output {
		if err == nil {
			err = os.Rename(path, c.output)
		}
		if err != nil {
			return errors.Join(err, os.Remove(path))
		}
	}
	return err
}

// terminal formats for wherever the result is going.
func (c *cli) terminal(out io.Writer) terminal.Printer {
	t := terminal.Printer{Out: out, Zone: time.Local}
	if c.output == "" && isTerminal(c.out) {
		t.Width, _, _ = term.GetSize(int(c.out.Fd()))
		t.Colour = os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	}
	return t
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// writeEntries writes a worklist in the chosen format, leaving the table to the caller.
func (c *cli) writeEntries(ctx context.Context, a *app.App, entries iter.Seq2[worklist.Entry, error], asTable func(terminal.Printer) error) error {
	return c.writeAs(ctx, a, export.Items(entries), func(out io.Writer) error { return export.JSON(ctx, out, a.Worklist, entries) }, asTable)
}

// writeAs writes a result in the chosen format.
func (c *cli) writeAs(ctx context.Context, a *app.App, sheet export.Download, asJSON func(io.Writer) error, asTable func(terminal.Printer) error) error {
	return c.write(ctx, a, func(out io.Writer) error {
		switch c.format {
		case jsonLines:
			return asJSON(out)
		case csvFile:
			return sheet.CSV(out)
		case xlsxFile:
			return sheet.XLSX(out)
		default:
			return asTable(c.terminal(out))
		}
	})
}

// each presents entries already in hand as a stream.
func each(entries []worklist.Entry) iter.Seq2[worklist.Entry, error] {
	return func(yield func(worklist.Entry, error) bool) {
		for _, e := range entries {
			if !yield(e, nil) {
				return
			}
		}
	}
}
