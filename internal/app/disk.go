package app

import "fmt"

// leastRoom is the free space below which a write can be expected to fail.
const leastRoom = 4 << 20

// CheckRoom fails if a data folder's disk is full. SQLite reports that as any of several errors,
// and Temporal retries them in silence.
func CheckRoom(dir string) error {
	if free, err := freeBytes(dir); err == nil && free < leastRoom {
		return fmt.Errorf("the disk is full: %d KiB are left for %s", free>>10, dir)
	}
	return nil
}
