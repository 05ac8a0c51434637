package cli

import (
	"context"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/replenish/replenish/internal/app"
	"github.com/replenish/replenish/internal/temporal/connect"
	"github.com/replenish/replenish/schemas"
	"github.com/replenish/replenish/workflows"
)

// sweep runs a source, showing progress on a terminal.
func (c *cli) sweep(ctx context.Context, a *app.App, s *connect.Session, name schemas.SourceName, once schemas.Once) (schemas.SweepResult, error) {
	id, err := s.StartWith(ctx, name, once)
	if err != nil {
		return schemas.SweepResult{}, err
	}
	if isTerminal(c.err) {
		watching, stop := context.WithCancel(ctx)
		var shown sync.WaitGroup
		shown.Go(func() { c.showProgress(watching, a, name) })
		defer shown.Wait()
		defer stop()
	}
	result, err := s.Wait(ctx, id)
	if err == nil && result.Workflow != id {
		c.say("A newer run of source %s took over, so these are its decisions.", name)
	}
	return result, err
}

func (c *cli) showProgress(ctx context.Context, a *app.App, name schemas.SourceName) {
	bar := progressbar.NewOptions(-1, progressbar.OptionSetWriter(c.err), progressbar.OptionSetDescription("Deciding"),
		progressbar.OptionShowCount(), progressbar.OptionSetWidth(20), progressbar.OptionSetSpinnerChangeInterval(0))
	defer func() { _ = bar.Clear() }()
	for tick := time.Tick(150 * time.Millisecond); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		runs, err := a.Ledger.Runs(ctx, name, 1)
		if err != nil || len(runs) == 0 || runs[0].State != schemas.Running {
			continue
		}
		decided, _, _ := a.Ledger.Progress(ctx, runs[0].ID)
		// One more than is decided keeps the bar from finishing, and leaving its line behind.
		if total := max(runs[0].Expected, decided+1); runs[0].Expected > 0 && total != bar.GetMax() {
			bar.ChangeMax(total)
		}
		_ = bar.Set(decided)
	}
}

// digestWait is how long run stays for an alert to be posted. One that takes longer is still owed,
// and goes with the next command.
const digestWait = 15 * time.Second

func (c *cli) awaitDigest(ctx context.Context, a *app.App, s *connect.Session) {
	if a.Config.Alerts == nil {
		return
	}
	if a.Alerter() == nil {
		c.say("Alerts are configured, but %s is not set here.", a.Config.Alerts.URLEnv)
		return
	}
	ctx, cancel := context.WithTimeout(ctx, digestWait)
	defer cancel()
	if err := s.Temporal.GetWorkflow(ctx, workflows.DigestID, "").Get(ctx, nil); err != nil && ctx.Err() != nil {
		c.say("The alert has not been posted yet. The next command, or replenish serve, tries again.")
	}
}
