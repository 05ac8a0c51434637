package ledger

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pressly/goose/v3"

	"github.com/replenish/replenish/schemas"
)

// dialect is all that differs between the two databases.
type dialect struct {
	goose      goose.Dialect
	key, bytes string
	// argsAtOnce sizes bulk statements. PostgreSQL pays for each round trip, and SQLite for compiling.
	argsAtOnce int
	// lockRows ends a query that keeps its rows from other writers.
	lockRows string
}

var (
	sqlite   = &dialect{goose.DialectSQLite3, "INTEGER PRIMARY KEY", "BLOB", 500, ""}
	postgres = &dialect{goose.DialectPostgres, "BIGINT PRIMARY KEY", "BYTEA", 5000, "ORDER BY id FOR UPDATE"}
)

// bind numbers the placeholders for PostgreSQL.
func (d *dialect) bind(query string) string {
	if d == sqlite {
		return query
	}
	var numbered strings.Builder
	for i, piece := range strings.Split(query, "?") {
		if i > 0 {
			numbered.WriteString("$" + strconv.Itoa(i))
		}
		numbered.WriteString(piece)
	}
	return numbered.String()
}

// reader holds the queries that work the same inside and outside a transaction.
type reader struct {
	db interface {
		QueryContext(context.Context, string, ...any) (*sql.Rows, error)
		QueryRowContext(context.Context, string, ...any) *sql.Row
		PrepareContext(context.Context, string) (*sql.Stmt, error)
	}
	dialect *dialect
}

type scanner interface{ Scan(...any) error }

type oneRow struct{ *sql.Row }

func (r oneRow) Scan(into ...any) error {
	err := r.Row.Scan(into...)
	if errors.Is(err, sql.ErrNoRows) {
		return ErrNotFound
	}
	return err
}

func (r reader) row(ctx context.Context, query string, args ...any) scanner {
	return oneRow{r.db.QueryRowContext(ctx, r.dialect.bind(query), args...)}
}

// stream yields a query's rows. An error is the last thing yielded.
func stream[T any](ctx context.Context, r reader, scan func(scanner) (T, error), query string, args ...any) iter.Seq2[T, error] {
	return rowsOf(scan, func() (*sql.Rows, error) { return r.db.QueryContext(ctx, r.dialect.bind(query), args...) })
}

func rowsOf[T any](scan func(scanner) (T, error), query func() (*sql.Rows, error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var none T
		rows, err := query()
		if err != nil {
			yield(none, err)
			return
		}
		defer func() { _ = rows.Close() }()
		for rows.Next() {
			if value, err := scan(rows); !yield(value, err) || err != nil {
				return
			}
		}
		if err := rows.Err(); err != nil {
			yield(none, err)
		}
	}
}

// Collect gathers a stream into a slice.
func Collect[T any](values iter.Seq2[T, error]) ([]T, error) {
	var all []T
	for value, err := range values {
		if err != nil {
			return nil, err
		}
		all = append(all, value)
	}
	return all, nil
}

func scanOne[T any](row scanner) (value T, err error) {
	err = row.Scan(&value)
	return value, err
}

// forItems runs a query for many items. The query's %s becomes a table of them, whose column1 is
// the SKU and column2 the location; its one other argument is the source.
func forItems[T any](ctx context.Context, r reader, scan func(scanner) (T, error), query string, source schemas.SourceName, items []schemas.Item) ([]T, error) {
	return inChunks(ctx, r, scan, items, func(count int) string { return fmt.Sprintf(query, "(VALUES "+tuples(count, 2)+")") },
		func(args []any, item schemas.Item) []any { return append(args, string(item.SKU), item.Location) }, source)
}

// forIDs runs a query for many rows. The query's %s becomes a list of their IDs, and any other
// arguments follow it.
func forIDs[T any, ID ~int64](ctx context.Context, r reader, scan func(scanner) (T, error), query string, ids []ID, more ...any) ([]T, error) {
	return inChunks(ctx, r, scan, ids, func(count int) string { return fmt.Sprintf(query, tuples(1, count)) },
		func(args []any, id ID) []any { return append(args, int64(id)) }, more...)
}

const keysAtOnce = 250

func inChunks[T, Key any](ctx context.Context, r reader, scan func(scanner) (T, error), keys []Key, queryFor func(count int) string, appendKey func([]any, Key) []any, more ...any) (all []T, err error) {
	// SQLite takes as long to compile such a query as to run it. A pooler allows PostgreSQL no named statement.
	var prepared *sql.Stmt
	if r.dialect == sqlite && len(keys) >= 2*keysAtOnce {
		if prepared, err = r.db.PrepareContext(ctx, queryFor(keysAtOnce)); err != nil {
			return nil, err
		}
		defer func() { _ = prepared.Close() }()
	}
	var args []any
	for chunk := range slices.Chunk(keys, keysAtOnce) {
		args = args[:0]
		for _, key := range chunk {
			args = appendKey(args, key)
		}
		args = append(args, more...)
		for value, err := range rowsOf(scan, func() (*sql.Rows, error) {
			if prepared != nil && len(chunk) == keysAtOnce {
				return prepared.QueryContext(ctx, args...)
			}
			return r.db.QueryContext(ctx, r.dialect.bind(queryFor(len(chunk))), args...)
		}) {
			if err != nil {
				return nil, err
			}
			all = append(all, value)
		}
	}
	return all, nil
}

// tuples writes (?,?),(?,?) for two rows of two.
func tuples(rows, width int) string {
	tuple := ",(?" + strings.Repeat(",?", width-1) + ")"
	return strings.Repeat(tuple, rows)[1:]
}

// Tx is a write transaction.
type Tx struct {
	reader
	tx    *sql.Tx
	floor Sequence
	// news is published at the commit, in newsOrder.
	news        map[ItemID]*news
	newsOrder   []ItemID
	announcedAt time.Time
}

func (l *Ledger) write(ctx context.Context, change func(*Tx) error) error {
	tx, err := l.writes.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	own := &Tx{reader: reader{tx, l.dialect}, tx: tx, floor: l.floor}
	if err := change(own); err != nil {
		return err
	}
	if err := own.publish(ctx); err != nil {
		return err
	}
	return tx.Commit()
}

func (l *Ledger) exec(ctx context.Context, query string, args ...any) error {
	_, err := l.writes.ExecContext(ctx, l.dialect.bind(query), args...)
	return err
}

// Update changes one source's items atomically. Updates of a source run one at a time, in every
// process, so what change reads is still true when it commits.
func (l *Ledger) Update(ctx context.Context, source schemas.SourceName, change func(*Tx) error) error {
	return l.UpdateAll(ctx, []schemas.SourceName{source}, change)
}

// UpdateAll is Update for several sources. It locks them in one order, so that two such updates cannot deadlock.
func (l *Ledger) UpdateAll(ctx context.Context, sources []schemas.SourceName, change func(*Tx) error) error {
	return l.write(ctx, func(tx *Tx) error {
		for _, source := range slices.Sorted(slices.Values(sources)) {
			if err := tx.lockSource(ctx, source, `pg_advisory_xact_lock`); err != nil {
				return err
			}
		}
		return change(tx)
	})
}

func (tx *Tx) exec(ctx context.Context, query string, args ...any) error {
	_, err := tx.tx.ExecContext(ctx, tx.dialect.bind(query), args...)
	return err
}

// prefixed qualifies a list of columns with a table's alias.
func prefixed(alias, columns string) string {
	return alias + "." + strings.Join(strings.Fields(columns), " "+alias+".")
}

func nanos(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixNano()
}

// moment scans Unix nanoseconds into a time.
type moment time.Time

func (m *moment) Scan(value any) error {
	*m = moment{}
	if count, _ := value.(int64); count != 0 {
		*m = moment(time.Unix(0, count).UTC())
	}
	return nil
}

// text scans a string, or NULL as the empty string, without the cost of reflection.
type text string

func (t *text) Scan(value any) error {
	content, _ := value.(string)
	*t = text(content)
	return nil
}

// whole scans an integer, or NULL as 0, without the cost of reflection.
type whole int64

func (w *whole) Scan(value any) error {
	number, _ := value.(int64)
	*w = whole(number)
	return nil
}

// truth scans either database's boolean, or NULL as false.
type truth bool

func (t *truth) Scan(value any) error {
	*t = value == true || value == int64(1)
	return nil
}

// day scans a date.
type day schemas.Date

func (d *day) Scan(value any) error {
	number, _ := value.(int64)
	*d = day(number)
	return nil
}
