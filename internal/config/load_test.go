package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/schemas"
)

func load(t *testing.T, text string) (*Config, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), DefaultFile)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return Load(path)
}

const sample = `sources:
  erp: &erp
    url: http://127.0.0.1:9000/mcp
    items: [007, 1.10, no, {sku: A, location: 01}]
    get: {tool: get_stock}
  copy:
    <<: *erp
    max_age: 2d
  shop: {file: exports/stock.csv}
policy:
  reorder_point: 9.99999999999999999  # exact
model: {name: small, base_url: "http://127.0.0.1:8081/v1"}
schedules:
  - {source: erp, cron: "0 * * * *"}
`

func TestValuesAreTakenAsTyped(t *testing.T) {
	utf16 := "\xff\xfe" + strings.Join(strings.Split(sample, ""), "\x00") + "\x00"
	for _, text := range []string{sample, "\ufeff" + strings.ReplaceAll(sample, "\n", "\r\n"), utf16, "---\n" + sample + "---\n", "# Gr\xf6\xdfe\n" + sample} {
		c, err := load(t, text)
		require.NoError(t, err)
		assert.Equal(t, []schemas.Item{{SKU: "007"}, {SKU: "1.10"}, {SKU: "no"}, {SKU: "A", Location: "01"}}, c.Sources["copy"].Items)
		assert.Equal(t, schemas.Number("9.99999999999999999"), c.Policy.ReorderPoint)
		assert.Equal(t, 48*time.Hour, c.Sources["copy"].MaxAge.Std())
		assert.Equal(t, filepath.Join(filepath.Dir(c.Path), "exports", "stock.csv"), c.Sources["shop"].File)
		assert.Equal(t, Chat, c.Model.API)
		assert.Equal(t, schemas.OverlapSkip, c.Schedules[0].Overlap)
	}
}

func TestAKeyOutranksAMergeWhereverItStands(t *testing.T) {
	c, err := load(t, `sources:
  a: &a {url: "http://127.0.0.1/mcp", max_age: 7d, partial: true, list: {tool: one, rows: ".[]"}}
  b: &b {file: b.csv, max_age: 2d, clock_skew: 0s}
  c: &c {file: c.csv, max_age: 3d, batch_size: 010}
  before: {max_age: 5m, partial: false, list: {tool: two}, <<: *a}
  after: {<<: *a, max_age: 5m, partial: false, list: {tool: two}}
  both: {<<: [*b, *c]}
`)
	require.NoError(t, err)
	want := c.Sources["a"]
	assert.Equal(t, &Tool{Tool: "one", Rows: ".[]"}, want.List)
	want.MaxAge, want.Partial, want.List = schemas.Duration(5*time.Minute), false, &Tool{Tool: "two"}
	assert.Equal(t, want, c.Sources["before"])
	assert.Equal(t, want, c.Sources["after"])
	want = c.Sources["b"]
	want.BatchSize = 10
	assert.Equal(t, want, c.Sources["both"])
}

func TestAnEmptyFileIsAllDefaults(t *testing.T) {
	for _, text := range []string{"", "# nothing yet\n", "sources:\npolicy:\n"} {
		c, err := load(t, text)
		require.NoError(t, err)
		assert.Equal(t, DefaultRetryFor, c.RetryFor)
	}
}

func TestMistakesNameTheirLine(t *testing.T) {
	const live = "sources:\n  erp:\n    url: http://127.0.0.1/mcp\n    list: {tool: t}\n"
	for text, want := range map[string]string{
		live + "    max_agee: 5m\n":                                                           `line 5: sources.erp.max_agee: unknown key "max_agee"`,
		live + "    max_age: 30\n":                                                            "line 5: sources.erp.max_age: \"30\" is not a length of time",
		live + "    max_age: 0s\n":                                                            "line 5: sources.erp.max_age: must be longer than zero",
		live + "    file: a.csv\n":                                                            "line 2: sources.erp: give exactly one of",
		live + "    headers: {X-Api-Key: abc}\n":                                              "under headers_env",
		live + "    headers_env: {X-Api-Key: a-b}\n":                                          "not its value",
		live + "    headers_env: {mcp-session-id: A}\n":                                       "not a header that a source can set",
		live + "    token_env: A\n    headers_env: {authorization: B}\n":                      "set twice",
		live + "    oauth: {token_url: 'https://id.example', client_id: a}\n":                 "oauth.client_secret_env",
		live + "    oauth: {token_url: 'https://id.example?client_secret=a', client_id: a}\n": "contains a credential",
		"policy: {reorder_point: 1, service_level: 95}\n":                                     "such as 0.95",
		live + "    edition: 2024-10-07\n":                                                    "line 5: sources.erp.edition",
		live + "    url: http://127.0.0.1/other\n":                                            "line 5",
		live + "    env: [KEY=value]\n":                                                       "names of environment variables",
		live + "    get: {tool: t, args: {a: 1}}\n":                                           "put quotes around it",
		live + "schedules:\n  - {source: other, cron: '@daily'}":                              `line 6: schedules.1.source: there is no source named "other"`,
		live + "schedules:\n  - {source: erp, cron: '61 * * * *'}":                            "line 6: schedules.1.cron",
		"sources:\n  erp: {url: 'http://127.0.0.1/mcp'}":                                      "line 2: sources.erp: give a list tool",
		"sources:\n  a/b: {file: x}":                                                          "line 2: sources.a/b",
		"policy:\n  reorder_point: ten":                                                       `line 2: policy.reorder_point: "ten" is not a number`,
		"policy:\n  trigger: under":                                                           "not below or at_or_below",
		"model:\n  api: chat":                                                                 "line 1: model.name",
		"model:\n":                                                                            "line 1: model.name",
		"model: {name: m, max_calls: 0}":                                                      "1 or more",
		"policy:\n\tscope: total":                                                             "line 2",
		"sources:\n  a: &x {file: f}\n  b: &x {<<: *x}\n  c: *x":                              "line 3: sources.b.<<: *x is inside the anchor",
		live + "  other: *nowhere\n  third: {file: f}\n":                                      "line 5: unknown anchor 'nowhere'",
		live + "    max_age: 1h\n   partial: true\n    timeout: 1m\n":                         "line 6: did not find expected key",
		live + "    get: {tool: t\n    timeout: 1m\n":                                         "line 5: did not find expected ',' or '}'",
		live + "    watch: 'open\n    timeout: 1m\n":                                          "line 5: found unexpected end of stream",
		live + "    watch: a\x01\n    timeout: 1m\n":                                          "line 5: control characters",
		live + "    watch: Gr\xf6\xdfe\n":                                                     "line 5: sources.erp.watch: this is not UTF-8",
		live + "    watch: !!binary YQ==\n":                                                   "line 5: sources.erp.watch: write a plain value",
		live + "    <<: text\n":                                                               "line 5: sources.erp.<<: expected an alias",
		live + "    partial: maybe\n":                                                         `line 5: sources.erp.partial: expected true or false`,
		live + "    concurrency: 1.5\n":                                                       `line 5: sources.erp.concurrency: expected a whole number`,
		live + "    timeout: [1m]\n":                                                          "line 5: sources.erp.timeout: expected a single value",
		live + "    env: KEY\n":                                                               "line 5: sources.erp.env: expected a list",
		live + "    get: get_stock\n":                                                         "line 5: sources.erp.get: expected keys and values",
		live + "    get:\n":                                                                   "line 5: sources.erp.get.tool: name the tool",
		live + "    Timeout: 1m\n":                                                            `line 5: sources.erp.Timeout: unknown key "Timeout"; the keys here are as_of, `,
		live + "    items:\n      - A\n      - {skew: B}\n":                                   `line 7: sources.erp.items.2.skew: unknown key "skew"; the keys here are location, sku`,
		live + "---\nmax_age: 1h\n":                                                           "line 6: a second document",
		"sources:\n  erp: {url: 'http://h/', get: {tool: t}, items: [A, NULL]}":               "line 2: sources.erp.items.2: a SKU has",
		"- a list": "line 1: expected keys and values",
	} {
		_, err := load(t, text)
		require.ErrorContains(t, err, want, text)
	}
}

func TestACredentialIsRefusedAndNotRepeated(t *testing.T) {
	for _, text := range []string{
		"ledger: postgres://me:hunter2@host/db",
		"ledger: postgres://host/db?password=hunter2",
		"ledger: host=h password=hunter2",
		"sources: {erp: {url: 'https://hunter2@host/mcp', list: {tool: t}}}",
		"sources: {erp: {url: 'https://host/mcp?api_key=hunter2', list: {tool: t}}}",
		"sources: {erp: {url: 'https://host/mcp', token_env: 'sk-hunter2', list: {tool: t}}}",
		"alerts: {url_env: 'https://chat.example/hunter2'}",
	} {
		_, err := load(t, text)
		require.Error(t, err, text)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestLimits(t *testing.T) {
	_, err := load(t, strings.Repeat("#", MaxFileBytes))
	require.NoError(t, err)
	_, err = load(t, strings.Repeat("#", MaxFileBytes+1))
	require.ErrorContains(t, err, "larger than 4 MiB")

	_, err = load(t, "sources: "+strings.Repeat("[", 100_000))
	require.ErrorContains(t, err, "line 1: exceeded max depth")
	_, err = load(t, "sources: "+strings.Repeat("[", 40)+strings.Repeat("]", 40))
	require.ErrorContains(t, err, "line 1: nested deeper")
	_, err = load(t, strings.Repeat("a: 1\n", maxKeys+1))
	require.ErrorContains(t, err, "more than 10,000 keys")
}

// Each bomb is a sound configuration but for its size, as the small one beside it shows.
func TestAliasBombs(t *testing.T) {
	merges := func(levels int) string {
		text := "sources:\n  s0: &a0 {file: x}\n"
		for i := 1; i <= levels; i++ {
			text += fmt.Sprintf("  s%d: &a%d {<<: [%s]}\n", i, i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 9))
		}
		return text
	}
	words := func(copies int) string {
		return fmt.Sprintf("sources:\n  s: {list: {tool: t}, command: [&long %s%s]}", strings.Repeat("x", 1<<20), strings.Repeat(", *long", copies))
	}
	for _, text := range []string{merges(2), words(2)} {
		_, err := load(t, text)
		require.NoError(t, err)
	}
	for _, text := range []string{merges(30), words(20)} {
		_, err := load(t, text)
		require.ErrorContains(t, err, "with its aliases written out, the file is larger than 16 MiB")
	}
	_, err := load(t, merges(5))
	require.ErrorContains(t, err, "excessive aliasing")
}

func FuzzDecode(f *testing.F) {
	f.Add(sample)
	f.Add("a: &a [*a]\n? [x]\n: !!binary y\n")
	f.Fuzz(func(t *testing.T, text string) {
		var c Config
		lines, err := decode([]byte(text), &c)
		if err == nil {
			err = c.check(lines)
		}
		if err != nil {
			assert.NotContains(t, err.Error(), "\x1b")
		}
	})
}
