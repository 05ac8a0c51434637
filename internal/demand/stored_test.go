package demand

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/schemas"
)

func stored(t testing.TB, name string) []byte {
	data, err := os.ReadFile(filepath.Join("testdata", name))
	require.NoError(t, err)
	return data
}

// The files in testdata are what ledgers hold. Add to them, and never change them.
func TestVersionOneOpens(t *testing.T) {
	h, err := DecodeHistory(stored(t, "history.v1"))
	require.NoError(t, err)
	assert.Equal(t, "A at N from 2025-01-06 by week: 3 2.5 ? 0 ? 14\nB at S from 2025-01-06 by week: 1 ? 0 0", summed(t, SumOptions{ByLocation: true}, h))
	assert.Equal(t, "sales.csv: On line 7, quantity is not a number.", h.series[1].problem())
	assert.EqualValues(t, "742c2a951ddeca31d65b8f8cf47e0908070b878449253bd274fc6bc0a1c333f6", h.Digest())

	o, err := DecodeOrders(stored(t, "orders.v1"))
	require.NoError(t, err)
	assert.Equal(t, []Line{{
		Item: schemas.Item{SKU: "A", Location: "N"}, Ref: "P2", Supplier: "Acme", Ordered: date("2025-01-03"), Due: date("2025-01-21"),
		Quantity: "10", ReceivedQuantity: "2.5", Open: "7.5", Row: 3,
	}}, o.Open)
	assert.Contains(t, o.ForSKU("B").Problem, "line 4")

	r, err := DecodeReceipts(stored(t, "receipts.v1"))
	require.NoError(t, err)
	assert.Equal(t, []Line{{
		Item: schemas.Item{SKU: "A", Location: "N"}, Ref: "P1", Supplier: "Acme", Ordered: date("2025-01-02"), Due: date("2025-01-20"), Received: date("2025-01-22"),
		Quantity: "10", ReceivedQuantity: "8",
	}}, r.lines)
}

func TestWhatCannotBeOpenedSaysWhy(t *testing.T) {
	history := stored(t, "history.v1")
	for _, data := range [][]byte{nil, history[:len(history)-5], stored(t, "orders.v1")} {
		_, err := DecodeHistory(data)
		assert.ErrorContains(t, err, "damaged")
	}
	history[1] = version + 1
	_, err := DecodeHistory(history)
	assert.ErrorContains(t, err, "a later release")
}

// FuzzDecodeHistory holds whatever opens to being usable.
func FuzzDecodeHistory(f *testing.F) {
	h, err := DecodeHistory(stored(f, "history.v1"))
	require.NoError(f, err)
	f.Add([]byte(h.write()))
	f.Fuzz(func(t *testing.T, data []byte) {
		if h, err := DecodeHistory(writer(data).seal(historyKind)); err == nil {
			_, err := Sum([]*History{h}, SumOptions{Period: schemas.Monthly})
			require.NoError(t, err)
		}
	})
}
