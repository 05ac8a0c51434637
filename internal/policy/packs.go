package policy

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/replenish/replenish/schemas"
)

// Pack is the unit that an item is bought in. The zero Pack is the unit that it is counted in.
type Pack struct {
	// Name says how much it holds, such as "case of 12".
	Name string
	// Size is in the stock's own unit.
	Size schemas.Number
}

// measure is a unit of weight, volume or length, as so many of the smallest of its kind.
type measure struct {
	kind string
	size int64
}

var (
	measures = map[string]measure{
		"g": {"g", 1}, "gram": {"g", 1}, "kg": {"g", 1000}, "kilo": {"g", 1000}, "kilogram": {"g", 1000}, "tonne": {"g", 1_000_000},
		"oz": {"oz", 1}, "lb": {"oz", 16}, "gal": {"gal", 1}, "gallon": {"gal", 1},
		"ml": {"ml", 1}, "cl": {"ml", 10}, "l": {"ml", 1000}, "ltr": {"ml", 1000}, "litre": {"ml", 1000}, "liter": {"ml", 1000},
		"mm": {"mm", 1}, "cm": {"mm", 10}, "m": {"mm", 1000}, "metre": {"mm", 1000}, "meter": {"mm", 1000}, "ft": {"ft", 1}, "yd": {"ft", 3},
	}
	singles = []string{"", "unit", "each", "ea", "pc", "pce", "piece", "item", "single", "no"}
	counts  = map[string]int64{"pair": 2, "dozen": 12, "doz": 12}

	packWords = regexp.MustCompile(`\d+(?:[.,]\d+)*|\pL+`)
	thousands = regexp.MustCompile(`^[1-9]\d{0,2}(?:[.,]\d{3})+$`)
)

// unitWords are a unit's numbers, and its words in the singular.
func unitWords(text string) []string {
	words := packWords.FindAllString(strings.ToLower(strings.NewReplacer("(s)", "", "×", " x ").Replace(text)), -1)
	for i, word := range words {
		switch stem, plural := strings.CutSuffix(word, "s"); {
		case strings.HasSuffix(word, "xes"), strings.HasSuffix(word, "ches"):
			words[i] = word[:len(word)-2]
		case plural && stem != "":
			words[i] = stem
		}
	}
	return slices.DeleteFunc(words, func(word string) bool { return word == "of" })
}

func isFigure(word string) bool { return word[0] >= '0' && word[0] <= '9' }

// container is what a unit is called, whatever it holds: the case of "case of 12", the sack of "25 kg sack".
func container(words []string) string {
	switch {
	case len(words) == 0:
		return ""
	case isFigure(words[0]):
		return words[len(words)-1]
	default:
		return words[0]
	}
}

// UnitSize says how many of an item's own unit another holds, if its name tells. "25 kg sack" does only
// where the own unit is known: the stock may be counted in kilograms, or in sacks.
func UnitSize(name, own string) (decimal.Decimal, bool) {
	words, ownWords := unitWords(name), unitWords(own)
	own = strings.Join(ownWords, " ")
	if strings.Join(words, " ") == own || len(ownWords) == 1 && own == container(words) {
		return one, true
	}
	at := slices.IndexFunc(words, isFigure)
	if at < 0 {
		return bareSize(strings.Join(words, " "), own)
	}
	rest := words[at+1:]
	_, measured := measures[own]
	// "6 x 750 ml" holds six of something, and says how large each is.
	each := len(rest) > 1 && rest[0] == "x" && isFigure(rest[1])
	if each && measured || !each && slices.ContainsFunc(rest, isFigure) || slices.ContainsFunc(ownWords, isFigure) {
		return one, false
	}
	if len(rest) > 0 && measures[rest[0]].size > 0 {
		amount, err := schemas.ParseNumber(strings.Replace(words[at], ",", ".", 1))
		size, ok := bareSize(rest[0], own)
		return amount.Decimal().Mul(size), ok && measured && err == nil && amount != "0" && !thousands.MatchString(words[at])
	}
	if thousands.MatchString(words[at]) {
		words[at] = strings.NewReplacer(",", "", ".", "").Replace(words[at])
	}
	count, err := schemas.ParseNumber(strings.Replace(words[at], ",", ".", 1))
	if len(rest) > 0 && counts[rest[0]] > 0 && rest[0] != own {
		return count.Decimal().Mul(decimal.NewFromInt(counts[rest[0]])), err == nil && count != "0" && slices.Contains(singles, own)
	}
	return count.Decimal(), err == nil && count != "0"
}

// bareSize is UnitSize for a name with no number in it.
func bareSize(name, own string) (decimal.Decimal, bool) {
	from, to := measures[name], measures[own]
	switch {
	case from.size > 0 && from.kind == to.kind:
		size, rest := decimal.NewFromInt(from.size).QuoRem(decimal.NewFromInt(to.size), 6)
		return size, rest.IsZero()
	case from.size > 0:
		return one, own == ""
	case counts[name] > 0:
		return decimal.NewFromInt(counts[name]), slices.Contains(singles, own)
	}
	return one, slices.Contains(singles, name) && to.size == 0
}

// PackOf works out what an item is bought in. An error is a clause that names the fix.
func PackOf(levels *schemas.Levels) (Pack, error) {
	name, stated := strings.TrimSpace(levels.PurchaseUnit), levels.PurchaseUnitSize
	if !stated.Decimal().IsPositive() {
		stated = ""
	}
	if len(unitWords(name)) == 0 {
		if name = ""; !stated.Given() {
			return Pack{}, nil
		}
	}
	size, told := UnitSize(cmp.Or(name, "pack"), levels.UoM)
	numbered := slices.ContainsFunc(unitWords(name), isFigure)
	switch {
	case told && (!stated.Given() || stated == schemas.NumberOf(size)):
		return Pack{cmp.Or(name, "pack"), schemas.NumberOf(size)}, nil
	case !stated.Given():
		return Pack{}, fmt.Errorf("the purchase unit %q does not say how many of the stock's own unit it holds; "+
			`write it as "case of 12", or give a Purchase unit size, or give the Unit that the stock is counted in, such as kg`, schemas.Clip(name, 40))
	case numbered && told && stated != "1":
		return Pack{}, fmt.Errorf("the purchase unit is %q, and its size is given as %s; correct one", schemas.Clip(name, 40), stated)
	case numbered || stated == "1":
		return Pack{name, stated}, nil
	}
	name = cmp.Or(name, "pack") + " of " + string(stated)
	if _, measured := measures[container(unitWords(levels.UoM))]; measured {
		name += " " + levels.UoM
	}
	return Pack{name, stated}, nil
}

// InOwnUnit converts an amount that says its unit, such as 5 cases, into the stock's own.
func (p Pack) InOwnUnit(amount schemas.Number, unit, own string) (schemas.Number, bool) {
	words, packWords := unitWords(unit), unitWords(p.Name)
	said := strings.Join(words, " ")
	if p.Size.Given() && said != "" && (said == strings.Join(packWords, " ") || said == container(packWords) || said == "purchase unit") {
		return schemas.NumberOf(amount.Decimal().Mul(p.Size.Decimal())), true
	}
	size, ok := UnitSize(unit, own)
	// With no word on the stock's unit, kilograms may be its unit or not.
	if _, measured := measures[said]; measured && own == "" && p.Size.Given() {
		ok = false
	}
	return schemas.NumberOf(amount.Decimal().Mul(size)), ok
}

// Count is how many packs a quantity makes, and whether that is a whole number.
func (p Pack) Count(quantity schemas.Number) (schemas.Number, bool) {
	if !p.Size.Given() || !quantity.Given() {
		return quantity, false
	}
	packs, rest := quantity.Decimal().QuoRem(p.Size.Decimal(), 0)
	return schemas.NumberOf(packs), rest.IsZero()
}

// InPacks makes an item's orders come out in whole purchase units, by way of its multiple. So the
// conversion is made once, and a decision retains the result.
func InPacks(levels *schemas.Levels) error {
	if levels.PurchaseUnit == "" && !levels.PurchaseUnitSize.Given() {
		return nil
	}
	pack, err := PackOf(levels)
	if err != nil || !pack.Size.Given() {
		return err
	}
	levels.PurchaseUnit, levels.PurchaseUnitSize = pack.Name, pack.Size
	_, loose := measures[strings.Join(unitWords(pack.Name), " ")]
	switch size, multiple := pack.Size.Decimal(), levels.Multiple.Decimal(); {
	case loose, multiple.IsNegative(), pack.Size == "1": // any amount of it can be bought
	case multiple.IsZero(), remainder(size, multiple).IsZero():
		levels.Multiple = pack.Size
	case !remainder(multiple, size).IsZero():
		return fmt.Errorf("the multiple of %s does not fit the purchase unit, %s; a bare number counts the stock's own unit, so write %q if that is meant",
			multiple, pack.Name, multiple.String()+" "+container(unitWords(pack.Name))+"s")
	}
	return nil
}
