package table

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// theirs returns a path in a folder that any user can read, for a file that the test owns.
func theirs(t *testing.T) string {
	if os.Geteuid() != 0 {
		t.Skip("only root can read as a second user")
	}
	folder := t.TempDir()
	require.NoError(t, os.Chmod(filepath.Dir(folder), 0o755))
	require.NoError(t, os.Chmod(folder, 0o755))
	return filepath.Join(folder, "stock.csv")
}

// readAsAnother reads on a thread that has become another user, with no capabilities, and that ends
// with its goroutine. It returns how long that took.
func readAsAnother(t *testing.T, path string) (text string, took time.Duration, err error) {
	start, done := time.Now(), make(chan Contents)
	go func() {
		runtime.LockOSThread()
		_, _, failure := unix.RawSyscall(unix.SYS_SETRESUID, 10001, 10001, 10001)
		assert.Zero(t, failure)
		var contents Contents
		contents, err = Load(t.Context(), path)
		done <- contents
	}()
	text = (<-done).Data
	return text, time.Since(start), err
}

// begin writes part of a file, dated by the test's clock, and returns what writes the rest.
func begin(t *testing.T, path string) (finish func()) {
	file, err := os.Create(path)
	require.NoError(t, err)
	require.NoError(t, file.Chmod(0o644))
	write := func(text string) {
		_, err := file.WriteString(text)
		assert.NoError(t, err)
		assert.NoError(t, os.Chtimes(path, time.Now(), time.Now()))
	}
	write("SKU,Qty\nA,1")
	return func() {
		write("00\n")
		assert.NoError(t, file.Close())
	}
}

func TestAnotherUsersWriterIsWaitedFor(t *testing.T) {
	for name, prepare := range map[string]func(path string) error{
		"rewritten": func(string) error { return nil },
		"made anew": os.Remove,
	} {
		t.Run(name, func(t *testing.T) {
			path := theirs(t)
			synctest.Test(t, func(t *testing.T) {
				begin(t, path)()
				followWriters(path)
				require.NoError(t, prepare(path))
				finish := begin(t, path)
				time.Sleep(stallLimit / 2)
				_, _, err := readAsAnother(t, path)
				require.ErrorIs(t, err, ErrUnsettled)

				finish()
				text, took, err := readAsAnother(t, path)
				require.NoError(t, err)
				assert.Equal(t, "SKU,Qty\nA,100\n", text)
				assert.Equal(t, quietPeriod, took, "a close ends the wait")
			})
		})
	}
}

func TestAnotherUsersWriterThatBeganBeforeTheFirstLook(t *testing.T) {
	path := theirs(t)
	synctest.Test(t, func(t *testing.T) {
		finish := begin(t, path)
		time.AfterFunc(unseenQuiet-time.Second, finish)
		time.Sleep(2 * longSettled)
		text, _, err := readAsAnother(t, path)
		require.NoError(t, err)
		assert.Equal(t, "SKU,Qty\nA,100\n", text)
	})
}

func TestAnotherUsersFinishedFileIsRead(t *testing.T) {
	path := theirs(t)
	synctest.Test(t, func(t *testing.T) {
		waited := func() time.Duration {
			text, took, err := readAsAnother(t, path)
			require.NoError(t, err)
			require.Contains(t, text, "A,1")
			return took
		}
		begin(t, path)()
		assert.Equal(t, unseenQuiet, waited(), "nobody saw it closed")
		assert.Zero(t, waited())

		begin(t, path+".part")()
		require.NoError(t, os.Rename(path+".part", path))
		assert.Equal(t, quietPeriod, waited(), "renamed into place")

		require.NoError(t, os.Truncate(path, 11))
		require.NoError(t, os.Chtimes(path, time.Now(), time.Now()))
		time.Sleep(stallLimit)
		assert.Zero(t, waited(), "changed with no close to come")
	})
}
