//go:build all

package service

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/tests/harness"
)

func TestTheExampleRulesFireOnMetricsThatExist(t *testing.T) {
	t.Parallel()
	folder := filepath.Join(harness.Root(), "deploy", "prometheus")
	promtool := func(input string, args ...string) {
		command := exec.Command(filepath.Join(os.Getenv("REPLENISH_TOOLS"), "bin", "promtool"), args...)
		command.Dir, command.Stdin = folder, strings.NewReader(input)
		output, err := command.CombinedOutput()
		require.NoError(t, err, "%s", output)
	}
	promtool("", "test", "rules", "rules_test.yml")

	f := harness.NewFolder(t)
	f.OK("run", f.Write("stock.csv", harness.Catalogue(1)), "--as-of", "saved")
	s := f.Serve()
	require.NoError(t, os.Remove(filepath.Join(f.Path, "stock.csv")))
	s.Until("the file was missed", func() bool { return strings.Contains(s.Get("/metrics"), "replenish_source_trouble_seconds{") })
	ours := strings.Join(regexp.MustCompile(`(?m)^(# \w+ )?replenish_.*\n`).FindAllString(s.Get("/metrics"), -1), "")
	promtool(ours, "check", "metrics")
	rules, err := os.ReadFile(filepath.Join(folder, "rules.yml"))
	require.NoError(t, err)
	for _, name := range regexp.MustCompile(`replenish_\w+`).FindAllString(string(rules), -1) {
		require.Contains(t, ours, "# TYPE "+name+" ")
	}
}
