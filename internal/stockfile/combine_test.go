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
		"nowhere= untracked", "owed=7 !snapshot_invalid", "alone=-3", "huge= !snapshot_invalid",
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
