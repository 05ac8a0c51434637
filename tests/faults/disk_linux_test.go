//go:build all

package faults

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/tests/harness"
)

// inOwnMounts runs the test again in namespaces of its own, where it may mount a file system that
// nothing else sees. It reports whether this is that second run.
func inOwnMounts(t *testing.T) bool {
	t.Helper()
	const variable = "REPLENISH_TEST_OWN_MOUNTS"
	if os.Getenv(variable) != "" {
		return true
	}
	again := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	again.Env = append(os.Environ(), variable+"=1")
	again.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags: syscall.CLONE_NEWUSER, Unshareflags: syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	output, err := again.CombinedOutput()
	require.NoError(t, err, "%s", output)
	return false
}

// smallDisk puts a folder's data on a disk of its own. fill takes all but some bytes of what is
// left, and returns how to give them back.
func smallDisk(t *testing.T, f *harness.Folder) (fill func(spare int64) (free func())) {
	t.Helper()
	data := filepath.Join(f.Path, ".replenish")
	require.NoError(t, os.Mkdir(data, 0o700))
	require.NoError(t, syscall.Mount("tmpfs", data, "tmpfs", 0, "size=96m"))
	t.Cleanup(func() { _ = syscall.Unmount(data, syscall.MNT_DETACH) })
	return func(spare int64) func() {
		ballast := filepath.Join(data, "ballast")
		require.ErrorIs(t, os.WriteFile(ballast, make([]byte, 96<<20+1), 0o600), syscall.ENOSPC)
		info, err := os.Stat(ballast)
		require.NoError(t, err)
		require.NoError(t, os.Truncate(ballast, info.Size()-spare))
		return func() { require.NoError(t, os.Remove(ballast)) }
	}
}

const fullDisk = "disk is full"

// The amounts of room run out at different steps of a first run.
func TestADiskThatIsFullFromTheStart(t *testing.T) {
	t.Parallel()
	if !inOwnMounts(t) {
		return
	}
	c := newCatalogue(t, 2000)
	fill := smallDisk(t, c.Folder)
	for _, spare := range []int64{0, 140 << 10, 400 << 10, 950 << 10, 100 << 10, 600 << 10, 0} {
		free, run := fill(spare), c.Start("run")
		run.Says(fullDisk)
		result := run.Interrupt()
		require.Equal(t, 1, result.Code)
		require.NotContains(t, result.Stderr, "damaged")
		free()
	}
	c.requireRan(t, c.Start("run", "--format", "json"))
	c.Ledger("", "shop").RequireIntact(c.items)
}

func TestADiskThatFillsMidRun(t *testing.T) {
	t.Parallel()
	if !inOwnMounts(t) {
		return
	}
	c := newCatalogue(t, 10_000)
	fill := smallDisk(t, c.Folder)
	l, run := c.Ledger("", "shop"), c.Start("run", "--format", "json")
	run.Until("the run was under way", l.Underway)
	free := fill(0)
	run.Says(fullDisk)
	free()
	c.requireRan(t, run)
	l.RequireIntact(c.items)
}

func TestADiskThatFillsUnderServe(t *testing.T) {
	t.Parallel()
	if !inOwnMounts(t) {
		return
	}
	c := newCatalogue(t, 2000)
	fill := smallDisk(t, c.Folder)
	s, l := c.Serve(), c.Ledger("", "shop")
	s.Until("its own first run finished", l.Finished)
	free := fill(0)
	// The attached command has neither the server nor the worker, and must find out all the same.
	attached := c.Start("run", "--format", "json")
	attached.Says(fullDisk)
	s.Says(fullDisk)
	s.AwaitHealth(s.URL, http.StatusServiceUnavailable)
	free()
	s.AwaitHealth(s.URL, http.StatusOK)
	attached.Wait()
	c.requireRan(t, c.Start("run", "--format", "json"))
	l.RequireIntact(c.items)
}
