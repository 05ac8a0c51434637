package table

import (
	"encoding/binary"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// unseenQuiet is how long a file must have been still if it was written before we looked.
	unseenQuiet = 10 * time.Second
	// stallLimit ends the wait for a close, since truncating or redating by name has none.
	stallLimit = 10 * time.Minute
)

// trail is what inotify has told of one file's writers. That takes only the right to read, and covers
// writers in any container on this kernel, but starts with the first look.
type trail struct {
	// The folder's watch sees a new file from its start. The file's sees one that is mounted by itself.
	folder, file int
	name         string
	last         sighting
	// seen is the version at the last look, since when, and whether its writer was seen to finish.
	seen     Version
	since    time.Time
	finished bool
}

type sighting int

const (
	nothing sighting = iota
	write
	finish
)

// trails share one inotify instance for the life of the process. It is read only when asked.
var trails struct {
	sync.Mutex
	events int
	byPath map[string]*trail
}

// followWriters starts a file's trail, or keeps it up, so that no later writer is missed.
func followWriters(path string) { unfinished(path) }

// unfinished reports whether a file has been written and not yet closed, or may have been.
func unfinished(path string) bool {
	trails.Lock()
	defer trails.Unlock()
	if trails.byPath == nil {
		// On failure no watch can be added, which leaves every file to its quiet period.
		trails.events, _ = unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
		trails.byPath = map[string]*trail{}
	}
	t := trails.byPath[path]
	if t == nil {
		t = &trail{}
		trails.byPath[path] = t
	}
	t.watch(path)
	drainEvents()
	version, err := stat(path)
	if err != nil {
		return false
	}
	if !version.Equal(t.seen) {
		t.seen, t.since, t.finished = version, time.Now(), false
	}
	if t.last == finish {
		t.last, t.finished = nothing, true
	}
	still := max(time.Since(version.Modified), time.Since(t.since))
	if t.last == write {
		return still < stallLimit
	}
	return !t.finished && still < unseenQuiet
}

// watch points the trail at whatever the path names now.
func (t *trail) watch(path string) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	const writing = unix.IN_MODIFY | unix.IN_CLOSE_WRITE | unix.IN_EXCL_UNLINK
	folder, _ := unix.InotifyAddWatch(trails.events, filepath.Dir(path), writing|unix.IN_CREATE|unix.IN_MOVED_TO)
	file, _ := unix.InotifyAddWatch(trails.events, path, writing)
	if file != t.file {
		_, _ = unix.InotifyRmWatch(trails.events, uint32(t.file))
		if folder < 0 || folder != t.folder || t.name != filepath.Base(path) { // so nothing told of this file
			t.last = nothing
		}
	}
	t.folder, t.file, t.name = folder, file, filepath.Base(path)
}

func drainEvents() {
	var buffer [16 << 10]byte
	for {
		size, err := unix.Read(trails.events, buffer[:])
		if err != nil || size == 0 {
			return
		}
		for rest := buffer[:size]; len(rest) > 0; {
			var event unix.InotifyEvent
			head, _ := binary.Decode(rest, binary.NativeEndian, &event)
			name := strings.TrimRight(string(rest[head:][:event.Len]), "\x00")
			for _, t := range trails.byPath {
				t.note(event, name)
			}
			rest = rest[head+int(event.Len):]
		}
	}
}

func (t *trail) note(event unix.InotifyEvent, name string) {
	switch watch := int(event.Wd); {
	case event.Mask&unix.IN_Q_OVERFLOW != 0:
		t.last = nothing
	case watch != t.file && (watch != t.folder || name != t.name):
	case event.Mask&unix.IN_MODIFY != 0:
		t.last = write
	case event.Mask&(unix.IN_CLOSE_WRITE|unix.IN_MOVED_TO) != 0:
		t.last = finish
	case event.Mask&unix.IN_CREATE != 0:
		t.last = nothing
	}
}
