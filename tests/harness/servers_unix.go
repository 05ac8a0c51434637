//go:build unix

package harness

import (
	"cmp"
	"database/sql"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib" // the PostgreSQL driver
	"github.com/stretchr/testify/require"
)

// Postgres is a PostgreSQL server of the test's own.
type Postgres struct {
	t            testing.TB
	bin, dir     string
	address      string
	unprivileged *syscall.SysProcAttr
	process      *Process
	databases    int
}

// StartPostgres creates and starts a server, with initdb from PATH or from Debian's folder for it.
func StartPostgres(t testing.TB) *Postgres {
	t.Helper()
	initdb, err := exec.LookPath("initdb")
	if debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(debian) > 0 {
		initdb, err = debian[len(debian)-1], nil
	}
	require.NoError(t, err, "install PostgreSQL")
	// Not t.TempDir, whose parent the server's user could not enter.
	dir, err := os.MkdirTemp("", "replenish-postgres-") //nolint:usetesting
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })

	p := &Postgres{t: t, bin: filepath.Dir(initdb), dir: dir, address: FreeAddress(t)}
	if os.Geteuid() == 0 { // PostgreSQL refuses to run as root
		nobody, err := user.Lookup("nobody")
		require.NoError(t, err)
		uid, _ := strconv.Atoi(nobody.Uid)
		gid, _ := strconv.Atoi(nobody.Gid)
		require.NoError(t, os.Chown(dir, uid, gid))
		p.unprivileged = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}}
	}
	created := p.run("initdb", "--pgdata", dir, "--username", "replenish", "--auth", "trust", "--encoding", "UTF8", "--no-locale", "--no-sync").Wait()
	require.Zero(t, created.Code, created.Stderr)
	p.Start()
	return p
}

func (p *Postgres) run(program string, args ...string) *Process {
	command := exec.Command(filepath.Join(p.bin, program), args...)
	command.Dir, command.SysProcAttr = p.dir, p.unprivileged
	return Start(p.t, command)
}

// Start starts a stopped server at its old address.
func (p *Postgres) Start() {
	p.t.Helper()
	host, port, _ := net.SplitHostPort(p.address)
	p.process = p.run("postgres", "-D", p.dir, "-h", host, "-p", port, "-k", "")
	p.t.Cleanup(p.Crash)
	p.process.Until("PostgreSQL answered", func() bool { return p.exec("SELECT 1") == nil })
}

// Crash stops the server with no checkpoint, so that it has to recover.
func (p *Postgres) Crash() {
	_ = p.process.command.Process.Signal(syscall.SIGQUIT)
	<-p.process.Done
}

// NewDatabase returns the URL of an empty database.
func (p *Postgres) NewDatabase() string {
	p.t.Helper()
	p.databases++
	name := fmt.Sprintf("ledger%d", p.databases)
	require.NoError(p.t, p.exec("CREATE DATABASE "+name))
	return p.url(name)
}

// Pooled starts PgBouncer in transaction mode, with four connections a database that it hands out in
// turn. It returns what NewDatabase would, by way of that.
func (p *Postgres) Pooled() (newDatabase func() string) {
	p.t.Helper()
	pooler := FreeAddress(p.t)
	host, port, _ := net.SplitHostPort(p.address)
	_, own, _ := net.SplitHostPort(pooler)
	settings := fmt.Sprintf("[databases]\n* = host=%s port=%s\n[pgbouncer]\nlisten_addr = %[1]s\nlisten_port = %[3]s\nunix_socket_dir =\n"+
		"auth_type = trust\nauth_file = users.txt\npool_mode = transaction\ndefault_pool_size = 4\nserver_round_robin = 1\n", host, port, own)
	require.NoError(p.t, os.WriteFile(filepath.Join(p.dir, "pgbouncer.ini"), []byte(settings), 0o644))
	require.NoError(p.t, os.WriteFile(filepath.Join(p.dir, "users.txt"), []byte(`"replenish" ""`+"\n"), 0o644))
	program, _ := exec.LookPath("pgbouncer")
	command := exec.Command(cmp.Or(program, "/usr/sbin/pgbouncer"), "pgbouncer.ini")
	command.Dir, command.SysProcAttr = p.dir, p.unprivileged
	Start(p.t, command).Says("process up")
	return func() string { return strings.Replace(p.NewDatabase(), p.address, pooler, 1) }
}

func (p *Postgres) url(database string) string {
	return "postgres://replenish@" + p.address + "/" + database + "?sslmode=disable"
}

func (p *Postgres) exec(statement string) error {
	db, err := sql.Open("pgx", p.url("postgres"))
	if err != nil {
		return err
	}
	defer func() { _ = db.Close() }()
	_, err = db.Exec(statement)
	return err
}

// Temporal is a development server run by the temporal command, on a file.
type Temporal struct {
	t       testing.TB
	Address string
	dir     string
	*Process
}

// StartTemporal starts a server that has only the default namespace.
func StartTemporal(t testing.TB) *Temporal {
	t.Helper()
	s := &Temporal{t: t, Address: FreeAddress(t), dir: t.TempDir()}
	s.Start()
	return s
}

// Start starts a stopped server at its old address, with its old state.
func (s *Temporal) Start() {
	s.t.Helper()
	host, port, _ := net.SplitHostPort(s.Address)
	command := exec.Command("temporal", "server", "start-dev", "--headless", "--ip", host, "--port", port,
		"--db-filename", filepath.Join(s.dir, "temporal.db"), "--sqlite-pragma", "journal_mode=wal", "--log-level", "error")
	command.Env = []string{"HOME=" + s.dir}
	s.Process = Start(s.t, command)
	s.Until("Temporal answered", func() bool {
		return TemporalCommand(s.t, s.Address, "operator", "namespace", "describe", "--namespace", "default").Code == 0
	})
}

// TemporalCommand runs the temporal command against a server.
func TemporalCommand(t testing.TB, address string, args ...string) Result {
	t.Helper()
	command := exec.Command("temporal", append(args, "--address", address)...)
	command.Env = []string{"HOME=" + t.TempDir()}
	return Start(t, command).Wait()
}
