package web_test

import (
	"context"
	"html"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/server/web"
	"github.com/replenish/replenish/internal/worklist/worklisttest"
	"github.com/replenish/replenish/schemas"
)

// site is the page over a real ledger.
type site struct {
	*worklisttest.Desk
	t       testing.TB
	handler http.Handler
	// notify stands where Temporal would, and signals records what it was given.
	notify  func(context.Context, schemas.SourceName, []schemas.Item) error
	signals [][]schemas.Item
}

func newSite(t testing.TB) *site {
	s := &site{Desk: worklisttest.New(t), t: t}
	s.notify = s.Notify
	s.handler = web.New(web.Options{
		Worklist: s.Worklist, Config: s.Config, Who: "planner", Zone: time.FixedZone("EDT", -4*3600), Log: slog.New(slog.NewTextHandler(t.Output(), nil)),
		Links:   present.Links{UI: "http://127.0.0.1:8233", Namespace: "default", Running: true},
		Confirm: func(context.Context, schemas.SourceName) error { s.Sweep(); return nil },
		Notify: func(ctx context.Context, source schemas.SourceName, items []schemas.Item) error {
			s.signals = append(s.signals, items)
			return s.notify(ctx, source, items)
		},
	})
	return s
}

const header = "sku,name,supplier,on hand,min,max"

// stocked has two items to order, the first urgent, one with enough stock and one held.
func stocked(t testing.TB) *site {
	s := newSite(t)
	s.Run(header, "BOLT,Hex bolt,Acme,2,10,30", "NUT,Wing nut,Brass,8,10,30", "PIN,Split pin,Acme,50,10,30", "GAP,Shim,Acme,,10,30")
	return s
}

func (s *site) do(r *http.Request) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	s.handler.ServeHTTP(w, r)
	return w
}

func (s *site) get(path string) *httptest.ResponseRecorder {
	return s.do(httptest.NewRequest(http.MethodGet, path, nil))
}

func (s *site) html(path string) string {
	s.t.Helper()
	w := s.get(path)
	require.Equal(s.t, http.StatusOK, w.Code, w.Body.String())
	return w.Body.String()
}

var (
	inlineTags = regexp.MustCompile(`</?(?:bdi|a|b|code)\b[^>]*>`)
	otherTags  = regexp.MustCompile(`<[^>]*>`)
)

// read returns a page's words.
func (s *site) read(path string) string {
	s.t.Helper()
	return words(s.html(path))
}

func words(page string) string {
	text := otherTags.ReplaceAllString(inlineTags.ReplaceAllString(page, ""), " ")
	return strings.Join(strings.Fields(html.UnescapeString(text)), " ")
}

// link returns the first address on a page that matches a pattern.
func (s *site) link(path, pattern string) string {
	s.t.Helper()
	found := regexp.MustCompile(`href="(` + pattern + `[^"]*)"`).FindStringSubmatch(s.html(path))
	require.NotNil(s.t, found, pattern)
	return html.UnescapeString(found[1])
}

var filledInput = regexp.MustCompile(`<input (?:type="hidden"|class="quantity"[^>]*) name="([^"]+)" value="([^"]*)"`)

// form returns a page's fields as a browser would send them, with pairs of names and values set.
func (s *site) form(path string, pairs ...string) url.Values {
	form := url.Values{}
	for _, input := range filledInput.FindAllStringSubmatch(s.html(path), -1) {
		form.Set(input[1], html.UnescapeString(input[2]))
	}
	for i := 0; i < len(pairs); i += 2 {
		form.Set(pairs[i], pairs[i+1])
	}
	return form
}

func post(path string, form url.Values) *http.Request {
	r := httptest.NewRequest(http.MethodPost, path, strings.NewReader(form.Encode()))
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	return r
}

// submit posts a form and reads the page that follows.
func (s *site) submit(path string, form url.Values) string {
	s.t.Helper()
	w := s.do(post(path, form))
	require.Equal(s.t, http.StatusSeeOther, w.Code, w.Body.String())
	return s.read(w.Header().Get("Location"))
}

func (s *site) id(sku schemas.SKU) string { return s.Entry(sku).Decision.String() }

// rel returns the address of a list's next or previous page.
func (s *site) rel(path, rel string) string {
	s.t.Helper()
	found := regexp.MustCompile(`rel="` + rel + `" href="([^"]*)"`).FindStringSubmatch(s.html(path))
	require.NotNil(s.t, found, rel)
	return html.UnescapeString(found[1])
}
