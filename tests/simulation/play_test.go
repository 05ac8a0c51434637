package simulation

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/interceptor"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/replenish/replenish/activities"
	"github.com/replenish/replenish/internal/app"
	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/recommend/modeltest"
	"github.com/replenish/replenish/schemas"
	"github.com/replenish/replenish/workflows"
)

const (
	sourceName   = schemas.SourceName("erp")
	directorID   = "director"
	defaultPoint = "10"
)

// simulation is a world with the product running in it.
type simulation struct {
	*world
	cluster cluster
	env     *testsuite.TestWorkflowEnvironment
	config  *config.Config
	ledger  *ledger.Ledger
	app     *app.App
	acts    *activities.Activities
	// turn keeps the step from changing during an attempt at an activity.
	turn sync.RWMutex

	// These are guarded by the world's lock.
	trips      map[schemas.PassID]*trip
	firstTried map[string]time.Time
	lost       map[string]bool

	// began is when each step really began, and named when a signal last named each item.
	began []time.Time
	named map[schemas.Item]time.Time
	// afterStorm and afterCalm are where each item stood then. orphans were holders not running.
	afterStorm, afterCalm []*ledger.Standing
	orphans               []schemas.WorkflowID
	// looks are the worklist as the planner found it each day, by item.
	looks [][]look
}

// play runs a world to its end.
func play(t *testing.T, sc scenario) *simulation {
	t.Helper()
	s := &simulation{
		world: newWorld(sc), trips: map[schemas.PassID]*trip{}, firstTried: map[string]time.Time{},
		lost: map[string]bool{}, named: map[schemas.Item]time.Time{},
	}
	s.cluster = cluster{world: s.world, running: map[string]bool{}, starting: map[string][]interceptor.HandleSignalInput{}}
	quiet := slog.New(slog.DiscardHandler)
	var suite testsuite.WorkflowTestSuite
	suite.SetLogger(log.NewStructuredLogger(quiet))
	s.env = suite.NewTestWorkflowEnvironment()

	dir := scratch(t)
	s.configure(t, dir)
	settings, err := s.config.Resolve(sourceName, config.Flags{})
	require.NoError(t, err)
	s.ledger, err = ledger.Open(t.Context(), dir, "")
	require.NoError(t, err)
	require.NoError(t, s.ledger.SaveSettings(t.Context(), settings))
	s.acts = &activities.Activities{Workflows: s, Log: quiet}
	s.openProcess()
	t.Cleanup(func() {
		s.turn.Lock()
		defer s.turn.Unlock()
		require.NoError(t, s.app.Sources.Close())
		require.NoError(t, s.ledger.Close())
	})

	s.env.SetStartTime(epoch)
	s.env.SetTestTimeout(10 * time.Minute)
	s.env.SetDetachedChildWait(false)
	s.env.SetContinueAsNewSuggested(true)
	s.env.SetStartWorkflowOptions(client.StartWorkflowOptions{ID: directorID})
	s.env.SetWorkerOptions(worker.Options{Interceptors: []interceptor.WorkerInterceptor{&watcher{sim: s}}, DeadlockDetectionTimeout: time.Minute})
	workflows.Register(s.env)
	s.env.RegisterActivity(s.acts)
	s.env.RegisterActivity(s.advance)
	s.env.RegisterActivity(s.plan)
	s.env.ExecuteWorkflow(s.direct)
	require.NoError(t, s.env.GetWorkflowError())
	return s
}

// scratch is a folder in memory where there is one, since a world would spend a third of its time on fsync.
func scratch(t *testing.T) string {
	dir, err := os.MkdirTemp("/dev/shm", "replenish-simulation")
	if err != nil {
		return t.TempDir()
	}
	t.Cleanup(func() { require.NoError(t, os.RemoveAll(dir)) })
	return dir
}

func (s *simulation) configure(t *testing.T, dir string) {
	source := config.Source{
		BatchSize: s.batchSize, MaxAge: schemas.Duration(s.maxAge), ClockSkew: schemas.Duration(s.skew), Timeout: schemas.Duration(5 * time.Minute),
	}
	if s.isFile() {
		source.File, source.Decimal = filepath.Join(dir, "stock.csv"), "."
	} else {
		source.URL = s.server().Start(t)
	}
	if s.gets() {
		source.Get = &config.Tool{Tool: "get", Batch: s.callSize}
	}
	if s.lists() {
		source.List = &config.Tool{Tool: "list"}
	} else if s.gets() {
		source.Items = s.catalogue
	}
	switch s.kind {
	case byLookup:
		source.Evidence = &config.Tool{Tool: "evidence", Batch: s.callSize}
	case byLive:
		source.AsOf = config.AsOfRead
	case bySaved:
		source.AsOf = config.AsOfSaved
	}

	c := config.Empty()
	if s.sells {
		source.Demand, source.Orders = &config.Input{File: filepath.Join(dir, "sales.csv")}, &config.Input{File: filepath.Join(dir, "orders.csv")}
		source.TimeZone, c.Policy.LeadTimeDays = "UTC", schemas.Number(strconv.Itoa(usualLead))
	}
	c.Sources, c.Policy.Scope = map[schemas.SourceName]config.Source{sourceName: source}, config.ScopeLocation
	if s.totals {
		c.Policy.Scope = config.ScopeTotal
	}
	if s.policyFile {
		c.Policy.File = filepath.Join(dir, "policy.csv")
	}
	// The environment gives an activity ten attempts at most, which this stays within.
	c.RetryFor = schemas.Duration(2 * time.Second)
	if s.defaultPoint {
		c.Policy.ReorderPoint = defaultPoint
	}
	if s.backorders {
		c.Policy.NegativeStock = schemas.NegativeIsBackorder
	}
	if s.config = c; !s.model {
		return
	}
	c.Model = new(modeltest.New(t, s.answer).Config(config.Chat))
	if s.responsesAPI {
		c.Model.API = config.Responses
	}
	if s.askAll {
		c.Model.Ask = config.AskAll
	}
	if s.tightBudget {
		c.Model.MaxCalls = 2 * s.items
	}
}

func (s *simulation) openProcess() {
	s.app = app.Assemble(s.config, s.ledger, s.env.Now)
	s.acts.Stages, s.acts.Sweeps, s.acts.Forecasts = s.app.Stages, s.app.Sweeps, s.app.Learner
}

// direct is the workflow that stands for everything outside: schedules, senders and operators.
func (s *simulation) direct(ctx workflow.Context) error {
	ctx = workflow.WithRetryPolicy(workflow.WithStartToCloseTimeout(ctx, time.Hour), temporal.RetryPolicy{MaximumAttempts: 1})
	s.cluster.long = *workflow.GetInfo(ctx)
	workflow.Go(ctx, s.serveWakes)
	defer s.cluster.terminate(ctx, "")

	for step, weather := range s.weather {
		if err := workflow.ExecuteActivity(ctx, s.advance, step).Get(ctx, nil); err != nil {
			return err
		}
		if step == s.lastSweep() {
			for _, standing := range s.afterCalm {
				if isHeld(standing) && !s.cluster.isOpen(string(standing.Holder)) {
					s.orphans = append(s.orphans, standing.Holder)
				}
			}
		}
		if weather.terminate {
			s.cluster.terminate(ctx, "replenish/")
		}
		sweep := func(ctx workflow.Context) {
			_ = workflow.Sleep(ctx, weather.sweepAfter) // The director is never cancelled.
			for i := range weather.sweeps {
				input := schemas.SweepInput{Source: sourceName, Once: schemas.Once{Confirm: s.believeAll}}
				s.cluster.start(ctx, schemas.SweepID(sourceName, fmt.Sprintf("%d.%d", step, i)), workflows.Sweep, input)
			}
		}
		if weather.sweepAfter == 0 {
			sweep(ctx)
		} else {
			workflow.Go(ctx, sweep)
		}
		if s.stormy(step) && !s.fairWeather && (step > 0 || !s.trades) {
			s.signal(ctx, step)
		}
		if s.trades && s.stormy(step) {
			_ = workflow.Sleep(ctx, s.starts[step].Add(plannerArrives).Sub(workflow.Now(ctx)))
			if err := workflow.ExecuteActivity(ctx, s.plan, step).Get(ctx, nil); err != nil {
				return err
			}
		}
		if err := workflow.Sleep(ctx, s.starts[step+1].Sub(workflow.Now(ctx))); err != nil {
			return err
		}
	}
	return nil
}

// advance is the activity that moves the world on, between the product's own.
func (s *simulation) advance(ctx context.Context, step int) (err error) {
	s.turn.Lock()
	defer s.turn.Unlock()
	switch step {
	case s.lastSweep():
		s.afterCalm, err = ledger.Collect(s.ledger.AllStandings(ctx))
	case s.storm:
		s.afterStorm, err = ledger.Collect(s.ledger.AllStandings(ctx))
	}
	s.begin(step)
	s.began = append(s.began, s.env.Now())
	if err == nil && s.weather[step].restart {
		err = s.app.Sources.Close()
		s.openProcess()
	}
	if err == nil && s.isFile() {
		err = s.export(s.config.Sources[sourceName].File)
	}
	if err == nil && s.policyFile {
		err = s.exportPolicies(s.config.Policy.File)
	}
	if source := s.config.Sources[sourceName]; err == nil && s.sells {
		err = cmp.Or(s.exportSales(source.Demand.File), s.exportOrders(source.Orders.File))
	}
	if err == nil && s.trades {
		err = s.catchUp(ctx)
	}
	// A worker does this every minute. Doing it only after terminations leaves any other loss of a
	// hold's workflow to be found.
	if err == nil && step > 0 && s.weather[step-1].terminate {
		err = s.Repark(ctx, sourceName)
	}
	return err
}

func (s *simulation) serveWakes(ctx workflow.Context) {
	for requests := workflow.GetSignalChannel(ctx, wakeRequests); ; {
		var request wakeRequest
		requests.Receive(ctx, &request)
		s.cluster.start(ctx, string(request.Holder), workflows.Replenish, schemas.ReplenishInput{Source: sourceName})
		if request.Signal != nil {
			workflow.SignalExternalWorkflow(ctx, string(request.Holder), "", schemas.FreshSnapshotSignal, request.Signal)
		}
	}
}

// signal sends a step's signals, to Intake or straight to whichever workflows are open.
func (s *simulation) signal(ctx workflow.Context, step int) {
	d := s.dice("signals", 0, step)
	count := d.IntN(5)
	if s.trades {
		count /= 2
	}
	for range count {
		item, targets := oneOf(d, s.catalogue...), []string{schemas.IntakeID(sourceName)}
		s.cluster.start(ctx, targets[0], workflows.Intake, schemas.IntakeInput{Source: sourceName})
		direct := chance(d, 0.25)
		if direct {
			targets = nil
			for id := range s.cluster.running {
				if strings.HasPrefix(id, "replenish/") {
					targets = append(targets, id)
				}
			}
		}
		name := fmt.Sprintf(`{"sku":%s,"location":%q`, strconv.Quote(string(item.SKU)), item.Location)
		naming := []string{
			`{"items":[` + name + `}]}`,
			`{"items":[` + name + `,"stock_units":0,"as_of":"2020-03-02T09:00:00Z","evidence_id":"from-a-signal"}]}`,
			`{"items":[{"sku":"` + strings.Repeat("x", 300) + `"},` + strings.Repeat(name+"},", 2500) + `{"sku":""}]}`,
		}
		payload := oneOf(d, `null`, `{}`, `{"items":[{"sku":"BOLT"},{"sku":"NO-SUCH-SKU"}]}`, `"read it again"`, `{"items":[{"sku":7,"location":"Nowhere"}]}`)
		if chance(d, 0.5) || (s.trades && chance(d, 0.6)) {
			if payload = oneOf(d, naming...); !direct {
				s.named[item] = workflow.Now(ctx)
			}
		}
		for range oneOf(d, 1, 1, 3) {
			for _, id := range targets {
				workflow.SignalExternalWorkflow(ctx, id, "", schemas.FreshSnapshotSignal, json.RawMessage(payload))
			}
		}
		_ = workflow.Sleep(ctx, oneOf(d, 0, 0, min(10*time.Minute, s.weather[step].length/5))) // The director is never cancelled.
	}
}

func isHeld(s *ledger.Standing) bool { return s.Outcome() == schemas.Hold && !s.Dropped }
