//go:build all

package interop

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// scenarios are those that apply to a real server with no sessions. The rest call for tools,
// prompts or resources that exist only to be tested.
var scenarios = map[string][]string{
	"2025-06-18": {"server-initialize", "ping", "tools-list", "resources-list"},
	"2025-11-25": {"server-initialize", "ping", "tools-list", "resources-list", "dns-rebinding-protection"},
	"2026-07-28": {
		"server-stateless", "tools-list", "resources-list", "sep-2164-resource-not-found", "caching",
		"http-header-validation", "dns-rebinding-protection", "server-sse-multiple-streams",
	},
}

type check struct{ ID, Status, ErrorMessage string }

func TestOurServerConforms(t *testing.T) { conforms(t, ourURL(t)) }

func conforms(t *testing.T, url string) {
	for edition, names := range scenarios {
		for _, name := range names {
			t.Run(edition+"/"+name, func(t *testing.T) {
				var passed, failed []string
				for _, c := range runScenario(t, url, edition, name) {
					switch {
					case c.Status == "SUCCESS":
						passed = append(passed, c.ID)
					case c.Status == "FAILURE" && !strings.HasPrefix(c.ErrorMessage, "Not testable: server does not list the diagnostic tool"):
						failed = append(failed, c.ID)
						t.Log(c.ID, c.ErrorMessage)
					}
				}
				assert.NotEmpty(t, passed)
				assert.Empty(t, failed)
			})
		}
	}
}

func runScenario(t *testing.T, url, edition, name string) (checks []check) {
	t.Helper()
	results := t.TempDir()
	output, exit := exec.CommandContext(t.Context(), "node", installed(t, "conformance/node_modules/.bin/conformance"), "server",
		"--url", url, "--spec-version", edition, "--scenario", name, "--timeout", "120000", "--output-dir", results).CombinedOutput()
	reports, err := filepath.Glob(filepath.Join(results, "*", "checks.json"))
	require.NoError(t, err)
	require.Len(t, reports, 1, "the suite, which needs Node 22, wrote no report: %v\n%s", exit, output)
	report, err := os.ReadFile(reports[0])
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(report, &checks))
	return checks
}
