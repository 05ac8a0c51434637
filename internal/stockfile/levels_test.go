package stockfile

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/schemas"
)

func TestPolicyFieldsAsPeopleWriteThem(t *testing.T) {
	for _, c := range []struct{ header, field, cells, want string }{
		{"Lead time", "lead_time_days", "2 weeks|10 days|14d|1 Wk.|1.5w|1 month|0 days|7", "14|10|14|7|10.5|30|0|7"},
		{"Review period", "review_days", "2 weeks|3", "14|3"},
		{"Service level", "service_level", "0.95|95|95%|97.5 %|0,9|1.65|n/a", "0.95|0.95|0.95|0.975|0.9|1.65|"},
		{"Cost", "unit_cost", "$8.00|$1,250|USD 3|US$ 4.5|£2|-3|n/a|see quote|#REF!|12 EUR", "8|1250|3|4.5|2|||||12"},
		{"Unit cost", "unit_cost", "8,50 €|1.250 €|12 kr", "8.5|1250|12"},
		{"Cost", "unit_cost", "1.250", ""},
		{"Category", "category", "Tea > Green|7|" + strings.Repeat("x", 300), "Tea > Green|7|" + strings.Repeat("x", 199) + "…"},
		{"Levels", "levels", "3|top shelf|n/a", "||"},
		{"Levels", "levels", "Forecast|typed|-", "forecast|typed|"},
		{"Unmet", "unmet", "Back order|lost", "backorder|lost"},
	} {
		text := "SKU\tOn hand\t" + c.header + "\n"
		for i, cell := range strings.Split(c.cells, "|") {
			text += string(rune('A'+i)) + "\t1\t" + cell + "\n"
		}
		table := mustRead(t, text, Options{})
		var got []string
		for i := range table.Len() {
			s := table.Snapshot(i)
			requireFits(t, s)
			assert.Empty(t, s.Problem.Detail+s.ForecastProblem, c.cells)
			got = append(got, *schemas.FieldNamed(c.field).In(&s.Levels))
		}
		assert.Equal(t, c.want, strings.Join(got, "|"))
	}
}

func TestAnExportsOwnUseOfAHeaderHoldsNoItemWithTypedLevels(t *testing.T) {
	plain := mustRead(t, "SKU;Location;On hand;Min\nA;N;2.5;9\nA;S;1.250;9\n", Options{Total: true}).Snapshot(0)
	s := mustRead(t, `SKU;Location;On hand;Min;Category;Cost;Cost;Levels
A;N;2.5;9;Tea;8,50;1;3
A;S;1.250;9;Sale;9,10;2;4
`, Options{Total: true}).Snapshot(0)
	assert.Equal(t, plain.Values(), s.Values())
	assert.Equal(t, schemas.Levels{ReorderPoint: "9", Category: "Tea", UnitCost: "8.5"}, s.Levels)

	for cell, problem := range map[string]string{"Gold": `Service level is "Gold", which is not a chance`, "100%": "service_level is 1, not a chance"} {
		s = mustRead(t, "SKU,On hand,Min,Service level\nA,1,9,"+cell+"\n", Options{}).Snapshot(0)
		assert.False(t, s.Problem.Found())
		assert.NoError(t, policy.Validate(s.Levels))
		assert.ErrorContains(t, policy.Validate(policy.Override(s.Levels, schemas.Levels{Basis: schemas.ForecastLevels})), problem)
	}
}

func TestASlipInAColumnThatIsOursHoldsItsItem(t *testing.T) {
	table := mustRead(t, "SKU,On hand,levels,Lead time\nA,1,forecast,\nB,1,forcast,\nC,1,,10 working days\nD,1,,2-3 weeks\n", Options{})
	assert.Equal(t, []string{"A=1", "B=1 !policy_invalid", "C=1 !policy_invalid", "D=1 !policy_invalid"}, brief(t, table))
	assert.Contains(t, table.Snapshot(3).Problem.Detail, "10 days or 2 weeks")
}

func TestExportsGiveTheirCategoryAndCost(t *testing.T) {
	for _, text := range []string{
		"Handle,Title,Type,Product Category,Variant SKU,Variant Inventory Qty,Cost per item,Variant Price\nh,T,,Tea,A,1,2,9\nh,,,,B,1,8,9",
		"ID,Type,SKU,Stock,Categories,Parent,Cost of goods\n1,variable,A,,Tea,,8\n2,variation,B,1,,id:1,",
		"Internal Reference,Quantity On Hand,Sales Price,Cost,Product Category\nB,1,9,8,Tea",
		"Item,Item Group,Warehouse,Balance Qty,Valuation Rate\nB,Tea,W,1,8",
		"sku,product_category,supply_price,retail_price,inventory_Main\nB,Tea,8,9,1",
		"Token,SKU,Categories,Reporting Category,Default Unit Cost,Current Quantity Main\nt,B,\"Sale, Tea\",Tea,8,1",
		"SKU,Item Type,Stock On Hand,Category Name,Selling Price,Purchase Price\nB,Inventory,1,Tea,USD 9.00,USD 8.00",
		"Custom SKU,Qty.,Price,Default Cost,Category\nB,1,$9.00,$8.00,Tea",
	} {
		table := mustRead(t, text, Options{})
		s := table.Snapshot(table.Len() - 1)
		assert.Equal(t, "B Tea 8", string(s.SKU)+" "+s.Category+" "+string(s.UnitCost), table.Layout)
	}
}

func TestAPriceListIsThePolicyOnlyIfNoOtherSheetIs(t *testing.T) {
	book := excelize.NewFile()
	levels := func() schemas.Levels {
		policies, err := ReadPolicy(t.Context(), saved(t, bytesOf(t, book)), config.FileFormat{}, config.Memory{})
		require.NoError(t, err)
		row, _ := policies.For(schemas.Item{SKU: "A"})
		assert.Empty(t, row.Problem)
		return row.Levels
	}
	fill(t, book, "Prices", []any{"SKU", "Cost", "Service level"}, []any{"A", 8, 95}, []any{"A", 9, 0.95})
	assert.Equal(t, schemas.Levels{UnitCost: "8", ServiceLevel: "0.95"}, levels())
	fill(t, book, "Levels", []any{"SKU", "Min"}, []any{"A", 4})
	assert.Equal(t, schemas.Levels{ReorderPoint: "4"}, levels())
}
