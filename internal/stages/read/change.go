package read

import (
	"context"

	"github.com/replenish/replenish/internal/source"
	"github.com/replenish/replenish/schemas"
)

// LevelChanges returns what planners have set for a source's items. A pass reads them after it has taken its
// place in the order of reads, so one that missed a change is older than the pass that the change starts.
func (r *Reader) LevelChanges(ctx context.Context, name schemas.SourceName) (map[schemas.Item]schemas.LevelChange, error) {
	all, err := r.Ledger.Relevelled(ctx, name)
	changes := make(map[schemas.Item]schemas.LevelChange, len(all))
	for i := range all {
		changes[all[i].Of] = all[i].Change()
	}
	return changes, err
}

// PolicyWith is PolicyFor with a planner's change, if there is one, as the last layer.
func (l *Layers) PolicyWith(o source.Observation, change schemas.LevelChange) schemas.Policy {
	item := l.PolicyFor(o)
	if !change.Made() {
		return item
	}
	set := change.Set.Levels()
	if set.ReorderPoint.Given() && item.Basis == schemas.ForecastLevels { // it would otherwise do nothing
		set.Basis = schemas.TypedLevels
	}
	change.Over = item.Own()
	item = l.layered(o, set)
	item.Change, item.Origin.Changed = change, true
	return item
}
