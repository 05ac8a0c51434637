//go:build all

package faults

import (
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/tests/harness"
)

// A container is often run so.
func TestAUserWithNoNameAndNoHomeCanRun(t *testing.T) {
	if _, err := user.LookupId("54321"); os.Geteuid() != 0 || err == nil {
		t.Skip("needs root, and no user 54321")
	}
	// Not t.TempDir, whose parent that user could not enter.
	dir, err := os.MkdirTemp("", "replenish-nameless-")
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	program, err := os.ReadFile(harness.Binary(t))
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "replenish"), program, 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "stock.csv"), []byte("sku,qty,min\nA,1,5\n"), 0o644))
	require.NoError(t, os.Chown(dir, 54321, 54321))
	run := func(args ...string) string {
		command := exec.Command(filepath.Join(dir, "replenish"), args...)
		command.Dir, command.Env = dir, []string{"TZ=UTC"}
		command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 54321, Gid: 54321}}
		result := harness.Start(t, command).Wait()
		require.Zero(t, result.Code, result.Stderr)
		return result.Stdout
	}
	require.Contains(t, run("run", "stock.csv", "--as-of", "now"), "To order: 1 item")
	run("take", "A")
	require.Contains(t, run("explain", "A"), "unknown took 4")
}
