package source_test

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/replenish/replenish/internal/config"
	st "github.com/replenish/replenish/internal/source/sourcetest"
	"github.com/replenish/replenish/schemas"
)

func TestAMappingMayWriteOnlyTheContractsFields(t *testing.T) {
	t.Parallel()
	server := oneTool("", st.Always(page("", record("A", "1", `"po":0,"colour":"red"`))))
	for rows, want := range map[string]string{
		`.items[] + {onorder: .po}`:                `"onorder"; the nearest is on_order`,
		`.items[] | {sku, stock: .stock_units}`:    `"stock"; the nearest is stock_units`,
		`.items[] | .commtted = 0`:                 `"commtted"; the nearest is committed`,
		`.items[] | .["lead_time"] = null`:         `"lead_time"; the nearest is lead_time_days`,
		`.items[] + {"reorderPoint": 3}`:           `"reorderPoint"; the nearest is reorder_point`,
		`.items[] + {incoming: 1, on_order: 1}`:    `"incoming"; the nearest is on_order`,
		`.items[] | {sku, stock_units, colour}`:    `"colour"; the nearest is `,
		`.items[] | {SKU: .sku, stock_units}`:      `"SKU"; the nearest is sku`,
		`.items[] | {row: .} | .row + {name: "a"}`: "",
		`.items[]`: "",
	} {
		listed := list(t, lister(t, server, config.Tool{Rows: rows}), "", 0)
		if want == "" {
			assert.Equal(t, map[string]string{"A": "1"}, outcomes(t, listed.Reading), rows)
			continue
		}
		assert.Empty(t, outcomes(t, listed.Reading), rows)
		assert.Equal(t, schemas.SourceProtocolError, listed.Fault.Reason, rows)
		assert.Contains(t, listed.Fault.Detail, "list.rows yields the unknown field "+want, rows)
	}
}

func TestAServersOwnFieldHoldsARecordOnlyIfItCouldChangeTheOrder(t *testing.T) {
	t.Parallel()
	for members, nearest := range map[string]string{
		`"onorder":50`: "on_order", `"onOrder":0`: "on_order", `"qty_on_order":50`: "on_order", `"incoming_qty":"2.5"`: "on_order",
		`"reserved_qty":1`: "committed", `"reorder_piont":5`: "reorder_point", `"projected_qty":4`: "position",
		`"active":false`: "discontinued", `"status":"discontinued"`: "discontinued", `"available":0`: "committed", `"reorder_level":4`: "reorder_point",

		`"colour":"red","id":7,"price":1.5,"notes":"x","supplier_id":3,"location_id":2,"order_id":9,"last_order_date":"2026-01-02"`: "",
		`"qty_on_order":0,"reserved":null,"active":true,"status":"ok","available":1,"lead_time":3`:                                  "",
		`"qty_on_order":50,"on_order":50`:               "",
		`"ordered_qty":5,"reserved_qty":1,"position":5`: "",
	} {
		server := oneTool("", st.Always(page("", record("A", "1", members), record("B", "2"))))
		for _, tool := range []config.Tool{{}, {Rows: ".items[]"}} {
			listed := list(t, lister(t, server, tool), "", 0)
			if nearest == "" {
				assert.Equal(t, map[string]string{"A": "1", "B": "2"}, outcomes(t, listed.Reading), members)
				continue
			}
			assert.Equal(t, map[string]string{"A": "snapshot_invalid", "B": "2"}, outcomes(t, listed.Reading), members)
			assert.Contains(t, listed.Observations[0].Fault.Detail, "the nearest is "+nearest, members)
		}
	}
}

func TestTheAdviceOnAServersOwnFieldWorks(t *testing.T) {
	t.Parallel()
	advised := regexp.MustCompile("`(.*?)`")
	for members, want := range map[string]schemas.Snapshot{
		`"onorder":50`: {OnOrder: "50"}, `"available":2`: {Committed: "7"}, `"is_active":false`: {Discontinued: true},
	} {
		server := oneTool("", st.Always(page("", record("A", "9", members))))
		advice := advised.FindAllStringSubmatch(list(t, lister(t, server, config.Tool{}), "", 0).Observations[0].Fault.Detail, -1)
		for i, want := range []schemas.Snapshot{want, {}} {
			got := list(t, lister(t, server, config.Tool{Rows: advice[i][1]}), "", 0).Observations[0].Snapshot
			assert.Equal(t, want, schemas.Snapshot{OnOrder: got.OnOrder, Committed: got.Committed, Discontinued: got.Discontinued}, advice[i][1])
		}
	}
}
