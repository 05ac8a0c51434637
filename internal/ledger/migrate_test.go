package ledger

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pressly/goose/v3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/schemas"
)

// restore puts a SQLite ledger of the first format in a place. PostgreSQL gets it row by row.
func (p place) restore(t *testing.T, path string) {
	stored, err := os.ReadFile(path)
	require.NoError(t, err)
	dir := p.dir
	if p.address != "" {
		dir = t.TempDir()
	}
	require.NoError(t, MakeDir(dir))
	require.NoError(t, os.WriteFile(filepath.Join(dir, FileName), stored, 0o600))
	if p.address == "" {
		return
	}

	from, err := sql.Open("sqlite", filepath.Join(dir, FileName))
	require.NoError(t, err)
	to, err := connectPostgres(p.address)
	require.NoError(t, err)
	t.Cleanup(func() { _, _ = from.Close(), to.Close() })
	migrations, err := migrationsFor(postgres)
	require.NoError(t, err)
	provider, err := goose.NewProvider(postgres.goose, to, nil, goose.WithGoMigrations(migrations[0]), goose.WithDisableGlobalRegistry(true))
	require.NoError(t, err)
	_, err = provider.Up(t.Context())
	require.NoError(t, err)
	_, err = to.Exec(`DELETE FROM ledger`)
	require.NoError(t, err)
	for _, table := range strings.Fields("ledger sources runs passes parts records decisions items marks") {
		rows, err := from.Query(`SELECT * FROM ` + table)
		require.NoError(t, err)
		columns, err := rows.ColumnTypes()
		require.NoError(t, err)
		for rows.Next() {
			values, targets := make([]any, len(columns)), make([]any, len(columns))
			for i, column := range columns {
				if targets[i] = &values[i]; column.DatabaseTypeName() == "BOOLEAN" {
					values[i] = new(bool)
					targets[i] = values[i]
				}
			}
			require.NoError(t, rows.Scan(targets...))
			_, err := to.Exec(postgres.bind(`INSERT INTO `+table+` VALUES `+tuples(1, len(values))), values...)
			require.NoError(t, err)
		}
		require.NoError(t, rows.Close())
	}
}

func releasedTakes(t *testing.T, p place) {
	p.restore(t, "../../tests/replay/testdata/takes-1/"+FileName)
	f := fixture{Ledger: p.open(t), T: t, ctx: t.Context()}
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	got, rows := map[schemas.SKU]string{}, map[schemas.SKU]Row{}
	for _, row := range must(Collect(f.List(f.ctx, Filter{Now: now})))(f) {
		got[row.SKU], rows[row.SKU] = "order "+string(row.Left(now)), row
		for _, take := range slices.Concat(row.Takes, row.Closed) {
			got[row.SKU] += fmt.Sprintf("; %s %s %s %s", take.Quantity, take.Ref, take.Who, take.ClosedWhy)
		}
	}
	assert.Equal(t, map[schemas.SKU]string{
		"TAKEN": "order ; 28 PO-1 planner ", "REMAINDER": "order 25; 3  planner ", "MERGED": "order 21; 7 PO-7 buyer ",
		"OVERDUE": "order ; 28 PO-3 planner ", "CORRECTED": "order ; 24 PO-4 planner ", "HELD": "order ; 23 PO-6 planner ",
		"CLOSED":    "order 27; 28 PO-5 planner the quantity on order rose to 1",
		"CANCELLED": "order 28; 28  planner cancelled by planner: declined",
		"SNOOZED":   "order 28", "WOKEN": "order 28", "PLAIN": "order 28", "PARKED": "order ", "OWED": "order ",
	}, got)

	picked := func(filter Filter) (skus []schemas.SKU) {
		filter.Now = now
		for _, row := range must(Collect(f.List(f.ctx, filter)))(f) {
			skus = append(skus, row.SKU)
		}
		return skus
	}
	assert.ElementsMatch(t, []schemas.SKU{"CANCELLED", "MERGED", "PLAIN", "REMAINDER", "WOKEN", "CLOSED"}, picked(Filter{Open: true}))
	assert.Equal(t, []schemas.SKU{"OVERDUE", "OWED"}, picked(Filter{Chase: true}))
	assert.Equal(t, []schemas.SKU{"SNOOZED"}, picked(Filter{Snoozed: true}))
	assert.Equal(t, []schemas.SKU{"PLAIN"}, picked(Filter{Search: "MÜLLER äpfel"}))

	var offered []schemas.SKU
	for _, change := range must(f.Changes(f.ctx, "", 100, now))(f).Changes {
		require.NotEqual(t, schemas.ChangeTaken, change.Type)
		if item, err := f.Recommended(f.ctx, change.Recommendation); err == nil && change.ToOrder == item.Left(now) {
			offered = append(offered, item.SKU)
		}
	}
	assert.ElementsMatch(t, picked(Filter{Open: true}), offered, "what was open has an ID")

	held := rows["HELD"].Last
	assert.Equal(t, []schemas.Number{"3", "4", "0", ""}, []schemas.Number{held.OnHand, held.OnOrder, held.Committed, held.Position}, "from before two holds")
	assert.Len(t, must(f.Marks(f.ctx, rows["MERGED"].ID))(f), 3, "what was replaced stays in the history")
}
