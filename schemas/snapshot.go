package schemas

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// TimeOrigin says where a snapshot's time came from.
type TimeOrigin string

// The origins of a snapshot's time.
const (
	TimeFromSource TimeOrigin = "source" // the record, or a file's time column
	TimeFromRead   TimeOrigin = "read"   // the moment a live system was read
	TimeFromSaved  TimeOrigin = "saved"  // the file's modification time
	TimeFromUser   TimeOrigin = "stated" // the user's word for these bytes
)

// Snapshot is INVENTORY-v2: one item's stock at one time.
type Snapshot struct {
	Item
	StockUnits Number `json:"stock_units"`
	OnOrder    Number `json:"on_order,omitempty"`
	Committed  Number `json:"committed,omitempty"`
	// Position is set by systems that work it out themselves. It replaces the sum.
	Position     Number     `json:"position,omitempty"`
	AsOf         time.Time  `json:"as_of"`
	AsOfFrom     TimeOrigin `json:"as_of_from,omitempty"`
	EvidenceID   EvidenceID `json:"evidence_id"`
	Name         string     `json:"name,omitempty"`
	Supplier     string     `json:"supplier,omitempty"`
	Note         string     `json:"note,omitempty"`
	Discontinued bool       `json:"discontinued,omitempty"`
	Untracked    bool       `json:"untracked,omitempty"`
	Levels
	// Locations names the locations that a total sums. It is no part of Values.
	Locations Locations `json:"locations,omitempty"`
	// Line is where the item stands in its file.
	Line int `json:"line,omitempty"`
	// Problem is set when the item's row exists but cannot be relied on.
	Problem Fault `json:"problem,omitzero"`
}

// FirstFields is how many of Fields the first release had.
const FirstFields = 9

// Values identifies what the snapshot says about the item, whenever and wherever it was said. A later
// field counts only where it is given, so that stored records keep their identity.
func (s *Snapshot) Values() string {
	parts := append(make([]string, 0, 32),
		string(s.SKU), s.Location, string(s.StockUnits), string(s.OnOrder), string(s.Committed), string(s.Position),
		s.Name, s.Supplier, s.Note, strconv.FormatBool(s.Discontinued), strconv.FormatBool(s.Untracked))
	for _, field := range Fields[:FirstFields] {
		parts = append(parts, *field.In(&s.Levels))
	}
	parts = append(parts, string(s.Problem.Reason))
	for _, field := range Fields[FirstFields:] {
		if value := *field.In(&s.Levels); value != "" && field.Use != Describing {
			parts = append(parts, field.Name, value)
		}
	}
	return shortSum(parts...)
}

// DeriveEvidenceID names a snapshot whose source gives it no name.
func (s *Snapshot) DeriveEvidenceID(source SourceName) EvidenceID {
	return EvidenceID("ev-" + shortSum(string(source), s.Values(), s.AsOf.UTC().Format(time.RFC3339Nano)))
}

// shortSum hashes the parts with their lengths, so that text cannot slide from one to the next.
func shortSum(parts ...string) string {
	joined := make([]byte, 0, 256)
	for _, part := range parts {
		joined = append(append(strconv.AppendInt(joined, int64(len(part)), 10), ':'), part...)
	}
	sum := sha256.Sum256(joined)
	return hex.EncodeToString(sum[:8])
}

// DigestOf sums retained bytes.
func DigestOf(data []byte) Digest {
	sum := sha256.Sum256(data)
	return Digest(hex.EncodeToString(sum[:]))
}

// ReadSnapshot validates a value from Parse against INVENTORY-v2, then reads it by exact key.
func ReadSnapshot(value any) (Snapshot, error) {
	if err := InventoryV2.Validate(value); err != nil {
		return Snapshot{}, err
	}
	f := fieldsOf(value)
	problem := fieldsOf(f.values["problem"])
	s := Snapshot{
		Item:         Item{SKU: SKU(f.text("sku")), Location: f.text("location")},
		StockUnits:   f.number("stock_units"),
		OnOrder:      f.number("on_order"),
		Committed:    f.number("committed"),
		Position:     f.number("position"),
		AsOf:         f.time("as_of"),
		AsOfFrom:     TimeOrigin(f.text("as_of_from")),
		EvidenceID:   EvidenceID(f.text("evidence_id")),
		Name:         f.text("name"),
		Supplier:     f.text("supplier"),
		Note:         f.text("note"),
		Discontinued: f.values["discontinued"] == true,
		Untracked:    f.values["untracked"] == true,
		Locations:    f.locations("locations"),
		Line:         int(f.number("line").Decimal().IntPart()),
		Problem:      Fault{Reason: Reason(problem.text("reason")), Detail: problem.text("detail")},
	}
	for _, field := range Fields {
		if field.Kind.Numeric() {
			*field.In(&s.Levels) = string(f.number(field.Name))
		} else {
			*field.In(&s.Levels) = f.text(field.Name)
		}
	}
	if s.AsOfFrom == "" {
		s.AsOfFrom = TimeFromSource
	}
	return s, f.err
}

// fields reads a validated object and keeps the first error. encoding/json is no use here: it
// would read STOCK_UNITS, which no schema checked, into stock_units.
type fields struct {
	values map[string]any
	err    error
}

func fieldsOf(value any) fields {
	values, _ := value.(map[string]any)
	return fields{values: values}
}

func (f *fields) fail(key string, err error) {
	if err != nil && f.err == nil {
		f.err = fmt.Errorf("%s: %w", key, err)
	}
}

func (f *fields) text(key string) string { return f.asText(key, f.values[key]) }

func (f *fields) asText(key string, value any) string {
	text, _ := value.(string)
	if strings.ContainsRune(text, 0) {
		f.fail(key, fmt.Errorf("%q contains a NUL character", Clip(text, 40)))
	}
	return text
}

func (f *fields) locations(key string) Locations {
	list, _ := f.values[key].([]any)
	if len(list) == 0 {
		return ""
	}
	names := make([]string, len(list))
	for i, name := range list {
		names[i] = f.asText(key, name)
	}
	return LocationsOf(names...)
}

func (f *fields) number(key string) Number {
	switch value := f.values[key].(type) {
	case nil:
		return ""
	case json.Number:
		number, err := ParseNumber(string(value))
		f.fail(key, err)
		return number
	default:
		f.fail(key, fmt.Errorf("a %T has lost its exact digits", value))
		return ""
	}
}

// time accepts the years whose instants the ledger can hold, which leaves out the zero time.
func (f *fields) time(key string) time.Time {
	moment, err := time.Parse(time.RFC3339Nano, strings.ToUpper(f.text(key)))
	if err != nil || moment.Year() < 1900 || moment.Year() > 2200 {
		f.fail(key, fmt.Errorf("%q is not a time between 1900 and 2200 such as 2026-10-12T11:55:00Z", Clip(f.text(key), 40)))
	}
	return moment.UTC()
}
