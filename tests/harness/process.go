package harness

import (
	"bytes"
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
	t.Cleanup(p.Kill)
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
		require.FailNow(p.t, "it did not end", "%s\n%s", p.command, p.Stderr())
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
	_ = p.command.Process.Signal(os.Interrupt)
	return p.Wait()
}

// PID identifies the process.
func (p *Process) PID() int { return p.command.Process.Pid }

// Stderr is what it has said so far.
func (p *Process) Stderr() string { return p.stderr.String() }

// Until waits for a condition, and fails at once if the program ends first.
func (p *Process) Until(what string, condition func() bool) {
	p.t.Helper()
	Eventually(p.t, what, func() bool {
		select {
		case <-p.Done:
			require.True(p.t, condition(), "it ended before %s\n%s", what, p.Stderr())
			return true
		default:
			return condition()
		}
	})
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
	require.NoError(t, listener.Close())
	return listener.Addr().String()
}

// Served is a running replenish serve.
type Served struct {
	*Process
	// URL and UI are the page and Temporal UI. Temporal is the embedded server's address.
	URL, UI, Temporal string
}

// Serve starts replenish serve on free ports, and waits until it is ready.
func (f *Folder) Serve(args ...string) Served {
	f.t.Helper()
	page, ui, temporal := FreeAddress(f.t), FreeAddress(f.t), FreeAddress(f.t)
	s := Served{URL: "http://" + page, UI: "http://" + ui, Temporal: temporal}
	s.Process = f.Start(append([]string{"serve", "--listen", page, "--ui-listen", ui, "--temporal-listen", temporal}, args...)...)
	s.Until("it was ready", func() bool {
		status, _ := HTTP(f.t, http.MethodGet, s.URL+"/healthz", "")
		return status == http.StatusOK
	})
	return s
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
