package stockfile

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/replenish/replenish/schemas"
)

// NearMiss returns a row that would be the item's, in place of what For gives, but for case, spaces
// or leading zeros. Given the stock file, it passes over a row that another item there matches exactly.
func (p *Policies) NearMiss(item schemas.Item, stock *Table) (PolicyRow, bool) {
	for _, wanted := range [...]schemas.Item{item, {SKU: item.SKU}} {
		if _, exact := p.index.lookup(wanted); exact {
			break
		}
		if wanted.Location != "" && !p.HasLocations {
			continue
		}
		all, loose := p.spellings(), loosely(wanted)
		sum := maphash.Comparable(spellingSeed, loose)
		first, _ := slices.BinarySearchFunc(all, sum, func(s spelling, sum uint64) int { return cmp.Compare(s.sum, sum) })
		for _, s := range all[first:] {
			if s.sum != sum {
				break
			}
			if other := p.item(s.place); loosely(other) == loose && !stock.claims(other) {
				return p.row(s.place), true
			}
		}
	}
	return PolicyRow{}, false
}

// claims reports whether the table, which may be nil, has an item that a policy row applies to.
func (t *Table) claims(row schemas.Item) bool {
	if t == nil {
		return false
	}
	_, exact := t.Lookup(row)
	return exact || row.Location == "" && t.Find(row.SKU) != nil
}

// spelling finds an item by the hash of its loose form, which is much smaller than the form itself.
type spelling struct {
	sum   uint64
	place int
}

var spellingSeed = maphash.MakeSeed()

func (p *Policies) item(i int) schemas.Item { return p.index.itemOf(p.index.rowsOf(i)[0]) }

func (p *Policies) sortSpellings() []spelling {
	all := make([]spelling, p.Len())
	for i := range all {
		all[i] = spelling{maphash.Comparable(spellingSeed, loosely(p.item(i))), i}
	}
	slices.SortFunc(all, func(a, b spelling) int { return cmp.Or(cmp.Compare(a.sum, b.sum), cmp.Compare(a.place, b.place)) })
	return all
}

func loosely(item schemas.Item) schemas.Item {
	return schemas.Item{SKU: schemas.SKU(Loose(string(item.SKU))), Location: Loose(item.Location)}
}

var caseless = cases.Fold()

// Loose drops case, spaces, the zeros that lead a number, and the apostrophe that guards those.
func Loose(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' || r == '\'' }) {
		text = caseless.String(norm.NFKC.String(strings.TrimPrefix(text, "'")))
	} else if text = strings.ToLower(text); !strings.Contains(text, "0") {
		return text
	}
	letters := []rune(text)
	kept, inNumber := letters[:0], false
	for i, r := range letters {
		switch {
		case unicode.IsSpace(r) || unicode.Is(unicode.Cf, r):
		case r == '0' && !inNumber && i+1 < len(letters) && unicode.IsDigit(letters[i+1]):
		default:
			kept, inNumber = append(kept, r), unicode.IsDigit(r) || inNumber && (r == '.' || r == ',')
		}
	}
	return string(kept)
}
