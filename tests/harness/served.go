package harness

import (
	"encoding/json"
	"net/http"

	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/schemas"
)

// Served is a running replenish serve.
type Served struct {
	*Process
	// URL and UI are the page and Temporal UI. Temporal is the embedded server's address.
	URL, UI, Temporal string
}

// StartServing starts replenish serve on free ports.
func (f *Folder) StartServing(args ...string) Served {
	f.t.Helper()
	page, ui, temporal := FreeAddress(f.t), FreeAddress(f.t), FreeAddress(f.t)
	process := f.Start(append([]string{"serve", "--listen", page, "--ui-listen", ui, "--temporal-listen", temporal}, args...)...)
	return Served{Process: process, URL: "http://" + page, UI: "http://" + ui, Temporal: temporal}
}

// Serve starts replenish serve on free ports, and waits until it is ready.
func (f *Folder) Serve(args ...string) Served {
	f.t.Helper()
	s := f.StartServing(args...)
	s.AwaitHealth(s.URL, http.StatusOK)
	return s
}

// Listening starts a command that takes --listen, waits until it is ready, and returns its URL.
func (f *Folder) Listening(args ...string) (*Process, string) {
	f.t.Helper()
	address := FreeAddress(f.t)
	p := f.Start(append(args, "--listen", address)...)
	p.AwaitHealth("http://"+address, http.StatusOK)
	return p, "http://" + address
}

// AwaitHealth waits until /healthz under a URL answers with a status.
func (p *Process) AwaitHealth(url string, want int) {
	p.t.Helper()
	p.Until("its health was "+http.StatusText(want), func() bool {
		status, _ := HTTP(p.t, http.MethodGet, url+"/healthz", "")
		return status == want
	})
}

// Get requires a path to answer 200, and returns the body.
func (s Served) Get(path string) string {
	s.t.Helper()
	status, body := HTTP(s.t, http.MethodGet, s.URL+path, "")
	require.Equal(s.t, http.StatusOK, status, body)
	return body
}

// Decisions follows the pages of /v1/decisions for a query.
func (s Served) Decisions(query string) (all []schemas.Decision) {
	s.t.Helper()
	for path := "/v1/decisions?" + query; path != ""; {
		var page struct {
			Decisions []schemas.Decision
			Next      string
		}
		require.NoError(s.t, json.Unmarshal([]byte(s.Get(path)), &page))
		all, path = append(all, page.Decisions...), page.Next
	}
	return all
}

// Await waits until an item's current decision has a reason, and returns that decision.
func (s Served) Await(sku string, reason schemas.Reason) schemas.Decision {
	s.t.Helper()
	var found []schemas.Decision
	s.Until(sku+" was "+string(reason), func() bool {
		found = s.Decisions("sku=" + sku + "&reason=" + string(reason))
		return len(found) > 0
	})
	return found[0]
}

// Webhook reports new stock, and requires that to be accepted.
func (s Served) Webhook(source, body string) {
	s.t.Helper()
	status, reply := HTTP(s.t, http.MethodPost, s.URL+"/v1/sources/"+source+"/stock-changed", body)
	require.Equal(s.t, http.StatusAccepted, status, reply)
}
