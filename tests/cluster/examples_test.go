//go:build all && unix

package cluster

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/schemas"
	"github.com/replenish/replenish/tests/harness"
)

func TestTheGoExamplesRun(t *testing.T) {
	temporal, erp := harness.StartTemporal(t), harness.NewERP(t, map[string]string{"SKU-17": harness.Low, "SKU-18": harness.Blank})
	f := machine(t, temporal, erp.Config())
	build := exec.Command("go", "build", "-o", f.Path, "./examples/go/...")
	build.Dir = harness.Root()
	output, err := build.CombinedOutput()
	require.NoError(t, err, "%s", output)
	start := func(name string) *harness.Process {
		example := exec.Command(filepath.Join(f.Path, name))
		example.Dir, example.Env = f.Path, f.Env
		return harness.Start(t, example)
	}

	worker := start("worker")
	worker.Until("it was polling", func() bool {
		return strings.Contains(harness.TemporalCommand(t, temporal.Address, "task-queue", "describe", "--task-queue", "replenish").Stdout, "replenish-worker")
	})
	result := start("starter").Wait()
	require.Zero(t, result.Code)
	require.Contains(t, result.Stdout, "1 to order, 1 held\n")
	worker.Until("the signal brought a second decision", func() bool {
		return strings.Contains(string(f.Decisions("list", "--outcome", string(schemas.Accept))[0].WorkflowID), "/signal-")
	})
	require.Contains(t, harness.TemporalCommand(t, temporal.Address, "schedule", "describe", "--schedule-id", "replenish/erp").Stdout, "BufferOne")
	require.Zero(t, worker.Interrupt().Code)
}
