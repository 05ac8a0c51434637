package ledger

import (
	"context"
	"database/sql"
	"slices"
	"strings"
)

// insertAll writes many rows with few statements. The statement's %s becomes the rows' values. One
// that spells a row's out instead is for SQLite alone.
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
	tuple := tuples(1, width)
	if len(rows) >= manyRows && strings.Contains(statement, "%s") {
		tuple, values = withoutBlanks(values, width)
		width = len(values) / len(rows)
	}

	var (
		query    string
		prepared *sql.Stmt // closed with the transaction
		bound    int
	)
	for args := range slices.Chunk(values, max(1, tx.dialect.argsAtOnce/width)*width) {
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

// withoutBlanks spells out the columns that are blank in every row, as most of an item's are, since binding
// a value costs as much as storing it. It returns a row's tuple and the values that are left. The first column stays.
func withoutBlanks(values []any, width int) (tuple string, left []any) {
	columns := slices.Repeat([]string{"?"}, width)
	for column := 1; column < width; column++ {
		for literal, blank := range map[string]any{"''": "", "0": int64(0), "FALSE": false} {
			at := column
			for at < len(values) && values[at] == blank {
				at += width
			}
			if at >= len(values) {
				columns[column] = literal
			}
		}
	}
	left = values[:0]
	for i, value := range values {
		if columns[i%width] == "?" {
			left = append(left, value)
		}
	}
	return "(" + strings.Join(columns, ",") + ")", left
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
