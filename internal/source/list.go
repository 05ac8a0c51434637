package source

import (
	"context"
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
}

// List reads whole pages from the cursor until it has at least so many rows, or the listing ends.
// With rows <= 0, and whenever locations are summed, it reads all of it.
func (c *Client) List(ctx context.Context, cursor Cursor, rows int) (Page, error) {
	return c.listTo(ctx, cursor, rows, nil)
}

// listTo gives take, if there is one, each call's rows and reply, and leaves them out of the Page.
func (c *Client) listTo(ctx context.Context, cursor Cursor, rows int, take func([]row, []Reply)) (Page, error) {
	from, err := cursor.place()
	if err != nil || c.list == nil {
		return Page{Next: from.cursor(), Fault: protocolFault("The source has no list tool, or the cursor is not one of its own.")}, ctx.Err()
	}
	if rows < 0 || c.total != nil {
		rows = 0
	}
	a := c.ask(ctx, c.list, Question{}, from, rows, take)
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
		Truncated: a.truncated, Cap: a.place.Cap, NoSKU: a.noSKU,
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
func (p *Page) Pick(items []schemas.Item) Reading { return p.pick(items, len(p.Observations)) }

// pick is Pick, from those of so many rows that may be wanted.
func (p *Page) pick(items []schemas.Item, rows int) Reading {
	var found findings
	absent := absence(p.Fault, p.Truncated || p.Next != "", rows, p.NoSKU)
	newIndex(p.Observations).find(&found, distinct(items), Observation{Fault: absent, Transient: p.Transient, RetryAfter: p.RetryAfter})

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
