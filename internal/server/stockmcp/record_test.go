package stockmcp

import (
	"encoding/json"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/schemas"
)

func full() schemas.Snapshot {
	var levels schemas.Levels
	for i, field := range schemas.Fields {
		if *field.In(&levels) = strconv.Itoa(i + 4); field.Words != nil {
			*field.In(&levels) = field.Words[1]
		}
	}
	return schemas.Snapshot{
		Item: schemas.Item{SKU: `"7"`, Location: "Zürich"}, StockUnits: "1", OnOrder: "2", Committed: "3", Position: "-0.5",
		AsOf: noon, AsOfFrom: schemas.TimeFromSaved, EvidenceID: "r1", Name: "a\nb", Supplier: `c\d`, Note: "<e>", Discontinued: true, Untracked: true,
		Levels: levels, Locations: schemas.LocationsOf("b", `"a"`), Line: 11, Problem: schemas.Fault{Reason: schemas.PolicyInvalid, Detail: `"f"`},
	}
}

func TestRecordsAreTheSnapshotsOwnJSON(t *testing.T) {
	for _, field := range reflect.VisibleFields(reflect.TypeFor[schemas.Snapshot]()) {
		require.False(t, reflect.ValueOf(full()).FieldByIndex(field.Index).IsZero(), "this test must set %s", field.Name)
	}
	for _, s := range []schemas.Snapshot{full(), {Item: schemas.Item{SKU: "A"}, AsOf: noon, EvidenceID: "r1", Line: 2}} {
		want, err := json.Marshal(s)
		require.NoError(t, err)
		got, err := newEncoder().append(nil, s)
		require.NoError(t, err)
		assert.JSONEq(t, string(want), string(got))
	}
}

func TestARecordOutsideTheContractIsNeverServed(t *testing.T) {
	for field, spoil := range map[string]func(*schemas.Snapshot){
		"sku":         func(s *schemas.Snapshot) { s.SKU = "" },
		"evidence_id": func(s *schemas.Snapshot) { s.EvidenceID = "" },
		"name":        func(s *schemas.Snapshot) { s.Name = strings.Repeat("n", 1001) },
		"trigger":     func(s *schemas.Snapshot) { s.Trigger = "auto" },
		"as_of":       func(s *schemas.Snapshot) { s.AsOf = s.AsOf.AddDate(9000, 0, 0) },
		"line":        func(s *schemas.Snapshot) { s.Line = -1 },
		"problem":     func(s *schemas.Snapshot) { s.Problem.Reason = schemas.ModelHold },
	} {
		encoder, s := newEncoder(), full()
		_, err := encoder.append(nil, s)
		require.NoError(t, err)
		spoil(&s)
		_, err = encoder.append(nil, s)
		assert.ErrorContains(t, err, field)
	}
}
