package ledger

import (
	"slices"
	"strings"

	"github.com/replenish/replenish/internal/policy"
)

// maxSearchWords keeps a search inside what the databases allow of one query.
const maxSearchWords = 100

// SQLite folds only ASCII, and PostgreSQL only what its locale knows, so text is folded here.
var words = policy.Words

func supplierKey(supplier string) string { return "\n" + string(policy.KeyOf(supplier)) + "\t" }

func locationKey(location string) string { return "\t" + strings.Join(words(location), " ") }

// folded is what an item is found by. A newline and a tab mark its supplier and location off, and
// no word has either.
func (s *Standing) folded() string {
	return strings.Join(words(string(s.SKU)+" "+s.Name), " ") + supplierKey(s.Supplier) + locationKey(s.Location)[1:]
}

var literally = strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`)

func (f Filter) searched() []string {
	search := words(storable(f.Search))
	return search[:min(len(search), maxSearchWords)]
}

func containing(part string) string { return "%" + literally.Replace(part) + "%" }

// patterns returns what an item's folded text must be like, a search apart.
func (f Filter) patterns() (patterns []string) {
	if f.Supplier != nil {
		patterns = append(patterns, containing(supplierKey(storable(*f.Supplier))))
	}
	if f.Location != nil {
		patterns = append(patterns, "%"+literally.Replace(locationKey(storable(*f.Location))))
	}
	return patterns
}

// Picks reports whether a filter that has picked an item means one of its takes.
func (f Filter) Picks(item *Standing, take Take) bool {
	ref := policy.KeyOf(take.Ref)
	return (f.Ref == nil || policy.KeyOf(*f.Ref) == ref) && (f.Supplier == nil || !take.Transfer()) &&
		!slices.ContainsFunc(f.searched(), func(word string) bool {
			return !strings.Contains(string(ref), word) && !strings.Contains(item.folded(), word)
		})
}
