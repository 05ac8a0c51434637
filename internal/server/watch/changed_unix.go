//go:build unix

package watch

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// changedAt is when a file was written or moved into place. A copy can keep its original's
// modification time, but not this.
func changedAt(path string, info os.FileInfo) time.Time {
	var stat unix.Stat_t
	if unix.Stat(path, &stat) != nil {
		return info.ModTime()
	}
	return time.Unix(stat.Ctim.Unix())
}
