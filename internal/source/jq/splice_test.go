package jq_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/source/jq"
)

func checkQuoting(t *testing.T, text string) error {
	t.Helper()
	_, err := jq.Compile(text, "$sku", "$location", "$items", "$cursor", "$limit")
	require.NoError(t, err, text)
	return jq.CheckQuoting(text, jq.Outside{Name: "$sku"}, jq.Outside{Name: "$location"}, jq.Outside{Name: "$items", Depth: 2}, jq.Outside{Name: "$cursor", Depth: jq.AnyDepth})
}

func TestOutsideTextInALongerStringIsRefused(t *testing.T) {
	for _, text := range []string{
		`{q: "sku = '\($sku)'"}`,
		`{q: "id > \($cursor // 0)"}`,
		`{q: "id > \($cursor.last.id)"}`,
		`{q: "\($sku)\($location)"}`,
		`{q: ("sku:" + $sku)}`,
		`{q: ($sku + "*")}`,
		`{q: ("a" + ($sku | tostring))}`,
		`{q: @text "a \($sku | @text)"}`,
		`{q: @html "a \($sku)"}`,
		`{q: ("in ('" + ([$items[].sku] | join("','")) + "')")}`,
		`{q: ($items | map(.sku) | join(" OR "))}`,
		`{q: ($items | map("'\(.sku)'") | join(","))}`,
		`{q: (["a", "b"] | join($sku))}`,
		`{q: (["sku:", $sku] | add)}`,
		`{q: add("sku:", $sku)}`,
		`{q: ([$items[].sku] | @csv)}`,
		`{q: "a \($items[0].sku)"}`,
		`{q: "a \($items | first | .["sku"][:9] | ascii_upcase)"}`,
		`{q: "a \([$items[].sku][1:][0])"}`,
		`$sku as $s | $s as $t | {q: "a \($t)"}`,
		`$items[] as {sku: $s} | {q: "a \($s)"}`,
		`$items as [{$sku}] | {q: "a \($sku)"}`,
		`{$sku} | {q: "a \(.sku)"}`,
		`$items[0] | {sku} | .q = "a " + .sku`,
		`{q: "a "} | .q += $sku`,
		`{q: $sku} | .q |= "a " + .`,
		`{} | .a.b = $sku | {q: "a \(.a.b)"}`,
		`def where(x): "sku = " + x; {q: where($sku)}`,
		`def where($x): "sku = \($x)"; {q: where($sku)}`,
		`def sql: .; {q: "a \($sku | sql)"}`,
		`def all: if . == [] then "" else .[0].sku + (.[1:] | all) end; {q: ($items | all)}`,
		`{q: (reduce $items[] as $i (null; . + $i.sku))}`,
		`{q: [foreach $items[] as $i (0; . + 1; "a \($i.sku)")]}`,
		`{q: (if $location then "a \($location)" else "b" end)}`,
		`{q: (if false then "" elif true then "a \($sku)" else "" end)}`,
		`{q: (try error($sku) catch "a \(.)")}`,
		`{q: ("sku = X" | sub("X"; $sku))}`,
		`{q: "a '\($sku | gsub("'"; "''"))'"}`,
		`{q: "a \($sku | sql) and \($location)"}`,
		`{q: "a \($cursor | tonumber? // .)"}`,
		`{q: ({filter: "a \($sku)"} | tojson)}`,
		`{q: ("a \($sku)" | @uri)}`,
		`{"a \($sku)": 1}`,
		`{q: ([$sku] | to_entries | map("a \(.value)"))}`,
	} {
		assert.ErrorContains(t, checkQuoting(t, text), "without quoting it", text)
	}
	for _, text := range []string{
		`{q: "sku = '\($sku | sql)'"}`,
		`{q: "sku like '%\($sku | @json)%'"}`,
		`{q: ("sku:\"" + ($sku | @json) + "\"")}`,
		`{q: "in ('\($items | map(.sku | sql) | join("','"))')"}`,
	} {
		assert.ErrorContains(t, checkQuoting(t, text), "puts quotes around", text)
	}
	assert.ErrorContains(t, checkQuoting(t, `{a: $sku, q: "a \($location)"}`), "$location")
}

func TestOutsideTextThatStaysTextIsAllowed(t *testing.T) {
	for _, text := range []string{
		`{$sku, $location, items: $items, cursor: $cursor}`,
		`{q: "\($sku)"}`,
		`{q: "kind = 'part' and sku = \($sku | sql) and at = \($location | sql) limit \($limit)"}`,
		`{q: "sku in (\([$items[].sku] | sql))"}`,
		`{q: ("sku in (" + ($items | map(.sku | sql) | join(", ")) + ")")}`,
		`{q: ($items | map("sku:\(.sku | @json)") | join(" OR "))}`,
		`{q: @json "sku:\($sku)"}`,
		`{q: @uri "/stock?sku=\($sku)"}`,
		`{q: "/stock/'\($sku | @uri)'"}`,
		`{q: "like \($sku + "%" | sql)"}`,
		`{q: "id > \($cursor // 0 | sql)"}`,
		`{q: "offset \($cursor // 0 | tonumber)"}`,
		`{q: "offset \(($cursor // 0) * 100) limit \($items | length)"}`,
		`{offset: (($cursor // 0) + $limit), page: ($cursor.page + 1), before: ($cursor - 1)}`,
		`{item: $sku, limit: 500} + if $location then {at: $location} else {} end`,
		`{limit: 5} + ($cursor // {})`,
		`{filters: ([["sku", "=", $sku]] + [["at", "=", $location] | select(.[2])])}`,
		`{filters: ([["sku", "in", [$items[].sku]]] | tojson)}`,
		`{filters: "[[\"sku\", \"in\", \([$items[].sku] | unique)]]"}`,
		`$items | map({(.sku): .location}) | add`,
		`{a: 1} | .b = $sku | .c += 1 | with_entries(select(.value != null))`,
		`{q: (if $sku + "x" == "ax" then "a" else "b" end + "c")}`,
		`($sku | sql) as $sku | {q: "a \($sku)"}`,
		`def where(x): "sku = " + (x | sql); {q: where($sku)}`,
		`{q: (reduce $items[] as $i ("false"; . + " or sku = \($i.sku | sql)"))}`,
		`{q: "since '\(now | todate)' and \($sku | sql)"}`,
	} {
		assert.NoError(t, checkQuoting(t, text), text)
	}
}

func TestCheckingIsBounded(t *testing.T) {
	text := "def f0: .;"
	for i := range 40 {
		text += fmt.Sprintf("def f%d: f%d | f%[2]d;", i+1, i)
	}
	assert.ErrorContains(t, checkQuoting(t, text+"f40"), "too many functions")
}
