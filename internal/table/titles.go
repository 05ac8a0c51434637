package table

import (
	"fmt"

	"github.com/replenish/replenish/internal/table/grid"
	"github.com/replenish/replenish/internal/table/layout"
)

// lookedAtRows is how far a header is looked for only in order to say where it is.
const lookedAtRows = 1000

// pastTitles names the limit on title rows where that is, or may be, why the likeliest header is no header.
func pastTitles(sheets []grid.Sheet, likeliest *header, matcher *layout.Matcher, refusal error) error {
	long := false
	for _, sheet := range sheets {
		above := 0
		for row, err := range sheet.Rows {
			if err != nil || above > lookedAtRows {
				break
			}
			if blank(row.Cells) {
				continue
			}
			if above > MaxTitleRows {
				if long = true; matcher.Match(namesOf(row), nil).Complete() {
					return fmt.Errorf("the header is on line %d, under more than %d title rows, which is the limit; delete the rows above it", row.Line, MaxTitleRows)
				}
			}
			above++
		}
	}
	if long && !likeliest.match.Has(layout.SKU) {
		return fmt.Errorf("%w\n  If the header is further down, delete the rows above it: the limit is %d title rows", refusal, MaxTitleRows)
	}
	return refusal
}
