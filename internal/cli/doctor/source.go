package doctor

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/gate"
	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/internal/recommend"
	"github.com/replenish/replenish/internal/source"
	"github.com/replenish/replenish/internal/stages/read"
	"github.com/replenish/replenish/internal/stockfile"
	"github.com/replenish/replenish/schemas"
)

const (
	sampleRows = 5
	// listedRows is about how far a live listing is read.
	listedRows = 50_000
)

func (e *exam) source(ctx context.Context, s config.Settings) {
	client := e.connect(ctx, s)
	if client == nil {
		return
	}
	policies, err := e.sources.Policies(ctx, s)
	if err != nil {
		e.fix("%s", err)
	}
	suppliers, err := e.sources.Suppliers(ctx, s)
	if err != nil {
		e.fix("%s", err)
	}
	var stock *stockfile.Table
	if s.IsFile() {
		stock, _ = e.sources.Table(ctx, s) // connect has just read it
	}
	layers := read.Layers{Settings: s, Suppliers: suppliers, Policies: policies, Stock: stock, Now: time.Now()}
	var first *schemas.Snapshot
	told := map[schemas.Reason]bool{}
	for _, o := range e.rows(ctx, s, client) {
		facts := &schemas.Facts{Item: o.Item, SourceFault: o.Fault, Snapshot: o.Snapshot, Policy: layers.PolicyFor(o), DecidedAt: time.Now()}
		if o.Snapshot != nil {
			first = cmp.Or(first, o.Snapshot)
			e.note("%s: %s; reorder point %s; as of %s", o.Item, policy.Sum(o.Snapshot), cmp.Or(facts.Policy.ReorderPoint, "not set"), o.Snapshot.AsOf.Local().Format("2006-01-02 15:04 MST"))
		}
		if o.Snapshot != nil && !o.Snapshot.Problem.Found() && len(s.Demand) > 0 && facts.Policy.FromForecast() {
			continue // Only a run fits the forecast that it would be judged by.
		}
		if gate.Plannable(facts) {
			e.sample = cmp.Or(e.sample, facts)
			answer := recommend.Rules(facts)
			facts.Recommendation = &schemas.Proposal{Answer: answer, Validation: gate.Read(answer, o.Snapshot)}
			facts.Evidence = &schemas.Resolution{Own: true}
		}
		if v := gate.Judge(facts); v.Outcome == schemas.Hold && !told[v.Reason] {
			told[v.Reason] = true
			e.fix("%s would be held as %s. %s Released by: %s", o.Item, v.Reason, v.Detail, v.Reason.Release(v.Detail))
		}
	}
	if first != nil && !s.IsFile() {
		e.otherTools(ctx, s, client, first)
	}
	e.demand(ctx, s)
}

// connect returns nil if the source cannot be read at all.
func (e *exam) connect(ctx context.Context, s config.Settings) *source.Client {
	if s.IsFile() {
		export, err := e.sources.Export(ctx, s)
		if err != nil {
			e.fix("%s", err)
			return nil
		}
		e.ok("%s: %s, %s layout.", s.Source.File, schemas.Count(export.Table.Len(), "item"), export.Table.Layout)
		return export.Client
	}
	client, err := e.sources.Client(s)
	var server source.Description
	if err == nil {
		server, err = client.Describe(ctx)
	}
	if server.Edition != "" {
		names := make([]string, len(server.Tools))
		for i, tool := range server.Tools {
			names[i] = tool.Name
		}
		e.ok("Connected to %s, MCP edition %s.", server.Server, server.Edition)
		e.note("Tools: %s. Only those configured are ever called.", schemas.Clip(strings.Join(names, ", "), 600))
	}
	if err != nil {
		e.fix("%s", err)
		return nil
	}
	return client
}

// rows gives the first few items, and the first of the others whose record cannot be used.
func (e *exam) rows(ctx context.Context, s config.Settings, client *source.Client) []source.Observation {
	var reading source.Reading
	if s.IsFile() || s.Source.List != nil {
		reading = e.listing(ctx, s, client)
	} else {
		reading, _ = client.Get(ctx, s.Source.Items[:min(sampleRows, len(s.Source.Items))])
	}
	rows := slices.DeleteFunc(reading.Observations, func(o source.Observation) bool { return o.Expanded })
	sample, rest := slices.Clip(rows[:min(sampleRows, len(rows))]), rows[min(sampleRows, len(rows)):]
	if i := slices.IndexFunc(rest, func(o source.Observation) bool { return o.Fault.Reason == schemas.SnapshotInvalid }); i >= 0 {
		sample = append(sample, rest[i])
	}
	return sample
}

// listing reads a live source as a run would, since a cap on rows shows only at the end.
func (e *exam) listing(ctx context.Context, s config.Settings, client *source.Client) (all source.Reading) {
	size, wanted := cmp.Or(s.Source.BatchSize, config.DefaultBatchSize), listedRows
	if s.IsFile() {
		size, wanted = sampleRows, sampleRows
	}
	var (
		page  source.Page
		noSKU int
	)
	for more := true; more; more = page.Next != "" && !page.Fault.Found() && len(all.Observations)+noSKU < wanted && ctx.Err() == nil {
		page, _ = client.List(ctx, page.Next, size)
		all.Observations, noSKU = append(all.Observations, page.Observations...), noSKU+page.NoSKU
	}
	switch items := schemas.Count(len(all.Observations), "item"); {
	case page.Fault.Found():
		e.fix("The listing fails: %s", page.Fault.Detail)
	case len(all.Observations) == 0:
		e.fix("The listing has no items (%s with no SKU). Check list.args, and that list.rows yields objects with a sku.", schemas.Count(noSKU, "row"))
	case page.Truncated:
		e.fix("The listing may be cut short. Raise its limit, or page it with list.next.")
	case page.Cap > 0:
		e.fix("The server caps a page at %s, and list.next takes such a page for the last. Asking for one more found the rest. Have next end only at an empty page.",
			schemas.Count(page.Cap, "row"))
	case s.IsFile():
	case page.Next != "":
		e.ok("The listing has more than %s; the rest was not read.", items)
	case s.Source.List.Rows != "" && s.Source.List.Next == "":
		e.ok("The listing has %s, on the one page that is read. If the system has more, the server caps its rows: page with list.next.", items)
	default:
		e.ok("The listing ends after %s.", items)
	}
	return all
}

// otherTools tries, on one item, the tools that reading the rows did not use.
func (e *exam) otherTools(ctx context.Context, s config.Settings, client *source.Client, row *schemas.Snapshot) {
	if s.Source.List != nil && s.Source.Get != nil {
		reading, _ := client.Get(ctx, []schemas.Item{row.Item})
		for _, o := range reading.Observations {
			switch {
			case o.Fault.Found():
				e.fix("%s fails for %s: %s", s.Source.Get.Tool, o.Item, o.Fault.Detail)
			case o.Item == row.Item && o.Snapshot.Locations != row.Locations:
				e.fix("%s sums %s over %s, but the listing over %s. One of them is cut short or filtered.", s.Source.Get.Tool, o.Item, o.Snapshot.Locations, row.Locations)
			default:
				e.ok("%s reads %s.", s.Source.Get.Tool, o.Item)
			}
		}
	}
	if s.Source.Evidence != nil && s.Policy.Scope != config.ScopeTotal {
		lookups, _, _ := client.Resolve(ctx, []source.Citation{{ID: row.EvidenceID, Item: row.Item}})
		for _, lookup := range lookups {
			switch {
			case lookup.Record == nil:
				e.fix("%s cannot resolve %s: %s", s.Source.Evidence.Tool, row.EvidenceID, lookup.Unresolved)
			case lookup.Record.Item != row.Item:
				e.fix("%s resolves %s to %s, not %s.", s.Source.Evidence.Tool, row.EvidenceID, lookup.Record.Item, row.Item)
			default:
				e.ok("%s resolves %s.", s.Source.Evidence.Tool, row.EvidenceID)
			}
		}
	}
}
