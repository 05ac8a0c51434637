package ledger

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// insertAll writes many rows with few statements. The statement's %s becomes the rows' values. One
// that has a row's placeholders instead is run for each row.
func insertAll[T any](ctx context.Context, tx *Tx, statement string, rows []T, appendValues func(*T, []any) []any) error {
	if len(rows) == 0 {
		return nil
	}
	values := appendValues(&rows[0], nil)
	width := len(values)
	values = slices.Grow(values, width*(len(rows)-1))
	for i := 1; i < len(rows); i++ {
		values = appendValues(&rows[i], values)
	}
	tuple, argsAtOnce := tuples(1, width), tx.dialect.argsAtOnce
	if !strings.Contains(statement, "%s") {
		statement, tuple, argsAtOnce = "%s", statement, 1
	}
	if len(rows) >= manyRows {
		tuple, values = withConstants(tuple, values, width)
		width = len(values) / len(rows)
	}

	var (
		query    string
		prepared *sql.Stmt // closed with the transaction
		bound    int
	)
	for args := range slices.Chunk(values, max(1, argsAtOnce/width)*width) {
		var err error
		if len(args) != bound {
			bound, query = len(args), tx.dialect.bind(strings.Replace(statement, "%s", strings.Repeat(","+tuple, len(args)/width)[1:], 1))
			// PostgreSQL's driver would name the statement, which a pooler does not allow.
			if tx.dialect == sqlite {
				if prepared, err = tx.tx.PrepareContext(ctx, query); err != nil {
					return err
				}
			}
		}
		// The transaction already ends with ctx. Watching it again would cost a goroutine a statement.
		if prepared != nil {
			_, err = prepared.ExecContext(context.WithoutCancel(ctx), args...)
		} else {
			_, err = tx.tx.ExecContext(context.WithoutCancel(ctx), query, args...)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// manyRows is from when a statement of its own pays for being compiled.
const manyRows = 100

// withConstants spells out in a row's tuple the numbers and plain words that every row has alike, as most of an item's
// are, since binding a value costs as much as storing it. It also returns the values that are left, which are never none.
func withConstants(tuple string, values []any, width int) (_ string, left []any) {
	literals := make([]string, width)
	for column, first := range values[:width] {
		switch first := first.(type) {
		case int64, bool:
			literals[column] = fmt.Sprint(first)
		case string:
			if plainWord.MatchString(first) {
				literals[column] = "'" + first + "'"
			}
		}
		for at := column; at < len(values) && literals[column] != ""; at += width {
			if values[at] != first {
				literals[column] = ""
			}
		}
	}
	if !slices.Contains(literals, "") {
		literals[0] = ""
	}
	pieces := strings.Split(tuple, "?")
	for column, literal := range literals {
		pieces[column] += cmp.Or(literal, "?")
	}
	left = values[:0]
	for i, value := range values {
		if literals[i%width] == "" {
			left = append(left, value)
		}
	}
	return strings.Join(pieces, ""), left
}

// upsert builds an insert that, where the first column's value exists, replaces all but the first
// few columns. Naming a column that never changes would still rewrite its index.
func upsert(table, columns string, fixed int) string {
	names := strings.Fields(strings.ReplaceAll(columns, ",", " "))
	var sets []string
	for _, name := range names[fixed:] {
		sets = append(sets, name+" = excluded."+name)
	}
	return "INSERT INTO " + table + " (" + columns + ") VALUES %s ON CONFLICT (" + names[0] + ") DO UPDATE SET " + strings.Join(sets, ", ")
}

// plainWord needs no quoting in any dialect. Other text is always bound.
var plainWord = regexp.MustCompile(`^[\w ]*$`)
