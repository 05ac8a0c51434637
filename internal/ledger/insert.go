package ledger

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// insertAll writes many rows with few statements. The statement's %s becomes the rows' values.
func insertAll[T any](ctx context.Context, tx *Tx, statement string, rows []T, appendValues func(*T, []any) []any) error {
	if len(rows) == 0 {
		return nil
	}
	g := gridOf(rows, appendValues)
	tuple := make([]string, len(g.literals))
	for column, literal := range g.literals {
		tuple[column] = cmp.Or(literal, "?")
	}
	return tx.execAll(ctx, statement, "("+strings.Join(tuple, ",")+")", g)
}

// updateAll sets some columns of many items, in SQLite. A row's values are its ID and then those columns'.
func updateAll[T any](ctx context.Context, tx *Tx, columns []string, rows []T, appendValues func(*T, []any) []any) error {
	if len(rows) == 0 {
		return nil
	}
	g := gridOf(rows, appendValues)
	sets, bound := "revision = revision + 1", 1
	for i, column := range columns {
		value := g.literals[1+i]
		if value == "" {
			bound++
			value = "v.column" + strconv.Itoa(bound)
		}
		sets += ", " + column + " = " + value
	}
	return tx.execAll(ctx, `UPDATE items SET `+sets+` FROM (VALUES %s) AS v WHERE id = v.column1`, tuples(1, g.width), g)
}

// grid is rows on their way into statements. Binding a value costs as much as storing it, so the numbers and plain words
// that every row has alike, as most of an item's are, are spelled out as literals. The first column never is.
type grid struct {
	literals []string
	// values are those of the other columns, of which there are width.
	values []any
	width  int
}

// manyRows is from when a statement of its own pays for being compiled.
const manyRows = 100

// plainWord needs no quoting in any dialect. Other text is always bound.
var plainWord = regexp.MustCompile(`^[\w ]*$`)

func gridOf[T any](rows []T, appendValues func(*T, []any) []any) grid {
	values := appendValues(&rows[0], nil)
	width := len(values)
	values = slices.Grow(values, width*(len(rows)-1))
	for i := 1; i < len(rows); i++ {
		values = appendValues(&rows[i], values)
	}
	literals := make([]string, width)
	for column := 1; column < width && len(rows) >= manyRows; column++ {
		switch first := values[column].(type) {
		case int64, bool:
			literals[column] = fmt.Sprint(first)
		case string:
			if plainWord.MatchString(first) {
				literals[column] = "'" + first + "'"
			}
		}
		for at := column; at < len(values) && literals[column] != ""; at += width {
			if values[at] != values[column] {
				literals[column] = ""
			}
		}
	}
	left := values[:0]
	for row := range slices.Chunk(values, width) {
		for column, value := range row {
			if literals[column] == "" {
				left = append(left, value)
			}
		}
	}
	return grid{literals, left, len(left) / len(rows)}
}

// execAll runs a statement for as many rows at a time as suit the database. Its %s becomes a tuple for each.
func (tx *Tx) execAll(ctx context.Context, statement, tuple string, g grid) error {
	var (
		query    string
		prepared *sql.Stmt // closed with the transaction
		bound    int
	)
	for args := range slices.Chunk(g.values, max(1, tx.dialect.argsAtOnce/g.width)*g.width) {
		var err error
		if len(args) != bound {
			bound, query = len(args), tx.dialect.bind(strings.Replace(statement, "%s", strings.Repeat(","+tuple, len(args)/g.width)[1:], 1))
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
