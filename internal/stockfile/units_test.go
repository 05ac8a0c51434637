package stockfile

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/replenish/replenish/schemas"
)

func TestLotsSayWhichUnitTheyAreIn(t *testing.T) {
	for _, c := range []struct{ headers, cells, want string }{
		{"Purchase unit,MOQ,Multiple", "case of 12,5 cases,24", "60 24"},
		{"MOQ,Multiple,Purchase unit,Pack size", "2 Boxes,10 pcs,box,10", "20 10"},
		{"Unit,Purchase unit,MOQ,Multiple", "g,25 kg sack,50 kg,1 sack", "50000 25000"},
		{"Purchase unit,MOQ (cases),Multiple (packs)", "case of 6,3,2", "18 12"},
		{"Purchase unit,MOQ (cases)", "case of 6,7 units", "7 "},
		{"MOQ", "5 cases", `MOQ is 5 cases, which cannot be converted: give the row a Purchase unit`},
		{"Purchase unit,MOQ", "case of 12,2 pallets", "cannot be converted"},
		{"Purchase unit,MOQ", "25 kg sack,2 sacks", "does not say how many"},
	} {
		s := mustRead(t, "SKU,On hand,"+c.headers+"\nA,1,"+c.cells+"\n", Options{}).Snapshot(0)
		requireFits(t, s)
		if s.Problem.Found() {
			assert.Equal(t, schemas.PolicyInvalid, s.Problem.Reason)
			assert.Contains(t, s.Problem.Detail, c.want)
		} else {
			assert.Equal(t, c.want, string(s.MinimumOrder+" "+s.Multiple), c.cells)
		}
	}
}

func TestACostKeepsItsCurrency(t *testing.T) {
	table := mustRead(t, "SKU,On hand,Cost,Currency,Pack size\nA,1,$8.00,,6\nB,1,7 EUR,,6\nC,1,$2,CAD,6\nD,1,3,,6\n", Options{})
	for i, want := range []string{"$", "EUR", "CAD", ""} {
		assert.Equal(t, want, table.Snapshot(i).Currency)
		assert.Empty(t, table.Snapshot(i).PurchaseUnitSize, "with no purchase unit, a pack is what is sold")
	}
}
