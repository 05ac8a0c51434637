// Package commands drives the built binary as a planner would. Each file in testdata is a script
// of commands, followed by the files it uses.
package commands

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/assert"

	"github.com/replenish/replenish/schemas"
	"github.com/replenish/replenish/tests/harness"
)

func TestScripts(t *testing.T) {
	binary := harness.Binary(t)
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOME", env.WorkDir)
			env.Setenv("TZ", "UTC")
			env.Setenv("PATH", filepath.Dir(binary)+string(os.PathListSeparator)+env.Getenv("PATH"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// replenish ARGS must exit with 0, and exits CODE ARGS with that code.
			"replenish": func(ts *testscript.TestScript, _ bool, args []string) { call(ts, binary, "0", args) },
			"exits":     func(ts *testscript.TestScript, _ bool, args []string) { call(ts, binary, args[0], args[1:]) },
			"saved":     saved,
			"edit":      edit,
		},
	})
}

func call(ts *testscript.TestScript, binary, want string, args []string) {
	code := 0
	if err := ts.Exec(binary, args...); err != nil {
		exit, ok := errors.AsType[*exec.ExitError](err)
		if !ok {
			ts.Fatalf("%v", err)
		}
		code = exit.ExitCode()
	}
	if strconv.Itoa(code) != want {
		ts.Fatalf("exited with %d, not %s", code, want)
	}
}

// saved FILE AGE gives a file a modification time that long ago.
func saved(ts *testscript.TestScript, _ bool, args []string) {
	age, err := time.ParseDuration(args[1])
	ts.Check(err)
	ts.Check(os.Chtimes(ts.MkAbs(args[0]), time.Now(), time.Now().Add(-age)))
}

// edit FILE OLD NEW changes text that must be in the file.
func edit(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile(args[0])
	if !strings.Contains(text, args[1]) {
		ts.Fatalf("%s does not contain %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(text, args[1], args[2])), 0o600))
}

func TestNorthwind(t *testing.T) {
	products := filepath.Join(harness.Root(), "..", "shared", "data", "northwind-products.csv")
	if _, err := os.Stat(products); err != nil {
		t.Skip("the Northwind sample is not beside the project")
	}
	f := harness.NewFolder(t)
	accepted := map[schemas.SKU]schemas.Number{}
	for _, d := range f.Decisions("run", products, "--as-of", "now") {
		if d.Outcome == schemas.Accept {
			accepted[d.SKU] = d.Quantity
		}
	}
	assert.Equal(t, map[schemas.SKU]schemas.Number{"30": "5", "70": "5"}, accepted)
	explanation := f.OK("explain", "70")
	assert.Contains(t, explanation, "15 on hand + 10 on order - committed (not supplied) = 25")
	assert.Equal(t, 13, strings.Count(explanation, "established"))
}

func TestCtrlCLosesNothing(t *testing.T) {
	f := harness.NewFolder(t)
	run := f.Start("run", f.Write("stock.csv", harness.Catalogue(4000)), "--as-of", "saved", "--batch-size", "20")
	var before int
	run.Until("something was decided", func() bool {
		before = strings.Count(f.Call("list", "--format", "json").Stdout, "\n")
		return before > 0
	})
	stopped := run.Interrupt()
	assert.Equal(t, 1, stopped.Code)
	assert.True(t, strings.HasSuffix(stopped.Stderr, "replenish: stopped. Nothing is lost: the next command carries on from here\n"), stopped.Stderr)
	assert.GreaterOrEqual(t, len(f.Decisions("list")), before)
	assert.Len(t, f.Decisions("run"), 4000)
	f.OK("verify")
}
