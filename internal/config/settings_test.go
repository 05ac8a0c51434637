package config

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/schemas"
)

func TestTodaysFlagsLieOverRememberedOnes(t *testing.T) {
	monday := Flags{
		File: "/monday.csv", AsOf: "2026-10-12T09:00:00Z", AsOfDigest: "abc", ReorderPoint: "10",
		FileFormat: FileFormat{Columns: Columns{"sku": {"Code"}}},
	}
	tuesday := Flags{File: "/tuesday.csv", AsOf: AsOfSaved, FileFormat: FileFormat{Columns: Columns{"note": {""}}}}.Over(monday)
	assert.Equal(t, []any{"/tuesday.csv", AsOfSaved, schemas.Digest(""), schemas.Number("10")}, []any{tuesday.File, tuesday.AsOf, tuesday.AsOfDigest, tuesday.ReorderPoint})
	assert.Equal(t, Columns{"sku": {"Code"}, "note": {""}}, tuesday.Columns)
	assert.Equal(t, []string{"sku"}, tuesday.Memory.Columns)
}

func TestFlagsOverrideTheConfiguration(t *testing.T) {
	c, err := load(t, sample)
	require.NoError(t, err)
	s, err := c.Resolve("erp", Flags{ReorderPoint: "3", MaxAge: schemas.Duration(time.Hour), Model: "large"})
	require.NoError(t, err)
	assert.Equal(t, schemas.Number("3"), s.Policy.ReorderPoint)
	assert.Equal(t, time.Hour, s.Source.MaxAge.Std())
	assert.Equal(t, []string{"large", c.Model.BaseURL, "small"}, []string{s.Model.Name, s.Model.BaseURL, c.Model.Name})

	s, err = c.Resolve("erp", Flags{Model: NoValue})
	require.NoError(t, err)
	assert.Nil(t, s.Model)

	_, err = c.Resolve("erp", Flags{File: "/stock.csv"})
	require.ErrorContains(t, err, "live system")
	_, err = c.Resolve("other", Flags{})
	require.ErrorIs(t, err, ErrUnknownSource)
}

func TestSettingsHoldNoCommand(t *testing.T) {
	c, err := load(t, "sources: {erp: {command: [server, --key, hunter2], list: {tool: t}}}")
	require.NoError(t, err)
	s, err := c.Resolve("erp", Flags{})
	require.NoError(t, err)
	stored, err := json.Marshal(s)
	require.NoError(t, err)
	assert.NotContains(t, string(stored), "hunter2")
}
