package source

import (
	"context"
	"sync"
	"time"

	"github.com/replenish/replenish/schemas"
)

// Page is a stretch of a listing.
type Page struct {
	Reading
	// Next is where to go on, or to try again after a fault. It is "" only at the end.
	Next Cursor `json:"next,omitempty"`
	// Fault is why the listing could not go on. The rows before it stand.
	Fault      schemas.Fault `json:"fault,omitzero"`
	Transient  bool          `json:"transient,omitempty"`
	RetryAfter time.Duration `json:"retry_after,omitempty"`
	// Truncated says that the listing so far may be cut short, so absence from it proves nothing.
	Truncated bool `json:"truncated,omitempty"`
	// Cap is the size of a page that next took for the last, though more rows followed. They were read.
	Cap int `json:"cap,omitempty"`
	// NoSKU counts the rows that name no item.
	NoSKU int `json:"no_sku,omitempty"`

	lazy *lazyIndex
}

type lazyIndex struct {
	once sync.Once
	index
}

// List reads whole pages from the cursor until it has at least so many rows, or the listing ends.
// With rows <= 0, and whenever locations are summed, it reads all of it.
func (c *Client) List(ctx context.Context, cursor Cursor, rows int) (Page, error) {
	from, err := cursor.place()
	if err != nil || c.list == nil {
		return Page{Next: from.cursor(), Fault: protocolFault("The source has no list tool, or the cursor is not one of its own.")}, ctx.Err()
	}
	if rows < 0 || c.total != nil {
		rows = 0
	}
	a := c.ask(ctx, c.list, Question{}, from, rows)
	if err := ctx.Err(); err != nil {
		return Page{}, err
	}
	c.relistAfter(a.replies)
	if c.total != nil && a.failure.Found() {
		a.abandon()
		a.place = from
	}
	page := Page{
		Reading: Reading{Replies: a.replies, Observations: a.observations(c.list.source, c.total)},
		Fault:   a.failure.Fault, Transient: a.failure.Transient, RetryAfter: a.failure.RetryAfter,
		Truncated: a.truncated, Cap: a.place.Cap, NoSKU: a.noSKU, lazy: &lazyIndex{},
	}
	if c.total != nil && a.truncated {
		a.abandon() // Every total is held, also for one who derives from only some of the replies.
	}
	if a.place.At != nil || page.Fault.Found() {
		page.Next = a.place.cursor()
	}
	return page, nil
}

// Pick answers for items from a whole listing as Get would, with only the replies that they cite.
// It is safe for concurrent use.
func (p *Page) Pick(items []schemas.Item) Reading {
	lazy := p.lazy
	if lazy == nil {
		lazy = &lazyIndex{}
	}
	lazy.once.Do(func() { lazy.index = newIndex(p.Observations) })
	var found findings
	absent := absence(p.Fault, p.Truncated || p.Next != "", len(p.Observations), p.NoSKU)
	lazy.find(&found, distinct(items), Observation{Fault: absent, Transient: p.Transient, RetryAfter: p.RetryAfter})

	reading, cited := Reading{Observations: found.observations()}, map[schemas.Digest]bool{}
	for _, o := range reading.Observations {
		for _, digest := range o.Replies {
			cited[digest] = true
		}
	}
	for _, reply := range p.Replies {
		if cited[reply.Digest] {
			reading.Replies = append(reading.Replies, reply)
		}
	}
	return reading
}
