package source

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/source/jq"
	"github.com/replenish/replenish/schemas"
)

var variableNames = []string{"$sku", "$location", "$items", "$evidence_id", "$evidence_ids", "$cursor", "$limit", "$since"}

// mapper is a tool with its expressions compiled. One that is nil has its default, which needs no jq.
type mapper struct {
	config.Tool
	source                               schemas.SourceName
	role                                 Role
	args, rows, next, failure, truncated *expression
	// nextIfFull is next, as if a short page were full.
	nextIfFull *expression
}

type expression struct {
	name    string
	program *jq.Program
}

func newMapper(source schemas.SourceName, role Role, tool *config.Tool) (*mapper, error) {
	if tool == nil {
		return nil, nil
	}
	var problems []error
	compile := func(key, text string) *expression {
		if text == "" {
			return nil
		}
		name := string(role) + "." + key
		program, err := jq.Compile(text, variableNames...)
		if err != nil {
			problems = append(problems, fmt.Errorf("%s is not a jq expression: %w", name, err))
		}
		return &expression{name, program}
	}
	m := &mapper{
		Tool: *tool, source: source, role: role,
		args: compile("args", tool.Args), rows: compile("rows", tool.Rows), next: compile("next", tool.Next),
		failure: compile("error", tool.Error), truncated: compile("truncated", tool.Truncated),
	}
	if program, err := jq.CompileAsIfFull(tool.Next, variableNames...); m.next != nil && err == nil {
		m.nextIfFull = &expression{m.next.name, program}
	}
	if tool.Batch < 0 || tool.Batch > config.MaxBatchSize || (tool.Batch > 0 && role == RoleList) {
		problems = append(problems, fmt.Errorf("%s.batch is for get and evidence, up to %d", role, config.MaxBatchSize))
	}
	return m, errors.Join(problems...)
}

// outsideText is in the variables that a caller of the webhook, a server or a model can fill.
var outsideText = []jq.Outside{
	{Name: "$sku"}, {Name: "$location"}, {Name: "$items", Depth: 2},
	{Name: "$evidence_id"}, {Name: "$evidence_ids", Depth: 1}, {Name: "$cursor", Depth: jq.AnyDepth},
}

// checkQuoting is for a tool that is to be called. A retained reply is read whatever its args were.
func (m *mapper) checkQuoting() error {
	if m == nil || m.args == nil || m.args.program == nil {
		return nil
	}
	if err := jq.CheckQuoting(m.Args, outsideText...); err != nil {
		return fmt.Errorf("%s %w", m.args.name, err)
	}
	return nil
}

// single reports whether a result is itself the one record that was asked for.
func (m *mapper) single() bool { return m.role != RoleList && m.Batch == 0 && m.rows == nil }

func (e *expression) all(ctx context.Context, in jq.Input) ([]any, error) {
	values, err := e.program.Run(ctx, in)
	if err != nil {
		return nil, fmt.Errorf("%s failed: %w", e.name, err)
	}
	return values, nil
}

// one runs an expression that yields at most one value. None, like no expression, is null.
func (e *expression) one(ctx context.Context, in jq.Input) (any, error) {
	if e == nil {
		return nil, nil
	}
	values, err := e.all(ctx, in)
	switch {
	case err != nil || len(values) == 0:
		return nil, err
	case len(values) > 1:
		return nil, fmt.Errorf("%s must yield one value, not %d", e.name, len(values))
	}
	return values[0], nil
}

// input gives expressions the question as variables. Those that do not apply are null.
func (m *mapper) input(q Question, now time.Time) (jq.Input, error) {
	in := jq.Input{Now: now}
	if m.args == nil && m.rows == nil && m.next == nil && m.failure == nil && m.truncated == nil {
		return in, nil
	}
	var sku, location, id, cursor, limit, since any
	items, ids := []any{}, []any{}
	add := func(item schemas.Item) {
		if sku, location = string(item.SKU), nil; item.Location != "" {
			location = item.Location
		}
		items = append(items, map[string]any{"sku": sku, "location": location})
	}
	for _, item := range q.Items {
		add(item)
	}
	for _, citation := range q.Cited {
		add(citation.Item)
		id = string(citation.ID)
		ids = append(ids, id)
	}
	if m.Batch > 0 {
		sku, location, id = nil, nil, nil
	}
	if q.Limit > 0 {
		limit = q.Limit
	}
	if q.Since.Given() {
		since = q.Since.String()
	}
	var err error
	if q.Cursor != nil {
		cursor, err = schemas.Parse(q.Cursor)
	}
	in.Variables = []any{sku, location, items, id, ids, cursor, limit, since}
	return in, err
}

func (m *mapper) arguments(ctx context.Context, q Question, now time.Time) (map[string]any, error) {
	if m.args == nil {
		return m.defaultArguments(q), nil
	}
	in, err := m.input(q, now)
	if err != nil {
		return nil, err
	}
	value, err := m.args.one(ctx, in)
	args, ok := value.(map[string]any)
	if err == nil && !ok {
		err = fmt.Errorf("%s must yield an object", m.args.name)
	}
	return args, err
}

func (m *mapper) defaultArguments(q Question) map[string]any {
	args := map[string]any{}
	switch {
	case m.role == RoleList:
		args["limit"] = q.Limit
	case m.role == RoleGet && m.Batch > 0:
		args["items"] = q.Items
	case m.role == RoleGet:
		if args["sku"] = q.Items[0].SKU; q.Items[0].Location != "" {
			args["location"] = q.Items[0].Location
		}
	case m.Batch > 0:
		ids := make([]schemas.EvidenceID, len(q.Cited))
		for i, citation := range q.Cited {
			ids[i] = citation.ID
		}
		args["evidence_ids"] = ids
	default:
		args["evidence_id"] = q.Cited[0].ID
	}
	if q.Cursor != nil {
		args["cursor"] = q.Cursor
	}
	return args
}

// records yields what should each be one record.
func (m *mapper) records(ctx context.Context, in jq.Input) ([]any, error) {
	if m.single() {
		return []any{in.Value}, nil
	}
	if m.rows == nil {
		items, ok := member(in.Value, "items").([]any)
		if !ok {
			return nil, fmt.Errorf("the result has no items array; say where its rows are in %s.rows", m.role)
		}
		return items, nil
	}
	records, err := m.rows.all(ctx, in)
	for _, record := range records {
		if _, nested := record.([]any); nested {
			return nil, fmt.Errorf("%s yields an array; end it with [] to yield each row", m.rows.name)
		}
	}
	return records, err
}

// said is false for the three ways in which servers say "none".
func said(value any) bool { return value != nil && value != false && value != "" }

func member(value any, key string) any {
	object, _ := value.(map[string]any)
	return object[key]
}
