package verify_test

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/app"
	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/ledger/verify"
	"github.com/replenish/replenish/schemas"
)

// decided returns a ledger with three decisions, and its database for tampering with.
func decided(t *testing.T) (*ledger.Ledger, *sql.DB) {
	t.Helper()
	ctx, dir := t.Context(), t.TempDir()
	file, saved := filepath.Join(dir, "stock.csv"), time.Now().Add(-time.Minute)
	require.NoError(t, os.WriteFile(file, []byte("sku,stock_units,reorder_point\nA,4,10\nB,40,10\nC,,10\n"), 0o600))
	require.NoError(t, os.Chtimes(file, saved, saved))
	levels := filepath.Join(dir, "levels.csv")
	require.NoError(t, os.WriteFile(levels, []byte("sku,max\nB,70\n"), 0o600))
	require.NoError(t, os.Chtimes(levels, saved, saved))
	l, err := ledger.Open(ctx, dir, "")
	require.NoError(t, err)
	db, err := sql.Open("sqlite", filepath.Join(dir, ledger.FileName))
	require.NoError(t, err)
	a := app.Assemble(config.Empty(), l, time.Now)
	p := a.Stages
	t.Cleanup(func() { _, _, _ = a.Sources.Close(), db.Close(), l.Close() })

	settings, err := config.Empty().Resolve("shop", config.Flags{File: file, PolicyFile: levels, AsOf: config.AsOfSaved})
	require.NoError(t, err)
	require.NoError(t, l.SaveSettings(ctx, settings))
	fetched, err := p.FetchSnapshot(ctx, "key", schemas.Batch{Source: "shop", Occasion: schemas.BySignal, Items: []schemas.Item{{SKU: "A"}, {SKU: "B"}, {SKU: "C"}}})
	require.NoError(t, err)
	_, generateErr := p.GenerateRecommendation(ctx, fetched.Pass)
	_, validateErr := p.ValidateRecommendation(ctx, fetched.Pass)
	_, resolveErr := p.ResolveEvidence(ctx, fetched.Pass)
	_, decideErr := p.Decide(ctx, fetched.Pass, "holder")
	require.NoError(t, errors.Join(generateErr, validateErr, resolveErr, decideErr))
	return l, db
}

const replies = "parts WHERE name = 'evidence'"

// rewrite changes text inside a table's one compressed body, leaving its checksum good.
func rewrite(table string, pairs ...string) func(*testing.T, *sql.DB) {
	return func(t *testing.T, db *sql.DB) {
		var stored []byte
		require.NoError(t, db.QueryRow("SELECT body FROM "+table).Scan(&stored))
		body, err := zstd.DecodeTo(nil, stored)
		require.NoError(t, err)
		for i := 0; i < len(pairs); i += 2 {
			require.Contains(t, string(body), pairs[i])
			body = bytes.ReplaceAll(body, []byte(pairs[i]), []byte(pairs[i+1]))
		}
		name, _, _ := strings.Cut(table, " ")
		_, err = db.Exec("UPDATE "+name+" SET body = ? WHERE body = ?", zstd.EncodeTo(nil, body), stored)
		require.NoError(t, err)
	}
}

func run(statement string) func(*testing.T, *sql.DB) {
	return func(t *testing.T, db *sql.DB) {
		_, err := db.Exec(statement)
		require.NoError(t, err)
	}
}

func TestVerifyCatchesEachKindOfChange(t *testing.T) {
	for name, c := range map[string]struct {
		tamper func(*testing.T, *sql.DB)
		want   string
	}{
		"nothing":                    {run("SELECT 1"), ""},
		"the verdict":                {rewrite("records", `"quantity":6,"evidence_id"`, `"quantity":60,"evidence_id"`), "stored as accept_for_preparation of 60"},
		"the recommendation":         {rewrite("records", `"quantity":6,`, `"quantity":7,`), "not what the retained reply says"},
		"the snapshot":               {rewrite("records", `"stock_units":40`, `"stock_units":41`), "its snapshot is not what the retained reply says"},
		"the time":                   {rewrite("records", `"max_age":"30m"`, `"max_age":"1s"`), "its levels are not what is retained"},
		"a level in the stock":       {rewrite("records", `"policy":{"reorder_point":10`, `"policy":{"reorder_point":9`), "its levels are not what is retained of the stock row"},
		"a level in the policy file": {rewrite("records", `"order_up_to":70`, `"order_up_to":80`), "not what is retained of the stock row, then levels.csv line 2"},
		"the policy file":            {rewrite("evidence", "B,70", "B,80"), "the retained levels.csv has changed"},
		"the policy file, gone":      {run("DELETE FROM evidence"), "its levels cannot be derived again"},
		"the time, with no levels retained": {func(t *testing.T, db *sql.DB) {
			run("DELETE FROM parts WHERE name = 'levels'")(t, db)
			rewrite("records", `"max_age":"30m"`, `"max_age":"1s"`)(t, db)
		}, "recomputes as hold (evidence_stale)"},
		"a check":             {rewrite("records", `"failed"`, `"established"`), "its check quantity_known"},
		"the retained bytes":  {rewrite(replies, `"stock_units":40`, `"stock_units":41`), "has changed"},
		"the evidence, gone":  {run("DELETE FROM parts"), "not retained"},
		"the evidence, torn":  {run("UPDATE parts SET body = substr(body, 1, 100)"), "damaged"},
		"the records, gone":   {run("DELETE FROM records"), "missing or damaged"},
		"the records, torn":   {run("UPDATE records SET body = substr(body, 1, 100)"), "missing or damaged"},
		"the history":         {run("UPDATE decisions SET quantity = '60' WHERE quantity = '6'"), "history disagrees"},
		"the list's quantity": {run("UPDATE items SET quantity = '60' WHERE sku = 'A'"), "current row disagrees"},
		"the list's tier":     {run("UPDATE items SET tier = 2 WHERE sku = 'A'"), "current row disagrees"},
		"the list's decision": {run("UPDATE items SET decision = 99999999 WHERE sku = 'A'"), "missing or damaged"},
	} {
		t.Run(name, func(t *testing.T) {
			l, db := decided(t)
			c.tamper(t, db)
			var found []verify.Difference
			checked, err := verify.Verify(t.Context(), l, func(d verify.Difference) { found = append(found, d) })
			require.NoError(t, err)
			if c.want == "" {
				assert.Equal(t, 3, checked)
				assert.Empty(t, found)
			} else {
				assert.Contains(t, fmt.Sprint(found), c.want)
			}
		})
	}
}

func TestSinceLeavesOutEarlierDecisions(t *testing.T) {
	l, db := decided(t)
	run("DELETE FROM records")(t, db)
	for since, damaged := range map[time.Duration]bool{-time.Hour: true, time.Hour: false} {
		found := false
		_, err := verify.Since(t.Context(), l, time.Now().Add(since), func(verify.Difference) { found = true })
		require.NoError(t, err)
		assert.Equal(t, damaged, found)
	}
}
