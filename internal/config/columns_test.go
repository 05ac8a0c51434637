package config

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestColumnsTakeOneHeaderOrAList(t *testing.T) {
	want := Columns{"sku": {"007"}, "on_order": {"PO", "Transit"}, "location": {""}}
	c, err := load(t, `sources: {shop: {file: stock.csv, columns: {sku: 007, on_order: [PO, Transit], location: ""}}}`)
	require.NoError(t, err)
	assert.Equal(t, want, c.Sources["shop"].Columns)

	var stored Settings
	require.NoError(t, json.Unmarshal([]byte(`{"flags": {"columns": {"sku": "007", "on_order": ["PO", "Transit"], "location": ""}}}`), &stored))
	assert.Equal(t, want, stored.Flags.Columns)
}

func TestTheLastWordOnAHeaderStands(t *testing.T) {
	earlier := Columns{"on_order": {"PO", "Transit"}, "committed": {"Held"}, "ignore": {"Owed", "Old"}, "location": {""}, "discontinued": {"Stage=D"}}
	today := Columns{"committed": {"owed"}, "ignore": {"Transit", "Stage"}, "note": {""}}
	assert.Equal(t, Columns{
		"on_order": {"PO"}, "committed": {"owed"}, "ignore": {"Old", "Transit", "Stage"}, "location": {""}, "note": {""},
	}, today.Over(earlier))
}
