package worker_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/interceptor"
	sdk "go.temporal.io/sdk/worker"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/ledger/verify"
	"github.com/replenish/replenish/schemas"
	"github.com/replenish/replenish/starter"
	"github.com/replenish/replenish/tests/harness/shop"
	"github.com/replenish/replenish/worker"
)

// host is a program with a folder and a Temporal server of its own.
type host struct {
	worker.Options
	t   *testing.T
	dir string
}

func newHost(t *testing.T, configuration, stock string) *host {
	h := &host{t: t, dir: t.TempDir()}
	var stop func()
	h.Client, _, stop = shop.Temporal(h.dir)
	t.Cleanup(stop)
	h.ConfigFile, h.DataDir = filepath.Join(h.dir, "replenish.yaml"), filepath.Join(h.dir, "data")
	h.write("replenish.yaml", "policy: {reorder_point: 10, order_up_to: 24}\nsources: {erp: {file: stock.csv, as_of: saved}}\n"+configuration)
	h.write("stock.csv", "sku,stock_units\n"+stock)
	return h
}

func (h *host) write(name, text string) {
	require.NoError(h.t, os.WriteFile(filepath.Join(h.dir, name), []byte(text), 0o600))
}

func (h *host) start(o worker.Options) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { assert.NoError(h.t, worker.Run(ctx, o)) })
	stop = func() { cancel(); running.Wait() }
	h.t.Cleanup(stop)
	return stop
}

func (h *host) ledger() *ledger.Ledger {
	l, err := ledger.Open(h.t.Context(), h.DataDir, "")
	require.NoError(h.t, err)
	h.t.Cleanup(func() { _ = l.Close() })
	return l
}

func (h *host) items(l *ledger.Ledger) map[schemas.SKU]*ledger.Standing {
	items := map[schemas.SKU]*ledger.Standing{}
	for s, err := range l.AllStandings(h.t.Context()) {
		require.NoError(h.t, err)
		items[s.SKU] = s
	}
	return items
}

// spy notes the queue of each activity.
type spy struct {
	interceptor.WorkerInterceptorBase
	queues sync.Map
}

func (s *spy) InterceptActivity(ctx context.Context, next interceptor.ActivityInboundInterceptor) interceptor.ActivityInboundInterceptor {
	s.queues.Store(activity.GetInfo(ctx).ActivityType.Name, activity.GetInfo(ctx).TaskQueue)
	return next
}

func TestTheGateChecksAHostsRecommender(t *testing.T) {
	h := newHost(t, "model: {name: mine-1, api: host, timeout: 2s}\nretry_for: 1s\n", "GOOD,4\nHUGE,4\nCITES,4\nEDITS,4\nFAILS,4\nPANICS,4\nHANGS,4\nWORDS,4\nEMPTY,4\nPLENTY,40\n")
	h.start(h.Options) // It has no recommender, so it must leave the questions alone.
	seen, own := &spy{}, h.Options
	own.Worker = sdk.Options{Interceptors: []interceptor.WorkerInterceptor{seen}}
	own.Recommender = func(_ context.Context, q schemas.Question) (schemas.Recommendation, error) {
		r := q.Baseline
		switch q.Facts.SKU {
		case "GOOD":
			r.Quantity, r.Reason = q.High, "A fair is coming."
		case "HUGE":
			r.Quantity = "5000"
		case "CITES":
			r.EvidenceID = "made-up"
		case "EDITS":
			q.Facts.Snapshot.StockUnits, r.Decision, r.Quantity = "400", schemas.AdviseNothing, "0"
		case "FAILS":
			return r, errors.New("the warehouse is down")
		case "PANICS":
			panic("broken")
		case "HANGS":
			<-t.Context().Done()
		case "WORDS":
			r.Quantity = "a few"
		case "EMPTY":
			r = schemas.Recommendation{}
		}
		return r, nil
	}
	h.start(own)
	_, err := starter.New(h.Client).Run(t.Context(), "erp")
	require.NoError(t, err)

	l, got := h.ledger(), map[schemas.SKU]string{}
	items := h.items(l)
	for sku, s := range items {
		got[sku] = fmt.Sprint(s.Reason, s.Quantity)
	}
	assert.Equal(t, map[schemas.SKU]string{
		"GOOD": "below_reorder_point30", "HUGE": "quantity_out_of_bounds", "CITES": "evidence_unresolved", "EDITS": "rule_disagrees",
		"FAILS": "model_unavailable", "PANICS": "model_unavailable", "HANGS": "model_unavailable",
		"WORDS": "recommendation_invalid", "EMPTY": "recommendation_invalid", "PLENTY": "stock_sufficient",
	}, got)
	assert.Contains(t, items["FAILS"].Detail, "the warehouse is down")
	good, err := l.Decision(t.Context(), items["GOOD"].Decision)
	require.NoError(t, err)
	assert.Equal(t, []string{"mine-1", "A fair is coming."}, []string{good.Recommendation.Model, good.Recommendation.Reason})
	checked, err := verify.Verify(t.Context(), l, func(d verify.Difference) { t.Error(d) })
	require.NoError(t, err)
	assert.GreaterOrEqual(t, checked, len(items))
	queue, _ := seen.queues.Load("GenerateRecommendation")
	assert.Equal(t, "replenish-model", queue)
}

func TestEverythingStaysOnAHostsTaskQueue(t *testing.T) {
	h := newHost(t, "model: {name: mine, api: host}\n", "A,4\nB,\n")
	h.TaskQueue, h.Worker.Identity = "stock", "shop-1"
	h.Recommender = func(_ context.Context, q schemas.Question) (schemas.Recommendation, error) { return q.Baseline, nil }
	stop := h.start(h.Options)
	ctx, replenish := t.Context(), starter.New(h.Client).OnQueue("stock")
	require.ErrorIs(t, replenish.Notify(ctx, "epr"), starter.ErrUnknownSource)

	// No worker serves the default queue, so whatever strayed there would never be decided.
	l := h.ledger()
	decided := func(sku schemas.SKU, want schemas.Outcome) {
		t.Helper()
		require.Eventually(t, func() bool { s := h.items(l)[sku]; return s != nil && s.Outcome() == want }, 2*time.Minute, 50*time.Millisecond)
	}
	require.NoError(t, replenish.SyncSchedules(ctx, []starter.Schedule{{Source: "erp", Cron: "0 0 29 2 *"}}))
	require.NoError(t, h.Client.ScheduleClient().GetHandle(ctx, "replenish/erp").Trigger(ctx, client.ScheduleTriggerOptions{}))
	decided("A", schemas.Accept)
	decided("B", schemas.Hold)

	require.NoError(t, h.Client.TerminateWorkflow(ctx, string(h.items(l)["B"].Holder), "", "to be parked again"))
	h.write("stock.csv", "sku,stock_units\nA,4\nB,40\nC,1\n")
	require.NoError(t, replenish.Notify(ctx, "erp", schemas.Item{SKU: "B"}, schemas.Item{SKU: "C"}))
	decided("B", schemas.NoReplenishment)
	decided("C", schemas.Accept)

	stop()
	require.Eventually(t, func() bool {
		open, err := h.Client.CountWorkflow(ctx, &workflowservice.CountWorkflowExecutionsRequest{Query: `WorkflowId = "stock/erp"`})
		return err == nil && open.GetCount() == 1
	}, time.Minute, 50*time.Millisecond)
	h.TaskQueue = ""
	require.ErrorContains(t, worker.Run(ctx, h.Options), "workflows on task queue stock")
}

func TestASignalWaitsForAWorker(t *testing.T) {
	h := newHost(t, "task_queue: stock\n", "A,4\n")
	ctx, cancel := context.WithTimeout(t.Context(), 8*time.Second)
	defer cancel()
	require.NoError(t, starter.New(h.Client).OnQueue("stock").Notify(ctx, "erp", schemas.Item{SKU: "A"}))
	h.start(h.Options)
	l := h.ledger()
	require.Eventually(t, func() bool { return h.items(l)["A"] != nil }, 2*time.Minute, 50*time.Millisecond)

	h.TaskQueue = "other"
	require.ErrorContains(t, worker.Run(t.Context(), h.Options), "has task_queue: stock")
	h.Recommender = func(context.Context, schemas.Question) (schemas.Recommendation, error) { panic("unused") }
	require.ErrorContains(t, worker.Run(t.Context(), h.Options), "api: host")
}
