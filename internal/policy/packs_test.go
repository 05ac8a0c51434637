package policy_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/schemas"
)

func TestOrdersComeInWholePurchaseUnits(t *testing.T) {
	for _, c := range []struct {
		unit, own      string
		size, multiple schemas.Number
		want           string
	}{
		{unit: "Case of 12", want: "Case of 12: 12 by 12"},
		{unit: "12-pack", own: "pcs", want: "12-pack: 12 by 12"},
		{unit: "box of 1,000", want: "box of 1,000: 1000 by 1000"},
		{unit: "6 x 750ml", own: "bottles", want: "6 x 750ml: 6 by 6"},
		{unit: "case of 12 bottles", own: "Bottle", want: "case of 12 bottles: 12 by 12"},
		{unit: "Dozens", own: "Units", want: "Dozens: 12 by 12"},
		{unit: "25 kg sack", own: "KG", want: "25 kg sack: 25 by 25"},
		{unit: "2,5 kg tub", own: "g", want: "2,5 kg tub: 2500 by 2500"},
		{unit: "25 kg sack", own: "sacks", want: "25 kg sack: 1 by "},
		{unit: "25 kg sack", size: "25", want: "25 kg sack: 25 by 25"},
		{unit: "case of 12", own: "Case", want: "case of 12: 1 by "},
		{unit: "sack", own: "kg", size: "25", want: "sack of 25 kg: 25 by 25"},
		{size: "6", want: "pack of 6: 6 by 6"},
		{unit: "kg", own: "g", want: "kg: 1000 by "},
		{unit: "Units", multiple: "5", want: "Units: 1 by 5"},
		{unit: "-", size: "0", want: "-: 0 by "},
		{unit: "case of 12", multiple: "6", want: "case of 12: 12 by 12"},
		{unit: "case of 12", multiple: "36", want: "case of 12: 12 by 36"},
		{unit: "case of 12", multiple: "5", want: `write "5 cases"`},
		{unit: "case of 12", size: "24", want: "correct one"},
		{unit: "case", want: "does not say how many"},
		{unit: "750 ml bottle", want: "does not say how many"},
		{unit: "25 kg sack", own: "litre", want: "does not say how many"},
		{unit: "1.250 kg tub", own: "kg", want: "does not say how many"},
		{unit: "case of 0", want: "does not say how many"},
	} {
		levels := schemas.Levels{PurchaseUnit: c.unit, UoM: c.own, PurchaseUnitSize: c.size, Multiple: c.multiple}
		if err := policy.InPacks(&levels); err != nil {
			assert.ErrorContains(t, err, c.want, "%+v", c)
			continue
		}
		assert.Equal(t, c.want, levels.PurchaseUnit+": "+string(levels.PurchaseUnitSize)+" by "+string(levels.Multiple))
	}
}
