package table

import (
	"fmt"
	"regexp"

	"golang.org/x/text/unicode/norm"

	"github.com/replenish/replenish/internal/table/layout"
	"github.com/replenish/replenish/internal/table/notation"
	"github.com/replenish/replenish/schemas"
)

var (
	// pack matches "Box of 12", "Pack 6", "6-pack" and "Bag of 25 kg", as the count and the word after it.
	pack = regexp.MustCompile(`^(?:\pL[\pL ]* \(?(\d[\d.,]*) ?(\pL*)\)?|(\d+)[ -]?(?i:pack|pk|box|case|units|pcs))$`)
	// single matches the units that count things one by one, and measure those of weight and size.
	single  = regexp.MustCompile(`^(units?|pcs?|pieces?|each|ea|)$`)
	measure = regexp.MustCompile(`^(k?g|lbs?|oz|m?l|[cm]?m|ft)$`)
	named   = map[string]schemas.Number{"pair": "2", "pairs": "2", "dozen": "12", "dozens": "12"}
)

// PackSize reads the name of a pack as a count of the row's own unit. That unit itself has none.
func PackSize(text, unit string, numbers *notation.Numbers) (schemas.Number, error) {
	name, own := layout.Fold(text), layout.Fold(unit)
	switch parts := pack.FindStringSubmatch(norm.NFKC.String(text)); {
	case name == own, single.MatchString(name) && single.MatchString(own), own == "" && measure.MatchString(name):
		return "", nil
	case named[name] != "" && single.MatchString(own):
		return named[name], nil
	case parts != nil:
		if of := layout.Fold(parts[2]); of == own || single.MatchString(of) && single.MatchString(own) {
			return numbers.Read(parts[1] + parts[3])
		}
	}
	return "", fmt.Errorf("%q, which does not say how many of the item's own unit it holds. Put that number in its place", schemas.Clip(text, 40))
}
