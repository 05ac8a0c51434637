package stockfile

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/schemas"
)

func TestPolicies(t *testing.T) {
	policies, err := ReadPolicy(t.Context(), saved(t, `Item code;Warehouse;Min;Max;Vendor;Notes;Discontinued;On hand;Qty
A;;2,5;1.000;Acme;Sale soon;;junk;
A;North;7;;;;x;;
B;North;few;;;;;;
C;;1;;;;;;
C;;2;;;;;;
D;;1;;;;;;
D;;1;;;;;;
;;1;;;;;;
`), config.FileFormat{}, config.Memory{})
	require.NoError(t, err)
	assert.True(t, policies.HasLocations)
	assert.Equal(t, []int{9}, policies.NoSKU)
	assert.Len(t, slices.Collect(policies.Rows()), 5)
	at := func(sku schemas.SKU, location string) PolicyRow {
		row, _ := policies.For(schemas.Item{SKU: sku, Location: location})
		return row
	}
	assert.Equal(t, PolicyRow{
		Item: schemas.Item{SKU: "A"}, Levels: schemas.Levels{ReorderPoint: "2.5", OrderUpTo: "1000"}, Supplier: "Acme", Note: "Sale soon", Line: 2,
	}, at("A", "South"))
	assert.Equal(t, PolicyRow{Item: schemas.Item{SKU: "A", Location: "North"}, Levels: schemas.Levels{ReorderPoint: "7"}, Discontinued: true, Line: 3}, at("A", "North"))
	assert.Equal(t, `stock.csv: On line 4, Min is "few", which is not a number.`, at("B", "North").Problem)
	assert.Contains(t, at("C", "").Problem, "lines 5 and 6")
	assert.Empty(t, at("D", "").Problem)
	_, found := policies.For(schemas.Item{SKU: "B", Location: "South"})
	assert.False(t, found)
}

func TestAPolicyFileKeepsItsOwnDecimalMark(t *testing.T) {
	for text, want := range map[string]schemas.Number{
		"sku,min\nA,1.250\nB,2.5\n": "1.25", "sku,min\nA,2.5\n": "2.5", "sku;min\nA;1.250\n": "1250",
	} {
		policies, err := ReadPolicy(t.Context(), saved(t, text), config.FileFormat{Decimal: ","}, config.Memory{})
		require.NoError(t, err)
		row, _ := policies.For(schemas.Item{SKU: "A"})
		assert.Equal(t, want, row.ReorderPoint, text)
		assert.Len(t, policies.Columns, 2)
	}
}

func TestExportsAsPolicies(t *testing.T) {
	for text, want := range map[string]PolicyRow{
		odooRules: {Item: schemas.Item{SKU: "D-1", Location: "WH/Stock"}, Levels: schemas.Levels{ReorderPoint: "5", OrderUpTo: "20", Multiple: "4"}, Line: 2},
		"Token,SKU,Current Quantity Van,Stock Alert Count Van\na,S-1,1,5\n": {Item: schemas.Item{SKU: "S-1", Location: "Van"}, Levels: schemas.Levels{ReorderPoint: "5"}, Line: 2},
	} {
		policies, err := ReadPolicy(t.Context(), saved(t, text), config.FileFormat{}, config.Memory{})
		require.NoError(t, err)
		assert.Equal(t, want, slices.Collect(policies.Rows())[0])
	}
}

func TestPolicyErrorsNameThePolicyFlag(t *testing.T) {
	// The supplier alone would make a policy file, but the levels would then be lost without a word.
	for _, text := range []string{"SKU,Threshold\nA,1\n", "SKU,Threshold,Supplier\nA,1,Acme\n"} {
		_, err := ReadPolicy(t.Context(), saved(t, text), config.FileFormat{}, config.Memory{})
		assert.ErrorContains(t, err, "--policy-column reorder_point=Threshold")
	}
	for _, columns := range []config.Columns{{"reorder_point": {"Threshold"}}, {"reorder_point": {""}}} {
		_, err := ReadPolicy(t.Context(), saved(t, "SKU,Threshold,Supplier\nA,1,Acme\n"), config.FileFormat{Columns: columns}, config.Memory{})
		assert.NoError(t, err)
	}
	_, err := ReadPolicy(t.Context(), saved(t, "SKU,Supplier,Phone\nA,Acme,1\n"), config.FileFormat{}, config.Memory{})
	assert.NoError(t, err)
}

func TestNearMisses(t *testing.T) {
	policies, err := ReadPolicy(t.Context(), saved(t, "SKU,Location,Min\nab-1,,1\n77,,1\nÄ 5,,1\n'008,,1\nP-07,,1\nC,,1\nC,north,1\nD,1,1\n9,,1\nW1.05,,1\n"), config.FileFormat{}, config.Memory{})
	require.NoError(t, err)
	stocked := mustRead(t, "SKU,Location,Qty\n9,North,1\n", Options{})
	for item, line := range map[schemas.Item]int{
		{SKU: "AB-1"}: 2, {SKU: "0077", Location: "North"}: 3, {SKU: "ä\u00a05"}: 4, {SKU: "ä5"}: 4, {SKU: "008"}: 5, {SKU: "P-7"}: 6,
		{SKU: "C", Location: "North"}: 8, {SKU: "D", Location: "0001"}: 9,
		{SKU: "ab-1"}: 0, {SKU: "C", Location: "north"}: 0, {SKU: "C", Location: "South"}: 0, {SKU: "770"}: 0, {SKU: "707"}: 0, {SKU: "W1.5"}: 0,
		{SKU: "AB1"}: 0, {SKU: "D", Location: "2"}: 0, {SKU: "09"}: 0,
	} {
		row, missed := policies.NearMiss(item, stocked)
		assert.Equal(t, []any{line != 0, line}, []any{missed, row.Line}, item)
	}
}

func TestAPolicyFileIsAskedOnlyAboutWhatItCanChange(t *testing.T) {
	policies, err := ReadPolicy(t.Context(), saved(t, "SKU,Min,Status,Qty on supplier order\nA,1,Obsolete,5\n"), config.FileFormat{}, config.Memory{})
	require.NoError(t, err)
	assert.True(t, slices.Collect(policies.Rows())[0].Discontinued)
	_, err = ReadPolicy(t.Context(), saved(t, "SKU,Min,Order in multiples of\nA,1,6\n"), config.FileFormat{}, config.Memory{})
	assert.ErrorContains(t, err, "--policy-column multiple='Order in multiples of'")
}
