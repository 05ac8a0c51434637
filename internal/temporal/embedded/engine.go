// Package embedded embeds a Temporal server, on one SQLite file, and Temporal UI. It is the only
// package that imports either, because they take minutes to compile.
package embedded

import (
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"go.temporal.io/server/common/authorization"
	"go.temporal.io/server/common/cluster"
	"go.temporal.io/server/common/config"
	"go.temporal.io/server/common/dynamicconfig"
	"go.temporal.io/server/common/membership/static"
	"go.temporal.io/server/common/metrics"
	"go.temporal.io/server/common/persistence/sql/sqlplugin/sqlite"
	"go.temporal.io/server/common/primitives"
	"go.temporal.io/server/common/telemetry"
	"go.temporal.io/server/temporal"
)

// Namespace is the embedded server's one namespace: the one that the temporal command assumes.
const Namespace = "default"

// FileName is the server's database in the data folder.
const FileName = "temporal.db"

const clusterName = "active"

// ErrCannotStart means that the server would not start on its file.
var ErrCannotStart = errors.New("cannot start Temporal")

// Options say how to run the server.
type Options struct {
	Dir string
	// Address is a loopback address for clients, or empty for any free port.
	Address string
	// Schedules starts the service that runs schedules, which a passing command has no use for.
	Schedules bool
	Log       *slog.Logger
}

// Server is a running Temporal server.
type Server struct {
	Address string
	server  temporal.Server
}

// Start starts the server. The caller must hold the data folder's lock.
func Start(o Options) (*Server, error) {
	if errNoUser != nil {
		return nil, fmt.Errorf("cannot start Temporal, which needs a name for this user (%w); give the user an entry in /etc/passwd, or build with CGO_ENABLED=0 as make build does", errNoUser)
	}
	path, err := filepath.Abs(filepath.Join(o.Dir, FileName))
	if err != nil {
		return nil, err
	}
	if err := createDatabase(path); err != nil {
		return nil, fmt.Errorf("cannot create %s: %w", path, err)
	}
	services := []primitives.ServiceName{primitives.FrontendService, primitives.HistoryService, primitives.MatchingService, primitives.WorkerService}
	addresses, err := reserve(o.Address, len(services))
	if err != nil {
		return nil, err
	}
	c := configFor(path, addresses[0])
	hosts := map[primitives.ServiceName]static.Hosts{}
	var started []string
	for i, service := range services {
		c.Services[string(service)] = config.Service{RPC: config.RPC{GRPCPort: int(addresses[i].Port()), BindOnIP: addresses[i].Addr().String()}}
		hosts[service] = static.SingleLocalHost(addresses[i].String())
		if service != primitives.WorkerService || o.Schedules {
			started = append(started, string(service))
		}
	}

	// The variable is meant for replenish's own traces. The server would add every poll of every queue,
	// and refuses to start with any exporter but OTLP over gRPC.
	if exporter, set := os.LookupEnv(telemetry.OtelTracesExporterTypesEnvKey); set {
		_ = os.Unsetenv(telemetry.OtelTracesExporterTypesEnvKey)
		defer func() { _ = os.Setenv(telemetry.OtelTracesExporterTypesEnvKey, exporter) }()
	}
	server, err := temporal.NewServer(
		temporal.WithConfig(c),
		temporal.ForServices(started),
		temporal.WithStaticHosts(hosts),
		temporal.WithLogger(logger{o.Log}),
		temporal.WithCustomMetricsHandler(metrics.NoopMetricsHandler),
		temporal.WithAuthorizer(authorization.NewNoopAuthorizer()),
		temporal.WithClaimMapper(func(*config.Config) authorization.ClaimMapper { return authorization.NewNoopClaimMapper() }),
		temporal.WithDynamicConfigClient(tuningFor(o)),
	)
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("%w on %s: %w", ErrCannotStart, path, rootCause(err))
	}
	return &Server{Address: addresses[0].String(), server: server}, nil
}

// rootCause drops the pages of dependency injection that the server wraps its errors in.
func rootCause(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}

// Stop stops the server. All its state is on disk already, so a failure here loses nothing.
func (s *Server) Stop() { _ = s.server.Stop() }

// tuning suits one small machine. The defaults assume a cluster with many shards and callers.
var tuning = dynamicconfig.StaticClient{
	// At the default of 20 polls a second, a pass spends most of its time waiting for its next task.
	dynamicconfig.TransferProcessorMaxPollRPS.Key():         1000,
	dynamicconfig.TimerProcessorMaxPollRPS.Key():            200,
	dynamicconfig.TimerProcessorMaxTimeShift.Key():          100 * time.Millisecond,
	dynamicconfig.MatchingNumTaskqueueReadPartitions.Key():  1,
	dynamicconfig.MatchingNumTaskqueueWritePartitions.Key(): 1,
	dynamicconfig.HistoryCacheHostLevelMaxSize.Key():        4000,
}

// tuningFor has a passing command's server drop finished tasks as it goes. By default that comes after the
// command has ended, so each would begin by doing again the tasks of all those before it.
func tuningFor(o Options) dynamicconfig.StaticClient {
	if o.Schedules {
		return tuning
	}
	brief := maps.Clone(tuning)
	for _, interval := range []dynamicconfig.Key{
		dynamicconfig.TransferProcessorUpdateAckInterval.Key(), dynamicconfig.TimerProcessorUpdateAckInterval.Key(),
		dynamicconfig.VisibilityProcessorUpdateAckInterval.Key(),
		dynamicconfig.MatchingUpdateAckInterval.Key(), dynamicconfig.MatchingTaskDeleteInterval.Key(),
	} {
		brief[interval] = 150 * time.Millisecond
	}
	return brief
}

func configFor(path string, frontend netip.AddrPort) *config.Config {
	store := &config.SQL{
		PluginName:        sqlite.PluginName,
		DatabaseName:      (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath(),
		ConnectAttributes: map[string]string{"mode": "rw", "journal_mode": "wal", "synchronous": "full", "busy_timeout": "10000"},
	}
	return &config.Config{
		Global: config.Global{Membership: config.Membership{MaxJoinDuration: 30 * time.Second, BroadcastAddress: frontend.Addr().String()}},
		Persistence: config.Persistence{
			DefaultStore: sqlite.PluginName, VisibilityStore: sqlite.PluginName, NumHistoryShards: 1,
			DataStores: map[string]config.DataStore{sqlite.PluginName: {SQL: store}},
		},
		ClusterMetadata: &cluster.Config{
			FailoverVersionIncrement: 10, MasterClusterName: clusterName, CurrentClusterName: clusterName,
			ClusterInformation: map[string]cluster.ClusterInformation{clusterName: {Enabled: true, InitialFailoverVersion: 1, RPCAddress: frontend.String()}},
		},
		DCRedirectionPolicy: config.DCRedirectionPolicy{Policy: "noop"},
		PublicClient:        config.PublicClient{HostPort: frontend.String()},
		Services:            map[string]config.Service{},
	}
}

// reserve finds addresses for the services, the first being the one asked for. The server opens its
// own listeners and treats a port in use as fatal, so they are tried here first.
func reserve(first string, count int) (addresses []netip.AddrPort, err error) {
	for i := range count {
		address := "127.0.0.1:0"
		if i == 0 && first != "" {
			address = first
		}
		listener, err := Listen(address, "--temporal-listen")
		if err != nil {
			return nil, err
		}
		defer func() { _ = listener.Close() }()
		linger(listener)
		addresses = append(addresses, netip.MustParseAddrPort(listener.Addr().String()))
	}
	return addresses, nil
}

// linger leaves a closed connection on a listener's port. For a minute the kernel then gives that port only to
// one who asks for it by number, so no other program takes it before the server does.
func linger(listener net.Listener) {
	caller, err := net.DialTimeout("tcp", listener.Addr().String(), time.Second)
	if err != nil {
		return // it is still likely to stay free
	}
	defer func() { _ = caller.Close() }()
	if answered, err := listener.Accept(); err == nil {
		_ = answered.Close() // the side that closes first is the one that lingers
	}
}

// AddressError is a listening address that cannot be used.
type AddressError struct{ error }

// Listen opens a loopback address, and refuses any other: neither the server nor its UI has
// authentication.
func Listen(address, flag string) (net.Listener, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil || !resolved.IP.IsLoopback() {
		return nil, AddressError{fmt.Errorf("%s %s is not a loopback address such as 127.0.0.1:7233. The embedded Temporal has no authentication; to share it, use a cluster through TEMPORAL_ADDRESS", flag, address)}
	}
	listener, err := net.ListenTCP("tcp", resolved)
	if err != nil {
		return nil, AddressError{fmt.Errorf("cannot listen on %s (%w); choose another port with %s", address, rootCause(err), flag)}
	}
	return listener, nil
}
