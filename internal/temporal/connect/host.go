package connect

import (
	"encoding/json"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/temporal/cluster"
	"github.com/replenish/replenish/internal/temporal/embedded"
)

// The files by which processes share a data folder.
const (
	lockName = "host.lock"
	hostName = "host.json"
)

// The addresses at which serve listens unless told otherwise.
const (
	DefaultTemporalAddress = "127.0.0.1:7233"
	DefaultUIAddress       = "127.0.0.1:8233"
)

// Host is the process that holds a data folder's lock and runs its embedded server.
type Host struct {
	PID     int    `json:"pid"`
	Address string `json:"address"`
	UI      string `json:"ui,omitempty"`
	Serving bool   `json:"standing"`
}

// FindHost returns a data folder's host, if it has one. A killed host leaves its file behind, and
// another program may since have taken its port, so only the lock can tell.
func FindHost(dir string) (Host, bool) {
	host, ok := readHost(dir)
	if !ok {
		return host, false
	}
	lock := flock.New(filepath.Join(dir, lockName))
	defer func() { _ = lock.Close() }()
	if free, err := lock.TryRLock(); free || err != nil {
		return host, false
	}
	// A new host has the lock for a moment before it replaces the file.
	conn, err := net.DialTimeout("tcp", host.Address, time.Second)
	return host, err == nil && conn.Close() == nil
}

// readHost reports false for a file that is absent or only half written.
func readHost(dir string) (host Host, ok bool) {
	encoded, err := os.ReadFile(filepath.Join(dir, hostName))
	ok = err == nil && json.Unmarshal(encoded, &host) == nil
	return host, ok
}

func (h Host) write(dir string) error {
	encoded, err := json.Marshal(h)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, hostName), encoded, 0o600)
}

// FindLinks says where a data folder's workflows can be looked at, without connecting to Temporal.
func FindLinks(c *config.Config, dir string) present.Links {
	if options, named, _ := cluster.External(); named {
		return present.Links{UI: c.TemporalUI, Namespace: options.Namespace, Running: true}
	}
	if host, ok := FindHost(dir); ok && host.UI != "" {
		return present.Links{UI: host.UI, Namespace: embedded.Namespace, Running: true}
	}
	return present.Links{UI: "http://" + DefaultUIAddress, Namespace: embedded.Namespace}
}
