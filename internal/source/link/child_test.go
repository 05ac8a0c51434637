package link_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/source/link"
	st "github.com/replenish/replenish/internal/source/sourcetest"
	"github.com/replenish/replenish/schemas"
)

// TestMain lets this program play the processes that the tests start.
func TestMain(m *testing.M) {
	if len(os.Args) < 3 || os.Args[1] != "play" {
		os.Exit(m.Run())
	}
	switch role, args := os.Args[2], os.Args[3:]; role {
	case "server":
		childServer().ServeStdio(os.Stdin, os.Stdout)
	case "chatty":
		fmt.Println("Starting up...")
		childServer().ServeStdio(os.Stdin, os.Stdout)
	case "failing":
		fmt.Fprintln(os.Stderr, strings.Repeat("noise\n", 9000)+"login failed with", os.Getenv("ERP_KEY"))
	case "deaf": // It serves two requests and a notification, and then reads no more.
		childServer().ServeStdio(&firstLines{3}, os.Stdout)
	case "stubborn": // It and its own child ignore every polite request to end.
		go func() { _ = exec.Command(os.Args[0], "play", "lingering", args[0]).Run() }()
		go childServer().ServeStdio(os.Stdin, os.Stdout)
		linger(args[0])
	case "lingering":
		linger(args[0])
	case "parent":
		l := link.New(playing("stubborn", args[0]).WithDefaults(), link.Options{Now: time.Now, Getenv: os.Getenv})
		_, _ = l.Call(context.Background(), "self", nil)
		linger(args[0])
	}
}

// linger holds a connection to the test, which therefore sees when this process has gone.
func linger(address string) {
	signal.Ignore(syscall.SIGTERM)
	if conn, err := net.Dial("tcp", address); err == nil {
		_, _ = io.Copy(io.Discard, conn)
	}
}

type firstLines struct{ left int }

func (f *firstLines) Read(into []byte) (int, error) {
	if f.left == 0 {
		time.Sleep(time.Hour)
	}
	n, err := os.Stdin.Read(into[:1])
	if into[0] == '\n' {
		f.left--
	}
	return n, err
}

type self struct {
	PID int
	Dir string
	Env []string
}

func childServer() *st.Server {
	return &st.Server{Tools: map[string]st.Tool{
		"self": {Answer: func(st.Call) st.Answer {
			dir, _ := os.Getwd()
			return st.Result(st.JSON(self{os.Getpid(), dir, os.Environ()}))
		}},
		"crash": {Answer: func(st.Call) st.Answer {
			fmt.Fprintln(os.Stderr, "out of memory")
			os.Exit(1)
			return st.Answer{}
		}},
		"refuse": {Answer: st.Always(st.RPCError(-32602, "bad arguments"))},
		"flood":  {Answer: func(st.Call) st.Answer { return st.Text(strings.Repeat("x", schemas.MaxJSONBytes)) }},
	}}
}

func playing(role ...string) config.Source {
	program, _ := os.Executable()
	return config.Source{Command: append([]string{program, "play"}, role...)}
}

func whoIs(t *testing.T, l *link.Link) (child self) {
	t.Helper()
	require.NoError(t, json.Unmarshal(call(t, l, "self").Bytes, &child))
	return child
}

func TestAChildGetsOnlyWhatIsNamed(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "not-for-children")
	cfg := playing("server")
	cfg.Env = []string{"ERP_KEY"}
	cfg.Dir, _ = filepath.EvalSymlinks(t.TempDir())
	child := whoIs(t, open(t, cfg, nil, map[string]string{"ERP_KEY": "hush-hush"}))
	assert.Equal(t, cfg.Dir, child.Dir)
	assert.Subset(t, child.Env, []string{"ERP_KEY=hush-hush", "PATH=" + os.Getenv("PATH")})
	assert.NotContains(t, strings.Join(child.Env, " "), "not-for-children")
}

func TestAChildIsReusedUntilItDies(t *testing.T) {
	t.Parallel()
	l := open(t, playing("server"), nil, nil)
	first := whoIs(t, l)
	_ = fails(t, l, "refuse", schemas.SourceProtocolError, "bad arguments")
	assert.Equal(t, first.PID, whoIs(t, l).PID)
	assert.True(t, fails(t, l, "crash", schemas.SourceUnavailable, "out of memory").Transient)
	assert.NotEqual(t, first.PID, whoIs(t, l).PID)
	_ = fails(t, l, "flood", schemas.SourceProtocolError, "16 MiB")
	whoIs(t, l)
}

func TestAChildThatCannotServe(t *testing.T) {
	t.Parallel()
	missing := config.Source{Command: []string{filepath.Join(t.TempDir(), "absent")}}
	assert.False(t, fails(t, open(t, missing, nil, nil), "self", schemas.SourceUnavailable, "could not be started").Transient)
	_ = fails(t, open(t, playing("chatty"), nil, nil), "self", schemas.SourceProtocolError, "log to standard error")
	cfg := playing("failing")
	cfg.Env = []string{"ERP_KEY"}
	_ = fails(t, open(t, cfg, nil, map[string]string{"ERP_KEY": "hush-hush"}), "self", schemas.SourceUnavailable, "login failed with $ERP_KEY")
}

func TestAChildThatStopsReadingTimesOut(t *testing.T) {
	t.Parallel()
	cfg := playing("deaf")
	cfg.Edition, cfg.Timeout = "2025-11-25", schemas.Duration(time.Second)
	_, err := open(t, cfg, nil, nil).Call(t.Context(), "self", map[string]string{"more than a pipe holds": strings.Repeat("x", 1<<20)})
	require.ErrorContains(t, err, "did not answer within 1s")
}

// awaitGone waits for so many lingering processes, ends them somehow, and sees each of them go.
func awaitGone(t *testing.T, count int, start func(address string) (end func())) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no process groups to signal")
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer func() { assert.NoError(t, listener.Close()) }()
	end := start(listener.Addr().String())
	conns := make([]net.Conn, count)
	for i := range conns {
		conns[i], err = listener.Accept()
		require.NoError(t, err)
	}
	end()
	for _, conn := range conns {
		require.NoError(t, conn.SetReadDeadline(time.Now().Add(time.Minute)))
		_, err := conn.Read(make([]byte, 1))
		assert.ErrorIs(t, err, io.EOF)
		assert.NoError(t, conn.Close())
	}
}

func TestCloseEndsTheWholeGroup(t *testing.T) {
	t.Parallel()
	awaitGone(t, 2, func(address string) func() {
		l := open(t, playing("stubborn", address), nil, nil)
		whoIs(t, l)
		return l.Close
	})
}

func TestTheGroupDiesWhenWeAreKilled(t *testing.T) {
	t.Parallel()
	awaitGone(t, 3, func(address string) func() {
		command := playing("parent", address).Command
		parent := exec.Command(command[0], command[1:]...)
		require.NoError(t, parent.Start())
		return func() {
			require.NoError(t, parent.Process.Kill())
			require.Error(t, parent.Wait())
		}
	})
}
