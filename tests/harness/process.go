package harness

import (
	"bytes"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Patience is how long anything is waited for. It only stops a broken test from hanging.
const Patience = 3 * time.Minute

// Process is a running program.
type Process struct {
	t              testing.TB
	command        *exec.Cmd
	stdout, stderr buffer
	// Done is closed when it has ended.
	Done chan struct{}
}

type buffer struct {
	mu    sync.Mutex
	bytes bytes.Buffer
}

func (b *buffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.bytes.Write(p)
}

func (b *buffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.bytes.String()
}

// Start runs a command, and kills it after the test if it is still going.
func Start(t testing.TB, command *exec.Cmd) *Process {
	t.Helper()
	p := &Process{t: t, command: command, Done: make(chan struct{})}
	command.Stdout, command.Stderr, command.WaitDelay = &p.stdout, &p.stderr, time.Second
	require.NoError(t, command.Start())
	go func() {
		_ = command.Wait()
		close(p.Done)
	}()
	t.Cleanup(func() {
		p.Kill()
		if said := p.Stderr(); t.Failed() && said != "" {
			t.Logf("%s said:\n%s", command, said[max(0, len(said)-4000):])
		}
	})
	return p
}

// Start runs replenish in the background.
func (f *Folder) Start(args ...string) *Process {
	f.t.Helper()
	command := exec.Command(Binary(f.t), args...)
	command.Dir, command.Env = f.Path, f.Env
	return Start(f.t, command)
}

// Wait returns once the program has ended by itself.
func (p *Process) Wait() Result {
	p.t.Helper()
	select {
	case <-p.Done:
	case <-time.After(Patience):
		require.FailNow(p.t, "it did not end", "%s", p.command)
	}
	return Result{p.command.ProcessState.ExitCode(), p.stdout.String(), p.stderr.String()}
}

// Kill ends the program with no warning, as kill -9 does.
func (p *Process) Kill() {
	_ = p.command.Process.Kill()
	<-p.Done
}

// Interrupt is Ctrl-C.
func (p *Process) Interrupt() Result {
	p.t.Helper()
	return p.Stop(os.Interrupt)
}

// Stop sends a signal and waits for the program to end.
func (p *Process) Stop(signal os.Signal) Result {
	p.t.Helper()
	_ = p.command.Process.Signal(signal)
	return p.Wait()
}

// Ended reports whether the program has ended.
func (p *Process) Ended() bool {
	select {
	case <-p.Done:
		return true
	default:
		return false
	}
}

// PID identifies the process.
func (p *Process) PID() int { return p.command.Process.Pid }

// Stderr is what it has said so far.
func (p *Process) Stderr() string { return p.stderr.String() }

// Until waits for a condition, and fails at once if the program ends first.
func (p *Process) Until(what string, condition func() bool) {
	p.t.Helper()
	Eventually(p.t, what, func() bool {
		ended, met := p.Ended(), condition()
		require.True(p.t, met || !ended, "it ended before %s", what)
		return met
	})
}

// Says waits until the program's standard error has some text.
func (p *Process) Says(text string) {
	p.t.Helper()
	p.Until("it said: "+text, func() bool { return strings.Contains(p.Stderr(), text) })
}

// Eventually waits for a condition. The condition runs on the test's goroutine, so it may use require.
func Eventually(t testing.TB, what string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(Patience); !condition(); time.Sleep(50 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "gave up waiting for %s", what)
	}
}

// FreeAddress returns a loopback address that nothing is listening on.
func FreeAddress(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	// A connection that was closed from this side keeps the kernel from giving the port to anyone else meanwhile.
	caller, err := net.Dial("tcp", listener.Addr().String())
	require.NoError(t, err)
	answered, err := listener.Accept()
	require.NoError(t, err)
	require.NoError(t, errors.Join(answered.Close(), caller.Close(), listener.Close()))
	return listener.Addr().String()
}

var direct = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}, Timeout: 30 * time.Second}

// HTTP makes a request, with headers as names and values in turn. The status is 0 if nothing answers.
func HTTP(t testing.TB, method, url, body string, headers ...string) (status int, reply string) {
	t.Helper()
	request, err := http.NewRequest(method, url, strings.NewReader(body))
	require.NoError(t, err)
	request.Header.Set("Content-Type", "application/json")
	for i := 0; i < len(headers); i += 2 {
		if request.Header.Set(headers[i], headers[i+1]); headers[i] == "Host" {
			request.Host = headers[i+1]
		}
	}
	response, err := direct.Do(request)
	if err != nil {
		return 0, err.Error()
	}
	defer func() { _ = response.Body.Close() }()
	text, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(text)
}
