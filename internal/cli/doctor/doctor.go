// Package doctor tries everything that a configuration connects to, and says what to fix. It
// decides nothing and stores nothing.
package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/gate"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/internal/stages/read"
	"github.com/replenish/replenish/internal/temporal/cluster"
	"github.com/replenish/replenish/schemas"
)

type exam struct {
	out      io.Writer
	sources  *read.Sources
	problems int
	// sample is a real item to put to the model, if a source gave one.
	sample *schemas.Facts
}

// Examine checks one source or, with no name, all of them. It returns how many things need fixing.
func Examine(ctx context.Context, c *config.Config, dir string, only schemas.SourceName, out io.Writer) (int, error) {
	e := &exam{out: out, sources: read.Open(c, time.Now)}
	defer func() { _ = e.sources.Close() }()

	flags := e.ledger(ctx, c, dir)
	e.temporal(ctx)
	for name := range c.Sources {
		flags[name] = c.Applicable(name, flags[name])
	}
	if _, known := flags[only]; only != "" && !known {
		return 0, fmt.Errorf("%w: %s", config.ErrUnknownSource, only)
	}
	if len(flags) == 0 {
		e.heading("Sources")
		e.fix("There is none. replenish init writes a configuration; for an export, replenish run FILE needs none.")
	}
	model := c.Model
	for _, name := range slices.Sorted(maps.Keys(flags)) {
		if only != "" && name != only {
			continue
		}
		e.heading("Source " + string(name))
		if settings, err := c.Resolve(name, flags[name]); err != nil {
			e.fix("%s", err)
		} else {
			e.source(ctx, settings)
			model = cmp.Or(settings.Model, model)
		}
	}
	if model != nil {
		e.model(ctx, *model)
	}
	if c.Alerts != nil {
		e.heading("Alerts")
		if os.Getenv(c.Alerts.URLEnv) == "" {
			e.fix("Set %s to the webhook's URL.", c.Alerts.URLEnv)
		} else {
			e.ok("%s is set. Nothing was posted to it.", c.Alerts.URLEnv)
		}
	}
	return e.problems, ctx.Err()
}

func (e *exam) line(prefix, format string, args ...any) {
	_, _ = fmt.Fprintln(e.out, prefix+schemas.Printable(fmt.Sprintf(format, args...)))
}

func (e *exam) heading(text string)             { e.line("", "%s", text) }
func (e *exam) ok(format string, args ...any)   { e.line("  ok    ", format, args...) }
func (e *exam) note(format string, args ...any) { e.line("        ", format, args...) }

func (e *exam) fix(format string, args ...any) {
	e.problems++
	e.line("  FIX   ", format, args...)
}

// ledger returns the flags of the files that were run by hand, and of configured sources.
func (e *exam) ledger(ctx context.Context, c *config.Config, dir string) map[schemas.SourceName]config.Flags {
	e.heading("Ledger")
	flags := map[schemas.SourceName]config.Flags{}
	if !ledger.Exists(dir, c.Ledger) {
		e.ok("SQLite; the first run creates it in %s.", dir)
		return flags
	}
	l, err := ledger.Open(ctx, dir, c.Ledger)
	var sources []ledger.Source
	if err == nil {
		sources, err = l.Sources(ctx)
		err = errors.Join(err, l.Close())
	}
	if err != nil {
		e.fix("%s", err)
		return flags
	}
	e.ok("%s opens.", cmp.Or(c.Ledger, "SQLite in "+dir))
	for _, source := range sources {
		if _, configured := c.Sources[source.Name]; configured || source.Flags.File != "" {
			flags[source.Name] = source.Flags
		}
	}
	return flags
}

func (e *exam) temporal(ctx context.Context) {
	e.heading("Temporal")
	options, named, err := cluster.External()
	if err != nil {
		e.fix("%s", err)
		return
	}
	if !named {
		e.ok("Embedded; commands start it themselves.")
		return
	}
	c, err := cluster.DialQuietly(ctx, options)
	if err == nil {
		defer c.Close()
		_, err = cluster.Polled(ctx, c, schemas.TaskQueue, "")
	}
	if err != nil {
		e.fix("Cannot use namespace %s at %s: %s. Check TEMPORAL_ADDRESS and TEMPORAL_NAMESPACE.", options.Namespace, options.HostPort, err)
		return
	}
	e.ok("Namespace %s at %s answers.", options.Namespace, options.HostPort)
}

// model makes one call, about a real item if there is one.
func (e *exam) model(ctx context.Context, settings config.Model) {
	e.heading("Model " + settings.Name)
	if settings.API == config.Host {
		e.note("It is the recommender of a program that hosts a worker, so it cannot be tried from here.")
		return
	}
	model, err := e.sources.Model(settings)
	if err != nil {
		e.fix("%s", err)
		return
	}
	facts := e.sample
	if facts == nil {
		s := &schemas.Snapshot{Item: schemas.Item{SKU: "DOCTOR-1"}, StockUnits: "4", AsOf: time.Now().UTC(), EvidenceID: "DOCTOR-1-r1"}
		facts = &schemas.Facts{Item: s.Item, Snapshot: s, Policy: schemas.Policy{
			Levels: schemas.Levels{ReorderPoint: "10"}, RuleVersion: policy.RuleVersion, MaxAge: config.DefaultMaxAge, QuantityBand: settings.QuantityBand,
		}}
	}
	result, err := model.Ask(ctx, facts)
	if err != nil {
		return
	}
	if result.Fault.Found() {
		e.fix("%s Check model.name, model.base_url, model.api and OPENAI_API_KEY.", result.Fault.Detail)
		return
	}
	read := gate.Read(result.Answer, facts.Snapshot)
	if read.Recommendation == nil {
		e.fix("Its reply is rejected: %s. The server may not enforce Structured Outputs through the %s API.", read.Invalid, settings.API)
		return
	}
	e.ok("%s answered through the %s API, with %d tokens in and %d out: %s of %s for %s.",
		result.Model, settings.API, result.Tokens.Input, result.Tokens.Output, read.Decision, read.Quantity, read.Item)
	if !gate.Sound(*facts, result.Answer) {
		e.note("That answer would be held. If many are, choose a more capable model.")
	}
}
