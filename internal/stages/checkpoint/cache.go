package checkpoint

import (
	"maps"
	"slices"
	"sync"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/schemas"
)

// cache spares a stage from decoding what this process has just encoded. The ledger has it all, so
// a stage that runs on another worker, or after a restart, is only slower.
type cache struct {
	mu     sync.Mutex
	passes map[schemas.PassID]*cachedPass
	bytes  int
}

type cachedPass struct {
	parts map[ledger.PartName]any
	bytes int
}

// cacheBytes bounds the cache by the encoded size of what it holds, and by what a value's Unstored says that leaves out.
const cacheBytes = 96 << 20

func (c *cache) get(pass schemas.PassID, name ledger.PartName) any {
	c.mu.Lock()
	defer c.mu.Unlock()
	if cached := c.passes[pass]; cached != nil {
		return cached.parts[name]
	}
	return nil
}

func (c *cache) put(pass schemas.PassID, name ledger.PartName, value any, size int) {
	if v, ok := value.(interface{ Unstored() int }); ok {
		size += v.Unstored()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.passes == nil {
		c.passes = map[schemas.PassID]*cachedPass{}
	}
	for c.bytes+size > cacheBytes && len(c.passes) > 0 {
		c.remove(slices.Min(slices.Collect(maps.Keys(c.passes))))
	}
	if c.passes[pass] == nil {
		c.passes[pass] = &cachedPass{parts: map[ledger.PartName]any{}}
	}
	c.passes[pass].parts[name] = value
	c.passes[pass].bytes += size
	c.bytes += size
}

func (c *cache) drop(pass schemas.PassID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.remove(pass)
}

func (c *cache) remove(pass schemas.PassID) {
	if cached := c.passes[pass]; cached != nil {
		c.bytes -= cached.bytes
		delete(c.passes, pass)
	}
}
