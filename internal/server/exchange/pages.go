package exchange

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

// Page is part of a list.
type Page struct {
	Entries []worklist.Entry
	// Total and Health are as they were at the first page.
	Total  int
	Health schemas.Health
	// Next is empty on the last page.
	Next string
}

// ranking is a list's items in the order that its first page found. A sweep moves items up and
// down, so pages cut from the present order would repeat some and miss others.
type ranking struct {
	items  []ledger.ItemID
	health schemas.Health
	used   time.Time
}

// cursor names a ranking by its contents, so it outlasts a restart if the list has not changed.
type cursor struct {
	Ranking rankingID
	Offset  uint32
}

type rankingID [16]byte

// Page returns up to limit entries from a cursor, or from the start. Each item of the first page's
// list comes once, as it stands now, unless it has left the list.
func (x *Exchange) Page(ctx context.Context, f ledger.Filter, from string, limit int) (page Page, err error) {
	var at cursor
	if from != "" {
		packed, err := base64.RawURLEncoding.DecodeString(from)
		if _, short := binary.Decode(packed, binary.BigEndian, &at); err != nil || short != nil || len(packed) != binary.Size(at) {
			return page, Refuse(schemas.RefusedInvalid, "The cursor is not one that this server gave. Start again from the first page.")
		}
	}
	if err := x.Worklist.Announce(ctx); err != nil {
		return page, err
	}
	list, kept := x.rankings.get(at.Ranking)
	if !kept {
		var id rankingID
		if list, id, err = x.rank(ctx, f); err != nil {
			return page, err
		}
		if from != "" && id != at.Ranking {
			return page, Refuse(schemas.RefusedCursorGone, "The list has changed, and its earlier order is no longer kept. Start again from the first page.")
		}
		at.Ranking = id
	}

	page.Total, page.Health = len(list.items), list.health
	rest := list.items[min(int(at.Offset), len(list.items)):]
	for len(rest) > 0 && len(page.Entries) < limit {
		next := rest[:min(len(rest), limit-len(page.Entries))]
		entries, err := x.Worklist.Among(ctx, f, next)
		if err != nil {
			return page, err
		}
		page.Entries, rest = append(page.Entries, entries...), rest[len(next):]
	}
	if len(rest) > 0 {
		x.rankings.put(at.Ranking, list)
		at.Offset = uint32(len(list.items) - len(rest))
		packed, _ := binary.Append(nil, binary.BigEndian, at) // Its size is fixed.
		page.Next = base64.RawURLEncoding.EncodeToString(packed)
	}
	return page, nil
}

func (x *Exchange) rank(ctx context.Context, f ledger.Filter) (list ranking, id rankingID, err error) {
	if list.items, err = x.Worklist.Ranked(ctx, f); err != nil {
		return list, id, err
	}
	// Read second, so that it knows of any hold that has shortened the list.
	health := x.Health
	if f.SKU != "" && !f.Open && f.Outcome == "" && len(list.items) > 0 {
		health = x.recentHealth
	}
	if list.health, err = health(ctx, f.Source); err != nil {
		return list, id, err
	}
	packed := []byte(f.Source)
	for _, item := range list.items {
		packed = binary.BigEndian.AppendUint64(packed, uint64(item))
	}
	sum := sha256.Sum256(packed)
	return list, rankingID(sum[:len(id)]), nil
}

// The rankings that are kept take at most 64 MB. The least recently used go first.
const (
	maxRankings    = 1000
	maxRankedItems = 8 << 20
)

type rankings struct {
	mu   sync.Mutex
	kept map[rankingID]ranking
}

func (r *rankings) get(id rankingID) (ranking, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	list, ok := r.kept[id]
	return list, ok
}

func (r *rankings) put(id rankingID, list ranking) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.kept == nil {
		r.kept = map[rankingID]ranking{}
	}
	list.used = time.Now()
	r.kept[id] = list
	items := 0
	for i, newest := range slices.SortedFunc(maps.Keys(r.kept), func(a, b rankingID) int { return r.kept[b].used.Compare(r.kept[a].used) }) {
		if items += len(r.kept[newest].items); newest != id && (i >= maxRankings || items > maxRankedItems) {
			delete(r.kept, newest)
		}
	}
}
