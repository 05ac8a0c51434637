package embedded

import (
	"database/sql"
	"log/slog"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	"go.temporal.io/server/common/dynamicconfig"
)

func TestACommandsServerLeavesNoFinishedTasksForTheNext(t *testing.T) {
	dir, quiet := t.TempDir(), slog.New(slog.DiscardHandler)
	server, err := Start(Options{Dir: dir, Log: quiet})
	require.NoError(t, err)
	defer server.Stop()
	c, err := client.Dial(client.Options{HostPort: server.Address, Logger: log.NewStructuredLogger(quiet)})
	require.NoError(t, err)
	defer c.Close()
	_, err = c.ExecuteWorkflow(t.Context(), client.StartWorkflowOptions{TaskQueue: "nobody"}, "Anything")
	require.NoError(t, err)

	db, err := sql.Open("sqlite", filepath.Join(dir, FileName))
	require.NoError(t, err)
	defer func() { _ = db.Close() }()
	// Left to its defaults, the server would first drop them at about twice this.
	patience := dynamicconfig.TransferProcessorUpdateAckInterval.Get(dynamicconfig.NewNoopCollection())() / 2
	assert.EventuallyWithT(t, func(t *assert.CollectT) {
		var listed, left int
		require.NoError(t, db.QueryRow(`SELECT (SELECT COUNT(*) FROM executions_visibility),
			(SELECT COUNT(*) FROM transfer_tasks) + (SELECT COUNT(*) FROM visibility_tasks)`).Scan(&listed, &left))
		assert.Equal(t, [2]int{1, 0}, [2]int{listed, left})
	}, patience, 50*time.Millisecond)
}
