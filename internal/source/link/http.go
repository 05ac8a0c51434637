package link

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"maps"
	"mime"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/schemas"
)

const (
	editionHeader = "Mcp-Protocol-Version"
	maxRedirects  = 3
	maxRetryAfter = time.Hour
)

// CheckURL reports what is wrong with a source's address. It never quotes the address, whose query
// may hold a key.
func CheckURL(cfg config.Source) error {
	address, err := url.Parse(cfg.URL)
	if err != nil || address.Hostname() == "" || (address.Scheme != "http" && address.Scheme != "https") {
		return errors.New("url must be an address such as https://erp.example/mcp")
	}
	switch {
	case address.User != nil:
		return errors.New("url holds a user or password; put a token in a variable and name it in token_env")
	case cfg.SendsSecrets() && exposed(cfg.URL):
		return errors.New("the token would cross the network unencrypted; use an https url")
	case cfg.OAuth != nil && exposed(cfg.OAuth.TokenURL):
		return errors.New("the client's secret would cross the network unencrypted; use an https token_url")
	}
	return nil
}

// exposed reports whether others could read what is sent to an address.
func exposed(text string) bool {
	address, err := url.Parse(text)
	if err != nil {
		return true
	}
	ip, _ := netip.ParseAddr(address.Hostname())
	return address.Scheme != "https" && !ip.IsLoopback() && !strings.EqualFold(address.Hostname(), "localhost")
}

// exchanger sees each HTTP exchange before the SDK does. The SDK reports every status alike, reads
// bodies of any size, and ends the session for all calls when one answer is bad.
type exchanger struct {
	session *session
	address *url.URL
	headers http.Header
	next    http.RoundTripper
}

func (s *session) overHTTP() (mcp.Transport, error) {
	cfg := s.link.cfg
	next := http.DefaultTransport.(*http.Transport).Clone()
	next.MaxIdleConnsPerHost = cfg.Concurrency
	s.hangUp = next.CloseIdleConnections
	address, err := url.Parse(cfg.URL)
	if err != nil {
		return nil, broken("The url is not an address.")
	}
	headers, err := s.link.headers()
	if err != nil {
		return nil, err
	}
	client := &http.Client{Transport: &exchanger{s, address, headers, next}, CheckRedirect: sameServer}
	if s.older {
		life, end := context.WithCancel(s.link.life)
		s.hangUp = func() { end(); next.CloseIdleConnections() }
		return &eventStream{mcp.SSEClientTransport{Endpoint: cfg.URL, HTTPClient: client, MaxEventSize: schemas.MaxJSONBytes}, life}, nil
	}
	return &mcp.StreamableClientTransport{Endpoint: cfg.URL, HTTPClient: client, MaxEventSize: schemas.MaxJSONBytes, MaxRetries: 2}, nil
}

func sameServer(request *http.Request, earlier []*http.Request) error {
	first := earlier[0]
	if request.URL.Scheme != first.URL.Scheme || request.URL.Host != first.URL.Host || request.Method != first.Method || len(earlier) > maxRedirects {
		return broken("The server redirects elsewhere, which is not followed. Put its final address in url.")
	}
	return nil
}

// send adds the source's credentials. An OAuth token that is refused is replaced, once.
func (e *exchanger) send(original *http.Request) (response *http.Response, err error) {
	l, token := e.session.link, ""
	for again := false; ; again = true {
		request := original.Clone(original.Context())
		maps.Copy(request.Header, e.headers)
		if edition := e.session.tap.agreedEdition(); edition != "" {
			request.Header.Set(editionHeader, edition)
		}
		if l.cfg.OAuth != nil {
			if token, err = l.accessToken(request.Context(), e.next, token); err != nil {
				return nil, err
			}
			request.Header.Set("Authorization", "Bearer "+token)
		}
		if again && request.GetBody != nil {
			request.Body, _ = request.GetBody() // It is in memory.
		}
		if response, err = e.next.RoundTrip(request); err != nil {
			return nil, l.unreachable("url", err)
		}
		if again || token == "" || response.StatusCode != http.StatusUnauthorized {
			return response, nil
		}
		_ = response.Body.Close() // Its status is all that it has to say.
	}
}

func (e *exchanger) RoundTrip(request *http.Request) (*http.Response, error) {
	// On the older transport, the server says where messages go.
	if request.URL.Scheme != e.address.Scheme || request.URL.Host != e.address.Host {
		return nil, broken("The server asks for messages at another address, where none is sent. Put its own address in url.")
	}
	response, err := e.send(request)
	if err != nil {
		return nil, err
	}
	media, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	if response.StatusCode == http.StatusOK && media == "text/event-stream" {
		if e.session.purpose == forNotifications && !e.session.older && (request.Method == http.MethodGet || request.Header.Get("Mcp-Method") == "subscriptions/listen") {
			response.Body = watchedBody{response.Body, e.session.retire}
		}
		return response, nil
	}

	body, err := io.ReadAll(io.LimitReader(response.Body, schemas.MaxJSONBytes+1))
	_ = response.Body.Close() // It has been read.
	response.Body = io.NopCloser(bytes.NewReader(body))
	id, isCall := request.Context().Value(callKey{}).(jsonrpc.ID)
	switch {
	case err != nil:
		return nil, e.session.link.unreachable("url", err)
	case len(body) > schemas.MaxJSONBytes:
		return nil, tooLarge()
	case request.Method != http.MethodPost, response.StatusCode/100 == 3 && response.Header.Get("Location") != "":
		return response, nil
	case response.StatusCode/100 != 2:
		return nil, e.refused(request, response, body)
	case isCall && !e.session.older && (media != "application/json" || !answers(body, id)):
		return nil, broken("The server's answer is not a JSON-RPC response to the request. Check that url is its MCP endpoint.")
	}
	return response, nil
}

func answers(body []byte, id jsonrpc.ID) bool {
	message, _ := jsonrpc.DecodeMessage(body)
	response, ok := message.(*jsonrpc.Response)
	return ok && response.ID == id
}

// unreachable explains a failure to reach the address that a key gives.
func (l *Link) unreachable(key string, err error) *Failure {
	cause := l.Secrets.quote(err.Error(), 250)
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return shutOut("The server's certificate is not trusted: %s.", cause)
	}
	return unavailable("The server could not be reached: %s. Check %s, and that it is running.", cause, key)
}

func statusOf(code int) string {
	return strings.TrimSpace("HTTP " + strconv.Itoa(code) + " " + http.StatusText(code))
}

// passing reports whether a status may well be another next time.
func passing(code int) bool {
	return code == http.StatusTooManyRequests || code == http.StatusRequestTimeout || code >= 500
}

func (e *exchanger) refused(request *http.Request, response *http.Response, body []byte) (failure *Failure) {
	code := response.StatusCode
	status := statusOf(code)
	message, _ := jsonrpc.DecodeMessage(body)
	if answer, ok := message.(*jsonrpc.Response); ok && answer.Error != nil {
		status += " (" + e.session.link.Secrets.quote(answer.Error.Error(), 250) + ")"
	}
	inSession := e.session.older || request.Header.Get("Mcp-Session-Id") != ""
	switch {
	case code == http.StatusUnauthorized, code == http.StatusForbidden:
		failure = shutOut("The server answered %s. Check %s, and what it may read.", status, e.session.link.credentials())
	case passing(code):
		failure = unavailable("The server answered %s.", status)
		failure.RetryAfter = retryAfter(response.Header.Get("Retry-After"), e.session.link.options.Now())
	case code == http.StatusNotFound && inSession:
		failure = unavailable("The server has forgotten the session (%s).", status)
	default:
		failure = broken("The server answered %s. Check url, and the tool's args.", status)
	}
	// Servers tell of an expired session with 404, as they should, or with 400 or 401.
	failure.lost = inSession && (code == http.StatusNotFound || code == http.StatusBadRequest || code == http.StatusUnauthorized)
	failure.notStreamable = !inSession && (code == http.StatusNotFound || code == http.StatusBadRequest || code == http.StatusMethodNotAllowed)
	failure.Down = code == http.StatusUnauthorized || code == http.StatusTooManyRequests
	return failure
}

func retryAfter(header string, now time.Time) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		return min(time.Duration(seconds)*time.Second, maxRetryAfter)
	}
	if moment, err := http.ParseTime(header); err == nil {
		return min(max(moment.Sub(now), 0), maxRetryAfter)
	}
	return 0
}

// watchedBody tells when a stream of notifications ends, which the SDK keeps to itself.
type watchedBody struct {
	io.ReadCloser
	ended func()
}

func (b watchedBody) Close() error {
	b.ended()
	return b.ReadCloser.Close()
}
