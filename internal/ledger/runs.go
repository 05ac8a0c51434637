package ledger

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/replenish/replenish/schemas"
)

// Run is one sweep of a source.
type Run struct {
	ID         schemas.RunID
	Source     schemas.SourceName
	WorkflowID schemas.WorkflowID
	State      schemas.RunState
	StartedAt  time.Time
	EndedAt    time.Time
	// Expected is how many items the source has, or 0 when it cannot say in advance.
	Expected int
	// Problem says why the run stopped, or why its listing was incomplete.
	Problem string
	Once    schemas.Once
}

const runColumns = `id, source, workflow_id, state, started_at, ended_at, expected, problem, once`

func scanRun(row scanner) (run Run, err error) {
	var once []byte
	err = row.Scan(&run.ID, &run.Source, &run.WorkflowID, &run.State, (*moment)(&run.StartedAt), (*moment)(&run.EndedAt), &run.Expected, &run.Problem, &once)
	if err == nil {
		err = json.Unmarshal(once, &run.Once)
	}
	return run, err
}

// BeginRun records a run, once for each key. Its ID may be one taken earlier, with Next. With supersede, the
// source's earlier unfinished runs give way.
func (l *Ledger) BeginRun(ctx context.Context, key string, run Run, supersede bool) (id schemas.RunID, err error) {
	once, err := json.Marshal(run.Once)
	if err != nil {
		return 0, err
	}
	err = l.Update(ctx, run.Source, func(tx *Tx) error {
		if id, err = scanOne[schemas.RunID](tx.row(ctx, `SELECT id FROM runs WHERE key = ?`, key)); !errors.Is(err, ErrNotFound) {
			return err
		}
		if id = run.ID; id == 0 {
			next, err := tx.Next(ctx)
			if err != nil {
				return err
			}
			id = schemas.RunID(next)
		}
		if supersede {
			if err := tx.exec(ctx, `UPDATE runs SET state = ?, ended_at = ? WHERE source = ? AND state = ? AND id < ?`,
				schemas.Superseded, nanos(run.StartedAt), run.Source, schemas.Running, id); err != nil {
				return err
			}
		}
		return tx.exec(ctx, `INSERT INTO runs (key, `+runColumns+`) VALUES `+tuples(1, 10),
			key, id, run.Source, run.WorkflowID, run.State, nanos(run.StartedAt), nanos(run.EndedAt), run.Expected, run.Problem, string(once))
	})
	return id, err
}

// EndRun closes a run, unless it has already ended.
func (l *Ledger) EndRun(ctx context.Context, id schemas.RunID, state schemas.RunState, problem string, at time.Time) error {
	return l.exec(ctx, `UPDATE runs SET state = ?, problem = ?, ended_at = ? WHERE id = ? AND state = ?`, state, problem, nanos(at), id, schemas.Running)
}

// Run returns one run.
func (r reader) Run(ctx context.Context, id schemas.RunID) (Run, error) {
	return scanRun(r.row(ctx, `SELECT `+runColumns+` FROM runs WHERE id = ?`, id))
}

// Runs returns a source's latest runs, newest first.
func (r reader) Runs(ctx context.Context, source schemas.SourceName, limit int) ([]Run, error) {
	return Collect(stream(ctx, r, scanRun, `SELECT `+runColumns+` FROM runs WHERE source = ? ORDER BY id DESC LIMIT ?`, source, limit))
}

// Unfinished returns every source's runs that are still going, as far as the ledger knows.
func (r reader) Unfinished(ctx context.Context) ([]Run, error) {
	return Collect(stream(ctx, r, scanRun, `SELECT `+runColumns+` FROM runs WHERE state = 'running' ORDER BY id`))
}

// Progress counts the decisions that a run has made so far, and the holds among them.
func (r reader) Progress(ctx context.Context, id schemas.RunID) (decided, held int, err error) {
	err = r.row(ctx, `SELECT CAST(COALESCE(SUM(decided), 0) AS BIGINT), CAST(COALESCE(SUM(held), 0) AS BIGINT) FROM passes WHERE run = ?`, id).Scan(&decided, &held)
	return decided, held, err
}

// RunAfter returns the source's newest run that began after the given one and was not stopped.
func (r reader) RunAfter(ctx context.Context, source schemas.SourceName, id schemas.RunID) (Run, error) {
	return scanRun(r.row(ctx, `SELECT `+runColumns+` FROM runs WHERE source = ? AND id > ? AND state <> ? ORDER BY id DESC LIMIT 1`, source, id, schemas.Stopped))
}
