package source_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/source"
	st "github.com/replenish/replenish/internal/source/sourcetest"
)

func TestAPackedListingAnswersAsOneThatIsNot(t *testing.T) {
	t.Parallel()
	first, second := []string{record("P@north", "1"), record("TWICE", "2"), record("ODD", "3")}, []string{}
	for n := range 600 {
		first, second = append(first, record(fmt.Sprint("A", n), "4")), append(second, record(fmt.Sprint("B", n), "5"))
	}
	second = append(second, record("P@south", "6"), record("TWICE", "2"), record("ODD", "7"), record("BAD", `"many"`))
	for name, last := range map[string]st.Answer{"whole": page("", record("Z", "8")), "broken off": st.ToolError("no more")} {
		for _, total := range []bool{false, true} {
			server := oneTool("", pages(map[string]st.Answer{"": page("2", first...), "2": page("3", second...), "3": last}))
			client := connect(t, config.Source{URL: server.Start(t), List: stockTool(config.Tool{})}, source.Options{Total: total})
			seen := 0
			listing, err := client.Whole(t.Context(), func(source.Observation) { seen++ })
			require.NoError(t, err)
			assert.Equal(t, listing.Rows, seen)

			plain := list(t, client, "", 0)
			for _, wanted := range [][]string{{"A599"}, {"P", "TWICE", "ODD", "BAD", "B0", "Z", "NONE", "P@east", "A0", "A0"}} {
				got, err := listing.Pick(items(wanted...))
				require.NoError(t, err)
				want := plain.Pick(items(wanted...))
				assert.Equal(t, want.Observations, got.Observations, name)
				require.Len(t, got.Replies, len(want.Replies), name)
				for i := range got.Replies {
					assert.Equal(t, want.Replies[i].Bytes, got.Replies[i].Bytes)
				}
			}
		}
	}
}

func TestAServerIsAskedForNoMoreThanABatchAtOnce(t *testing.T) {
	t.Parallel()
	server := threePages()
	list(t, lister(t, server, config.Tool{}), "", 5*config.DefaultBatchSize)
	for _, call := range server.Calls("tools/call") {
		assert.Equal(t, fmt.Sprint(config.DefaultBatchSize), call.Text("limit"))
	}
}
