package web

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/present/phrase"
	"github.com/replenish/replenish/schemas"
)

const heldExamples = 5

type heldView struct {
	listView
	Groups []heldGroup
}

type heldGroup struct {
	schemas.HoldCount
	Examples []*ledger.Standing
	Release  string
	// Doubt is set for the holds that a planner can release by vouching for the source.
	Doubt  string
	Files  []awaitedFile
	Remedy *remedy
}

func (s *server) held(w http.ResponseWriter, r *http.Request) error {
	var v heldView
	err := s.readList(r, heldItems, &v.listView, func(ctx context.Context, f ledger.Filter, _ cursor) (err error) {
		if v.Filtered {
			v.Groups, err = s.filteredHolds(ctx, f)
		}
		return err
	})
	if err != nil {
		return err
	}
	for _, source := range v.Sources {
		if !v.Filtered {
			for _, hold := range source.Holds {
				examples, err := hold.Items(r.Context(), s.Worklist, heldExamples)
				if err != nil {
					return err
				}
				v.Groups = append(v.Groups, heldGroup{HoldCount: hold.HoldCount, Examples: examples, Release: hold.Release})
			}
		}
		for i := range v.Groups {
			if group := &v.Groups[i]; group.Source == source.Source {
				group.Doubt = phrase.If(group.Reason == schemas.SourceSuspect, source.Doubt)
				group.Files = s.awaited(r.Context(), group.Source, group.Reason)
				group.Remedy = s.remedyFor(r.Context(), group.Source, group.Reason)
			}
		}
	}
	slices.SortStableFunc(v.Groups, func(a, b heldGroup) int { return b.Count - a.Count })
	return s.render(w, http.StatusOK, "held.html", v)
}

// filteredHolds groups the holds that a filter picks.
func (s *server) filteredHolds(ctx context.Context, f ledger.Filter) (groups []heldGroup, err error) {
	f.Now = s.Worklist.Now()
	causes, err := s.Worklist.Ledger.Causes(ctx, f, heldExamples)
	for _, cause := range causes {
		details := make([]string, len(cause.First))
		for i, item := range cause.First {
			details[i] = item.Detail
		}
		groups = append(groups, heldGroup{HoldCount: cause.HoldCount, Examples: cause.First, Release: cause.Reason.Release(details...)})
	}
	return groups, err
}

// awaitedFile is a file that must change before a hold can end. Saved is zero if it cannot be found.
type awaitedFile struct {
	Name, Folder string
	Saved        time.Time
}

// awaited names the files that a hold's cause lies in. A live source, or a model, has none.
func (s *server) awaited(ctx context.Context, source schemas.SourceName, reason schemas.Reason) (files []awaitedFile) {
	settings, err := s.Worklist.Ledger.Settings(ctx, source)
	if err != nil {
		return nil // The hold is still worth showing.
	}
	for _, path := range filesBehind(settings, reason) {
		if path == "" {
			continue
		}
		file := awaitedFile{Name: filepath.Base(path)}
		if info, err := os.Stat(path); err == nil {
			file.Folder, file.Saved = filepath.Dir(path), info.ModTime()
		}
		files = append(files, file)
	}
	return files
}

func filesBehind(settings config.Settings, reason schemas.Reason) (paths []string) {
	switch stock := settings.Source.File; reason {
	case schemas.NoPolicy:
		return []string{cmp.Or(settings.Policy.File, stock)}
	case schemas.PolicyInvalid, schemas.NoLeadTime:
		return []string{cmp.Or(settings.Policy.File, stock), settings.Suppliers}
	case schemas.OrdersConflict:
		return []string{cmp.Or(settings.Orders, &config.Input{}).File, stock}
	case schemas.DemandInvalid, schemas.DemandStale:
		for _, channel := range slices.Sorted(maps.Keys(settings.Demand)) {
			paths = append(paths, settings.Demand[channel].File)
		}
		return paths
	case schemas.ModelUnavailable, schemas.ModelBudget, schemas.EvidenceUnresolved:
		return nil
	default:
		return []string{stock}
	}
}
