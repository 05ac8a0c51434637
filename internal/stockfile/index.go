package stockfile

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"sort"
	"strings"

	"github.com/replenish/replenish/internal/table"
	"github.com/replenish/replenish/schemas"
)

// index groups rows into items. One sort finds both duplicates and a SKU's locations, for 16 bytes
// an item, which is a fraction of what two maps would take.
type index struct {
	rows []table.Row
	// bySKU makes one item of all of a SKU's locations.
	bySKU bool
	// sorted has the rows by item, then by line. Each group is one item's run of them.
	sorted []int32
	groups []group
	// inFile has the groups in the order of their first lines.
	inFile []int32
}

type group struct{ start, place int32 }

func newIndex(rows []table.Row, bySKU bool) *index {
	x := &index{rows: rows, bySKU: bySKU, sorted: sortRows(rows), groups: make([]group, 0, len(rows))}
	for i, r := range x.sorted {
		if i == 0 || x.itemOf(r) != x.itemOf(x.sorted[i-1]) {
			x.groups = append(x.groups, group{start: int32(i)})
		}
	}
	opens := slices.Repeat([]int32{-1}, len(rows))
	for g := range int32(len(x.groups)) {
		opens[slices.Min(x.members(g))] = g
	}
	x.inFile = slices.DeleteFunc(opens, func(g int32) bool { return g < 0 })
	for place, g := range x.inFile {
		x.groups[g].place = int32(place)
	}
	return x
}

// sortRows orders rows by item, then by line. Most comparisons are settled by eight bytes of the SKU,
// taken after the prefix that all share, and so do not have to fetch the rows from memory.
func sortRows(rows []table.Row) []int32 {
	shared := math.MaxInt
	for i := range rows {
		first, sku, n := rows[0].SKU, rows[i].SKU, 0
		for n < min(shared, len(first), len(sku)) && first[n] == sku[n] {
			n++
		}
		shared = n
	}
	type entry struct {
		lead uint64
		row  int32
	}
	entries := make([]entry, len(rows))
	for i := range rows {
		var lead [8]byte
		copy(lead[:], rows[i].SKU[shared:])
		entries[i] = entry{binary.BigEndian.Uint64(lead[:]), int32(i)}
	}
	slices.SortFunc(entries, func(a, b entry) int {
		if a.lead != b.lead {
			return cmp.Compare(a.lead, b.lead)
		}
		if order := strings.Compare(string(rows[a.row].SKU), string(rows[b.row].SKU)); order != 0 {
			return order // as Item.Compare would, at a third of its cost
		}
		return cmp.Or(strings.Compare(rows[a.row].Location, rows[b.row].Location), cmp.Compare(a.row, b.row))
	})
	sorted := make([]int32, len(rows))
	for i, e := range entries {
		sorted[i] = e.row
	}
	return sorted
}

func (x *index) itemOf(r int32) schemas.Item {
	if x.bySKU {
		return schemas.Item{SKU: x.rows[r].SKU}
	}
	return x.rows[r].Item
}

func (x *index) members(g int32) []int32 {
	if int(g)+1 == len(x.groups) {
		return x.sorted[x.groups[g].start:]
	}
	return x.sorted[x.groups[g].start:x.groups[g+1].start]
}

// rowsOf returns the rows of the file's i-th item.
func (x *index) rowsOf(i int) []int32 { return x.members(x.inFile[i]) }

func (x *index) item(g group) schemas.Item { return x.itemOf(x.sorted[g.start]) }

// from returns the groups from the item on.
func (x *index) from(item schemas.Item) []group {
	return x.groups[sort.Search(len(x.groups), func(g int) bool { return x.item(x.groups[g]).Compare(item) >= 0 }):]
}

func (x *index) lookup(item schemas.Item) (int, bool) {
	if groups := x.from(item); len(groups) > 0 && x.item(groups[0]) == item {
		return int(groups[0].place), true
	}
	return 0, false
}

func (x *index) find(sku schemas.SKU) (places []int) {
	for _, g := range x.from(schemas.Item{SKU: sku}) {
		if x.item(g).SKU != sku {
			break
		}
		places = append(places, int(g.place))
	}
	slices.Sort(places)
	return places
}

// sharesSKU reports whether any SKU is in several items.
func (x *index) sharesSKU() bool {
	for g := 1; g < len(x.groups); g++ {
		if x.item(x.groups[g]).SKU == x.item(x.groups[g-1]).SKU {
			return true
		}
	}
	return false
}
