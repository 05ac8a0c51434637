package ledger

import (
	"context"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"hash/fnv"
	"math"
	"time"

	"github.com/replenish/replenish/schemas"
)

// Why a cursor cannot be followed.
var (
	ErrBadCursor = errors.New("the cursor is not one that replenish gave")
	ErrLostPlace = errors.New("the cursor's place has been pruned, was lost in a restore, or is in another ledger")
)

// Change is one thing that happened to an item's recommendation or hold.
type Change struct {
	Type           schemas.ChangeType
	At             time.Time
	Recommendation schemas.RecommendationID
	// ToOrder is supplied when the change leaves the recommendation ready to be taken.
	ToOrder schemas.Number
	Why     schemas.Closing
	Take    TakeID
	// Record is the decision that was current, as stored.
	Record []byte

	decision schemas.DecisionID
}

// Feed is a page of changes.
type Feed struct {
	Changes []Change
	// Next follows on from the page. More is false when the page reaches the present.
	Next string
	More bool
}

// cursor is how far a consumer has got. A new one goes through the items by ID, learning how each
// stands, and is told the changes of only those that it has reached.
type cursor struct {
	Change, Stamp int64
	Reached       ItemID
}

const everyItem ItemID = math.MaxInt64

// blocksAtOnce bounds the work of a page that leaves most changes out.
const blocksAtOnce = 1000

// Changes returns up to limit changes that follow a cursor, in commit order. With no cursor it begins
// with what stands now: an opened for each recommendation, and a held for each hold.
func (l *Ledger) Changes(ctx context.Context, after string, limit int, now time.Time) (feed Feed, err error) {
	if err := l.Announce(ctx, now); err != nil {
		return Feed{}, err
	}
	// The items, the changes and the records must be read as of one moment.
	err = l.View(ctx, func(view *Ledger) error {
		feed, err = view.page(ctx, after, limit)
		return err
	})
	return feed, err
}

func (l *Ledger) page(ctx context.Context, after string, limit int) (_ Feed, err error) {
	p := &page{reader: l.reader, limit: limit}
	if after == "" {
		err = p.row(ctx, `SELECT id, stamp FROM changes ORDER BY id DESC LIMIT 1`).Scan(&p.at.Change, &p.at.Stamp)
	} else if p.at, err = l.parseCursor(after); err == nil {
		err = p.follow(ctx)
	}
	if err == nil && !p.More && p.at.Reached != everyItem {
		err = p.survey(ctx)
	}
	if err != nil {
		return Feed{}, err
	}
	p.Next = l.formatCursor(p.at)
	return p.Feed, p.addRecords(ctx)
}

// page is a Feed being filled.
type page struct {
	reader
	Feed
	at    cursor
	limit int
}

func (p *page) add(c change, at time.Time) {
	p.Changes = append(p.Changes, Change{
		Type: c.Type, At: at, Recommendation: recommendationID(c.Item, c.Token), ToOrder: c.ToOrder, Why: c.Why,
		Take: TakeID(c.Take), decision: schemas.DecisionID(c.Decision),
	})
}

// follow adds the changes since the cursor.
func (p *page) follow(ctx context.Context) error {
	read := 0
	for b, err := range stream(ctx, p.reader, scanBlock, `SELECT `+blockColumns+` FROM changes WHERE id >= ? ORDER BY id LIMIT ?`, p.at.Change, min(p.limit+2, blocksAtOnce)) {
		if err != nil {
			return err
		}
		done := p.at.Change - (b.last - int64(len(b.changes)))
		if read++; read == 1 && (b.stamp != p.at.Stamp || done < 0) {
			return ErrLostPlace
		}
		for _, c := range b.changes[done:] {
			if p.More = len(p.Changes) == p.limit; p.More {
				return nil
			}
			if p.at.Change, p.at.Stamp = p.at.Change+1, b.stamp; c.Item <= p.at.Reached {
				p.add(c, b.at)
			}
		}
	}
	if read == 0 {
		return ErrLostPlace
	}
	p.More = read == min(p.limit+2, blocksAtOnce)
	return nil
}

// survey adds how the next items stand. The cursor must be at the newest change.
func (p *page) survey(ctx context.Context) error {
	for s, err := range stream(ctx, p.reader, scanStanding, `SELECT `+standingColumns+` FROM items
		WHERE id > ? AND (announced_token <> 0 OR announced_hold <> '') ORDER BY id LIMIT ?`, p.at.Reached, p.limit-len(p.Changes)+1) {
		if p.More = len(p.Changes) == p.limit; err != nil || p.More {
			return err
		}
		c := change{Type: schemas.ChangeHeld, Item: s.ID, Token: s.Announced.token, Decision: int64(s.Decision)}
		if s.Announced.hold == "" {
			c.Type, c.ToOrder = schemas.ChangeOpened, s.Announced.quantity
		}
		p.add(c, s.DecidedAt)
		p.at.Reached = s.ID
	}
	p.at.Reached = everyItem
	return nil
}

func (p *page) addRecords(ctx context.Context) error {
	ids := make([]schemas.DecisionID, len(p.Changes))
	for i, c := range p.Changes {
		ids[i] = c.decision
	}
	records, err := p.Records(ctx, ids)
	for i, record := range records {
		p.Changes[i].Record = record
	}
	return err
}

// salt ties a cursor to its ledger, also before the first change.
func (l *Ledger) salt() int64 {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(l.id))
	return int64(hash.Sum64())
}

func (l *Ledger) formatCursor(c cursor) string {
	c.Stamp ^= l.salt()
	packed, _ := binary.Append(nil, binary.BigEndian, c) // Its size is fixed.
	return base64.RawURLEncoding.EncodeToString(packed)
}

func (l *Ledger) parseCursor(text string) (c cursor, err error) {
	packed, err := base64.RawURLEncoding.DecodeString(text)
	if err != nil || len(packed) != binary.Size(c) {
		return c, ErrBadCursor
	}
	_, err = binary.Decode(packed, binary.BigEndian, &c)
	c.Stamp ^= l.salt()
	return c, err
}
