package embedded

import (
	"crypto/rand"
	"database/sql"
	"errors"
	"io/fs"
	"os"
	"time"

	"go.temporal.io/server/common/config"
	"go.temporal.io/server/common/persistence/sql/sqlplugin/sqlite"
	schema "go.temporal.io/server/schema/sqlite"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/replenish/replenish/internal/temporal/cluster"
)

// retention is how long closed workflows stay in the UI. The ledger keeps their decisions.
const retention = 7 * 24 * time.Hour

// createDatabase makes the server's file if there is none. It is built in memory, copied out under
// another name and renamed, so a crash never leaves half a schema.
func createDatabase(path string) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	draft := path + ".new"
	for _, leftover := range []string{draft, draft + "-journal", path + "-wal", path + "-shm"} {
		if err := os.RemoveAll(leftover); err != nil {
			return err
		}
	}

	namespace, err := schema.NewNamespaceConfig(clusterName, Namespace, false, cluster.Attributes())
	if err != nil {
		return err
	}
	namespace.Detail.Config.Retention = durationpb.New(retention)
	name := rand.Text()
	inMemory := &config.SQL{PluginName: sqlite.PluginName, DatabaseName: name, ConnectAttributes: map[string]string{"mode": "memory", "cache": "shared"}}
	if err := schema.CreateNamespaces(inMemory, namespace); err != nil {
		return err
	}

	file, err := os.OpenFile(draft, os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	db, err := sql.Open("sqlite", "file:"+name+"?mode=memory&cache=shared")
	if err == nil {
		_, err = db.Exec(`VACUUM INTO ?`, draft)
		err = errors.Join(err, db.Close(), file.Sync())
	}
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(draft, path)
}
