package link

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/replenish/replenish/internal/config"
)

const (
	grace    = 2 * time.Second
	tailSize = 16 << 10
)

// basics are what any program needs in order to start. None is a secret.
var basics = []string{
	"PATH", "HOME", "USER", "LOGNAME", "LANG", "LC_ALL", "TZ", "TMPDIR",
	"SYSTEMROOT", "SYSTEMDRIVE", "COMSPEC", "PATHEXT", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TEMP", "TMP",
}

// child is a server that we run, with whatever it starts in turn.
type child struct {
	stdin   io.WriteCloser
	stdout  *os.File
	process *os.Process
	exited  chan struct{}

	mu   sync.Mutex
	tail []byte
}

func startChild(cfg config.Source, getenv func(string) string) (*child, error) {
	c := &child{exited: make(chan struct{})}
	cmd := exec.Command(cfg.Command[0], cfg.Command[1:]...)
	cmd.Dir, cmd.SysProcAttr, cmd.Stderr, cmd.WaitDelay = cfg.Dir, ownGroup(), c, grace/4
	cmd.Env = []string{} // Nil would pass on everything.
	for _, name := range slices.Concat(basics, cfg.Env) {
		if value := getenv(name); value != "" {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	// Wait would close a StdoutPipe before the last answer in it was read.
	stdout, theirs, err := os.Pipe()
	if err != nil {
		return nil, unavailable("The command could not be started: %s.", err)
	}
	c.stdout, cmd.Stdout = stdout, theirs
	if c.stdin, err = cmd.StdinPipe(); err == nil {
		started := make(chan error)
		go c.run(cmd, started)
		err = <-started
	}
	if err = errors.Join(err, theirs.Close()); err != nil {
		return nil, shutOut("The command could not be started: %s. Check command, and PATH.", errors.Join(err, stdout.Close()))
	}
	return c, nil
}

func (c *child) run(cmd *exec.Cmd, started chan<- error) {
	// Linux signals a child when the thread that started it ends, not the process.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	defer close(c.exited)
	if err := cmd.Start(); err != nil {
		started <- err
		return
	}
	c.process = cmd.Process
	defer guardGroup(c.process)()
	started <- nil
	_ = cmd.Wait() // The session reports the end of its output.
}

// stop asks three times, each more firmly.
func (c *child) stop() {
	_, _ = c.stdin.Close(), c.stdout.Close() // The SDK may have closed them already.
	for _, insist := range []func(*os.Process){terminateGroup, killGroup} {
		select {
		case <-c.exited:
			return
		case <-time.After(grace):
			insist(c.process)
		}
	}
	<-c.exited
}

// Write keeps the end of standard error.
func (c *child) Write(data []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.tail = append(c.tail, data...)
	c.tail = c.tail[max(0, len(c.tail)-tailSize):]
	return len(data), nil
}

// lastWords returns the end of standard error. A child that is ending gets time to finish it.
func (c *child) lastWords(ending bool) string {
	if ending {
		select {
		case <-c.exited:
		case <-time.After(grace):
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return string(c.tail)
}
