// Package harness drives the built binary, and the servers around it, from outside. Everything it
// starts listens on loopback and ends with the test.
package harness

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/schemas"
)

// Root returns the project's folder.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// Binary returns the program under test: REPLENISH_BIN, or what make build leaves.
func Binary(t testing.TB) string {
	t.Helper()
	path := cmp.Or(os.Getenv("REPLENISH_BIN"), filepath.Join(Root(), "bin", "replenish"))
	// Looking at it also makes go test run again when it changes.
	_, err := os.Stat(path)
	require.NoError(t, err, "run make build first")
	return path
}

// Folder is a new user's empty folder, with an environment that has nothing of the tester's in it.
type Folder struct {
	t    testing.TB
	Path string
	// Env is given to every command.
	Env []string
}

// NewFolder makes a folder that is removed after the test.
func NewFolder(t testing.TB) *Folder {
	t.Helper()
	path := t.TempDir()
	return &Folder{t: t, Path: path, Env: []string{"PATH=" + os.Getenv("PATH"), "HOME=" + path, "TZ=UTC"}}
}

// Write saves a file and returns its name. The file is dated a moment ago, as one that has settled,
// and later than the version it replaces.
func (f *Folder) Write(name, text string) string {
	f.t.Helper()
	path := filepath.Join(f.Path, name)
	require.NoError(f.t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(f.t, os.WriteFile(path+".draft", []byte(text), 0o600))
	saved := time.Now().Add(-2 * time.Second)
	require.NoError(f.t, os.Chtimes(path+".draft", saved, saved))
	require.NoError(f.t, os.Rename(path+".draft", path))
	return name
}

// Read returns a file's text.
func (f *Folder) Read(name string) string {
	f.t.Helper()
	text, err := os.ReadFile(filepath.Join(f.Path, name))
	require.NoError(f.t, err)
	return string(text)
}

// Result is a finished command.
type Result struct {
	Code           int
	Stdout, Stderr string
}

// Call runs replenish to its end.
func (f *Folder) Call(args ...string) Result {
	f.t.Helper()
	return f.Start(args...).Wait()
}

// OK runs replenish, requires it to succeed, and returns its standard output.
func (f *Folder) OK(args ...string) string {
	f.t.Helper()
	result := f.Call(args...)
	require.Zero(f.t, result.Code, "replenish %s\n%s", strings.Join(args, " "), result.Stderr)
	return result.Stdout
}

// Decisions runs replenish with --format json.
func (f *Folder) Decisions(args ...string) []schemas.Decision {
	f.t.Helper()
	return ParseDecisions(f.t, f.OK(append(args, "--format", "json")...))
}

// ParseDecisions reads JSON Lines.
func ParseDecisions(t testing.TB, text string) (decisions []schemas.Decision) {
	t.Helper()
	lines := bufio.NewScanner(strings.NewReader(text))
	lines.Buffer(nil, schemas.MaxJSONBytes)
	for lines.Scan() {
		var d schemas.Decision
		require.NoError(t, json.Unmarshal(lines.Bytes(), &d))
		decisions = append(decisions, d)
	}
	require.NoError(t, lines.Err())
	return decisions
}

// Reasons gives each item's reason, by its name.
func Reasons(decisions []schemas.Decision) map[string]schemas.Reason {
	reasons := map[string]schemas.Reason{}
	for _, d := range decisions {
		reasons[d.String()] = d.Reason
	}
	return reasons
}

// Catalogue is a CSV of items at seven locations, of which every twentieth is below its reorder point.
func Catalogue(items int) string {
	var text strings.Builder
	text.WriteString("sku,location,stock_units,reorder_point,order_up_to\n")
	for n := range items {
		units := 10 + n%90
		if n%20 == 0 {
			units = 3
		}
		_, _ = fmt.Fprintf(&text, "SKU-%07d,DC-%d,%d,10,60\n", n, n%7, units)
	}
	return text.String()
}
