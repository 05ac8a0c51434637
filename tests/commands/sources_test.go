package commands

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/source/sourcetest"
	"github.com/replenish/replenish/schemas"
	"github.com/replenish/replenish/tests/harness"
)

func TestNotifyKeepsANewItemWhileItsSourceFails(t *testing.T) {
	t.Parallel()
	f, erp := harness.NewFolder(t), harness.NewERP(t, map[string]string{"NEW-1": harness.Low})
	f.Write("replenish.yaml", erp.Config())
	erp.Trouble(func(sourcetest.Call) (sourcetest.Answer, bool) {
		return sourcetest.ToolError("The database is locked."), true
	})
	failed := f.Call("notify", "NEW-1", "--fail-on-hold")
	assert.Equal(t, 3, failed.Code)
	assert.Contains(t, failed.Stderr, "It is not known whether source erp has NEW-1")
	assert.Contains(t, failed.Stdout, "The database is locked.")

	erp.Trouble(nil)
	assert.Equal(t, map[string]schemas.Reason{"NEW-1": schemas.BelowReorderPoint}, harness.Reasons(f.Decisions("notify", "--fail-on-hold")))
}

func TestMistakesInAMappingAreNamed(t *testing.T) {
	t.Parallel()
	f, erp := harness.NewFolder(t), harness.NewERP(t, map[string]string{"A": harness.Low})
	mapped := func(get string) {
		f.Write("replenish.yaml", strings.Replace(erp.Config(), "get: {tool: get_stock}", "get:\n      tool: get_stock\n      "+get, 1))
	}
	mapped(`rows: '. + {onorder: 50}'`)
	doctor := f.Call("doctor")
	assert.Equal(t, 1, doctor.Code)
	assert.Contains(t, doctor.Stdout, `get.rows yields the unknown field "onorder"; the nearest is on_order`)

	mapped(`args: '{sku: "sku:\($sku)"}'`)
	calls := len(erp.Calls("tools/call"))
	for _, command := range [][]string{{"run"}, {"notify", "A"}} {
		refused := f.Call(command...)
		assert.Equal(t, 2, refused.Code)
		assert.Contains(t, refused.Stderr, "get.args puts $sku into a longer string without quoting it")
	}
	assert.Len(t, erp.Calls("tools/call"), calls)
}

func TestDoctorReadsPastAShortPage(t *testing.T) {
	t.Parallel()
	f, erp := harness.NewFolder(t), harness.NewERP(t, nil)
	erp.Trouble(func(call sourcetest.Call) (sourcetest.Answer, bool) {
		var rows []string
		after, _ := strconv.Atoi(call.Text("cursor"))
		for id := after + 1; id <= min(after+8, 20); id++ {
			rows = append(rows, fmt.Sprintf(`{"id":%[1]d,"sku":"S%[1]d","stock_units":30,"qty_on_order":%d}`, id, id/20))
		}
		return sourcetest.Structured(`{"items":[` + strings.Join(rows, ",") + `]}`), true
	})
	listed := func(mapping string) harness.Result {
		f.Write("replenish.yaml", strings.Replace(erp.Config(), "get: {tool: get_stock}\n    list: {tool: list_stock}", "list: {tool: list_stock, "+mapping+"}", 1))
		return f.Call("doctor")
	}
	said := listed(`next: '.items | if length == 10 then .[-1].id else null end'`).Stdout
	assert.Contains(t, said, "FIX   The server caps a page at 8 rows")
	assert.Contains(t, said, `FIX   S20 would be held as snapshot_invalid. The record has the unknown field "qty_on_order"`)

	mended := listed(`next: '.items[-1].id', rows: '.items[] | . + {on_order: .qty_on_order}'`)
	require.Zero(t, mended.Code, mended.Stdout)
	assert.Contains(t, mended.Stdout, "The listing ends after 20 items.")
}
