package read

import (
	"context"
	"hash/maphash"
	"slices"

	"github.com/replenish/replenish/internal/source"
	"github.com/replenish/replenish/internal/stages/checkpoint"
	"github.com/replenish/replenish/schemas"
)

// repeatsPart has the items of a page that another page gives too.
var repeatsPart = checkpoint.Part[[]schemas.Item]("repeats")

// Repeats finds the items that a run's listing gives on several pages, before either row is
// believed. Paging may show one record twice, but equal rows that the source does not name may be two lots.
type Repeats struct {
	source schemas.SourceName
	seed   maphash.Seed
	first  map[uint64]sighting
	found  map[schemas.PassID][]schemas.Item
}

type sighting struct {
	record uint64
	page   schemas.PassID
}

// NewRepeats prepares for a listing that has been read.
func NewRepeats(at schemas.Bookmark) *Repeats {
	return &Repeats{at.Source, maphash.MakeSeed(), make(map[uint64]sighting, at.Total), map[schemas.PassID][]schemas.Item{}}
}

// See takes in a row of a page.
func (r *Repeats) See(page schemas.PassID, o source.Observation) {
	key, now := maphash.Comparable(r.seed, o.Item), sighting{page: page}
	if s := o.Snapshot; s != nil {
		now.record = maphash.Comparable(r.seed, [2]string{string(s.EvidenceID), s.Values()})
	}
	if earlier, seen := r.first[key]; !seen {
		r.first[key] = now
	} else if s := o.Snapshot; s == nil || earlier.record != now.record || s.EvidenceID == s.DeriveEvidenceID(r.source) {
		r.found[earlier.page], r.found[page] = append(r.found[earlier.page], o.Item), append(r.found[page], o.Item)
	}
}

// NoteRepeats stores each page's repeats, for its batches to hold.
func (r *Reader) NoteRepeats(ctx context.Context, repeats *Repeats) error {
	for id, items := range repeats.found {
		slices.SortFunc(items, schemas.Item.Compare)
		if _, err := repeatsPart.Save(ctx, r.Checkpoints, id, items); err != nil {
			return err
		}
	}
	return nil
}

func (r *Reader) holdRepeats(ctx context.Context, page schemas.PassID, observations []source.Observation) ([]source.Observation, error) {
	repeats, found, err := repeatsPart.Done(ctx, r.Checkpoints, page)
	if !found {
		return observations, err
	}
	observations = slices.Clone(observations)
	for i, o := range observations {
		if _, repeated := slices.BinarySearchFunc(repeats, o.Item, schemas.Item.Compare); repeated && !o.Fault.Found() {
			observations[i].Snapshot, observations[i].Fault = nil, schemas.Faultf(schemas.EvidenceConflict, "The listing gave this item more than once.")
		}
	}
	return observations, nil
}
