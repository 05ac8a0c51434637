package table

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"
)

const (
	longSettled = time.Second            // a file this old needs no watching
	quietPeriod = 300 * time.Millisecond // a younger one must stay the same for this long
	settleLimit = 30 * time.Second
	settleStep  = 25 * time.Millisecond
)

// ErrUnsettled means that a file was still being written when the wait for it ended.
var ErrUnsettled = errors.New("the file is still being written, or is open for writing in another program; try again when that has finished")

// Version identifies the file on disk by size and modification time.
type Version struct {
	Size     int64     `json:"size"`
	Modified time.Time `json:"modified"`
}

func (v Version) String() string { return fmt.Sprintf("%d-%d", v.Size, v.Modified.UnixNano()) }

// Equal reports whether the two are the same version.
func (v Version) Equal(other Version) bool {
	return v.Size == other.Size && v.Modified.Equal(other.Modified)
}

// Settle waits until the file has stopped changing and, on Linux, until no process has it open for
// writing. After half a minute it gives up, with an error that wraps ErrUnsettled.
func Settle(ctx context.Context, path string) (Version, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, settleLimit, ErrUnsettled)
	defer cancel()
	version, err := settle(ctx, path)
	return version, InFile(path, err)
}

func settle(ctx context.Context, path string) (Version, error) {
	var last Version
	var since time.Time
	for {
		// The writer is looked for first: one that closes in between has then made its last change.
		writing := openForWriting(path)
		version, err := stat(path)
		if err != nil {
			return Version{}, err
		}
		changed := !since.IsZero() && !version.Equal(last)
		if changed || since.IsZero() {
			last, since = version, time.Now()
		}
		if !writing && !changed && (time.Since(version.Modified) > longSettled || time.Since(since) >= quietPeriod) {
			return version, nil
		}
		select {
		case <-ctx.Done():
			return Version{}, context.Cause(ctx)
		case <-time.After(settleStep):
		}
	}
}

func stat(path string) (Version, error) {
	info, err := os.Stat(path)
	if err != nil {
		return Version{}, err
	}
	if !info.Mode().IsRegular() {
		return Version{}, errors.New("this is a folder, a pipe or a device; name a saved file")
	}
	return Version{Size: info.Size(), Modified: info.ModTime().UTC()}, nil
}

// InFile puts the file's name before an error, once.
func InFile(path string, err error) error {
	if err == nil {
		return nil
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}
