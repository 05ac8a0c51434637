package table

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// saved writes a file that settled long ago.
func saved(t testing.TB, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "stock.csv")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	require.NoError(t, os.Chtimes(path, time.Time{}, time.Now().Add(-time.Hour)))
	return path
}

// rewrite dates the file by the test's own clock.
func rewrite(t *testing.T, path, text string) {
	assert.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	assert.NoError(t, os.Chtimes(path, time.Time{}, time.Now()))
}

func TestLoadWaitsForAFileThatIsGrowing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path, text := saved(t, ""), "SKU,Qty\nA,1"
		rewrite(t, path, text)
		go func() {
			for range 3 {
				time.Sleep(quietPeriod - settleStep - time.Millisecond)
				text += "0"
				rewrite(t, path, text)
			}
		}()
		contents, err := Load(t.Context(), path)
		require.NoError(t, err)
		assert.Equal(t, "SKU,Qty\nA,1000", contents.Data)
	})
}

func TestSettleDoesNotWaitForAnOldFile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		version, err := Settle(t.Context(), saved(t, "abc"))
		require.NoError(t, err)
		assert.True(t, version.Equal(Version{Size: 3, Modified: start.Add(-time.Hour)}))
		assert.Zero(t, time.Since(start))
	})
}

func TestSettleWaitsForAStalledWriter(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux tells who has a file open")
	}
	synctest.Test(t, func(t *testing.T) {
		path := saved(t, "SKU,Qty\nA,1")
		writer, err := os.OpenFile(path, os.O_WRONLY, 0)
		require.NoError(t, err)
		_, err = Load(t.Context(), path)
		require.ErrorIs(t, err, ErrUnsettled)
		require.NoError(t, writer.Close())
		_, err = Settle(t.Context(), path)
		assert.NoError(t, err)
	})
}

func TestWatch(t *testing.T) {
	path := saved(t, "1")
	known, err := Settle(t.Context(), path)
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	sizes := make(chan int64)
	go func() {
		defer close(sizes)
		WatchFrom(ctx, path, known, func(v Version) { sizes <- v.Size })
	}()

	require.NoError(t, os.Rename(saved(t, "22"), path))
	assert.EqualValues(t, 2, <-sizes, "renamed into place")

	require.NoError(t, os.WriteFile(path, []byte("333"), 0o600))
	assert.EqualValues(t, 3, <-sizes, "rewritten")

	if runtime.GOOS != "windows" {
		target, link := saved(t, "4444"), filepath.Join(filepath.Dir(path), "link")
		require.NoError(t, os.Symlink(target, link))
		require.NoError(t, os.Rename(link, path))
		assert.EqualValues(t, 4, <-sizes, "replaced by a link")
		require.NoError(t, os.Rename(saved(t, "55555"), target))
		assert.EqualValues(t, 5, <-sizes, "changed in another folder")
	}
	cancel()
	_, open := <-sizes
	assert.False(t, open)
}
