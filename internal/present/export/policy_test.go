package export_test

import (
	"bytes"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/present/export"
	"github.com/replenish/replenish/internal/stockfile"
	"github.com/replenish/replenish/internal/worklist/worklisttest"
)

func TestAWrittenPolicyFileKeepsSuccessorsAndPromotions(t *testing.T) {
	d := worklisttest.New(t)
	read := func(data []byte) []stockfile.PolicyRow {
		file, err := stockfile.ReadPolicy(t.Context(), d.File(data), config.FileFormat{}, config.Memory{})
		require.NoError(t, err)
		return slices.Collect(file.Rows())
	}
	rows := read([]byte("SKU,Min,Purchase unit,MOQ,Successor,Uplift,From,To\nA,5,case of 6,2 cases,,x1.25,2026-11-27,2026-11-30\nA,,,,,-20%,2027-01-01,2027-01-09\nB,,,,A,,,\n"))
	require.Len(t, rows[0].Uplifts, 2)
	var text, book bytes.Buffer
	require.NoError(t, export.Policy(rows).CSV(&text))
	require.NoError(t, export.Policy(rows).XLSX(&book))
	assert.Equal(t, rows, read(text.Bytes()))
	assert.Equal(t, rows, read(book.Bytes()))
}
