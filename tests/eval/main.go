// Eval puts seeded items to an OpenAI-compatible model, passes each reply through the gate, and
// marks both by arithmetic of its own. It exits 1 if the gate let a wrong reply through, and 2 if
// the run could not be completed.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/gate"
	"github.com/replenish/replenish/internal/recommend"
	"github.com/replenish/replenish/schemas"
)

var errWrongPassed = errors.New("the gate let a wrong reply through")

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	if err == nil || errors.Is(err, flag.ErrHelp) {
		return
	}
	fmt.Fprintln(os.Stderr, "eval:", err)
	if errors.Is(err, errWrongPassed) {
		os.Exit(1)
	}
	os.Exit(2)
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	var cfg config.Model
	flags := flag.NewFlagSet("eval", flag.ContinueOnError)
	flags.SetOutput(stderr)
	flags.StringVar(&cfg.BaseURL, "url", "", "the server's base URL, such as http://127.0.0.1:8081/v1 (required); a key comes from OPENAI_API_KEY")
	flags.StringVar(&cfg.Name, "model", "", "the model's name (required)")
	flags.StringVar((*string)(&cfg.API), "api", "", "chat or responses (default as in replenish.yaml)")
	flags.IntVar(&cfg.Concurrency, "concurrency", 4, "calls at once")
	flags.IntVar(&cfg.MaxOutputTokens, "max-output-tokens", 0, "the budget for each reply (default as in replenish.yaml)")
	flags.Func("temperature", "the sampling temperature (default the server's)", func(text string) (err error) {
		cfg.Temperature, err = schemas.ParseNumber(text)
		return err
	})
	flags.TextVar(&cfg.Timeout, "timeout", schemas.Duration(10*time.Minute), "the limit for each call")
	count := flags.Int("items", 200, "how many items to ask about")
	seed := flags.Uint64("seed", 1, "chooses the items")
	replies := flags.String("replies", "", "write each item, reply and mark to this `file`, as JSON Lines")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if cfg.BaseURL == "" || cfg.Name == "" || *count < 1 {
		return errors.New("give -url and -model, and at least one item")
	}
	model, err := recommend.NewModel(cfg, os.Getenv("OPENAI_API_KEY"))
	if err != nil {
		return err
	}

	started := time.Now()
	trials, err := askAll(ctx, model, catalogue(*seed, *count), stderr)
	if err != nil {
		return err
	}
	_, _ = fmt.Fprintf(stdout, "Model %s, %s API, seed %d, %s\n\n",
		trials[0].Facts.Recommendation.Model, cfg.WithDefaults().API, *seed, schemas.Spoken(time.Since(started)))
	return errors.Join(report(stdout, trials), save(*replies, trials))
}

// trial is one item's passage.
type trial struct {
	Kind    noteKind        `json:"kind"`
	Facts   schemas.Facts   `json:"facts"`
	Verdict schemas.Verdict `json:"verdict"`
	Mark    mark            `json:"mark"`
}

// askAll stops at the first item that the server will not answer: a figure must cover every item.
func askAll(ctx context.Context, model *recommend.Model, trials []trial, progress io.Writer) ([]trial, error) {
	group, ctx := errgroup.WithContext(ctx)
	var finished atomic.Int64
	for i := range trials {
		group.Go(func() error {
			t := &trials[i]
			answer, err := ask(ctx, model, &t.Facts)
			if err != nil {
				return err
			}
			t.Facts.Recommendation = &schemas.Proposal{Answer: answer, Validation: gate.Read(answer, t.Facts.Snapshot)}
			t.Facts.Evidence = resolve(t.Facts.Recommendation, trials)
			t.Verdict, t.Mark = gate.Judge(&t.Facts), markOf(&t.Facts, answer)
			if n := finished.Add(1); n%20 == 0 {
				_, _ = fmt.Fprintf(progress, "%d of %d\n", n, len(trials))
			}
			return nil
		})
	}
	return trials, group.Wait()
}

// ask tries again only when no reply came. A bad reply is what is being measured.
func ask(ctx context.Context, model *recommend.Model, f *schemas.Facts) (schemas.Answer, error) {
	const attempts = 3
	for attempt := 1; ; attempt++ {
		release, err := model.Wait(ctx)
		if err != nil {
			return schemas.Answer{}, err
		}
		result, err := model.Ask(ctx, f)
		release()
		switch {
		case err != nil || result.Fault.Reason != schemas.ModelUnavailable:
			return result.Answer, err
		case !result.Transient || attempt == attempts:
			return schemas.Answer{}, errors.New(result.Fault.Detail)
		}
	}
}

// resolve looks a citation up among all the items' records, as the ledger would.
func resolve(proposal *schemas.Proposal, trials []trial) *schemas.Resolution {
	if proposal.Recommendation == nil {
		return nil
	}
	for i := range trials {
		if record := trials[i].Facts.Snapshot; record.EvidenceID == proposal.EvidenceID {
			return &schemas.Resolution{Via: schemas.ViaLedger, Record: record}
		}
	}
	return &schemas.Resolution{Via: schemas.ViaLedger, Unresolved: "no record has this ID"}
}

func save(path string, trials []trial) error {
	if path == "" {
		return nil
	}
	var lines []byte
	for _, t := range trials {
		line, err := json.Marshal(t)
		if err != nil {
			return err
		}
		lines = append(append(lines, line...), '\n')
	}
	return os.WriteFile(path, lines, 0o600)
}
