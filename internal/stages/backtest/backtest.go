// Package backtest replays a source's own sales under its typed levels and under the forecast, through the
// policy code that decides orders. No order sees a sale that had not happened. It stores nothing.
package backtest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/forecast"
	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/internal/stages/learn"
	"github.com/replenish/replenish/schemas"
)

// The defaults of Options.
const (
	DefaultWeeks = 52
	DefaultItems = 1000
)

// MaxWeeks is the most that a user may ask for.
const MaxWeeks = 520

// Options say how much to replay, and on what terms.
type Options struct {
	// Weeks is the most that are scored, and Items the most that are played. Zero is the default.
	Weeks, Items int
	learn.Assumed
}

// Run replays a source's stored sales, for the items, levels and lead times of its current decisions.
// What keeps it from starting is a config.InputError.
func Run(ctx context.Context, l *learn.Learner, s config.Settings, o Options) (*Result, error) {
	sold, err := l.Sold(ctx, s, "")
	if err != nil {
		return nil, err
	}
	if len(sold.Series) == 0 {
		return nil, config.InputError{Err: fmt.Errorf("source %s has no sales to replay; give a run some with --demand", s.Name)}
	}
	r := &Result{Source: s.Name}
	items, err := r.choose(ctx, l.Ledger, s, sold, o)
	if err != nil {
		return nil, err
	}
	return r, r.replay(ctx, sold.History, items, o)
}

// Item is one to be played.
type Item struct {
	// Facts give its policy and its timing.
	Facts *schemas.Facts
	Name  string
	// Series is its place in the history.
	Series int
}

// Replay plays all of some items, each of which has a lead time.
func Replay(ctx context.Context, h forecast.History, items []Item, o Options) (*Result, error) {
	r := &Result{Items: len(items), Eligible: len(items)}
	return r, r.replay(ctx, h, items, o)
}

func (r *Result) replay(ctx context.Context, h forecast.History, items []Item, o Options) error {
	w, err := windowOf(h, items, cmp.Or(o.Weeks, DefaultWeeks))
	if err != nil {
		return config.InputError{Err: err}
	}
	r.Period, r.Step, r.WarmUp, r.From, r.Until = h.Period, w.step, w.starts[0], w.starts[w.scored], w.end()
	games, err := gamesOf(ctx, h, items, w, cmp.Or(o.Items, DefaultItems))
	if err != nil {
		return err
	}
	games = slices.DeleteFunc(games, func(g *game) bool { return g.scoredFrom >= g.until })
	r.leaveOut(TooNew, len(items)-len(games))
	if r.Played, r.Eligible = len(games), r.Eligible-len(items)+len(games); r.Played == 0 {
		return r.nothingToPlay()
	}
	for _, against := range []Baseline{Typed, Rule} {
		group := slices.DeleteFunc(slices.Clone(games), func(g *game) bool { return g.against != against })
		if len(group) == 0 {
			continue
		}
		c, err := compare(ctx, against, group, w)
		if err != nil {
			return err
		}
		r.Comparisons = append(r.Comparisons, c)
	}
	return nil
}

// The least that is learned from before the first order, and the least that is scored.
const (
	leastLearnedDays = 56
	leastScoredDays  = 28
)

// window is the steps that are played: weeks, or the months of a monthly history.
type window struct {
	step schemas.Period
	// starts has each step's first day, and then the day after the last. Those before scored are the warm-up.
	starts []schemas.Date
	scored int
}

func (w window) end() schemas.Date { return w.starts[len(w.starts)-1] }

// at is the step that has a day.
func (w window) at(day schemas.Date) int { return w.step.Between(w.starts[0], day) }

// windowOf leaves at least the first quarter of the history to learn from. The warm-up is twice the usual
// item's lead time and review, or half of what is left if that is less.
func windowOf(h forecast.History, items []Item, weeks int) (window, error) {
	w := window{step: schemas.Weekly}
	if h.Period == schemas.Monthly {
		w.step = schemas.Monthly
	}
	var first, end schemas.Date
	for _, s := range h.Series {
		first, end = min(cmp.Or(first, s.First), s.First), max(end, h.Period.Add(s.First, len(s.Values)))
	}
	cycles := make([]int, len(items))
	for i, item := range items {
		cycles[i] = cycleOf(item.Facts)
	}
	if len(cycles) == 0 {
		return w, errors.New("there are no items to replay")
	}
	slices.Sort(cycles)
	cycle := schemas.Date(cycles[len(cycles)/2])
	// steps counts the whole ones from a day until the end.
	steps := func(from schemas.Date) int { return max(0, -w.step.Between(end, from-1)-1) }
	room := steps(first + max(leastLearnedDays, (end-first)/4))
	warm := max(steps(end-cycle+1)+1, min(steps(end-2*cycle+1)+1, room/2))
	scored := min(room-warm, steps(end-schemas.Date(7*weeks)+1)+1)
	if scored < 1 || end-w.step.Add(end, -scored) < min(leastScoredDays, schemas.Date(7*weeks)) {
		return w, fmt.Errorf("the sales cover %s, which is too few to learn from, wait out a lead time and a review of %s, and then score. Export at least %s of them",
			schemas.Count(int(end-first)/7, "week"), schemas.Count(int(cycle), "day"), schemas.Count(weeksNeeded(w.step, int(cycle)), "week"))
	}
	for n := warm + scored; n >= 0; n-- {
		w.starts = append(w.starts, w.step.Add(end, -n))
	}
	w.scored = warm
	return w, nil
}

// weeksNeeded is enough history for any window, allowing for steps that do not divide it.
func weeksNeeded(step schemas.Period, cycle int) int {
	played := max(2*leastScoredDays, cycle+leastScoredDays) + 7
	if step == schemas.Monthly {
		played += 62
	}
	return (max(played+leastLearnedDays, played*4/3) + 6) / 7
}

// cycleOf is the days until an order placed at an item's next review would come.
func cycleOf(f *schemas.Facts) int {
	lead, _ := policy.LeadDays(f)
	return lead + policy.ReviewDays(f.Policy.Levels)
}

// gamesOf forecasts the items from the start of each step. Other series join the fit while there is room,
// since they teach it too.
func gamesOf(ctx context.Context, h forecast.History, items []Item, w window, room int) ([]*game, error) {
	fitted, places := forecast.History{Period: h.Period}, map[int]int{}
	add := func(series int) {
		if _, added := places[series]; !added {
			places[series], fitted.Series = len(fitted.Series), append(fitted.Series, h.Series[series])
		}
	}
	for _, item := range items {
		add(item.Series)
	}
	for i := 0; i < len(h.Series) && len(h.Series) <= room; i++ {
		add(i)
	}
	replay, forecasts := forecast.NewReplay(fitted), make([][]schemas.Forecast, len(w.starts)-1)
	for step := range forecasts {
		var err error
		if forecasts[step], err = replay.At(ctx, w.starts[step]); err != nil {
			return nil, err
		}
	}
	games := make([]*game, len(items))
	for i, item := range items {
		own := make([]*schemas.Forecast, len(forecasts))
		for step := range own {
			own[step] = &forecasts[step][places[item.Series]]
		}
		games[i] = newGame(item, h.Period, h.Series[item.Series], own, w)
	}
	return games, nil
}

// playAll plays every game under one way of ordering, on every core.
func playAll(ctx context.Context, games []*game, way func(*game) orderer) ([]tally, error) {
	tallies := make([]tally, len(games))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, g := range games {
		group.Go(func() error {
			if ctx.Err() == nil {
				tallies[i] = g.play(way(g))
			}
			return ctx.Err()
		})
	}
	return tallies, group.Wait()
}
