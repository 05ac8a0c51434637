package gate

import (
	"time"

	"github.com/replenish/replenish/schemas"
)

// Fresh reports whether stock observed at asOf may be decided on now.
func Fresh(asOf, now time.Time, p schemas.Policy) bool {
	age := now.Sub(asOf)
	return -p.ClockSkew.Std() <= age && age <= p.MaxAge.Std()
}

func evidenceResolved(f *schemas.Facts) schemas.Fault {
	cited := f.Recommendation.EvidenceID
	switch record := f.Cited(); {
	case f.Evidence == nil:
		return schemas.Faultf(schemas.EvidenceUnresolved, "Evidence %s was not looked up.", cited)
	case record == nil:
		return schemas.Faultf(schemas.EvidenceUnresolved, "Evidence %s is unresolved, which is not zero stock: %s", cited, f.Evidence.Unresolved)
	case record.EvidenceID != cited:
		return schemas.Faultf(schemas.EvidenceUnresolved, "The lookup of %s returned %s instead.", cited, record.EvidenceID)
	}
	return established
}

func evidenceSameItem(f *schemas.Facts) schemas.Fault {
	if record := f.Cited(); record.Item != f.Item {
		return schemas.Faultf(schemas.EvidenceItemMismatch, "Evidence %s is a record of %s.", record.EvidenceID, record.Item)
	}
	return established
}

func evidenceCurrent(f *schemas.Facts) schemas.Fault {
	switch record, read := f.Cited(), f.Snapshot; {
	case record.EvidenceID != read.EvidenceID:
		return schemas.Faultf(schemas.EvidenceConflict, "The recommendation cites %s, but the stock just read is %s.", record.EvidenceID, read.EvidenceID)
	case !sameStock(record, read) && !sameStock(record, f.Given()):
		return schemas.Faultf(schemas.EvidenceConflict, "The lookup of %s differs from the snapshot of that name in its quantities, levels or time.", record.EvidenceID)
	case read.AsOf.Before(f.NewestSeen):
		return schemas.Faultf(schemas.EvidenceConflict, "The stock is as of %s, older than the stock already seen as of %s.", moment(read.AsOf), moment(f.NewestSeen))
	}
	return established
}

// sameStock compares a looked-up record with the snapshot. A lookup may leave levels and
// descriptions out, but may not contradict them. Two readings of a live system differ in time.
func sameStock(record, read *schemas.Snapshot) bool {
	return record.StockUnits == read.StockUnits &&
		record.OnOrder.Decimal().Equal(read.OnOrder.Decimal()) &&
		record.Committed.Decimal().Equal(read.Committed.Decimal()) &&
		record.Position == read.Position &&
		agree(&record.Levels, &read.Levels) &&
		!record.Discontinued && !record.Untracked && !record.Problem.Found() &&
		(record.AsOf.Equal(read.AsOf) || (record.AsOfFrom == schemas.TimeFromRead && read.AsOfFrom == schemas.TimeFromRead))
}

// agree lets a lookup know more than the snapshot only of fields that a listing often leaves out.
func agree(found, wanted *schemas.Levels) bool {
	for _, field := range schemas.Fields {
		is, want := *field.In(found), *field.In(wanted)
		if field.Confirmed && is != "" && is != want && (want != "" || field.Use == schemas.Ordering) {
			return false
		}
	}
	return true
}

func evidenceFresh(f *schemas.Facts) schemas.Fault {
	switch asOf := f.Snapshot.AsOf; {
	case Fresh(asOf, f.DecidedAt, f.Policy):
		return established
	case asOf.After(f.DecidedAt):
		return schemas.Faultf(schemas.EvidenceFuture, "The stock is dated %s, %s in the future.", moment(asOf), schemas.Spoken(asOf.Sub(f.DecidedAt)))
	default:
		age := schemas.Spoken(f.DecidedAt.Sub(asOf))
		if age == schemas.Spoken(f.Policy.MaxAge.Std()) {
			age = "over " + age // Rounded down, it would read as inside the limit.
		}
		return schemas.Faultf(schemas.EvidenceStale, "The stock was %s old when checked; the limit is %s.", age, f.Policy.MaxAge)
	}
}

func moment(t time.Time) string { return t.UTC().Format("2006-01-02 15:04:05 MST") }
