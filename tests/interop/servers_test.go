//go:build all && unix

package interop

import (
	"database/sql"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	_ "modernc.org/sqlite"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/source"
	"github.com/replenish/replenish/schemas"
	"github.com/replenish/replenish/tests/harness"
)

// East of Greenwich, a driver that makes a time of a date gives the day before. The day must not
// end during a test.
var zoneName = map[bool]string{false: "Asia/Tokyo", true: "Europe/Berlin"}[time.Now().UTC().Hour() == 14]

// filler is enough items, and soldDays enough sales, that both take several pages.
const filler, soldDays = 2100, 700

// erp is a database with the tables that the examples read.
type erp struct {
	*testing.T
	db    *sql.DB
	today schemas.Date
}

func (e erp) exec(format string, args ...any) {
	e.Helper()
	_, err := e.db.Exec(fmt.Sprintf(format, args...))
	require.NoError(e, err)
}

func newERP(t *testing.T, driver, address string) erp {
	db, err := sql.Open(driver, address)
	require.NoError(t, err)
	t.Cleanup(func() { _ = db.Close() })
	zone, err := time.LoadLocation(zoneName)
	require.NoError(t, err)
	e := erp{t, db, schemas.DateOf(time.Now().In(zone))}
	e.exec(`CREATE TABLE stock (id INTEGER PRIMARY KEY, sku TEXT, warehouse TEXT, on_hand NUMERIC(12,3), on_order NUMERIC(12,3), reorder_point INTEGER);
		CREATE TABLE sales (id INTEGER PRIMARY KEY, sku TEXT, warehouse TEXT, sold_on DATE, quantity NUMERIC(12,3), customer TEXT);
		CREATE TABLE order_lines (id INTEGER PRIMARY KEY, sku TEXT, warehouse TEXT, po TEXT, supplier TEXT, quantity NUMERIC(12,3),
			ordered_on DATE, due_on DATE, received_on DATE);
		INSERT INTO stock VALUES (1, 'TEA', 'north', 5, 12, NULL), (2, 'O''HARA', 'north', 2.125, 0, 10), (3, 'UNCOUNTED', 'north', NULL, 0, 10)`)
	var stock, sales, lines []string
	for i := range filler {
		stock = append(stock, fmt.Sprintf("(%d, '%05[1]d', 'south', 50, 0, 10)", 10+i))
	}
	for i := range 3 * soldDays {
		sales = append(sales, fmt.Sprintf("(%d, 'TEA', 'north', '%s', 2, 'A customer')", 1+i, e.today-soldDays+schemas.Date(i/3)))
	}
	for i := range schemas.Date(8) {
		ordered := e.today - 30*(i+1)
		lines = append(lines, fmt.Sprintf("(%d, 'TEA', 'north', 'PO-%[1]d', 'Leaf', 40, '%s', '%s', '%[3]s')", int(i)+1, ordered, ordered+10))
	}
	e.exec(`INSERT INTO stock VALUES %s; INSERT INTO sales VALUES %s; INSERT INTO order_lines VALUES %s, (9, 'TEA', 'north', 'PO-9', 'Leaf', 12, '%s', '%s', NULL)`,
		strings.Join(stock, ","), strings.Join(sales, ","), strings.Join(lines, ","), e.today-6, e.today+4)
	return e
}

// initialised is a folder in which init has written an example. Its npx runs the installed copy of
// the package that it is asked for, so an example that names another version fails.
func initialised(t *testing.T, example string) *harness.Folder {
	f, script := harness.NewFolder(t), "#!/bin/sh\npackage=$2; shift 2\ncase $package in\n"
	for folder, program := range map[string]string{"dbhub": "dbhub", "toolbox": "toolbox", "postgres": "mcp-server-postgres"} {
		version, err := os.ReadFile(installed(t, folder+"/.installed"))
		require.NoError(t, err)
		script += fmt.Sprintf("%s) exec %q \"$@\";;\n", strings.TrimSpace(string(version)), installed(t, folder+"/node_modules/.bin/"+program))
	}
	f.Write("bin/npx", script+"esac\necho \"$package is not installed\" >&2; exit 1\n")
	require.NoError(t, os.Chmod(filepath.Join(f.Path, "bin", "npx"), 0o700))
	path := []string{filepath.Join(f.Path, "bin"), filepath.Dir(installed(t, "fastmcp/bin/python3")), os.Getenv("PATH")}
	f.Env = []string{"PATH=" + strings.Join(path, ":"), "HOME=" + f.Path, "TZ=" + zoneName, "PGPASSWORD=any-password"}
	f.OK("init", "--example", example)
	return f
}

// Each example is used as init writes it, with only the database's address changed.
func TestTheExamplesOnTheirRealServers(t *testing.T) {
	postgres := harness.StartPostgres(t)
	for _, c := range []struct{ example, server, edition string }{
		{"sql-dbhub", "DBHub MCP Server 2.1.0", "2026-07-28"},
		{"sql-toolbox", "Toolbox 1.12.0", "2026-07-28"},
		{"sql-postgres", "example-servers/postgres", "2024-11-05"},
		{"fastmcp", "warehouse 4.2.12", "2026-07-28"},
	} {
		t.Run(c.example, func(t *testing.T) {
			f, driver, address := initialised(t, c.example), "pgx", postgres.NewDatabase()
			t.Parallel()
			database, err := url.Parse(address)
			require.NoError(t, err)
			switch c.example {
			case "sql-dbhub":
				f.Env = append(f.Env, "STOCK_DSN="+address)
			case "sql-toolbox":
				f.Write("tools.yaml", strings.NewReplacer("5432", database.Port(), "database: erp", "database: "+database.Path[1:], "reader", "replenish").Replace(f.Read("tools.yaml")))
			case "sql-postgres":
				f.Write("replenish.yaml", strings.Replace(f.Read("replenish.yaml"), "postgres://reader@127.0.0.1:5432/erp", address, 1))
			default:
				driver, address = "sqlite", filepath.Join(f.Path, "erp.db")
			}
			newERP(t, driver, address).plan(f, c.server, c.edition)
		})
	}
}

// plan goes through a planner's first two runs.
func (e erp) plan(f *harness.Folder, server, edition string) {
	examined := f.Call("doctor").Stdout
	assert.Contains(e, examined, "ends after 2,103 items")
	assert.Contains(e, examined, "2,100 rows of sales")
	assert.Contains(e, examined, "1 open line and 8 closed")
	assert.Equal(e, 1, strings.Count(examined, "FIX"), "only the blank quantity is to fix:\n%s", examined)

	run := func() map[schemas.SKU]schemas.Decision {
		bySKU := map[schemas.SKU]schemas.Decision{}
		for _, d := range f.Decisions("run") {
			bySKU[d.SKU] = d
		}
		require.Len(e, bySKU, filler+3)
		return bySKU
	}
	got := run()
	tea := got["TEA"]
	assert.Equal(e, schemas.Number("7.875"), got["O'HARA"].Quantity)
	assert.Equal(e, schemas.QuantityMissing, got["UNCOUNTED"].Reason)
	assert.Equal(e, schemas.StockSufficient, got["00010"].Reason)
	assert.Contains(e, tea.Read.Server, server)
	assert.Equal(e, edition, tea.Read.Edition)

	// Tea has no levels and no lead time: it sells 6 a day, and has always come in 10 days.
	require.Equal(e, schemas.Accept, tea.Outcome, tea.Detail)
	assert.InDelta(e, 7*6, tea.Quantity.Decimal().InexactFloat64(), 14)
	assert.Equal(e, schemas.Number("10"), tea.Timing.LeadDays)
	assert.Equal(e, []schemas.Line{{Quantity: "12", Ordered: e.today - 6, Due: e.today + 4, Ref: "PO-9"}}, tea.Orders.Lines)

	e.exec(`UPDATE stock SET on_hand = 4 WHERE id = 3; UPDATE stock SET on_order = 312 WHERE id = 1;
		INSERT INTO order_lines VALUES (10, 'TEA', 'north', 'PO-10', 'Leaf', 300, '%s', '%s', NULL)`, e.today-5, e.today+5)
	assert.Equal(e, schemas.Number("6"), f.Decisions("notify", "UNCOUNTED")[0].Quantity)
	again := run()["TEA"]
	assert.Equal(e, schemas.NoReplenishment, again.Outcome, again.Detail)
	assert.Equal(e, tea.Demand.Forecast, again.Demand.Forecast, "the weeks that were read again count once")
	f.OK("verify")
}

func TestFastMCPOverBothHTTPTransports(t *testing.T) {
	f := initialised(t, "fastmcp")
	newERP(t, "sqlite", filepath.Join(f.Path, "erp.db"))
	for transport, path := range map[string]string{"http": "/mcp", "sse": "/sse"} {
		address := harness.FreeAddress(t)
		_, port, _ := strings.Cut(address, ":")
		command := exec.Command(installed(t, "fastmcp/bin/python3"), "-c",
			fmt.Sprintf("import server; server.mcp.run(%q, show_banner=False, host='127.0.0.1', port=%s)", transport, port), "erp.db")
		command.Dir, command.Env = f.Path, f.Env
		harness.Start(t, command).Says("running on")
		for _, edition := range []string{"", "2024-11-05", "2025-03-26"} {
			client, err := source.New("erp", config.Source{
				URL: "http://" + address + path, Edition: edition, AsOf: config.AsOfRead, List: &config.Tool{Tool: "list_stock", Text: config.TextJSON},
			}, source.Options{})
			require.NoError(t, err)
			page, err := client.List(t.Context(), "", 0)
			require.NoError(t, err)
			require.NoError(t, client.Close())
			require.Len(t, page.Observations, filler+3, "%s %s: %s", transport, edition, page.Fault.Detail)
			assert.Contains(t, page.Replies[0].Edition, edition)
		}
	}
}
