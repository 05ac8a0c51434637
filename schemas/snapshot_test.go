package schemas_test

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/schemas"
)

func parsedJSON(t *testing.T, text string) any {
	t.Helper()
	value, err := schemas.Parse([]byte(text))
	require.NoError(t, err)
	return value
}

// amended is an object with some members added or replaced.
func amended(t *testing.T, object, members string) map[string]any {
	t.Helper()
	value := parsedJSON(t, object).(map[string]any)
	for key, member := range parsedJSON(t, "{"+members+"}").(map[string]any) {
		value[key] = member
	}
	return value
}

const recordV1 = `{"sku": "007", "stock_units": 4, "as_of": "2026-10-12T13:55:00+02:00", "evidence_id": "r2"}`

func TestInventoryV2ReadsWhatV1Describes(t *testing.T) {
	want := schemas.Snapshot{
		Item: schemas.Item{SKU: "007"}, StockUnits: "4", EvidenceID: "r2",
		AsOf: time.Date(2026, 10, 12, 11, 55, 0, 0, time.UTC), AsOfFrom: schemas.TimeFromSource,
	}
	for _, members := range []string{``, `"stock_units": 4.0`, `"stock_units": 40e-1`, `"as_of": "2026-10-12t11:55:00z"`, `"STOCK_UNITS": 99`, `"colour": []`} {
		value := amended(t, recordV1, members)
		require.NoError(t, schemas.InventoryV1.Validate(value), members)
		got, err := schemas.ReadSnapshot(value)
		require.NoError(t, err, members)
		assert.Equal(t, want, got, members)
	}
	for members, units := range map[string]schemas.Number{`"stock_units": 0.5`: "0.5", `"stock_units": -3`: "-3", `"stock_units": null`: ""} {
		value := amended(t, recordV1, members)
		require.Error(t, schemas.InventoryV1.Validate(value), members)
		got, err := schemas.ReadSnapshot(value)
		require.NoError(t, err, members)
		assert.Equal(t, units, got.StockUnits)
	}
}

func TestUnusableSnapshots(t *testing.T) {
	for _, members := range []string{
		`"sku": ""`, `"sku": 7`, `"sku": "a\u0000"`, `"sku": "` + strings.Repeat("x", schemas.MaxKeyLength+1) + `"`,
		`"stock_units": "4"`, `"stock_units": 1e40`, `"evidence_id": ""`, `"trigger": "auto"`, `"discontinued": 1`,
		`"as_of": "2026-10-12T11:55:00"`, `"as_of": "0001-01-01T00:00:00Z"`, `"as_of": "2016-12-31T23:59:60Z"`,
	} {
		_, err := schemas.ReadSnapshot(amended(t, recordV1, members))
		assert.ErrorContains(t, err, strings.Split(members, `"`)[1], members)
	}
	for _, key := range []string{"sku", "stock_units", "as_of", "evidence_id"} {
		value := amended(t, recordV1, "")
		delete(value, key)
		_, err := schemas.ReadSnapshot(value)
		assert.ErrorContains(t, err, key)
	}
}

// This goes over the fields by reflection, so one that is added cannot be forgotten.
func TestEveryFieldOfASnapshotIsReadAndIdentifiesIt(t *testing.T) {
	base, err := schemas.ReadSnapshot(parsedJSON(t, recordV1))
	require.NoError(t, err)
	particular := map[string]any{
		"AsOf": base.AsOf.Add(time.Nanosecond), "AsOfFrom": schemas.TimeFromSaved, "Line": 3,
		"Discontinued": true, "Untracked": true,
		"Problem": schemas.Fault{Reason: schemas.SnapshotInvalid, Detail: "Why."},
	}
	for _, field := range reflect.VisibleFields(reflect.TypeOf(base)) {
		if field.Anonymous {
			continue
		}
		changed, row := base, schemas.FieldNamed(strings.TrimSuffix(field.Tag.Get("json"), ",omitempty"))
		if target := reflect.ValueOf(&changed).Elem().FieldByIndex(field.Index); particular[field.Name] != nil {
			target.Set(reflect.ValueOf(particular[field.Name]))
		} else if row != nil && row.Words != nil {
			target.SetString(row.Words[1])
		} else {
			target.SetString("12.5")
		}
		text, err := json.Marshal(changed)
		require.NoError(t, err)
		back, err := schemas.ReadSnapshot(parsedJSON(t, string(text)))
		require.NoError(t, err)
		assert.Equal(t, changed, back, field.Name)

		isValue := !slices.Contains([]string{"AsOf", "AsOfFrom", "EvidenceID", "Locations", "Line"}, field.Name) && (row == nil || row.Use != schemas.Describing)
		assert.Equal(t, isValue, changed.Values() != base.Values(), field.Name)
		assert.Equal(t, isValue || field.Name == "AsOf", changed.DeriveEvidenceID("erp") != base.DeriveEvidenceID("erp"), field.Name)
	}
	assert.NotEqual(t, base.DeriveEvidenceID("erp"), base.DeriveEvidenceID("shop"))

	slid := base
	slid.Item = schemas.Item{SKU: "00", Location: "7"}
	assert.NotEqual(t, base.Values(), slid.Values())
}
