package stockmcp

import (
	"fmt"
	"sync"

	"github.com/replenish/replenish/schemas"
)

// shared marks an ID that a file gives to more than one item.
const shared = -1

// evidence finds records by ID. It keeps the version before the current one, so that a record read
// just before the file changed can still be cited.
type evidence struct {
	mutex sync.Mutex
	// versions has the current one first.
	versions [2]*version
}

type version struct {
	stock Stock
	// ids is built at the first lookup, which many servers never get.
	ids func() map[schemas.EvidenceID]int32
}

// serving notes the stock that a call is about to be answered from.
func (e *evidence) serving(stock *Stock) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	for _, known := range e.versions {
		if known != nil && known.stock.same(stock) {
			return
		}
	}
	v := &version{stock: *stock}
	v.ids = sync.OnceValue(v.index)
	e.versions = [2]*version{v, e.versions[0]}
}

func (v *version) index() map[schemas.EvidenceID]int32 {
	ids := make(map[schemas.EvidenceID]int32, v.stock.Table.Len())
	for i := range v.stock.Table.Len() {
		id := v.stock.Snapshot(i).EvidenceID
		if _, taken := ids[id]; taken {
			ids[id] = shared
		} else {
			ids[id] = int32(i)
		}
	}
	return ids
}

func (e *evidence) get(stock *Stock, args arguments) ([]byte, error) {
	id := schemas.EvidenceID(args.text("evidence_id"))
	e.mutex.Lock()
	versions := e.versions
	e.mutex.Unlock()
	if versions[1] != nil && versions[1].stock.same(stock) { // a file's own IDs may be in both
		versions[0], versions[1] = versions[1], versions[0]
	}
	for _, v := range versions {
		if v == nil {
			continue
		}
		if i, ok := v.ids()[id]; i == shared {
			return nil, fmt.Errorf("the file gives the evidence_id %q to several items; give each row its own, or remove the column", id)
		} else if ok {
			return newEncoder().append(nil, v.stock.Snapshot(int(i)))
		}
	}
	return nil, fmt.Errorf("no record has the evidence_id %q; the file may have changed, so read the item again with %s", id, GetStock)
}
