// Package ledger is the record: settings, retained evidence, decisions and what planners did about
// them. It runs on SQLite or PostgreSQL with the same SQL.
package ledger

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	_ "modernc.org/sqlite" // the SQLite driver
)

// FileName is the SQLite ledger's name in the data folder.
const FileName = "ledger.db"

// ErrNotFound means that the ledger has no such row.
var ErrNotFound = errors.New("not in the ledger")

// ID identifies a ledger, wherever it is copied or restored to.
type ID string

// Sequence is a place in the ledger's one order of events.
type Sequence int64

// Ledger is safe for concurrent use, also by several processes.
type Ledger struct {
	reader
	// SQLite has one writer at a time. Queueing on one connection is fairer than its busy timeout.
	writes, reads *sql.DB
	id            ID
	// floor is the least that Next gives: the milliseconds from the first source's adding until this
	// opening. A restore cannot be detected, but the sequence that it lost grew more slowly than that.
	floor Sequence
	// lingering has a place for each ListAmid, where connections are limited.
	lingering chan struct{}
}

// Open opens the PostgreSQL ledger at address or, if that is empty, the SQLite one in dir. It
// creates or migrates the ledger as needed.
func Open(ctx context.Context, dir, address string) (*Ledger, error) {
	if address != "" {
		l, err := openPostgres(ctx, address)
		if err != nil {
			return nil, fmt.Errorf("cannot open the ledger at %s: %w", address, err)
		}
		return l, nil
	}
	l, err := openSQLite(ctx, dir)
	if err != nil {
		return nil, fmt.Errorf("cannot open the ledger in %s: %w", dir, err)
	}
	return l, nil
}

// Exists reports whether Open would find a ledger, as opposed to making one.
func Exists(dir, address string) bool {
	_, err := os.Stat(filepath.Join(dir, FileName))
	return address != "" || !errors.Is(err, fs.ErrNotExist)
}

// MakeDir creates a data folder, private to its user.
func MakeDir(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	if info, err := os.Stat(dir); err != nil || info.Mode().Perm()&0o077 == 0 {
		return err
	}
	return os.Chmod(dir, 0o700)
}

// connectPostgres leaves nothing on a connection from one transaction to the next, since a pooler
// such as PgBouncer may give each its own. So statements are described once, and never named.
func connectPostgres(address string) (*sql.DB, error) {
	settings, err := pgx.ParseConfig(address)
	if err != nil {
		return nil, err
	}
	if settings.DefaultQueryExecMode == pgx.QueryExecModeCacheStatement {
		settings.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	}
	return stdlib.OpenDB(*settings), nil
}

func openPostgres(ctx context.Context, address string) (*Ledger, error) {
	db, err := connectPostgres(address)
	if err != nil {
		return nil, err
	}
	const connections = 16
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	l := &Ledger{reader: reader{db, postgres}, writes: db, reads: db, lingering: make(chan struct{}, connections/2)}
	return ready(ctx, l, func() error { return migrate(ctx, db, postgres) })
}

func openSQLite(ctx context.Context, dir string) (*Ledger, error) {
	path, err := filepath.Abs(filepath.Join(dir, FileName))
	if err != nil {
		return nil, err
	}
	if err := MakeDir(dir); err != nil {
		return nil, err
	}
	// Two commands may start at once on a new folder.
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return nil, err
	}
	defer func() { _ = lock.Close() }()
	if !Exists(dir, "") {
		if err := createSQLite(ctx, path); err != nil {
			return nil, err
		}
	}

	const shared = "_pragma=busy_timeout(60000)&_pragma=journal_mode(wal)&_pragma=cache_size(-16000)"
	writes, err := sql.Open("sqlite", fileURL(path, shared+"&_pragma=synchronous(full)&_pragma=wal_autocheckpoint(1500)&_pragma=journal_size_limit(33554432)&_txlock=immediate"))
	if err != nil {
		return nil, err
	}
	reads, err := sql.Open("sqlite", fileURL(path, shared+"&_pragma=query_only(1)"))
	if err != nil {
		return nil, errors.Join(err, writes.Close())
	}
	writes.SetMaxOpenConns(1)
	// A new connection parses the whole schema.
	reads.SetMaxIdleConns(6)
	return ready(ctx, &Ledger{reader: reader{reads, sqlite}, writes: writes, reads: reads}, func() error { return migrate(ctx, writes, sqlite) })
}

// createSQLite builds the file under another name, so that a crash never leaves half a ledger.
func createSQLite(ctx context.Context, path string) error {
	draft := path + ".new"
	for _, leftover := range []string{draft, draft + "-journal", path + "-wal", path + "-shm"} {
		if err := os.RemoveAll(leftover); err != nil {
			return err
		}
	}
	if err := os.WriteFile(draft, nil, 0o600); err != nil {
		return err
	}
	db, err := sql.Open("sqlite", fileURL(draft, ""))
	if err != nil {
		return err
	}
	// A run rewrites every item, which takes fewer system calls with large pages. Their size must come first.
	if _, err = db.ExecContext(ctx, `PRAGMA page_size = 16384; PRAGMA auto_vacuum = incremental`); err == nil {
		err = migrate(ctx, db, sqlite)
	}
	if err := errors.Join(err, db.Close()); err != nil {
		return err
	}
	return os.Rename(draft, path)
}

func fileURL(path, query string) string {
	return "file:" + (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath() + "?" + query
}

// maxFloor is half of the passes that a decision's ID has room for.
const maxFloor = 1 << 41

func ready(ctx context.Context, l *Ledger, migrate func() error) (*Ledger, error) {
	err := migrate()
	var first time.Time
	if err == nil {
		err = l.row(ctx, `SELECT id, (SELECT MIN(added_at) FROM sources) FROM ledger`).Scan(&l.id, (*moment)(&first))
	}
	if err != nil {
		return nil, errors.Join(err, l.Close())
	}
	if !first.IsZero() {
		// A clock that is wrong by a century must not use up the IDs.
		l.floor = Sequence(min(time.Since(first).Milliseconds(), maxFloor))
	}
	return l, nil
}

// ID returns the ledger's identity.
func (l *Ledger) ID() ID { return l.id }

// Ping reports whether the ledger can be read.
func (l *Ledger) Ping(ctx context.Context) error {
	return l.row(ctx, `SELECT id FROM ledger`).Scan(new(ID))
}

// View calls read with the ledger as it stands at one moment. That ledger cannot be written, and serves one query at a time.
func (l *Ledger) View(ctx context.Context, read func(*Ledger) error) error {
	tx, err := l.reads.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true})
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	return read(&Ledger{reader: reader{tx, l.dialect}, id: l.id})
}

// Close releases the connections.
func (l *Ledger) Close() error { return errors.Join(l.reads.Close(), l.writes.Close()) }

// Next takes the next place in the order of events.
func (l *Ledger) Next(ctx context.Context) (next Sequence, err error) {
	err = l.write(ctx, func(tx *Tx) error {
		next, err = tx.Next(ctx)
		return err
	})
	return next, err
}

// Next takes the next place in the order of events.
func (tx *Tx) Next(ctx context.Context) (next Sequence, err error) {
	err = tx.row(ctx, `UPDATE ledger SET sequence = CASE WHEN sequence < ? THEN ? ELSE sequence + 1 END RETURNING sequence`, tx.floor, tx.floor).Scan(&next)
	return next, err
}
