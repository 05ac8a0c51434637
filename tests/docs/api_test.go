package docs

import (
	"os/exec"
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/tests/harness"
)

func run(t *testing.T, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), "go", args...)
	command.Dir = harness.Root()
	out, err := command.Output()
	require.NoError(t, err)
	return string(out)
}

const module = "github.com/replenish/replenish/"

func TestTheStarterBringsNothingOfOursButSchemas(t *testing.T) {
	var ours []string
	for name := range strings.FieldsSeq(run(t, "list", "-deps", "./starter")) {
		if name, ok := strings.CutPrefix(name, module); ok {
			ours = append(ours, name)
		}
	}
	assert.ElementsMatch(t, []string{"schemas", "starter"}, ours)
}

func TestTheClientImportsOnlyTheStandardLibraryAndSchemas(t *testing.T) {
	for name := range strings.FieldsSeq(run(t, "list", "-f", `{{join .Imports " "}}`, "./client")) {
		if name != module+"schemas" {
			assert.NotContains(t, name, ".")
		}
	}
}

func TestNoPublicDeclarationShowsAnInternalType(t *testing.T) {
	for _, public := range []string{"schemas", "client", "starter", "worker", "workflows", "activities"} {
		var declarations []string
		for line := range strings.Lines(run(t, "doc", "-all", "./"+public)) {
			if code, _, _ := strings.Cut(line, "//"); !strings.HasPrefix(line, "    ") {
				declarations = append(declarations, code)
			}
		}
		for name := range strings.FieldsSeq(run(t, "list", "-f", `{{join .Imports " "}}`, "./"+public)) {
			if strings.HasPrefix(name, module+"internal/") {
				assert.NotRegexp(t, `\b`+path.Base(name)+`\.[A-Z]`, strings.Join(declarations, "\n"), public)
			}
		}
	}
}
