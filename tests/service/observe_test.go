package service

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/recommend/modeltest"
	"github.com/replenish/replenish/internal/source/sourcetest"
	"github.com/replenish/replenish/schemas"
	"github.com/replenish/replenish/tests/harness"
)

type logLine struct{ Time, Level, Msg string }

// logOf requires every line to be JSON.
func logOf(t *testing.T, stderr string) (lines []logLine) {
	t.Helper()
	for text := range strings.Lines(stderr) {
		var line logLine
		require.NoError(t, json.Unmarshal([]byte(text), &line), text)
		require.NotEmpty(t, line.Time, text)
		lines = append(lines, line)
	}
	return lines
}

func TestStatusDecisionsMetricsAndLogsTellOneStory(t *testing.T) {
	t.Parallel()
	f := harness.NewFolder(t)
	erp := harness.NewERP(t, map[string]string{"low": harness.Low, "refused": harness.Low, "plenty": harness.Plenty, "blank": harness.Blank, "broken": harness.Plenty})
	model := modeltest.New(t, func(r modeltest.Request) modeltest.Reply {
		if r.SKU == "refused" {
			return modeltest.Reply{Text: "No.", Ending: modeltest.Refusal}
		}
		return modeltest.Agree(r)
	})
	f.Write("replenish.yaml", erp.Config()+"model: {name: stand-in, base_url: '"+model.URL+"'}\n")
	s := f.Serve()
	f.OK("run")
	erp.Trouble(func(sourcetest.Call) (sourcetest.Answer, bool) { return sourcetest.ToolError("no"), true })
	f.OK("notify", "broken")

	require.Len(t, s.Decisions("limit=2"), 5)
	require.Equal(t, map[string]schemas.Reason{"refused": schemas.ModelRefused, "blank": schemas.QuantityMissing, "broken": schemas.SourceToolError},
		harness.Reasons(s.Decisions("source=erp&outcome=hold&limit=1")))
	status := f.OK("status")
	for _, words := range []string{"erp: 5 items", "not scheduled", "model_refused", "quantity_missing", "source_tool_error"} {
		require.Contains(t, status, words)
	}

	s.Until("the last decision was counted", func() bool { return strings.Contains(s.Get("/metrics"), `outcome="hold",reason="source_tool_error"`) })
	metrics := s.Get("/metrics")
	for _, sample := range []string{
		`replenish_decisions_total{outcome="accept_for_preparation",reason="below_reorder_point",source="erp"} 1`,
		`replenish_decisions_total{outcome="no_replenishment",reason="stock_sufficient",source="erp"} 2`,
		`replenish_open_holds{reason="quantity_missing",source="erp"} 1`,
		`replenish_source_errors_total{reason="source_tool_error",source="erp"} 1`,
		`replenish_model_errors_total{reason="model_refused",source="erp"} 1`,
		`replenish_model_tokens_total{kind="input",source="erp"} 400`,
		`replenish_model_tokens_total{kind="output",source="erp"} 80`,
	} {
		require.Contains(t, metrics, sample+"\n")
	}
	require.Contains(t, metrics, `temporal_activity_execution_latency_seconds_count{activity_type="Decide"`)
	oldest := regexp.MustCompile(`replenish_oldest_hold_age_seconds{source="erp"} (\S+)`).FindStringSubmatch(metrics)
	require.NotNil(t, oldest)
	age, err := strconv.ParseFloat(oldest[1], 64)
	require.NoError(t, err)
	require.Positive(t, age)

	stopped := s.Interrupt()
	require.Empty(t, stopped.Stdout)
	lines := logOf(t, stopped.Stderr)
	require.Equal(t, "ready", lines[0].Msg)
	for _, line := range lines {
		require.Equal(t, "INFO", line.Level, line.Msg)
	}
}

func TestTroubleIsLoggedAsJSONToo(t *testing.T) {
	t.Parallel()
	f, erp := harness.NewFolder(t), harness.NewERP(t, map[string]string{})
	f.Write("replenish.yaml", erp.Config()+"    watch: stock://unknown\n")
	s := f.Serve()
	s.Says(`"input":"watch"`)
	require.NotEmpty(t, logOf(t, s.Interrupt().Stderr))
}

// chat is a webhook that refuses its first post, quoting the address as real ones do.
type chat struct {
	*httptest.Server
	mu    sync.Mutex
	posts []string
}

func newChat(t *testing.T) *chat {
	c := &chat{}
	c.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.posts = append(c.posts, string(body)); len(c.posts) == 1 {
			http.Error(w, "cannot post to "+r.URL.Path, http.StatusBadGateway)
		}
	}))
	t.Cleanup(c.Close)
	return c
}

func (c *chat) received() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.posts[:len(c.posts):len(c.posts)]
}

func TestAnAlertIsRetriedAndToldOnce(t *testing.T) {
	t.Parallel()
	f, erp, chat := harness.NewFolder(t), harness.NewERP(t, map[string]string{"FIRST": "0", "SECOND": harness.Plenty}), newChat(t)
	f.Write("replenish.yaml", erp.Config()+"alerts: {url_env: ALERT_URL}\n")
	unset := f.StartServing().Wait()
	require.Equal(t, 2, unset.Code)
	require.Contains(t, unset.Stderr, "ALERT_URL is not set")

	f.Env = append(f.Env, "ALERT_URL="+chat.URL)
	s := f.Serve()
	f.OK("run")
	s.Until("the post was repeated", func() bool { return len(chat.received()) >= 2 })
	f.OK("run")
	require.NoError(t, harness.Dial(t, s.Temporal).GetWorkflow(t.Context(), "alerts", "").Get(t.Context(), nil))
	require.Zero(t, s.Interrupt().Code)

	s = f.Serve()
	erp.Set("0", "SECOND")
	f.OK("run")
	s.Until("the news was posted", func() bool { return len(chat.received()) >= 3 })
	posts := chat.received()
	require.Len(t, posts, 3)
	require.Contains(t, posts[1], "FIRST")
	require.Contains(t, posts[2], "SECOND")
	require.NotContains(t, posts[2], "FIRST")
}
