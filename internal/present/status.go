package present

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/stages/learn"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

// SourceStatus is how one source is doing. The page, status, alerts, metrics and the API all tell from it.
type SourceStatus struct {
	Source schemas.SourceName  `json:"source"`
	State  schemas.SourceState `json:"state"`
	// Troubles are what is wrong now, apart from Doubt and Holds.
	Troubles []schemas.Trouble `json:"troubles"`
	// At is when the status was taken.
	At      time.Time `json:"at"`
	Items   int       `json:"items"`
	LastRun *LastRun  `json:"last_run"`
	// LastGoodRead is when any stock was last read and believed, and LastGoodRun when a run last read all of it.
	LastGoodRead time.Time `json:"last_good_read,omitzero"`
	LastGoodRun  time.Time `json:"last_good_run,omitzero"`
	NextRun      time.Time `json:"next_run,omitzero"`
	// Paused and Unscheduled say why a source with a schedule has no next run.
	Paused      bool `json:"paused"`
	Unscheduled bool `json:"schedule_missing,omitempty"`
	// StockAsOf is the time of the newest stock, and Fresh whether that is inside MaxAge now.
	StockAsOf time.Time        `json:"stock_as_of,omitzero"`
	MaxAge    schemas.Duration `json:"max_age"`
	Fresh     bool             `json:"fresh"`
	Silent    bool             `json:"silent"`
	// Silence is a sentence on why the source counts as silent.
	Silence string `json:"silence,omitempty"`
	Holds   []Hold `json:"holds"`
	// Doubt is why what the source last said is not believed, while items are held for that.
	Doubt string `json:"doubt,omitempty"`
	// Sales says how far each channel's history runs.
	Sales []learn.Stored `json:"sales,omitempty"`
	// Undelivered is the same for every source, since one digest covers them all.
	Undelivered ledger.Undelivered `json:"undelivered_alert,omitzero"`

	// failing means that an input cannot be read, or that the last run did not finish.
	failing bool
}

// LastRun is a source's newest run.
type LastRun struct {
	State      schemas.RunState   `json:"state"`
	StartedAt  time.Time          `json:"started_at"`
	EndedAt    time.Time          `json:"ended_at,omitzero"`
	Problem    string             `json:"problem,omitempty"`
	WorkflowID schemas.WorkflowID `json:"workflow_id"`
	// Spoiled means that an input's trouble kept it from reading the source, and Mended that this is over.
	Spoiled bool `json:"spoiled,omitempty"`
	Mended  bool `json:"mended,omitempty"`
}

// Statuses reports on every source that the configuration or the ledger knows, by name.
func Statuses(ctx context.Context, w *worklist.Worklist, c *config.Config) ([]SourceStatus, error) {
	sources, sourcesErr := w.Ledger.Sources(ctx)
	holds, holdsErr := Holds(ctx, w, "")
	undelivered, alertsErr := w.Ledger.Undelivered(ctx)
	if err := cmp.Or(sourcesErr, holdsErr, alertsErr); err != nil {
		return nil, err
	}
	if c.Alerts == nil && c.Path != "" {
		undelivered = ledger.Undelivered{} // They were taken out of the configuration.
	}
	for name, source := range c.Sources {
		if !slices.ContainsFunc(sources, func(s ledger.Source) bool { return s.Name == name }) {
			source.MaxAge = cmp.Or(source.MaxAge, c.MaxAge)
			sources = append(sources, ledger.Source{Settings: config.Settings{Name: name, Source: source}, AddedAt: w.Now()})
		}
	}
	slices.SortFunc(sources, func(a, b ledger.Source) int { return cmp.Compare(a.Name, b.Name) })
	statuses := make([]SourceStatus, len(sources))
	for i, source := range sources {
		own := slices.DeleteFunc(slices.Clone(holds), func(h Hold) bool { return h.Source != source.Name })
		statuses[i] = SourceStatus{Source: source.Name, At: w.Now().UTC(), MaxAge: source.Source.MaxAge, Holds: own, Undelivered: undelivered}
		if err := cmp.Or(statuses[i].readDoubt(ctx, w), statuses[i].read(ctx, w.Ledger, c, source)); err != nil {
			return nil, err
		}
	}
	return statuses, nil
}

func (s *SourceStatus) read(ctx context.Context, l *ledger.Ledger, c *config.Config, source ledger.Source) error {
	census, censusErr := l.Census(ctx, s.Source, s.At)
	runs, runsErr := l.Runs(ctx, s.Source, 10)
	conditions, conditionsErr := l.Conditions(ctx, s.Source)
	sales, salesErr := learn.StoredSales(ctx, l, source.Settings)
	if err := cmp.Or(censusErr, runsErr, conditionsErr, salesErr); err != nil {
		return err
	}
	s.Items, s.StockAsOf, s.Sales = census.Items, census.Newest, sales
	s.Fresh = !s.StockAsOf.IsZero() && s.At.Sub(s.StockAsOf) <= s.MaxAge.Std()
	s.diagnose(c, source, conditions, runs)
	return nil
}

func (s *SourceStatus) readDoubt(ctx context.Context, w *worklist.Worklist) error {
	i := slices.IndexFunc(s.Holds, func(h Hold) bool { return h.Reason == schemas.SourceSuspect })
	if i < 0 {
		return nil
	}
	items, err := s.Holds[i].Items(ctx, w, 1)
	if len(items) > 0 {
		s.Doubt = items[0].Detail
	}
	return err
}

// LastRunWords says when the source last ran, and how that went.
func (s SourceStatus) LastRunWords() string {
	switch run := s.LastRun; {
	case run == nil:
		return "never"
	case run.State == schemas.Running:
		return "started " + Relative(run.StartedAt, s.At) + ", not finished"
	case run.Mended:
		return Relative(run.EndedAt, s.At) + ", failed, but that is over"
	case run.Spoiled:
		return Relative(run.EndedAt, s.At) + ", failed"
	case run.State == schemas.Finished && run.Problem != "":
		return Relative(run.EndedAt, s.At) + ", incomplete"
	case run.State == schemas.Finished:
		return Relative(run.EndedAt, s.At)
	default:
		return Relative(run.EndedAt, s.At) + ", " + strings.ReplaceAll(string(run.State), "_", " ")
	}
}

// NextRunWords says when the source runs next.
func (s SourceStatus) NextRunWords() string {
	switch {
	case s.Paused:
		return "paused"
	case s.Unscheduled:
		return "none: its schedule is gone"
	case s.NextRun.IsZero():
		return "not scheduled"
	default:
		return Relative(s.NextRun, s.At)
	}
}

// StockWords says how fresh the source's newest stock is.
func (s SourceStatus) StockWords() string {
	switch age := schemas.Spoken(s.At.Sub(s.StockAsOf)) + " old"; {
	case s.StockAsOf.IsZero():
		return "none read"
	case s.Doubt != "":
		return age + ", and not believed"
	case s.Fresh:
		return age
	default:
		return age + ", past the " + s.MaxAge.String() + " limit"
	}
}

// AlertTrouble says why alerts are not arriving, or nothing.
func AlertTrouble(statuses []SourceStatus) string {
	if len(statuses) == 0 || statuses[0].Undelivered.Problem == "" {
		return ""
	}
	waiting := statuses[0].Undelivered
	return "Alerts have been undelivered for " + schemas.Spoken(max(0, statuses[0].At.Sub(waiting.Since))) + ": " + waiting.Problem + ". replenish serve keeps trying."
}
