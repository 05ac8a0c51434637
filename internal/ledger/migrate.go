package ledger

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
)

//go:embed migrations/*.sql
var migrationFiles embed.FS

// ErrNewerSchema means that a later release has migrated the ledger.
var ErrNewerSchema = errors.New("a newer replenish has written this ledger")

// migrate brings the schema and the copied columns up to date. PostgreSQL holds an advisory lock
// meanwhile; for SQLite the caller holds a file lock.
func migrate(ctx context.Context, db *sql.DB, d *dialect) error {
	migrations, err := migrationsFor(d)
	if err != nil {
		return err
	}
	if d == postgres {
		unlock, err := advisoryLock(ctx, db)
		if err != nil {
			return err
		}
		defer unlock()
	}
	provider, err := goose.NewProvider(d.goose, db, nil, goose.WithGoMigrations(migrations...), goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	stored, err := provider.GetDBVersion(ctx)
	if err != nil {
		return err
	}
	if known := int64(len(migrations)); stored > known {
		return fmt.Errorf("%w (format %d; this program knows %d); upgrade replenish", ErrNewerSchema, stored, known)
	}
	if _, err := provider.Up(ctx); err != nil {
		return err
	}
	return (&Ledger{reader: reader{db, d}, writes: db}).derive(ctx)
}

const (
	lockPatience = 5 * time.Minute
	poolPatience = 30 * time.Second
)

// advisoryLock covers the version check and the version table's creation too, which goose's own
// option does not. It belongs to a transaction: behind a pooler, a session's lock would stay on a
// connection that is no longer ours. Those who wait hold no connection, so they cannot starve the holder.
func advisoryLock(ctx context.Context, db *sql.DB) (unlock func(), err error) {
	for deadline := time.Now().Add(lockPatience); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		tx, err := db.BeginTx(ctx, nil)
		if err != nil {
			return nil, err
		}
		var held bool
		err = tx.QueryRowContext(ctx, `SELECT pg_try_advisory_xact_lock($1)`, lock.DefaultLockID).Scan(&held)
		if held {
			// The transaction idles for as long as the migrations take.
			_, err = tx.ExecContext(ctx, `SET LOCAL idle_in_transaction_session_timeout = 0`)
			if err = cmp.Or(err, secondConnection(ctx, db)); err == nil {
				return func() { _ = tx.Rollback() }, nil
			}
		}
		if _ = tx.Rollback(); err != nil {
			return nil, err
		}
	}
	return nil, errors.New("another process has been migrating it for five minutes; try again when that has ended. If none is, a pooler has kept an older release's lock: have it reconnect")
}

// secondConnection fails where a pool of one would have us wait for ever.
func secondConnection(ctx context.Context, db *sql.DB) error {
	limited, cancel := context.WithTimeout(ctx, poolPatience)
	defer cancel()
	err := db.PingContext(limited)
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("no second connection could be had (%w); behind a pooler, allow a pool of at least 4", err)
	}
	return err
}

func migrationsFor(d *dialect) ([]*goose.Migration, error) {
	entries, err := migrationFiles.ReadDir("migrations")
	if err != nil {
		return nil, err
	}
	var migrations []*goose.Migration
	for i, entry := range entries {
		text, err := migrationFiles.ReadFile("migrations/" + entry.Name())
		if err != nil {
			return nil, err
		}
		script := strings.NewReplacer("KEY64", d.key, "BYTES", d.bytes).Replace(string(text))
		migrations = append(migrations, goose.NewGoMigration(int64(i+1), &goose.GoFunc{RunTx: func(ctx context.Context, tx *sql.Tx) error {
			if _, err := tx.ExecContext(ctx, script); err != nil || i > 0 {
				return err
			}
			_, err := tx.ExecContext(ctx, d.bind(`INSERT INTO ledger (id, sequence) VALUES (?, 0)`), strings.ToLower(rand.Text()))
			return err
		}}, nil))
	}
	return migrations, nil
}
