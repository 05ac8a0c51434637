package connect

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"go.temporal.io/sdk/client"
	"google.golang.org/grpc"

	"github.com/replenish/replenish/internal/app"
	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/server/listen"
	"github.com/replenish/replenish/internal/temporal/cluster"
	"github.com/replenish/replenish/internal/temporal/embedded"
	"github.com/replenish/replenish/internal/temporal/work"
)

// pollInterval is how often a process looks at the data folder's lock and host file.
const pollInterval = 25 * time.Millisecond

// nothingLost is why the embedded server's file can always be deleted.
const nothingLost = "the ledger has every decision, and holds are parked again"

// hostOrAttach runs the embedded server if no other process does, and otherwise attaches to that
// one while waiting for the lock, so that it can carry on if its host goes away.
func (s *Session) hostOrAttach(ctx context.Context) (err error) {
	dir := s.app.Dir
	if err := ledger.MakeDir(dir); err != nil {
		return err
	}
	s.Links = present.Links{Namespace: embedded.Namespace}
	// The client finds the host afresh for each connection, so it outlives any one of them.
	s.Temporal, err = client.NewLazyClient(s.complete(ctx, client.Options{
		HostPort: "passthrough:///embedded", Namespace: embedded.Namespace,
		ConnectionOptions: client.ConnectionOptions{DialOptions: []grpc.DialOption{
			grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return dialHost(ctx, dir) }),
		}},
	}))
	if err != nil {
		return err
	}

	lock := flock.New(filepath.Join(dir, lockName))
	s.stops = append(s.stops, func() { _ = lock.Close() })
	for told := false; ; told = true {
		switch locked, err := lock.TryLock(); {
		case err != nil:
			return err
		case locked:
			return s.host(ctx)
		case s.options.Kind == work.OneCommand:
			s.background.Go(func() { s.takeOver(ctx, lock) })
			return nil
		}
		if err := CheckNotServed(dir); err != nil {
			return err
		}
		if !told {
			s.app.Log.InfoContext(ctx, "waiting for another command to finish with the data folder")
		}
		if err := sleep(ctx, 4*pollInterval); err != nil {
			return err
		}
	}
}

// InUseError means that the data folder already has a serving host.
type InUseError struct{ error }

// CheckNotServed returns an InUseError if a data folder has a serving host.
func CheckNotServed(dir string) error {
	if host, ok := FindHost(dir); ok && host.Serving {
		return InUseError{fmt.Errorf("process %d is already serving %s; stop it, or choose another folder with --data", host.PID, dir)}
	}
	return nil
}

func (s *Session) takeOver(ctx context.Context, lock *flock.Flock) {
	_, err := lock.TryLockContext(ctx, pollInterval)
	if err == nil {
		err = s.host(ctx)
	}
	if err != nil && ctx.Err() == nil {
		s.fail(err)
	}
}

// host starts the server, its UI and the worker. The caller holds the lock.
func (s *Session) host(ctx context.Context) (err error) {
	dir := s.app.Dir
	if err := os.RemoveAll(filepath.Join(dir, hostName)); err != nil {
		return err
	}
	var ui net.Listener
	if s.options.UIAddress != "" {
		if ui, err = embedded.Listen(s.options.UIAddress, "--ui-listen"); err != nil {
			return err
		}
		s.stops = append(s.stops, func() { _ = ui.Close() })
		s.Links.UI, s.Links.Running = "http://"+ui.Addr().String(), true
	}
	serving := s.options.Kind == work.LongLived
	server, err := embedded.Start(embedded.Options{Dir: dir, Address: s.options.TemporalAddress, Schedules: serving, Log: s.app.Log})
	if errors.Is(err, embedded.ErrCannotStart) && app.CheckRoom(dir) == nil {
		return fmt.Errorf("%w. If the file is damaged, or another release wrote it, delete it: %s", err, nothingLost)
	}
	if err != nil {
		return err
	}
	s.stops = append(s.stops, func() {
		_ = os.Remove(filepath.Join(dir, hostName))
		server.Stop()
	})
	if ui != nil {
		handler, err := embedded.UI(server.Address)
		if err != nil {
			return err
		}
		go func() { _ = listen.Serve(ctx, ui, listen.Protect(handler, "", true)) }()
	}
	if err := (Host{PID: os.Getpid(), Address: server.Address, UI: s.Links.UI, Serving: serving}).write(dir); err != nil {
		return err
	}
	err = s.startWorker(ctx)
	if errors.Is(err, cluster.ErrOtherLedger) {
		return config.InputError{Err: fmt.Errorf("%s belongs to another ledger. Restore that ledger, or delete this file: %s", filepath.Join(dir, embedded.FileName), nothingLost)}
	}
	return err
}

func dialHost(ctx context.Context, dir string) (net.Conn, error) {
	for {
		if host, ok := readHost(dir); ok {
			if conn, err := new(net.Dialer).DialContext(ctx, "tcp", host.Address); err == nil {
				return conn, nil
			}
		}
		if err := sleep(ctx, pollInterval); err != nil {
			return nil, err
		}
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
