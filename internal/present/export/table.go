// Package export writes lists for other programs and other people: CSV and xlsx to edit and hand in, a
// supplier's order to send, and JSON Lines.
package export

import (
	"io"
	"iter"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/worklist"
)

// Download is something that can be saved for a spreadsheet.
type Download interface {
	CSV(io.Writer) error
	XLSX(io.Writer) error
}

// cellKind is how a spreadsheet is to treat a column.
type cellKind int

const (
	textCell cellKind = iota
	numberCell
	dateCell
)

type heading struct {
	header string
	kind   cellKind
	width  float64
}

// column is a column of a table of T.
type column[T any] struct {
	heading
	value func(*T) string
}

func text[T any](header string, width float64, value func(*T) string) column[T] {
	return column[T]{heading{header, textCell, width}, value}
}

func number[T any, N ~string](header string, value func(*T) N) column[T] {
	return column[T]{heading{header, numberCell, float64(max(11, len(header)+2))}, func(row *T) string { return string(value(row)) }}
}

func date[T any](header string, value func(*T) string) column[T] {
	return column[T]{heading{header, dateCell, float64(max(12, len(header)+2))}, value}
}

// table is rows under columns.
type table[T any] struct {
	columns []column[T]
	rows    iter.Seq2[T, error]
	// sheet names the worksheet that a row goes on.
	sheet func(*T) string
}

// Values presents a slice as a stream.
func Values[T any](all []T) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for _, value := range all {
			if !yield(value, nil) {
				return
			}
		}
	}
}

func convert[A, B any](rows iter.Seq2[A, error], to func(A) B) iter.Seq2[B, error] {
	return func(yield func(B, error) bool) {
		for row, err := range rows {
			if !yield(to(row), err) {
				return
			}
		}
	}
}

// CSV writes a list that a spreadsheet opens as UTF-8, with no cell that it would run.
func CSV(out io.Writer, entries iter.Seq2[worklist.Entry, error]) error {
	return Items(entries).CSV(out)
}

// XLSX writes a workbook with a sheet for each supplier, the most urgent first.
func XLSX(out io.Writer, entries iter.Seq2[worklist.Entry, error]) error {
	return Items(entries).XLSX(out)
}

// ahead reads rows on another core while the caller writes those before them.
func ahead[T any](rows iter.Seq2[T, error]) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		ready, stop := ledger.Ahead(rows, 1000)
		defer stop()
		ready(yield)
	}
}
