package source

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/replenish/replenish/internal/source/jq"
	"github.com/replenish/replenish/schemas"
)

// sheet is what some replies contain.
type sheet struct {
	rows []row
	// noSKU counts the rows that name no item.
	noSKU     int
	truncated bool
	// blank says that one reply was seen to have nothing in it that could be a row.
	blank bool
}

// row is one record, or the fault in it.
type row struct {
	Observation
	// named is the source's own evidence ID, if it gave one.
	named schemas.EvidenceID
	// reply is the one that it was read from.
	reply *Reply
}

// read turns a reply into rows and the way on. It validates against the declared schema and notes
// the outcome in the reply; given none, it goes by what was noted before.
func (m *mapper) read(ctx context.Context, reply *Reply, declared *schemas.Schema) (sheet, onward, schemas.Fault) {
	in, fault := m.open(ctx, reply, declared != nil)
	if fault.Found() {
		return sheet{blank: noRows.MatchString(fault.Detail)}, onward{}, fault
	}
	rows, _ := rowsIn(in.Value)
	empty := sheet{blank: !slices.ContainsFunc(rows, func(row any) bool { return row != nil })}
	if declared != nil {
		if err := declared.Validate(in.Value); err != nil {
			if reply.Mapping.Unfit = findUnfit(declared, in.Value); reply.Mapping.Unfit == nil || m.single() {
				return empty, onward{}, schemas.Faultf(schemas.SnapshotInvalid, "The result %s.", err)
			}
		}
	}
	// All else is asked of the result first, so that each record can be let go as it becomes a row.
	var unmarked schemas.Fault
	if m.failure == nil && reply.Mapping.Version > 0 {
		unmarked = unmarkedError(in.Value)
	}
	records, err := m.records(ctx, in)
	next, truncated, pagingErr := m.paging(ctx, reply, in, len(records))
	if reply.Mapping.Unfit == nil {
		in.Value = nil
	} else {
		records = slices.Clone(records)
	}
	var s sheet
	if err == nil {
		s, err = m.sheetOf(reply, records)
	}
	if len(s.rows) == 0 {
		fault = unmarked
	}
	switch {
	case err != nil && fault.Found():
		return sheet{}, onward{}, protocolFault("%s The result cannot be mapped: %s.", fault.Detail, err)
	case err != nil:
		return empty, onward{}, protocolFault("The result cannot be mapped: %s.", err)
	case fault.Found():
		return sheet{}, onward{}, fault
	}
	if reply.Mapping.Unfit != nil {
		if s, fault = m.withoutUnfit(ctx, reply, in, s, declared); fault.Found() {
			return empty, onward{}, fault
		}
	}
	if pagingErr != nil {
		return empty, onward{}, protocolFault("%s.", pagingErr)
	}
	s.blank, s.truncated = empty.blank, truncated
	return s, next, schemas.Fault{}
}

// open gives what the expressions run on, unless the reply is no answer.
func (m *mapper) open(ctx context.Context, reply *Reply, typed bool) (in jq.Input, fault schemas.Fault) {
	result, fault := openResult(reply.Bytes)
	if fault.Found() {
		return in, fault
	}
	in, err := m.input(reply.Mapping.Question, reply.At)
	if err != nil {
		return in, protocolFault("The cursor is %s.", err)
	}
	in.Size = len(reply.Bytes)
	if in.Value, fault = result.value(reply.Edition, typed, m); fault.Found() {
		return in, fault
	}
	switch message, err := m.failure.one(ctx, in); {
	case err != nil:
		return in, protocolFault("%s.", err)
	case message == true:
		return in, toolFault("")
	case said(message):
		return in, toolFault(inWords(message))
	}
	return in, schemas.Fault{}
}

func (m *mapper) sheet(ctx context.Context, reply *Reply, in jq.Input) (sheet, error) {
	records, err := m.records(ctx, in)
	if err != nil {
		return sheet{}, err
	}
	return m.sheetOf(reply, slices.Clone(records))
}

// sheetOf uses up the records.
func (m *mapper) sheetOf(reply *Reply, records []any) (sheet, error) {
	s := sheet{rows: make([]row, 0, len(records))}
	cites, unknown := []schemas.Digest{reply.Digest}, strays{m, map[string]stray{}}
	stamp, scratch := stampOf(reply), map[string]any{}
	for i, record := range records {
		records[i] = nil
		r := m.row(reply, stamp, record, scratch)
		if reply.Mapping.Version > 0 {
			doubt, err := unknown.check(record)
			if err != nil {
				return sheet{}, err
			}
			if doubt.Found() && !r.Fault.Found() {
				r.Snapshot, r.Fault = nil, doubt
			}
		}
		if r.SKU == "" && !m.single() {
			s.noSKU++
			continue
		}
		r.Replies, r.reply = cites, reply
		s.rows = append(s.rows, r)
	}
	if len(s.rows) > 0 {
		reply.First = s.rows[0].Item
	}
	return s, nil
}

// stamp is the time for a reply's rows that have none, as JSON values.
type stamp struct{ asOf, from any }

func stampOf(reply *Reply) stamp {
	dated := cmp.Or(reply.Mapping.Dated, Dated{reply.At, schemas.TimeFromRead})
	return stamp{dated.AsOf.UTC().Format(time.RFC3339Nano), string(dated.From)}
}

// row checks one record against our contract. One that fails still names its item, if it can. It
// works in scratch, and leaves the record as it was.
func (m *mapper) row(reply *Reply, stamp stamp, record any, scratch map[string]any) (r row) {
	r.SKU, r.Location = schemas.SKU(keyText(member(record, "sku"))), keyText(member(record, "location"))
	r.named = schemas.EvidenceID(keyText(member(record, "evidence_id")))
	fields, ok := record.(map[string]any)
	if !ok {
		r.Fault = schemas.Faultf(schemas.SnapshotInvalid, "The result is not a record. Say where the record is in %s.rows.", m.role)
		return r
	}
	timeless, nameless := fields["as_of"] == nil, fields["evidence_id"] == nil
	// Servers have their own uses for the word, and version 0 had none.
	foreign := fields["locations"] != nil && (reply.Mapping.Version == 0 || !areKeys(fields["locations"]))
	if timeless || nameless || foreign || m.rows != nil {
		clear(scratch)
		maps.Copy(scratch, fields)
		fields = scratch
	}
	if foreign {
		delete(fields, "locations")
	}
	if m.rows != nil {
		for _, key := range []string{"sku", "location", "evidence_id"} {
			if text := keyText(fields[key]); text != "" {
				fields[key] = text
			}
		}
	}
	if timeless {
		fields["as_of"], fields["as_of_from"] = stamp.asOf, stamp.from
	}
	if nameless {
		fields["evidence_id"] = "to be derived"
	}

	switch snapshot, err := schemas.ReadSnapshot(withLaterFields(fields, reply.Mapping.Fields)); {
	case err != nil:
		r.Fault = schemas.Faultf(schemas.SnapshotInvalid, "The record is not usable: %s.", err)
	case timeless && !reply.Mapping.Stamp && reply.Mapping.Dated.AsOf.IsZero():
		r.Fault = schemas.Faultf(schemas.SnapshotInvalid, "The record has no as_of. Map one, or if this is a live system, set as_of: read on the source.")
	default:
		if nameless {
			snapshot.EvidenceID = snapshot.DeriveEvidenceID(m.source)
		}
		r.Snapshot = &snapshot
	}
	return r
}

func areKeys(value any) bool {
	list, ok := value.([]any)
	return ok && !slices.ContainsFunc(list, func(key any) bool { return keyText(key) == "" || key != keyText(key) })
}

// keyText is the exact text of a string or whole number that can be a key, or "". Odoo's false for
// an empty field is no key, and nor is 7.0, which may have been 7 or 007.
func keyText(value any) string {
	text, _ := value.(string)
	if number, ok := value.(json.Number); ok && !strings.ContainsAny(string(number), ".eE") {
		text = string(number)
	}
	if !(schemas.Item{SKU: schemas.SKU(text)}).Valid() {
		return ""
	}
	return text
}
