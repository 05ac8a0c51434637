package learn

import (
	"bytes"
	"context"
	"hash/crc32"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/goccy/go-json"
	"golang.org/x/sync/errgroup"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/stockfile"
	"github.com/replenish/replenish/schemas"
)

const (
	// shardItems is about how many forecasts are stored together: one signal reads one shard.
	shardItems = 250
	// shardsFor is how long they stay in memory after their last use.
	shardsFor = time.Minute
)

// shardOf goes by the SKU's loose form, so that its other spellings are found beside it.
func shardOf(loose string, shards int) int {
	return int(crc32.ChecksumIEEE([]byte(loose)) % uint32(shards))
}

func shardsOf(entries []Entry, count int) ([][]byte, error) {
	shards := make([][]byte, count)
	for _, entry := range entries {
		line, err := json.Marshal(entry)
		if err != nil {
			return nil, err
		}
		shard := &shards[shardOf(stockfile.Loose(string(entry.SKU)), count)]
		*shard = append(append(*shard, line...), '\n')
	}
	return shards, nil
}

// EntriesOf returns a fit's entries in order of item: all of them, or at least those of some SKUs.
func EntriesOf(ctx context.Context, l *ledger.Ledger, fit ledger.Fit, skus ...schemas.SKU) (entries []Entry, err error) {
	wanted := map[int]bool{}
	for _, sku := range skus {
		wanted[shardOf(stockfile.Loose(string(sku)), fit.Shards)] = true
	}
	for shard := range fit.Shards {
		if wanted[shard] || len(skus) == 0 {
			some, err := readShard(ctx, l, fit.ID, shard)
			if err != nil {
				return nil, err
			}
			entries = append(entries, some...)
		}
	}
	slices.SortFunc(entries, func(a, b Entry) int { return a.Compare(b.Item) })
	return entries, nil
}

func readShard(ctx context.Context, l *ledger.Ledger, fit schemas.FitID, shard int) (entries []Entry, err error) {
	body, err := l.Shard(ctx, fit, shard)
	for line := range bytes.Lines(body) {
		var entry Entry
		if err := json.Unmarshal(line, &entry); err != nil {
			return nil, err
		}
		entries = append(entries, entry)
	}
	return entries, err
}

// shards are those of one fit that have been read, each by loose SKU.
type shards struct {
	fit    schemas.FitID
	read   map[int]map[string][]Entry
	expiry *time.Timer
}

// entriesFor returns, for each item, the entries whose SKUs are spelled like its own.
func (l *Learner) entriesFor(ctx context.Context, name schemas.SourceName, fit ledger.Fit, items []schemas.Item) ([][]Entry, error) {
	found := make([][]Entry, len(items))
	if fit.Shards == 0 {
		return found, nil
	}
	k := l.kept(name)
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.shards.expiry != nil {
		k.shards.expiry.Stop()
	}
	if k.shards.fit != fit.ID {
		k.shards = shards{fit: fit.ID, read: map[int]map[string][]Entry{}}
	}
	k.shards.expiry = time.AfterFunc(shardsFor, func() {
		k.mu.Lock()
		defer k.mu.Unlock()
		k.shards = shards{}
	})
	loose, wanted := make([]string, len(items)), map[int]bool{}
	for i, item := range items {
		loose[i] = stockfile.Loose(string(item.SKU))
		if n := shardOf(loose[i], fit.Shards); k.shards.read[n] == nil {
			wanted[n] = true
		}
	}
	if err := k.shards.load(ctx, l.Ledger, wanted); err != nil {
		return nil, err
	}
	for i := range items {
		found[i] = k.shards.read[shardOf(loose[i], fit.Shards)][loose[i]]
	}
	return found, nil
}

// load uses every core, since a run's first batch needs nearly all the shards and the others wait for it.
func (s *shards) load(ctx context.Context, l *ledger.Ledger, wanted map[int]bool) error {
	var mu sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for n := range wanted {
		group.Go(func() error {
			entries, err := readShard(ctx, l, s.fit, n)
			if err != nil {
				return err
			}
			bySKU := make(map[string][]Entry, len(entries))
			for _, entry := range entries {
				key := stockfile.Loose(string(entry.SKU))
				bySKU[key] = append(bySKU[key], entry)
			}
			mu.Lock()
			defer mu.Unlock()
			s.read[n] = bySKU
			return nil
		})
	}
	return group.Wait()
}
