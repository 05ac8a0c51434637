package web

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/replenish/replenish/internal/app"
	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/present/export"
	"github.com/replenish/replenish/internal/present/phrase"
	"github.com/replenish/replenish/internal/stages/backtest"
	"github.com/replenish/replenish/schemas"
)

// backtests plays one at a time, since each uses every core, and keeps each source's last.
type backtests struct {
	*server
	mu      sync.Mutex
	last    map[schemas.SourceName]trial
	playing schemas.SourceName
	stop    context.CancelFunc
}

// trial is a backtest as it was asked for, and then what came of it.
type trial struct {
	Weeks, Lead, Review, Service string
	At                           time.Time
	Result                       *backtest.Result
	Problem                      string
}

func (s *server) routeBacktest(mux *http.ServeMux) {
	b := &backtests{server: s, last: map[schemas.SourceName]trial{}}
	mux.Handle("GET /backtest", s.page(b.show))
	mux.Handle("POST /backtest", s.page(b.start))
	mux.Handle("GET /backtest/{format}", s.page(b.file))
}

func (t trial) options() (o backtest.Options, err error) {
	if o.Weeks, err = strconv.Atoi(cmp.Or(t.Weeks, strconv.Itoa(backtest.DefaultWeeks))); err != nil || o.Weeks < 1 || o.Weeks > backtest.MaxWeeks {
		return o, errors.New("the weeks are from 1 to " + strconv.Itoa(backtest.MaxWeeks))
	}
	read := func(name, text string, into *schemas.Number, parse func(string) (schemas.Number, error)) {
		if n, problem := parse(text); text != "" && problem != nil {
			err = errors.New("for the " + name + ", " + problem.Error())
		} else if text != "" {
			*into = n
		}
	}
	read("lead time", t.Lead, &o.LeadDays, func(text string) (schemas.Number, error) { return app.ReadDays(text, 0) })
	read("time between orders", t.Review, &o.ReviewDays, func(text string) (schemas.Number, error) { return app.ReadDays(text, 1) })
	read("service level", t.Service, &o.ServiceLevel, app.ReadServiceLevel)
	return o, err
}

func (b *backtests) start(w http.ResponseWriter, r *http.Request) error {
	field := func(name string) string { return schemas.Clip(strings.TrimSpace(r.PostFormValue(name)), 64) }
	if err := r.ParseForm(); err != nil {
		return refuse(http.StatusBadRequest, "The form cannot be read.")
	}
	settings, err := b.Worklist.Ledger.Settings(r.Context(), schemas.SourceName(r.PostForm.Get("source")))
	if err != nil {
		return err
	}
	t := trial{Weeks: field("weeks"), Lead: field("lead_time"), Review: field("review"), Service: field("service_level"), At: b.Worklist.Now()}
	var said notice
	b.mu.Lock()
	switch o, err := t.options(); {
	case r.PostForm.Has("stop") && b.playing != "":
		b.stop()
	case r.PostForm.Has("stop"):
	case b.playing != "":
		said.Refused = []string{"A backtest is being played already. Start this one when it has ended."}
	case err != nil:
		t.Problem = phrase.Upper(err.Error()) + "."
		b.last[settings.Name] = t
	default:
		var ctx context.Context
		ctx, b.stop = context.WithCancel(context.WithoutCancel(r.Context()))
		b.playing, b.last[settings.Name] = settings.Name, t
		go b.play(ctx, settings, o, t)
	}
	b.mu.Unlock()
	return b.goOn(w, r, said, "/backtest", "source", string(settings.Name))
}

func (b *backtests) play(ctx context.Context, s config.Settings, o backtest.Options, t trial) {
	result, err := backtest.Run(ctx, b.Inbox.App.Learner, s, o)
	switch _, mistake := errors.AsType[config.InputError](err); {
	case err == nil:
		t.Result = result
	case ctx.Err() != nil:
		t.Problem = "The backtest was stopped."
	case mistake:
		t.Problem = phrase.Upper(strings.TrimSuffix(present.WithoutFlags(err.Error()), ".")) + "."
	default:
		b.Log.ErrorContext(ctx, "a backtest failed", "source", s.Name, "error", err)
		t.Problem = "The ledger could not be read. The log of replenish serve says why."
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.stop()
	b.playing, b.last[s.Name] = "", t
}

func (b *backtests) of(source schemas.SourceName) (t trial, playing bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.last[source], b.playing == source && source != ""
}

type backtestView struct {
	frame
	trial
	// Source is empty if none has sales.
	Source            schemas.SourceName
	WithSales         []schemas.SourceName
	Playing, Outdated bool
	Heading           string
	Comparisons       []comparisonView
	Caveats           []string
}

func (b *backtests) show(w http.ResponseWriter, r *http.Request) error {
	sources, err := b.Worklist.Ledger.Sources(r.Context())
	if err != nil {
		return err
	}
	var v backtestView
	for _, source := range sources {
		if len(source.Demand) > 0 {
			v.WithSales = append(v.WithSales, source.Name)
		}
	}
	if v.WithSales != nil {
		v.Source = v.WithSales[max(0, slices.Index(v.WithSales, schemas.SourceName(r.URL.Query().Get("source"))))]
	}
	v.trial, v.Playing = b.of(v.Source)
	for deadline := time.Now().Add(runPatience); v.Playing && time.Now().Before(deadline); v.trial, v.Playing = b.of(v.Source) {
		time.Sleep(50 * time.Millisecond)
	}
	if v.Playing {
		w.Header().Set("Refresh", "2")
	}
	if v.frame, err = b.frame(r, "/backtest", "Backtest"); err != nil {
		return err
	}
	if result := v.Result; result != nil {
		v.Heading = present.BacktestTitle(result)
		for i := range result.Comparisons {
			v.Comparisons = append(v.Comparisons, comparisonOf(result, &result.Comparisons[i]))
		}
		for _, caveat := range present.Caveats(result) {
			v.Caveats = append(v.Caveats, backtestWords.Replace(caveat))
		}
		v.Outdated = slices.ContainsFunc(v.Sources, func(s present.SourceStatus) bool {
			return s.Source == v.Source && s.LastRun != nil && s.LastRun.StartedAt.After(v.At)
		})
	}
	return b.render(w, http.StatusOK, "backtest.html", v)
}

func (b *backtests) file(w http.ResponseWriter, r *http.Request) error {
	t, _ := b.of(schemas.SourceName(r.URL.Query().Get("source")))
	if t.Result == nil {
		return refuse(http.StatusNotFound, "There is no backtest to download. Play one first.")
	}
	return b.send(w, r, "backtest", export.Backtest(t.Result))
}
