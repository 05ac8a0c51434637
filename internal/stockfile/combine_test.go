package stockfile

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/replenish/replenish/schemas"
)

func TestTotal(t *testing.T) {
	huge := strings.Repeat("9", schemas.MaxDigits)
	text := `SKU,Location,Qty,On order,Min,Untracked,Discontinued
sum,S,0.1,5,10,,yes
blank,N,1,,,,
sum,N,0.2,,,,no
blank,S,,,,,
twice,N,1,,,,
twice,S,1,,,,
twice,S,1,,,,
levels,N,1,,5,,
levels,S,1,,6,,
elsewhere,N,,,,yes,
elsewhere,S,4,,,,
nowhere,N,,,,yes,
nowhere,S,,,,yes,
owed,N,-3,,,,
owed,S,10,,,,
alone,N,-3,,,,
huge,N,` + huge + `,,,,
huge,S,` + huge + `,,,,
`
	table := mustRead(t, text, Options{Total: true})
	assert.Equal(t, []string{
		"sum=0.3 +5 min 10", "blank=", "twice= !evidence_conflict", "levels=2 min 5 !policy_invalid", "elsewhere=4",
		"nowhere= untracked", "owed=7 !negative_stock", "alone=-3", "huge= !snapshot_invalid",
	}, brief(t, table))
	assert.False(t, table.SeveralLocations)
	assert.Equal(t, 5, table.Snapshot(1).Line, "the line of the blank")
	assert.Equal(t, []int{3}, table.Find("levels"))
	assert.Equal(t, "owed=7", brief(t, mustRead(t, text, Options{Total: true, Backorders: true}))[6])
}

func TestTotalIsAsOldAsItsOldestPart(t *testing.T) {
	table := mustRead(t, "sku,location,qty,as_of,evidence_id\nA,N,1,2026-10-12T11:55:00Z,r1\nA,S,2,2026-10-12T09:00:00Z,r2\n", Options{Total: true})
	s := table.Snapshot(0)
	assert.Equal(t, time.Date(2026, 10, 12, 9, 0, 0, 0, time.UTC), s.AsOf)
	assert.Empty(t, s.EvidenceID, "neither row's ID names the sum")
}

func TestTotalNamesItsLocationsAndHoldsWhatItWouldHide(t *testing.T) {
	now := time.Date(2026, 10, 12, 12, 0, 0, 0, time.UTC)
	table := mustRead(t, `sku,name,location,qty,as_of
A,First,South,1,2026-10-12T11:00:00Z
A,Second,North,2,2026-10-12T12:01:00Z
B,,North,1,2026-10-12T11:00:00Z
B,,South,2,2026-10-12T13:00:00Z
C,,North,1,2026-10-12T11:00:00Z
C,,,1,2026-10-12T11:00:00Z
`, Options{Total: true, Now: func() time.Time { return now }, ClockSkew: schemas.Duration(time.Minute)})
	assert.Equal(t, []string{"A=3", "B=3 !evidence_future", "C=2 !evidence_conflict"}, brief(t, table))
	assert.Equal(t, []string{"North", "South"}, table.Snapshot(0).Locations.Names())
	assert.Equal(t, "First", table.Snapshot(0).Name)
	assert.Contains(t, table.Snapshot(1).Problem.Detail, "South (line 5)")

	now = now.Add(time.Hour)
	assert.Equal(t, "B=3", brief(t, table)[1], "the time has come")
}
