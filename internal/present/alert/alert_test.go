package alert_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/present/alert"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/internal/worklist/worklisttest"
	"github.com/replenish/replenish/schemas"
)

const header = "sku,name,supplier,on hand,min,max"

// channel is a chat webhook, and an alerter that posts to it.
type channel struct {
	*worklisttest.Desk
	t       *testing.T
	alerter *alert.Alerter
	server  *httptest.Server
	status  atomic.Int32
	posts   chan string
}

func newChannel(t *testing.T) *channel {
	c := &channel{Desk: worklisttest.New(t), t: t, posts: make(chan string, 10)}
	c.status.Store(http.StatusOK)
	c.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var body struct{ Text string }
		assert.Equal(t, "application/json", r.Header.Get("Content-Type"))
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&body))
		c.posts <- body.Text
		w.Header().Set("Location", "/elsewhere")
		http.Error(w, r.URL.Path, int(c.status.Load()))
	}))
	t.Cleanup(c.server.Close)
	c.Config.Alerts = &config.Alerts{URLEnv: "ALERT_URL", HoldAge: schemas.Duration(4 * time.Hour), SilentAfter: schemas.Duration(30 * schemas.Day)}
	c.alerter = &alert.Alerter{Worklist: c.Worklist, Config: c.Config, URL: c.server.URL + "/hooks/SECRET"}
	return c
}

// digest sends, and returns what was posted, if anything. Nothing may be left to tell afterwards.
func (c *channel) digest() string {
	c.t.Helper()
	before, err := c.alerter.Pending(c.t.Context())
	require.NoError(c.t, err)
	sent, err := c.alerter.Send(c.t.Context())
	require.NoError(c.t, err)
	assert.Equal(c.t, sent != schemas.Sent{}, before)
	after, err := c.alerter.Pending(c.t.Context())
	require.NoError(c.t, err)
	assert.False(c.t, after)
	if !sent.Posted {
		assert.Empty(c.t, c.posts)
		return ""
	}
	return <-c.posts
}

func TestAnUrgentItemIsToldOnceForEachShortage(t *testing.T) {
	c := newChannel(t)
	c.Run(header, "A,Hex bolt,Acme,8,10,30")
	assert.Empty(t, c.digest(), "low, but not urgent")
	c.Run(header, "A,Hex bolt,Acme,2,10,30")
	assert.Contains(t, c.digest(), "Newly urgent: 1 item\n• A (Hex bolt): prepare 28; position 2, reorder point 10; from Acme")

	for _, stock := range []string{"1", "", "1", "40"} {
		c.Run(header, "A,Hex bolt,Acme,"+stock+",10,30")
		assert.Empty(t, c.digest(), stock)
	}
	c.Run(header, "A,Hex bolt,Acme,2,10,30")
	assert.Contains(t, c.digest(), "Newly urgent")
}

func TestTakesAndSnoozesAreHonoured(t *testing.T) {
	c := newChannel(t)
	c.Run(header, "TAKEN,,,2,10,30", "SNOOZED,,,2,10,30", "HELD,,,,10,30")
	c.MustTake("TAKEN", "")
	c.MustSnooze("SNOOZED", schemas.Day)
	c.MustSnooze("HELD", schemas.Day)
	c.Wait(23 * time.Hour)
	assert.Empty(t, c.digest())
	c.Wait(time.Hour)
	assert.Regexp(t, `(?s)Newly urgent: 1 item\n• SNOOZED.*Still held: 1 item.*HELD`, c.digest())
}

func TestAnOverdueTakeIsToldOnce(t *testing.T) {
	c := newChannel(t)
	c.Run(header, "A,,,8,10,30")
	c.MustTake("A", "")
	c.Wait(8 * schemas.Day)
	assert.Contains(t, c.digest(), "Overdue: 1 take\n• A: 22 taken by planner, due 2026-10-")
	for _, stock := range []string{"", "8"} {
		c.Run(header, "A,,,"+stock+",10,30")
		assert.Empty(t, c.digest())
	}

	_, err := c.Correct(t.Context(), c.Entry("A"), worklist.Pick{}, worklist.Terms{Due: c.Now().Add(time.Hour)}, worklisttest.Planner)
	require.NoError(t, err)
	assert.Empty(t, c.digest())
	c.Wait(time.Hour)
	assert.Contains(t, c.digest(), "Overdue: 1 take", "it is late again")
}

func TestAStockOutIsToldEvenWithEnoughOnOrder(t *testing.T) {
	c := newChannel(t)
	for _, want := range []string{"Newly urgent: 1 item\n• A: none left and 15 owed; chase what is on order$", "^$"} {
		c.Run("sku,on hand,on order,committed,min", "A,0,90,15,10")
		assert.Regexp(t, want, c.digest())
	}
}

func catalogue(count int, row string) []string {
	lines := []string{header}
	for i := range count {
		lines = append(lines, fmt.Sprintf("S%04d,%s", i, row))
	}
	return lines
}

func TestAMassHoldIsOneLine(t *testing.T) {
	c := newChannel(t)
	for _, count := range []int{1500, 2500} { // The holds begin a few minutes apart, as a long run's do.
		c.Export(time.Hour, catalogue(count, ",,2,10,30")...)
		c.Sweep()
		c.Wait(5 * time.Minute)
	}
	c.Wait(4*time.Hour - 10*time.Minute - time.Second)
	assert.Empty(t, c.digest())
	c.Wait(time.Second)
	text := c.digest()
	assert.Contains(t, text, "The stock is too old: 2,500 items (S0000, S0001, S0002, …), the oldest for 4 hours. Released by: A fresher export")
	assert.Equal(t, 1, strings.Count(text, "•"))

	c.Wait(time.Hour)
	c.Run(catalogue(2501, ",,,10,30")...)
	assert.Empty(t, c.digest(), "a hold with a new cause is the same hold")
	c.Wait(4 * time.Hour)
	assert.Contains(t, c.digest(), "The quantity is blank: 1 item (S2500)", "an old hold does not hide a new one")
}

func TestASilentSourceIsToldOnceForEachSilence(t *testing.T) {
	c := newChannel(t)
	for range 2 {
		c.Run(header, "A,,,20,10,30")
		assert.Empty(t, c.digest())
		c.Wait(31 * schemas.Day)
		assert.Contains(t, c.digest(), "Silent: 1 source\n• default: No run has read it whole for 31 days.")
	}
}

func TestAFailedPostIsStillToTellAndKeepsTheURLSecret(t *testing.T) {
	c := newChannel(t)
	c.Run(header, "A,,,2,10,30")
	fails := func(want string) {
		_, err := c.alerter.Send(t.Context())
		require.ErrorContains(t, err, want)
		assert.NotRegexp(t, `SECRET|127\.0`, err.Error())
	}
	for status, want := range map[int32]string{500: "ALERT_URL answered 500", 307: "redirect"} {
		c.status.Store(status)
		fails(want)
		require.Len(t, c.posts, 1)
		<-c.posts
	}
	c.status.Store(http.StatusAccepted)
	assert.Contains(t, c.digest(), "Newly urgent")

	c.Run(header, "A,,,2,10,30", "B,,,2,10,30")
	for url, want := range map[string]string{"hooks/SECRET": "not an http", "http://%SECRET": "not an http", "https" + c.alerter.URL[4:]: "gave no HTTP answer"} {
		c.alerter.URL = url
		fails(want)
	}
}

func TestOutsideTextMentionsNobodyAndLinksNowhere(t *testing.T) {
	c := newChannel(t)
	c.Run(header, `<!channel>,"@everyone [x](https://a.example)",www.a.example,2,10,30`, `<@U1>,"mailto:x`+"\n"+`• B",#general,2,10,30`)
	text := c.digest()
	assert.NotRegexp(t, `[<>@#\[\]]|://|\.example|mailto:`, text)
	assert.Equal(t, 2, strings.Count(text, "\n•"))
}

func TestADigestIsBounded(t *testing.T) {
	c := newChannel(t)
	long := strings.Repeat("x", 190)
	c.Run(catalogue(300, long+","+long+",2,10,30")...)
	for i := range 20 {
		c.MustTake(schemas.SKU(fmt.Sprintf("S%04d", i)), "")
	}
	c.Wait(31 * schemas.Day)
	text := c.digest()
	assert.Less(t, utf8.RuneCountInString(text), 4000)
	assert.Regexp(t, `(?s)Newly urgent: 280 items.*and 27\d more: replenish list --open.*Overdue: 20 takes`, text)
}
