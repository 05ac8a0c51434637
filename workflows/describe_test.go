package workflows

import (
	"fmt"
	"math"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/converter"

	"github.com/replenish/replenish/schemas"
)

var hostile = []string{
	"![evil](http://evil.example/p.png)", "<img src=evil onerror=evil>", "` [evil](javascript:evil) `", "``evil``", `evil\`, "a | evil",
	"a\n\n# evil", "a\r\u2028evil", "\x1b[2Jevil\u202e", "../evil/..?x=1#y", "\xff\xfeevil",
	strings.Repeat("𠀀", schemas.MaxKeyLength), strings.Repeat("<", schemas.MaxKeyLength), strings.Repeat("|", schemas.MaxKeyLength),
}

var codeSpan = regexp.MustCompile("`[^`\n]+`")

func assertInert(t *testing.T, markdown string) {
	t.Helper()
	assert.NotRegexp(t, "evil|[`<|]", codeSpan.ReplaceAllString(markdown, ""), "outside the code spans of %q", markdown)
	assert.NotRegexp(t, "``|[\r\x1b\u202e\u2028]", markdown)
	assert.True(t, utf8.ValidString(markdown))
}

func TestSummariesKeepOutsideTextInertAndFit400Bytes(t *testing.T) {
	widest := schemas.Number("-" + strings.Repeat("9", schemas.MaxDigits) + "." + strings.Repeat("9", schemas.MaxDigits))
	for _, text := range hostile {
		item := schemas.Item{SKU: schemas.SKU(text), Location: text}
		cited := schemas.ValidatedItem{Recommendation: &schemas.Recommendation{EvidenceID: schemas.EvidenceID(text)}}
		for _, summary := range []string{
			"Find who holds " + describe([]schemas.Item{item}),
			fetchSummary(schemas.Batch{Items: []schemas.Item{item}}),
			fetchSummary(schemas.Batch{Slice: &schemas.Slice{Count: 1, Only: &item}}),
			generateSummary(schemas.Fetched{Items: 1, First: []schemas.FetchedItem{{Snapshot: &schemas.Snapshot{Item: item, StockUnits: widest}}}}),
			resolveSummary(schemas.Validated{Valid: 1, First: []schemas.ValidatedItem{cited}}),
		} {
			assertInert(t, summary)
			// Temporal measures the payload, in which JSON may spend six bytes on a character.
			payload, err := converter.GetDefaultDataConverter().ToPayload(summary)
			require.NoError(t, err)
			assert.LessOrEqual(t, payload.Size(), 400, summary)
		}
	}
}

func TestDetailsKeepOutsideTextInert(t *testing.T) {
	for _, text := range hostile {
		assertInert(t, holdingDetails(schemas.Holding{Count: 2, First: []schemas.HeldItem{{Item: text, Detail: text}}}, noon))
		assertInert(t, intakeDetails(schemas.SourceName(text)))
	}
}

func TestWorkflowIDsAreShortAndPlain(t *testing.T) {
	assert.Equal(t, "replenish/erp/SKU-17@North/run-4.2", replenishID("erp", &schemas.Item{SKU: "SKU-17", Location: "North"}, 1, "run-4.2"))
	assert.Equal(t, "replenish/erp/500-items/signal-7", replenishID("erp", nil, 500, "signal-7"))

	longestSource, longestOrigin := schemas.SourceName(strings.Repeat("s", 50)), fmt.Sprintf("run-%d.%d", int64(math.MaxInt64), math.MaxInt32)
	for _, text := range hostile {
		id := replenishID(longestSource, &schemas.Item{SKU: schemas.SKU(text), Location: text}, 1, longestOrigin)
		assert.Less(t, len(id), 255)
		assert.Regexp(t, `^replenish/s+/[\pL\pN._@-]+/run-[0-9.]+$`, id)
	}
}
