package ledger

import (
	"strings"

	"github.com/stretchr/testify/assert"

	"github.com/replenish/replenish/schemas"
)

func search(f fixture) {
	var decisions []schemas.Decision
	for _, row := range [][4]string{
		{"A", "Äpfel rot", "Müller Obst", "Straße 1"}, {"B", "Hex bolt, zinc, M8", "Müller", "Row 1 Bay 2"},
		{"C", "ЧАЙ зелёный", "ΟΔΥΣΣΕΑΣ", "Row 2 Bay 1"}, {"D", "İNCİR 5_kg", "", ""},
	} {
		d := decision(row[0], row[3], "1", schemas.BelowReorderPoint)
		d.Snapshot.Name, d.Snapshot.Supplier = row[1], row[2]
		decisions = append(decisions, d)
	}
	f.decide(noon, 0, decisions...)
	for _, c := range []struct {
		filter Filter
		want   schemas.SKU
	}{
		{Filter{Search: "äpfel"}, "A"}, {Filter{Search: "A\u0308PFEL"}, "A"}, {Filter{Search: "STRASSE"}, "A"},
		{Filter{Search: " m8\tHEX "}, "B"}, {Filter{Search: "bolt müller bay"}, "B"}, {Filter{Search: "hex rot"}, ""},
		{Filter{Search: "ЗЕЛЁНЫЙ чай"}, "C"}, {Filter{Search: "incir"}, "D"}, {Filter{Search: "_"}, "D"},
		{Filter{Search: strings.Repeat("ｍ８ ", 2000)}, "B"},
		{Filter{Supplier: new("MÜLLER")}, "B"}, {Filter{Supplier: new(" müllerOBST")}, "A"}, {Filter{Supplier: new("οδυσσεας")}, "C"},
		{Filter{Supplier: new("")}, "D"}, {Filter{Location: new("")}, "D"}, {Filter{Location: new("row 2 bay 1")}, "C"}, {Filter{Location: new("row")}, ""},
		{Filter{Item: &schemas.Item{SKU: "A", Location: "straße 1"}}, ""},
	} {
		var got schemas.SKU
		for _, row := range must(Collect(f.List(f.ctx, c.filter)))(f) {
			got += row.SKU
		}
		assert.Equal(f, c.want, got, "%+v", c.filter)
	}
}
