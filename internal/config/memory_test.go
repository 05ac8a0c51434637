package config

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/schemas"
)

func TestAnEncodingIsKeptForItsOwnFiles(t *testing.T) {
	latin := FileFormat{Encoding: "windows-1252"}
	monday := Flags{File: "/a.csv", PolicyFile: "/p.csv", FileFormat: latin}.Over(Flags{})
	plain := Flags{File: "/a.csv", PolicyFile: "/p.csv"}.Over(Flags{})
	for name, c := range map[string]struct {
		flags         Flags
		stock, policy string
	}{
		"given":                {monday, "windows-1252", "windows-1252"},
		"the same files":       {Flags{}.Over(monday), "windows-1252", "windows-1252"},
		"another export":       {Flags{File: "/b.csv"}.Over(monday), "", "windows-1252"},
		"and the day after":    {Flags{}.Over(Flags{File: "/b.csv"}.Over(monday)), "", "windows-1252"},
		"another policy file":  {Flags{PolicyFile: "/q.csv"}.Over(monday), "windows-1252", "utf-8"},
		"given for the export": {Flags{File: "/b.csv", FileFormat: latin}.Over(plain), "windows-1252", "utf-8"},
		"given for both":       {Flags{PolicyFile: "/p.csv", FileFormat: latin}.Over(plain), "windows-1252", "windows-1252"},
	} {
		s, err := Empty().Resolve("shop", c.flags)
		require.NoError(t, err)
		assert.Equal(t, []string{c.stock, c.policy}, []string{s.Source.Encoding, s.PolicyFormat().Encoding}, name)
	}
}

func TestADecimalMarkIsKeptForItsOwnShapes(t *testing.T) {
	untied := Flags{File: "/a.csv", PolicyFile: "/p.csv", FileFormat: FileFormat{Decimal: ","}}
	monday := untied.Tie("a", "p")
	tuesday := Flags{File: "/b.csv"}.Over(monday).Tie("b", "p")
	assert.Equal(t, []any{",", []schemas.Digest{"a", "p"}}, []any{tuesday.Decimal, tuesday.Memory.DecimalFor})

	wednesday := Flags{File: "/c.csv", FileFormat: FileFormat{Decimal: "."}}.Over(tuesday).Tie("c", "p")
	assert.Equal(t, []any{".", []schemas.Digest{"c", "p"}, ","}, []any{wednesday.Decimal, wednesday.Memory.DecimalFor, wednesday.PolicyDecimal})

	// Stored settings may have a mark and no shape.
	assert.Equal(t, ",", Flags{}.Over(untied).Decimal)
	assert.Empty(t, Flags{File: "/b.csv"}.Over(untied).Decimal)
}

func TestAConfiguredSourceKeepsItsAnswersUntilTheFileHasItsOwn(t *testing.T) {
	remembered := Flags{ReorderPoint: "5", FileFormat: FileFormat{Columns: Columns{"on_order": {"PO"}, "committed": {"Owed"}, "position": {"Net"}, "ignore": {"Old"}}}}
	configured := Source{FileFormat: FileFormat{Columns: Columns{"committed": {"Held"}, "ignore": {"Net"}}}}
	flags := Flags{}.WithAnswers(remembered, configured, Policy{})
	assert.Equal(t, Columns{"on_order": {"PO"}, "ignore": {"Old"}}, flags.Columns)
	assert.Empty(t, flags.ReorderPoint)
}
