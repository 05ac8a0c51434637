package listen

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"syscall"
	"time"
)

// windowsAddressInUse is WSAEADDRINUSE, which package syscall does not name.
const windowsAddressInUse = syscall.Errno(10048)

// Listen opens an address, and reports whether only this machine can reach it. One that others can
// reach is refused unless there is a token.
func Listen(address, token string) (listener net.Listener, loopback bool, err error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, false, fmt.Errorf("cannot listen on %q: %w; give a host and a port, such as 127.0.0.1:8080", address, err)
	}
	if loopback = resolved.IP.IsLoopback(); !loopback && token == "" {
		return nil, false, fmt.Errorf("other machines could reach %q; set %s to a long random secret, or listen on 127.0.0.1:%d", address, TokenEnv, resolved.Port)
	}
	listener, err = net.Listen("tcp", resolved.String())
	if errors.Is(err, syscall.EADDRINUSE) || errors.Is(err, windowsAddressInUse) {
		return nil, false, fmt.Errorf("cannot listen on %s: the port is in use; stop the program that has it, or choose another port", address)
	}
	return listener, loopback, err
}

// shutdownGrace is how long requests in progress get to finish. A stream never does.
const shutdownGrace = 3 * time.Second

// Serve answers requests until ctx ends, and then returns nil. Writes have no deadline, because
// streams and large downloads outlast any that would be useful.
func Serve(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{
		Handler: handler, MaxHeaderBytes: 64 << 10,
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute, IdleTimeout: 2 * time.Minute,
		ErrorLog: slog.NewLogLogger(slog.Default().Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	if server.Shutdown(grace) != nil {
		_ = server.Close()
	}
	<-failed
	return nil
}
