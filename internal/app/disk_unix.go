//go:build unix

package app

import "golang.org/x/sys/unix"

func freeBytes(dir string) (uint64, error) {
	var disk unix.Statfs_t
	if err := unix.Statfs(dir, &disk); err != nil {
		return 0, err
	}
	if disk.Blocks == 0 { // some virtual file systems have no size
		return 0, unix.ENOTSUP
	}
	return disk.Bavail * uint64(disk.Bsize), nil
}
