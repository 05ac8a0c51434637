package jq_test

import (
	"database/sql"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	_ "modernc.org/sqlite"

	"github.com/replenish/replenish/internal/source/jq"
)

func TestSQLLiterals(t *testing.T) {
	for expression, want := range map[string]string{
		`$sku, "O'BRIEN", "" | sql`:        `["'007'","'O''BRIEN'","''"]`,
		`.long, 7, -1, null | sql`:         `["9.99999999999999999","7","(-1)","NULL"]`,
		`["a", 1], [] | sql`:               `["'a', 1","NULL"]`,
		`"a\\'" | sql | gsub("\\\\"; "/")`: `["REPLACE('a//''', '//', SUBSTRING('//', 1, 1))"]`,
	} {
		got, err := run(t.Context(), expression)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	for _, expression := range []string{`{} | sql`, `[[1]] | sql`, `true | sql`, `"\u0000" | sql`, `nan | sql`} {
		_, err := run(t.Context(), expression)
		assert.ErrorContains(t, err, "sql quotes text", expression)
	}
}

func TestADatabaseReadsBackWhatSQLQuoted(t *testing.T) {
	db, err := sql.Open("sqlite", ":memory:")
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, db.Close()) })
	program, err := jq.Compile(`"SELECT \(sql)"`)
	require.NoError(t, err)
	for _, text := range []string{"O'BRIEN", `A\B`, `\\\`, `\'`, "'; --", "a\nb", "Zürich ?", `"`} {
		query, err := program.Run(t.Context(), jq.Input{Value: text})
		require.NoError(t, err)
		var back string
		require.NoError(t, db.QueryRowContext(t.Context(), query[0].(string)).Scan(&back))
		assert.Equal(t, text, back)
	}
}
