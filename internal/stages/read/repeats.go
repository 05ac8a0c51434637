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

// NoteRepeats finds the items that a run's listing gives on several pages, before either row is
// believed. Paging may show one record twice, but equal rows that the source does not name may be two lots.
func (r *Reader) NoteRepeats(ctx context.Context, at schemas.Bookmark) error {
	type sighting struct {
		record uint64
		page   schemas.PassID
	}
	seed, first := maphash.MakeSeed(), make(map[uint64]sighting, at.Total)
	repeats := map[schemas.PassID][]schemas.Item{}
	for n := range at.Pages {
		id, page, err := r.Page(ctx, at.Run, n)
		if err != nil {
			return err
		}
		for _, o := range page.Observations {
			key, now := maphash.Comparable(seed, o.Item), sighting{page: id}
			if s := o.Snapshot; s != nil {
				now.record = maphash.Comparable(seed, [2]string{string(s.EvidenceID), s.Values()})
			}
			if earlier, seen := first[key]; !seen {
				first[key] = now
			} else if s := o.Snapshot; s == nil || earlier.record != now.record || s.EvidenceID == s.DeriveEvidenceID(at.Source) {
				repeats[earlier.page], repeats[id] = append(repeats[earlier.page], o.Item), append(repeats[id], o.Item)
			}
		}
	}
	for id, items := range repeats {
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
