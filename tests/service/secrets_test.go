//go:build unix

package service

import (
	"bytes"
	"database/sql"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/replenish/replenish/internal/recommend/modeltest"
	"github.com/replenish/replenish/internal/source/sourcetest"
	"github.com/replenish/replenish/schemas"
	"github.com/replenish/replenish/tests/harness"
)

// Every party here repeats its secret in an error, as real ones do.
func TestSecretsReachNoHistoryLedgerOrLog(t *testing.T) {
	t.Parallel()
	const mark = "hush-7f3a91"
	erp := harness.NewERP(t, map[string]string{"fine": harness.Low, "model-echo": harness.Low, "model-retry": harness.Low})
	erp.Set(harness.Plenty, "tool-echo", "rpc-echo", "http-echo", "row-echo")
	erp.Trouble(func(call sourcetest.Call) (sourcetest.Answer, bool) {
		token := call.Header.Get("Authorization")
		answer, troubled := map[string]sourcetest.Answer{
			"tool-echo": sourcetest.ToolError("bad token " + token),
			"rpc-echo":  sourcetest.RPCError(-32000, "bad token "+token),
			"http-echo": {Status: http.StatusServiceUnavailable, Body: "bad token " + token},
			"row-echo":  sourcetest.Structured(fmt.Sprintf(`{"sku":"row-echo","stock_units":3,"note":%q}`, token)),
		}[call.Text("sku")]
		return answer, troubled
	})
	model := modeltest.New(t, func(r modeltest.Request) modeltest.Reply {
		if status := map[schemas.SKU]int{"model-echo": http.StatusUnauthorized, "model-retry": http.StatusBadGateway}[r.SKU]; status != 0 {
			return modeltest.Fail(status, "bad_key", "Incorrect key: "+r.Header.Get("Authorization"))
		}
		return modeltest.Agree(r)
	})
	f, chat := harness.NewFolder(t), newChat(t)
	f.Env = append(f.Env, "ERP_TOKEN=token-"+mark, "OPENAI_API_KEY=sk-"+mark, "CHILD_KEY=child-"+mark, "ALERT_URL="+chat.URL+"/hook-"+mark)
	issuer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if r.URL.Path == "/refusing" {
			w.WriteHeader(http.StatusBadRequest)
			_, _ = fmt.Fprintf(w, `{"error":"invalid_client","error_description":%q}`, r.FormValue("client_secret"))
			return
		}
		_, _ = fmt.Fprintf(w, `{"access_token":"issued-%s","expires_in":3600}`, mark)
	}))
	defer issuer.Close()
	gateway := &sourcetest.Server{Tools: map[string]sourcetest.Tool{"get_stock": {Answer: func(call sourcetest.Call) sourcetest.Answer {
		return sourcetest.ToolError("refused " + call.Header.Get(call.Text("sku")))
	}}}}
	behind := "{url: '" + gateway.Start(t) + "', get: {tool: get_stock}, items: [Authorization, X-Key], headers_env: {X-Key: GATE_KEY}, " +
		"oauth: {client_id: us, client_secret_env: CLIENT_SECRET, token_url: '" + issuer.URL
	f.Env = append(f.Env, "GATE_KEY=gate-"+mark, "CLIENT_SECRET=client-"+mark)
	f.Write("child.sh", `env > child.env; echo "cannot log in with $CHILD_KEY" >&2; exit 1`)
	f.Write("replenish.yaml", erp.Config()+`    token_env: ERP_TOKEN
  child: {command: [sh, child.sh], env: [CHILD_KEY], get: {tool: get_stock}, items: [child-echo]}
  gateway: `+behind+`/token'}}
  refused: `+behind+`/refusing'}}
model: {name: stand-in, base_url: "`+model.URL+`"}
alerts: {url_env: ALERT_URL}
retry_for: 1s
`)
	s := f.Serve("--verbose")
	ran := f.Call("run", "--verbose")
	notified := f.Call("notify", "--source", "erp", "fine", "tool-echo", "rpc-echo", "http-echo", "row-echo")
	require.Zero(t, ran.Code+notified.Code, ran.Stderr+notified.Stderr)
	s.Until("the alert was posted", func() bool { return len(chat.received()) >= 2 })

	// Each secret was really used.
	require.Len(t, s.Decisions("outcome=hold"), 11)
	require.Regexp(t, "issued-"+mark+".*gate-"+mark, fmt.Sprint(gateway.Calls("tools/call")[0].Header))
	require.Contains(t, erp.Calls("tools/call")[0].Header.Get("Authorization"), mark)
	require.Contains(t, model.Requests()[0].Header.Get("Authorization"), mark)
	require.Contains(t, f.Read("child.env"), "CHILD_KEY=child-"+mark)
	require.Equal(t, 1, strings.Count(f.Read("child.env"), mark), "the child was given a secret that its env does not name")

	w := harness.Dial(t, s.Temporal)
	s.Until("the alert's workflow was listed", func() bool { return len(w.List(`WorkflowType = "Digest"`)) > 0 })
	places := map[string]string{
		"histories": histories(t, w), "ledger": dump(t, filepath.Join(f.Path, ".replenish", "ledger.db")),
		"output": fmt.Sprint(ran, notified), "alerts": fmt.Sprint(chat.received()), "metrics": s.Get("/metrics"),
	}
	require.Contains(t, places["histories"], "tool-echo")
	require.Contains(t, places["ledger"], `"reason":"source_tool_error"`)
	places["log"] = s.Interrupt().Stderr
	assertNowhere(t, mark, f, places)
}

// histories returns every event of every workflow.
func histories(t *testing.T, w harness.Workflows) string {
	var histories []byte
	for _, run := range w.List("") {
		for _, event := range w.History(run.GetExecution().GetWorkflowId(), run.GetExecution().GetRunId()) {
			encoded, err := proto.Marshal(event)
			require.NoError(t, err)
			histories = append(histories, encoded...)
		}
	}
	return string(histories)
}

// assertNowhere looks for a mark in some places, and in each file of the data folder.
func assertNowhere(t *testing.T, mark string, f *harness.Folder, places map[string]string) {
	t.Helper()
	files, err := os.ReadDir(filepath.Join(f.Path, ".replenish"))
	require.NoError(t, err)
	for _, file := range files {
		places[file.Name()] = f.Read(filepath.Join(".replenish", file.Name()))
	}
	for place, text := range places {
		if at := strings.Index(text, mark); at >= 0 {
			t.Errorf("%s is in %s: %q", mark, place, text[max(0, at-200):at])
		}
	}
}

// dump returns every value in a SQLite file, decompressed.
func dump(t *testing.T, path string) string {
	t.Helper()
	db, err := sql.Open("sqlite", path)
	require.NoError(t, err)
	defer func() { _ = db.Close() }()
	decoder, err := zstd.NewReader(nil)
	require.NoError(t, err)
	defer decoder.Close()
	values := func(query string) (all [][]byte) {
		rows, err := db.Query(query)
		require.NoError(t, err)
		defer func() { _ = rows.Close() }()
		for rows.Next() {
			var value []byte
			require.NoError(t, rows.Scan(&value))
			if at := bytes.Index(value, []byte("\x28\xb5\x2f\xfd")); at == 0 || at == 2 { // a history starts with its kind and version
				value, err = decoder.DecodeAll(value[at:], nil)
				require.NoError(t, err)
			}
			all = append(all, value)
		}
		require.NoError(t, rows.Err())
		return all
	}
	var text []byte
	for _, query := range values(`SELECT format('SELECT "%w" FROM "%w"', c.name, t.name) FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table'`) {
		text = append(text, bytes.Join(values(string(query)), nil)...)
	}
	return string(text)
}
