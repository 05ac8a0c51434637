package ledger

import (
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// maxSearchWords keeps a search inside what the databases allow of one query.
const maxSearchWords = 100

// Turkish pairs I with ı and İ with i, which Unicode's folding keeps apart.
var dotless = strings.NewReplacer("ı", "i", "i\u0307", "i")

// words splits text, and removes differences of case and of how a letter is composed. SQLite folds
// only ASCII, and PostgreSQL only what its locale knows, so this is done here.
func words(text string) []string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return strings.Fields(strings.ToLower(text))
	}
	return strings.Fields(norm.NFKC.String(dotless.Replace(cases.Fold().String(norm.NFKD.String(text)))))
}

// A supplier's words may come in any order. A location's may not: Row 1 Bay 2 is not Row 2 Bay 1.
func supplierKey(supplier string) string {
	folded := words(supplier)
	slices.Sort(folded)
	return "\n" + strings.Join(folded, " ") + "\t"
}

func locationKey(location string) string { return "\t" + strings.Join(words(location), " ") }

// folded is what an item is found by. A newline and a tab mark its supplier and location off, and
// no word has either.
func (s *Standing) folded() string {
	return strings.Join(words(string(s.SKU)+" "+s.Name), " ") + supplierKey(s.Supplier) + locationKey(s.Location)[1:]
}

var literally = strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`)

// patterns returns what an item's folded text must be like.
func (f Filter) patterns() (patterns []string) {
	search := words(storable(f.Search))
	for _, word := range search[:min(len(search), maxSearchWords)] {
		patterns = append(patterns, "%"+literally.Replace(word)+"%")
	}
	if f.Supplier != nil {
		patterns = append(patterns, "%"+literally.Replace(supplierKey(storable(*f.Supplier)))+"%")
	}
	if f.Location != nil {
		patterns = append(patterns, "%"+literally.Replace(locationKey(storable(*f.Location))))
	}
	return patterns
}
