package ledger

import (
	"context"
	"crypto/rand"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"strings"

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

// advisoryLock covers the version check and the version table's creation too, which goose's own
// option does not.
func advisoryLock(ctx context.Context, db *sql.DB) (unlock func(), err error) {
	locker, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(1, 300))
	if err != nil {
		return nil, err
	}
	conn, err := db.Conn(ctx)
	if err != nil {
		return nil, err
	}
	if err := locker.SessionLock(ctx, conn); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return func() {
		_ = locker.SessionUnlock(context.WithoutCancel(ctx), conn)
		_ = conn.Close()
	}, nil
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
