package stockfile

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/table"
)

func suppliersIn(t *testing.T, text string) (*Suppliers, error) {
	return parseSuppliers(t.Context(), table.Contents{File: table.File{Path: "terms.csv"}, Data: text}, config.FileFormat{})
}

func TestSuppliersTermsAsPeopleWriteThem(t *testing.T) {
	for cells, want := range map[string]string{
		"500;2 weeks;Mon, Thu;eur":           "500 EUR|14|Mon Thu|",
		"€1.250,50;10;Tuesdays and Fridays;": "1250.5 EUR|10|Tue Fri|",
		"$300;;Mon-Fri;CAD":                  "300 CAD||Mon Tue Wed Thu Fri|",
		"0;0;Mon-Wed-Fri;":                   " |0|Mon Wed Fri|",
		"n/a;-;Sat to Mon;£":                 " GBP||Mon Sat Sun|",
		";3d;daily;":                         " |3|Mon Tue Wed Thu Fri Sat Sun|",
		";;every 2 weeks;":                   " |||14",
		";;Monthly;":                         " |||30",
		";;7;":                               `On line 2, Order days is "7"; write days such as`,
		";;T;":                               `Order days is "T"`,
		";;first Monday;":                    `Order days is "first Monday"`,
		"ask;;;":                             `Minimum order value is "ask", which is not an amount`,
		"1,250;;;":                           "could be 1250 or 1.25",
		";-3;;":                              "below zero",
		"€500;;;USD":                         "Currency is USD, and the minimum is in EUR",
	} {
		s, err := suppliersIn(t, "Supplier;Minimum order value;Lead time;Order days;Currency\nAcme  Tools;"+cells+"\n")
		require.NoError(t, err)
		row, ok := s.For(" ACMETOOLS")
		require.True(t, ok)
		if row.Problem != "" {
			assert.Contains(t, row.Problem, want)
		} else {
			assert.Equal(t, want, fmt.Sprintf("%s %s|%s|%s|%s", row.Minimum, row.Currency, row.LeadDays, row.OrderDays, row.ReviewDays), cells)
		}
	}
}

func TestASuppliersFileThatCannotBeRead(t *testing.T) {
	for text, want := range map[string]string{
		"Who,What\nAcme,5\n":                                "its headers must be Supplier",
		"SKU,Supplier,Lead time\nA,Acme,5\n":                "is for --policy",
		"Supplier,Currency,Lead time (weeks)\nAcme,EUR,2\n": `"Lead time (weeks)" could change an order`,
		"Supplier,Lead time,Lead days\nAcme,1,2\n":          "two columns say the same thing",
		"Supplier,Lead time\n,2\n":                          "no row names its supplier",
	} {
		_, err := suppliersIn(t, text)
		assert.ErrorContains(t, err, want)
	}
	s, err := suppliersIn(t, "Vendor,Lead time,Phone\nAcme,5,1\nBolt Co,2,2\nacme,5,3\nBOLT CO,3,4\n")
	require.NoError(t, err)
	require.Len(t, s.Rows, 2)
	assert.Empty(t, s.Rows[0].Problem)
	assert.Contains(t, s.Rows[1].Problem, "lines 3 and 5, which differ")
}
