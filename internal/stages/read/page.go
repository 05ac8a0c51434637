package read

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/source"
	"github.com/replenish/replenish/internal/stages/checkpoint"
	"github.com/replenish/replenish/schemas"
)

// Page is a page of a sweep's listing. The sweep reads every page before it decides anything,
// because only the whole can show a source's bad day, and each batch then takes its rows from here.
// It is stored as a pass that is never decided, and is never cached, since a listing may be of any size.
type Page struct {
	// Observations are its rows, unless there are more than a block of them. Apart then counts them.
	Observations []source.Observation `json:"observations"`
	Apart        int                  `json:"apart,omitempty"`
	Next         source.Cursor        `json:"next"`
	Fault        schemas.Fault        `json:"fault,omitzero"`
	Truncated    bool                 `json:"truncated,omitempty"`
	NoSKU        int                  `json:"no_sku,omitempty"`
}

// Len counts its rows.
func (p *Page) Len() int { return len(p.Observations) + p.Apart }

// PagePart is where a page is stored.
var PagePart = checkpoint.Part[*Page]("listed")

// blockRows is how many rows are stored together, so that a batch need not read all of a large page.
const blockRows = 500

func blockPart(n int) checkpoint.Part[[]source.Observation] {
	return checkpoint.Part[[]source.Observation](fmt.Sprint(PagePart, "/", n))
}

// RunKey begins the keys of the passes that hold what a run has read.
const RunKey = "listing/"

// PageKey names the pass that holds a page of a run.
func PageKey(run schemas.RunID, n int) string { return fmt.Sprintf("%s%d/%d", RunKey, run, n) }

// SavePage stores a page with its evidence, and uses up its rows. It returns whichever attempt's page stands.
func (r *Reader) SavePage(ctx context.Context, id schemas.PassID, page Page, beside ...ledger.Part) (*Page, error) {
	defer r.Checkpoints.Release(id)
	if rows := page.Observations; len(rows) > blockRows {
		page.Observations = nil
		for block := range slices.Chunk(rows, blockRows) {
			part, err := blockPart(page.Apart / blockRows).Encode(block)
			if err != nil {
				return nil, err
			}
			beside, page.Apart = append(beside, part), page.Apart+len(block)
			clear(block)
		}
	}
	return PagePart.Save(ctx, r.Checkpoints, id, &page, beside...)
}

// Page returns one that has been read.
func (r *Reader) Page(ctx context.Context, run schemas.RunID, n int) (schemas.PassID, *Page, error) {
	id, err := r.Ledger.PassOf(ctx, PageKey(run, n))
	if err != nil {
		return 0, nil, checkpoint.Lost(err)
	}
	page, err := PagePart.Read(ctx, r.Checkpoints, id)
	return id, page, err
}

// Rows returns so many of a page's rows, from an offset.
func (r *Reader) Rows(ctx context.Context, id schemas.PassID, page *Page, offset, count int) ([]source.Observation, error) {
	if page.Apart == 0 {
		return page.Observations[offset:][:count], nil
	}
	rows := make([]source.Observation, 0, count)
	for at := offset; len(rows) < count; at = offset + len(rows) {
		block, err := blockPart(at/blockRows).Read(ctx, r.Checkpoints, id)
		if err != nil {
			return nil, err
		}
		block = block[at%blockRows:]
		rows = append(rows, block[:min(len(block), count-len(rows))]...)
	}
	return rows, nil
}

// EachListed visits every row that a run has read of a listing, with its page, until told to stop.
func (r *Reader) EachListed(ctx context.Context, at schemas.Bookmark, visit func(schemas.PassID, source.Observation) bool) error {
	for n := range at.Pages {
		id, page, err := r.Page(ctx, at.Run, n)
		if err != nil {
			return err
		}
		for offset := 0; offset < page.Len(); offset += blockRows {
			rows, err := r.Rows(ctx, id, page, offset, min(blockRows, page.Len()-offset))
			if err != nil || slices.ContainsFunc(rows, func(o source.Observation) bool { return !visit(id, o) }) {
				return err
			}
		}
	}
	return nil
}

// Listed yields those rows.
func (r *Reader) Listed(ctx context.Context, at schemas.Bookmark) iter.Seq2[source.Observation, error] {
	return func(yield func(source.Observation, error) bool) {
		if err := r.EachListed(ctx, at, func(_ schemas.PassID, o source.Observation) bool { return yield(o, nil) }); err != nil {
			yield(source.Observation{}, err)
		}
	}
}
