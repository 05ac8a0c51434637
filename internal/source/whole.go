package source

import (
	"context"
	"hash/maphash"
	"slices"

	"github.com/goccy/go-json"
	"github.com/klauspost/compress/s2"

	"github.com/replenish/replenish/schemas"
)

// blockRows is how many rows are packed together, and so unpacked to find one.
const blockRows = 250

// Listing is all of a listing, for a source that cannot be asked about single items. Its rows and replies
// are packed as they arrive, to about a tenth of their size. It is safe for concurrent use.
type Listing struct {
	// End says how the listing ended, and has no rows.
	End Page
	// Rows counts those that name an item.
	Rows int

	blocks [][]byte
	// places has each row's SKU, hashed, above the number of its block, in order.
	places  []uint64
	replies []Reply
}

// packedRow is what merge needs of a row.
type packedRow struct {
	Observation
	Named schemas.EvidenceID `json:"named,omitempty"`
}

var skuSeed = maphash.MakeSeed()

const blockBits = 24

func placeOf(sku schemas.SKU) uint64 { return maphash.String(skuSeed, string(sku)) << blockBits }

// Whole reads all of the listing, and shows see each row as it arrives. Where locations are summed,
// the rows are the totals, which come only at the end.
func (c *Client) Whole(ctx context.Context, see func(Observation)) (_ *Listing, err error) {
	l := &Listing{}
	take := func(rows []row, replies []Reply) {
		for _, r := range rows {
			see(r.Observation)
		}
		l.pack(rows, replies)
	}
	if c.total == nil {
		l.End, err = c.listTo(ctx, "", 0, take)
	} else {
		l.End, err = c.List(ctx, "", 0)
	}
	for block := range slices.Chunk(l.End.Observations, blockRows) {
		rows := make([]row, len(block))
		for i := range block {
			rows[i].Observation = block[i]
		}
		take(rows, nil)
	}
	l.pack(nil, l.End.Replies)
	l.End.Reading = Reading{}
	slices.Sort(l.places)
	return l, err
}

func (l *Listing) pack(rows []row, replies []Reply) {
	l.Rows += len(rows)
	for block := range slices.Chunk(rows, blockRows) {
		packed := make([]packedRow, len(block))
		for i, r := range block {
			packed[i], l.places = packedRow{r.Observation, r.named}, append(l.places, placeOf(r.SKU)|uint64(len(l.blocks)))
		}
		l.blocks = append(l.blocks, shrink(marshal(packed)))
	}
	for _, reply := range replies {
		reply.Bytes = shrink(reply.Bytes)
		l.replies = append(l.replies, reply)
	}
}

// shrink leaves behind the room that the worst case would have needed.
func shrink(data []byte) []byte { return slices.Clone(s2.Encode(nil, data)) }

// Pick answers for items as Get would, with only the replies that they cite.
func (l *Listing) Pick(items []schemas.Item) (Reading, error) {
	rows, err := l.rowsOf(items)
	if err != nil {
		return Reading{}, err
	}
	page := l.End
	page.Reading = Reading{Replies: l.replies, Observations: sheet{rows: rows}.observations("", nil)}
	reading := page.pick(items, l.Rows)
	for i := 0; i < len(reading.Replies) && err == nil; i++ {
		reading.Replies[i].Bytes, err = s2.Decode(nil, reading.Replies[i].Bytes)
	}
	return reading, err
}

// rowsOf unpacks the rows of these items' SKUs, at any location, in the order listed.
func (l *Listing) rowsOf(items []schemas.Item) (rows []row, _ error) {
	wanted := make(map[schemas.SKU]bool, len(items))
	var blocks []uint64
	for _, item := range items {
		if wanted[item.SKU] {
			continue
		}
		wanted[item.SKU] = true
		place := placeOf(item.SKU)
		for i, _ := slices.BinarySearch(l.places, place); i < len(l.places) && l.places[i]-place < 1<<blockBits; i++ {
			blocks = append(blocks, l.places[i]-place)
		}
	}
	slices.Sort(blocks)
	for _, n := range slices.Compact(blocks) {
		var packed []packedRow
		data, err := s2.Decode(nil, l.blocks[n])
		if err == nil {
			err = json.Unmarshal(data, &packed)
		}
		if err != nil {
			return nil, err
		}
		for _, r := range packed {
			if wanted[r.SKU] {
				rows = append(rows, row{Observation: r.Observation, named: r.Named})
			}
		}
	}
	return rows, nil
}
