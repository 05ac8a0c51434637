package stockmcp

import (
	"crypto/sha256"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/replenish/replenish/internal/stockfile"
	"github.com/replenish/replenish/schemas"
)

// Stamp is the time for rows that have none. The zero Stamp means that it is unknown.
type Stamp struct {
	AsOf time.Time
	From schemas.TimeOrigin
}

// Stock is what the server serves at one moment.
type Stock struct {
	Table  *stockfile.Table
	Stamp  Stamp
	Source schemas.SourceName
}

var undated = schemas.Faultf(schemas.SnapshotInvalid,
	"The file does not say when its stock was observed, and no time has been given since it last changed. Run again with --as-of.")

// Snapshot returns the table's i-th item as it is served, with a time and an evidence ID.
func (s *Stock) Snapshot(i int) schemas.Snapshot { return s.complete(s.Table.Snapshot(i)) }

func (s *Stock) complete(snapshot schemas.Snapshot) schemas.Snapshot {
	switch {
	case !snapshot.AsOf.IsZero():
	case !s.Stamp.AsOf.IsZero():
		snapshot.AsOf, snapshot.AsOfFrom = s.Stamp.AsOf.UTC(), s.Stamp.From
	default:
		// The contract needs some time. The problem keeps anything from being decided on this one.
		snapshot.AsOf, snapshot.AsOfFrom = s.Table.Version.Modified, schemas.TimeFromSaved
		if !snapshot.Problem.Found() || snapshot.Problem.Reason == schemas.PolicyInvalid {
			snapshot.Problem = undated
		}
	}
	if snapshot.EvidenceID == "" {
		snapshot.EvidenceID = snapshot.DeriveEvidenceID(s.Source)
	}
	return snapshot
}

// same reports whether the two serve the same records.
func (s *Stock) same(other *Stock) bool {
	return s.Table == other.Table && s.Source == other.Source && s.Stamp.From == other.Stamp.From && s.Stamp.AsOf.Equal(other.Stamp.AsOf)
}

// Cursor is the list_stock cursor that starts at the table's item of that number.
func Cursor(stock *Stock, offset int) string {
	return stock.edition() + "." + strconv.Itoa(offset)
}

// edition changes whenever an offset might mean another item. It is the same in every process.
func (s *Stock) edition() string {
	sum := sha256.Sum256(fmt.Append(nil, s.Table.Digest, s.Table.Sheet, s.Table.Columns, s.Table.Len()))
	return fmt.Sprintf("%x", sum[:8])
}

func (s *Stock) offset(cursor string) (int, error) {
	edition, digits, _ := strings.Cut(cursor, ".")
	offset, err := strconv.Atoi(digits)
	switch {
	case cursor == "":
		return 0, nil
	case err == nil && edition != s.edition():
		return 0, errChanged
	case err != nil || offset < 0 || offset > s.Table.Len():
		return 0, errCursor
	}
	return offset, nil
}
