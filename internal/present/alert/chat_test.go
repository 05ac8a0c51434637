package alert_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/present/terminal"
	"github.com/replenish/replenish/schemas"
)

// postedTo sends a long digest to a webhook with this path, and returns what arrived.
func postedTo(t *testing.T, path string, into any) *http.Request {
	c, lines := newChannel(t), []string{header}
	for i := range 40 {
		lines = append(lines, fmt.Sprintf("__%d__,```%s,,%s,10,30", i, strings.Repeat("茶", 40), []string{"2", "2", "", "-1"}[i%4]))
	}
	c.Run(lines...)
	for i := 0; i < 40; i += 4 {
		c.MustTake(schemas.SKU(fmt.Sprintf("__%d__", i)), "")
	}
	c.Wait(40 * schemas.Day)
	var request *http.Request
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request = r
		assert.NoError(t, json.NewDecoder(r.Body).Decode(into))
		w.WriteHeader(http.StatusAccepted)
	}))
	c.alerter.URL = service.URL + path
	_, err := c.alerter.Send(t.Context())
	service.Close()
	require.NoError(t, err)
	return request
}

func TestDiscordGetsAMessageWithinItsLimits(t *testing.T) {
	var message struct {
		Text, Content string
		Embeds        []struct{ Description string }
		Mentions      struct{ Parse []string } `json:"allowed_mentions"`
	}
	request := postedTo(t, "/api/webhooks/123456789012345678/SECRET?thread_id=7", &message)
	assert.Equal(t, "thread_id=7&wait=true", request.URL.RawQuery)
	assert.Regexp(t, `^replenish, [^\n]+$`, message.Content)
	assert.Equal(t, []string{}, message.Mentions.Parse)
	require.Len(t, message.Embeds, 1)
	news := message.Embeds[0].Description
	assert.Regexp(t, "^```\nSilent[^`]+Newly urgent[^`]+Overdue[^`]+Still held[^`]+```$", news)
	assert.Greater(t, utf8.RuneCountInString(news), 2000)
	assert.LessOrEqual(t, utf8.RuneCountInString(news), 4096)

	postedTo(t, "/api/webhooks/123456789012345678/SECRET/slack", &message)
	assert.Contains(t, message.Text, "Newly urgent")
}

func TestTeamsGetsAnAdaptiveCard(t *testing.T) {
	const query = "api-version=1&sp=%2Ftriggers%2Fmanual%2Frun&sv=1.0&sig=SECRET"
	for _, path := range []string{"/workflows/ab12/triggers/manual/paths/invoke", "/powerautomate/automations/direct/workflows/ab12/triggers/manual/paths/invoke"} {
		var message struct {
			Type, Text  string
			Attachments []struct {
				ContentType string
				Content     struct {
					Type string
					Body []struct{ Inlines []struct{ Type, Text string } }
				}
			}
		}
		assert.Equal(t, query, postedTo(t, path+"?"+query, &message).URL.RawQuery)
		require.Len(t, message.Attachments, 1)
		card := message.Attachments[0]
		assert.Equal(t, "message application/vnd.microsoft.card.adaptive AdaptiveCard", message.Type+" "+card.ContentType+" "+card.Content.Type)
		var lines []string
		for _, block := range card.Content.Body {
			assert.Equal(t, "TextRun", block.Inlines[0].Type)
			lines = append(lines, block.Inlines[0].Text)
		}
		assert.Equal(t, strings.ReplaceAll(message.Text, "\n\n", "\n"), strings.Join(lines, "\n"))
		assert.Contains(t, message.Text, "__1__")
	}
}

func TestAnUndeliveredAlertShowsUntilItIsDeliveredOrOver(t *testing.T) {
	c := newChannel(t)
	shown := func() string {
		statuses, err := present.Statuses(t.Context(), c.Worklist, c.Config)
		require.NoError(t, err)
		var out strings.Builder
		require.NoError(t, terminal.Printer{Out: &out}.Status(statuses))
		_, after, _ := strings.Cut(out.String(), "Alerts")
		return after
	}
	connector := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "Webhook message delivery failed with error: SECRET")
	}))
	defer connector.Close()
	working := c.alerter.URL
	fail := func() {
		c.alerter.URL = connector.URL
		_, err := c.alerter.Send(t.Context())
		require.Error(t, err)
		c.alerter.URL = working
	}
	c.Run(header, "A,,,2,10,30")
	assert.Empty(t, shown())
	fail()
	c.Wait(10 * time.Minute)
	fail()
	assert.Contains(t, shown(), "undelivered for 10 minutes: the webhook in ALERT_URL answered that it did not deliver the message.")
	assert.NotEmpty(t, c.digest())
	assert.Empty(t, shown())

	c.Run(header, "A,,,2,10,30", "B,,,2,10,30")
	fail()
	c.Run(header, "A,,,2,10,30", "B,,,20,10,30")
	pending, err := c.alerter.Pending(t.Context())
	require.NoError(t, err)
	assert.True(t, pending)
	_, err = c.alerter.Send(t.Context())
	require.NoError(t, err)
	assert.Empty(t, shown())
}
