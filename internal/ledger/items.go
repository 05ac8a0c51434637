package ledger

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"time"

	"github.com/replenish/replenish/internal/gate"
	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/schemas"
)

// ItemID names an item in the ledger.
type ItemID int64

// Standing is an item's current decision, as far as lists and later passes need it.
type Standing struct {
	ID     ItemID
	Source schemas.SourceName
	schemas.Item
	Shown
	// Last is the last usable reading, which a hold may not have.
	Last Reading
	// Carried stands in for on-order while Last does not supply it: what was last on order, less
	// what has arrived since.
	Carried schemas.Number
	// LastTake is the item's newest take, open or closed.
	LastTake TakeID
	// TakenAt is when it was last ordered, unless that was cancelled.
	TakenAt time.Time
	// RunsOut is the day on which it runs out while a take is still to come, if it does.
	RunsOut schemas.Date
	// ReadOrder is the sequence taken before the read that the decision rests on.
	ReadOrder Sequence
	// Run is the sweep that made the decision, or 0.
	Run schemas.RunID
	// NewestSeen is the time of the newest usable snapshot so far.
	NewestSeen time.Time
	// Listed is true once the source or the configuration has named the item, and not only a signal.
	Listed bool
	// Absent means that the source was last found not to have the item, whatever has failed since.
	Absent bool
	// Dropped items are in no list and have no hold, until the source lists them again.
	Dropped   bool
	Announced Announced

	tier     int
	revision int64
	outlook  outlook
}

// Shown is the part of a Standing that is copied from its decision.
type Shown struct {
	Decision schemas.DecisionID
	Reason   schemas.Reason
	// Detail is kept for holds only.
	Detail       string
	Quantity     schemas.Number
	Position     schemas.Number
	ReorderPoint schemas.Number
	// Urgency ranks items, lowest first. Urgent marks an acceptance that should not wait, or any
	// decided item that has run out with customers waiting. Owed is what they wait for.
	Urgency float64
	Urgent  bool
	Owed    schemas.Number
	// StockOut is when it is expected to run out, and ChaseFrom when one of its order lines is late.
	StockOut, ChaseFrom schemas.Date
	Name                string
	Category            string
	Supplier            string
	AsOf                time.Time
	MaxAge              schemas.Duration
	DecidedAt           time.Time
	EvidenceID          schemas.EvidenceID
	// Values is the snapshot's schemas.Snapshot.Values.
	Values string
	// Holder is the workflow that has the hold parked.
	Holder    schemas.WorkflowID
	HeldSince time.Time
	Buying
	Surplus Surplus
}

// Outcome returns the current decision's outcome.
func (s *Shown) Outcome() schemas.Outcome { return s.Reason.Outcome() }

// unknownUrgency ranks an item with no position or no reorder point after those that have them.
const unknownUrgency = 1e300

// ShownOf copies from a decision and its outline what lists show.
func ShownOf(d *schemas.Decision, step Step) Shown {
	shown := Shown{
		Decision: d.ID, Reason: d.Reason, Quantity: d.Quantity, Position: step.Position, ReorderPoint: step.ReorderPoint,
		Urgency: unknownUrgency, Supplier: d.Supplier(), Category: d.Policy.Category, MaxAge: d.Policy.MaxAge, DecidedAt: step.DecidedAt, EvidenceID: step.EvidenceID,
		Buying: buyingOf(&d.Policy),
	}
	if s := d.Snapshot; s != nil {
		shown.Name, shown.AsOf, shown.Values = s.Name, s.AsOf.UTC(), s.Values()
	}
	if step.Position.Given() && (step.ReorderPoint.Given() || d.Projection != nil) {
		shown.Urgency, shown.Urgent = policy.Rank(&d.Facts, d.Outcome == schemas.Accept)
		if d.Outcome == schemas.Accept || d.Outcome == schemas.NoReplenishment {
			shown.Owed = policy.Owed(d.Snapshot)
		} else {
			shown.Urgent = false
		}
	}
	decided := d.Outcome == schemas.Accept || d.Outcome == schemas.NoReplenishment
	if decided || d.Projection != nil {
		shown.CoverDays, shown.StockOut = policy.Cover(&d.Facts)
	}
	if d.Outcome == schemas.NoReplenishment || d.Reason == schemas.NoDemand && gate.Usable(&d.Facts) {
		shown.Surplus.Spare, shown.Surplus.Over = policy.Surplus(&d.Facts)
	}
	if step.Position.Given() {
		shown.ChaseFrom = policy.ChaseFrom(&d.Facts)
	}
	if d.HeldSince != nil {
		shown.Detail, shown.Holder, shown.HeldSince = d.Detail, d.WorkflowID, d.HeldSince.UTC()
	}
	return shown
}

// Inherit lets a hold that has no sound stock record keep what the item was known by, so that it can still
// be recognised and found, and its takes stay on their order.
func (s *Shown) Inherit(d *schemas.Decision, earlier *Shown) {
	if d.Outcome != schemas.Hold || d.Snapshot != nil && !d.Snapshot.Problem.Found() && !d.SourceFault.Found() {
		return
	}
	s.Name, s.Supplier, s.Code, s.UoM = cmp.Or(s.Name, earlier.Name), cmp.Or(s.Supplier, earlier.Supplier), cmp.Or(s.Code, earlier.Code), cmp.Or(s.UoM, earlier.UoM)
	if s.Pack = cmp.Or(s.Pack, earlier.Pack); !s.Price.Cost.Given() {
		s.Price = earlier.Price
	}
}

// Copy makes a decision the item's current one, as far as its copied columns go. Cover must
// follow for an item with open takes.
func (s *Standing) Copy(d *schemas.Decision) {
	shown := ShownOf(d, StepOf(d, 0))
	shown.Inherit(d, &s.Shown)
	s.Shown, s.outlook, s.RunsOut = shown, "", 0
	s.read(d)
}

// read makes a decision's reading the last one, if it is usable.
func (s *Standing) read(d *schemas.Decision) bool {
	reading := ReadingOf(d)
	if reading.Known() {
		s.Last = reading
	}
	return reading.Known()
}

// The tiers order lists, and are part of the stored format. Queries spell them out, because a
// partial index is used only when its condition appears literally.
var tiers = []schemas.Outcome{schemas.Accept, schemas.Hold, schemas.NoReplenishment, schemas.Excluded}

const droppedTier = 4

const standingColumns = `id, source, sku, location, decision, read_order, run, tier, reason, detail, quantity, position,
	reorder_point, urgency, urgent, name, supplier, as_of, decided_at, evidence_id, newest_seen, stock_values, listed, holder, held_since,
	last_decision, last_as_of, last_on_hand, last_on_order, last_committed, last_position, last_locations, absent,
	carried, owed, max_age, last_take, outlook, category, stock_out, chase_from, taken_at, buying, surplus, runs_out, ` + announcedColumns

// queriedColumns follow from the rest, and are never read back.
const queriedColumns = `, open_from, folded, room`

func (s *Standing) appendValues(args []any) []any {
	tier := slices.Index(tiers, s.Outcome())
	if s.Dropped {
		tier = droppedTier
	}
	args = append(args, int64(s.ID), string(s.Source), string(s.SKU), s.Location, int64(s.Decision), int64(s.ReadOrder), int64(s.Run),
		int64(tier), string(s.Reason), s.Detail, string(s.Quantity), string(s.Position), string(s.ReorderPoint), s.Urgency, s.Urgent,
		s.Name, s.Supplier, nanos(s.AsOf), nanos(s.DecidedAt), string(s.EvidenceID), nanos(s.NewestSeen), s.Values, s.Listed,
		string(s.Holder), nanos(s.HeldSince),
		int64(s.Last.Decision), nanos(s.Last.AsOf), string(s.Last.OnHand), string(s.Last.OnOrder), string(s.Last.Committed), string(s.Last.Position),
		storedLocations(s.Last.Locations).text(), s.Absent,
		string(s.Carried), string(s.Owed), int64(s.MaxAge), int64(s.LastTake), string(s.outlook),
		s.Category, int64(s.StockOut), int64(s.ChaseFrom), nanos(s.TakenAt), s.Buying.text(), s.surplusText(), int64(s.RunsOut))
	return append(s.Announced.appendValues(args), s.openFrom(), s.folded(), s.room())
}

// storedTier scans a tier into its Standing.
type storedTier Standing

func (s *storedTier) Scan(value any) error {
	tier, _ := value.(int64)
	s.Dropped, s.tier = tier == droppedTier, int(tier)
	return nil
}

// Misfiled reports whether a stored item would appear in the lists of another outcome than its own.
func (s *Standing) Misfiled() bool { return !s.Dropped && s.tier != slices.Index(tiers, s.Outcome()) }

func (s *Standing) targets() []any {
	return slices.Concat([]any{
		(*whole)(&s.ID), (*text)(&s.Source), (*text)(&s.SKU), &s.Location, (*whole)(&s.Decision), (*whole)(&s.ReadOrder), (*whole)(&s.Run),
		(*storedTier)(s), (*text)(&s.Reason), &s.Detail, (*text)(&s.Quantity), (*text)(&s.Position), (*text)(&s.ReorderPoint), &s.Urgency, &s.Urgent,
		&s.Name, &s.Supplier, (*moment)(&s.AsOf), (*moment)(&s.DecidedAt), (*text)(&s.EvidenceID), (*moment)(&s.NewestSeen), &s.Values, &s.Listed,
		(*text)(&s.Holder), (*moment)(&s.HeldSince),
		(*whole)(&s.Last.Decision), (*moment)(&s.Last.AsOf), (*text)(&s.Last.OnHand), (*text)(&s.Last.OnOrder), (*text)(&s.Last.Committed), (*text)(&s.Last.Position),
		(*storedLocations)(&s.Last.Locations), &s.Absent,
		(*text)(&s.Carried), (*text)(&s.Owed), (*whole)(&s.MaxAge), (*whole)(&s.LastTake), &s.outlook,
		(*text)(&s.Category), (*day)(&s.StockOut), (*day)(&s.ChaseFrom), (*moment)(&s.TakenAt),
		(*storedBuying)(&s.Buying), (*storedSurplus)(&s.Surplus), (*day)(&s.RunsOut),
	}, s.Announced.targets())
}

func scanStanding(row scanner) (*Standing, error) {
	s := &Standing{}
	return s, row.Scan(s.targets()...)
}

func scanItem(row scanner) (item schemas.Item, err error) {
	err = row.Scan((*text)(&item.SKU), &item.Location)
	return item, err
}

// SaveStandings writes items' current decisions, and announces what that changes. Every write of
// an item that could change anything goes through it.
func (tx *Tx) SaveStandings(ctx context.Context, standings []Standing, now time.Time) error {
	for i := range standings {
		tx.announce(&standings[i], now)
	}
	return insertAll(ctx, tx, upsert("items", standingColumns+queriedColumns, 4)+`, revision = items.revision + 1`, standings, (*Standing).appendValues)
}

// Standings returns those of the items that the ledger knows, dropped ones included.
func (r reader) Standings(ctx context.Context, source schemas.SourceName, items []schemas.Item) (map[schemas.Item]*Standing, error) {
	return r.StandingsInto(ctx, source, items, nil)
}

// StandingsInto is Standings, which keeps them in room as far as that goes.
func (r reader) StandingsInto(ctx context.Context, source schemas.SourceName, items []schemas.Item, room []Standing) (map[schemas.Item]*Standing, error) {
	var s Standing
	found := room[:0]
	targets, standings := append(s.targets(), (*whole)(&s.revision)), make(map[schemas.Item]*Standing, len(items))
	_, err := forItems(ctx, r, func(row scanner) (none struct{}, err error) {
		s = Standing{}
		if err = row.Scan(targets...); err == nil {
			if found == nil {
				found = make([]Standing, 0, len(items))
			}
			found = append(found, s)
			standings[s.Item] = &found[len(found)-1]
		}
		return none, err
	}, `SELECT `+prefixed("i", standingColumns)+`, i.revision FROM %s AS v CROSS JOIN items i
		WHERE i.sku = v.column1 AND i.location = v.column2 AND i.source = ?`, source, items)
	return standings, err
}

// AllStandings yields every item of every source, dropped ones included, by current decision.
func (r reader) AllStandings(ctx context.Context) iter.Seq2[*Standing, error] {
	return stream(ctx, r, scanStanding, `SELECT `+standingColumns+` FROM items ORDER BY decision`)
}

// CurrentIn groups the items that were last decided since a time, dropped ones included, by the pass that did so.
func (r reader) CurrentIn(ctx context.Context, since time.Time) (map[schemas.PassID][]ItemID, error) {
	items := map[schemas.PassID][]ItemID{}
	_, err := Collect(stream(ctx, r, func(row scanner) (none struct{}, err error) {
		var item, decision whole
		err = row.Scan(&item, &decision)
		pass := schemas.PassID(schemas.DecisionID(decision).Pass())
		items[pass] = append(items[pass], ItemID(item))
		return none, err
	}, `SELECT id, decision FROM items WHERE decided_at >= ?`, nanos(since)))
	return items, err
}

// StillIn returns those of the items whose current decision is in a pass.
func (r reader) StillIn(ctx context.Context, pass schemas.PassID, ids []ItemID) ([]*Standing, error) {
	items, err := forIDs(ctx, r, scanStanding, `SELECT `+standingColumns+` FROM items WHERE id IN %s`, ids)
	return slices.DeleteFunc(items, func(s *Standing) bool { return s.Decision.Pass() != int64(pass) }), err
}

// Expand turns a signal's items into those that the ledger tracks. No location means every known
// location of the SKU, and any location of a SKU that is tracked whole means that one item. An item
// that the ledger does not know stays as it is. No item comes back twice.
func (r reader) Expand(ctx context.Context, source schemas.SourceName, named []schemas.Item) ([]schemas.Item, error) {
	skus := make([]schemas.Item, len(named))
	for i, item := range named {
		skus[i].SKU = item.SKU
	}
	found, err := forItems(ctx, r, scanItem, `SELECT i.sku, i.location FROM %s AS v CROSS JOIN items i
		WHERE i.sku = v.column1 AND i.source = ? AND i.tier < 4`, source, Distinct(skus))
	known := map[schemas.SKU][]schemas.Item{}
	for _, item := range found {
		known[item.SKU] = append(known[item.SKU], item)
	}
	var items []schemas.Item
	for _, item := range named {
		if places := known[item.SKU]; len(places) > 0 && (item.Location == "" || (len(places) == 1 && places[0].Location == "")) {
			items = append(items, places...)
		} else {
			items = append(items, item)
		}
	}
	return Distinct(items), err
}

// Distinct sorts items and removes repeats, in place.
func Distinct(items []schemas.Item) []schemas.Item {
	slices.SortFunc(items, schemas.Item.Compare)
	return slices.Compact(items)
}

// Present yields the items that a source had when last read.
func (r reader) Present(ctx context.Context, source schemas.SourceName) iter.Seq2[schemas.Item, error] {
	return stream(ctx, r, scanItem, `SELECT sku, location FROM items WHERE source = ? AND tier < 4 AND reason <> ?`, source, schemas.ItemMissing)
}

// Unread returns up to limit items that nothing has read since a run began, with their IDs, which
// lie after one and up to another.
func (r reader) Unread(ctx context.Context, source schemas.SourceName, run schemas.RunID, after, through ItemID, limit int) (items []schemas.Item, ids []ItemID, err error) {
	items, err = Collect(stream(ctx, r, func(row scanner) (item schemas.Item, err error) {
		var id ItemID
		err = row.Scan(&id, &item.SKU, &item.Location)
		ids = append(ids, id)
		return item, err
	}, `SELECT id, sku, location FROM items WHERE id > ? AND id <= ? AND source = ? AND tier < 4 AND read_order < ? ORDER BY id LIMIT ?`,
		after, through, source, run, limit))
	return items, ids, err
}

// Observed finds current decisions of a source by the snapshots they read.
func (r reader) Observed(ctx context.Context, source schemas.SourceName, ids []schemas.EvidenceID) (map[schemas.EvidenceID]schemas.DecisionID, error) {
	observed := map[schemas.EvidenceID]schemas.DecisionID{}
	for chunk := range slices.Chunk(ids, 1000) {
		args := []any{source}
		for _, id := range chunk {
			args = append(args, id)
		}
		found, err := Collect(stream(ctx, r, scanStanding, `SELECT `+standingColumns+` FROM items WHERE source = ? AND evidence_id IN `+tuples(1, len(chunk)), args...))
		if err != nil {
			return nil, err
		}
		for _, s := range found {
			observed[s.EvidenceID] = s.Decision
		}
	}
	return observed, nil
}
