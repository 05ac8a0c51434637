//go:build bench

// Package bench measures the built binary against its targets, in one run: make bench.
package bench

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/tests/harness"
)

var (
	million  = flag.Bool("million", false, "also run 1,000,000 items")
	postgres = flag.Bool("postgres", false, "also run on PostgreSQL and the temporal command's server")
)

const items = 100_000

// BenchmarkTargets prints a line for each figure. A missed target is reported, and fails nothing.
func BenchmarkTargets(b *testing.B) {
	for _, part := range []struct {
		name string
		run  func(*testing.B)
	}{
		{"throughput", throughput},
		{"holds", holdAndRelease},
		{"signals", signals},
		{"model", slowModel},
		{"weeks", fromWeeks},
		{"lines", fromSalesLines},
		{"million", aMillion},
		{"postgres", onPostgres},
	} {
		b.Run(part.name, part.run)
	}
}

func figure(name, format string, args ...any) {
	fmt.Printf("  %-58s %s\n", name, fmt.Sprintf(format, args...))
}

func target(name string, met bool, format string, args ...any) {
	figure(name, "%s  [%s]", fmt.Sprintf(format, args...), map[bool]string{true: "met", false: "MISSED"}[met])
}

// usage is what one command cost.
type usage struct {
	wall, cpu time.Duration
	peakMiB   int64
}

func (u usage) rate(items int) float64 { return float64(items) / u.wall.Seconds() }

func (u usage) String() string {
	if u.cpu == 0 {
		return u.wall.Round(time.Millisecond).String()
	}
	return fmt.Sprintf("%.2f s, %.1f s of CPU, %d MiB", u.wall.Seconds(), u.cpu.Seconds(), u.peakMiB)
}

// measure times a whole command, from process start to exit.
func measure(b *testing.B, f *harness.Folder, args ...string) usage {
	b.Helper()
	u, said, err := attempt(b, f, args...)
	require.NoError(b, err, said)
	return u
}

// attempt is measure, for a command that may fail.
func attempt(b *testing.B, f *harness.Folder, args ...string) (_ usage, said string, _ error) {
	b.Helper()
	command := exec.Command(harness.Binary(b), args...)
	command.Dir, command.Env = f.Path, f.Env
	start := time.Now()
	output, err := command.CombinedOutput()
	wall := time.Since(start)
	state := command.ProcessState
	require.NotNil(b, state, "%v", err)
	peak := state.SysUsage().(*syscall.Rusage).Maxrss >> 10
	if runtime.GOOS == "darwin" {
		peak >>= 10
	}
	return usage{wall, state.UserTime() + state.SystemTime(), peak}, string(output), err
}

func medianOfThree(once func() usage) usage {
	runs := []usage{once(), once(), once()}
	slices.SortFunc(runs, func(a, b usage) int { return int(a.wall - b.wall) })
	return runs[1]
}

var runStock = []string{"run", "stock.csv", "--as-of", "saved"}

func stocked(b *testing.B, items int) *harness.Folder {
	f := harness.NewFolder(b)
	f.Write("stock.csv", harness.Catalogue(items))
	return f
}

// age makes the export look as if it was saved so long ago.
func age(b *testing.B, f *harness.Folder, by time.Duration) {
	saved := time.Now().Add(-by)
	require.NoError(b, os.Chtimes(filepath.Join(f.Path, "stock.csv"), saved, saved))
}

func storedBytes(b *testing.B, f *harness.Folder) (total int64) {
	require.NoError(b, filepath.Walk(filepath.Join(f.Path, ".replenish"), func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			total += info.Size()
		}
		return err
	}))
	return total
}
