package demand

import (
	"compress/gzip"
	"io"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/schemas"
)

// The UCI Online Retail set is Daqing Chen's, under CC BY 4.0.
func TestAYearOfInvoiceLines(t *testing.T) {
	file, err := os.Open("../../../shared/data/demand/online-retail.csv.gz")
	if os.IsNotExist(err) {
		t.Skip("the sample data is not here")
	}
	require.NoError(t, err)
	defer func() { _ = file.Close() }()
	unzipped, err := gzip.NewReader(file)
	require.NoError(t, err)
	text, err := io.ReadAll(unzipped)
	require.NoError(t, err)

	s, err := ReadSales(t.Context(), saved(t, string(text)), Options{})
	require.NoError(t, err)
	// Counted apart: the rows with no price, and those of postage, discounts and fees.
	assert.Equal(t, []any{128961 - 1238, 1238}, []any{s.Rows, s.leftOut(NotSold)})
	d, err := Sum([]*History{mustMerge(t, nil, s, later)}, SumOptions{Period: schemas.Weekly})
	require.NoError(t, err)
	assert.Empty(t, d.Problems)
	assert.Len(t, d.Series, 980)
	assert.Equal(t, date("2011-12-05"), d.Period.Add(d.Series[0].First, len(d.Series[0].Values)), "the last week is not whole")
}
