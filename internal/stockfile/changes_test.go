package stockfile

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/table"
	"github.com/replenish/replenish/schemas"
)

func policiesIn(t *testing.T, text string) *Policies {
	p, err := ParsePolicies(t.Context(), table.Contents{File: table.File{Path: "levels.csv"}, Data: text}, config.FileFormat{}, config.Memory{})
	require.NoError(t, err)
	return p
}

func TestUpliftsAsPeopleWriteThem(t *testing.T) {
	for cells, want := range map[string]string{
		"+50%;2026-11-27;2026-11-30":                            "[{2026-11-27 2026-11-30 0.5}]",
		"x2,5;27.11.2026;27.11.2026":                            "[{2026-11-27 2026-11-27 1.5}]",
		"-20 %;27 Nov 2026;1 Dec 2026":                          "[{2026-11-27 2026-12-01 -0.2}]",
		"1.5;2026-11-27;2026-11-30":                             "write half as much again as 50% or x1.5",
		"50%;2026-11-27;":                                       "needs its first and last day",
		"50%;2026-11-27;2026-11-26":                             "before it begins",
		"-150%;2026-11-27;2026-11-28":                           "not from -100%",
		"5%;2026-11-27;2026-11-28\nA;;9%;2026-01-01;2026-01-02": "[{2026-01-01 2026-01-02 0.09} {2026-11-27 2026-11-28 0.05}]",
		"5%;2026-11-27;2026-11-28\nA;;9%;2026-11-28;2026-12-02": "On line 3, the uplift has days in common",
	} {
		row, ok := policiesIn(t, "SKU;Min;Uplift;From;To\nA;10;"+cells+"\n").For(schemas.Item{SKU: "A"})
		require.True(t, ok)
		assert.Contains(t, fmt.Sprint(row.Uplifts)+row.Problem, want)
		assert.EqualValues(t, "10", row.ReorderPoint)
	}
}

func TestALocationsOwnChangesLeaveItsLevelsToTheSKU(t *testing.T) {
	p := policiesIn(t, "SKU,Location,Min,Successor,Uplift %,Promo start,Promo end\nA,,10,,20,2026-01-01,2026-01-02\nA,North,,B,,,\nA,South,5,,,,\nB,,,C,,,\n")
	north, _ := p.For(schemas.Item{SKU: "A", Location: "North"})
	south, _ := p.For(schemas.Item{SKU: "A", Location: "South"})
	assert.Equal(t, "10 B 0.2, 5  0.2", fmt.Sprintf("%s %s %s, %s %s %s", north.ReorderPoint, north.Successor, north.Uplifts[0].Share, south.ReorderPoint, south.Successor, south.Uplifts[0].Share))
	assert.Equal(t, "[B at North A at North]", fmt.Sprint(p.Predecessors(schemas.Item{SKU: "C", Location: "North"})))
	assert.Equal(t, "[B at South]", fmt.Sprint(p.Predecessors(schemas.Item{SKU: "C", Location: "South"})))
	assert.Empty(t, p.Predecessors(schemas.Item{SKU: "B", Location: "North"}), "only the last of a chain counts them")
}
