package link

import (
	"bytes"
	"crypto/tls"
	"errors"
	"io"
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
	ip, _ := netip.ParseAddr(address.Hostname())
	loopback := ip.IsLoopback() || strings.EqualFold(address.Hostname(), "localhost")
	switch {
	case address.User != nil:
		return errors.New("url holds a user or password; put a token in a variable and name it in token_env")
	case cfg.TokenEnv != "" && address.Scheme == "http" && !loopback:
		return errors.New("the token would cross the network unencrypted; use an https url")
	}
	return nil
}

// exchanger sees each HTTP exchange before the SDK does. The SDK reports every status alike, reads
// bodies of any size, and ends the session for all calls when one answer is bad.
type exchanger struct {
	session       *session
	authorization string
	next          http.RoundTripper
}

func (s *session) overHTTP() (mcp.Transport, error) {
	cfg := s.link.cfg
	next := http.DefaultTransport.(*http.Transport).Clone()
	next.MaxIdleConnsPerHost = cfg.Concurrency
	s.hangUp = next.CloseIdleConnections
	e := &exchanger{session: s, next: next}
	if cfg.TokenEnv != "" {
		if e.authorization = strings.TrimSpace(s.link.options.Getenv(cfg.TokenEnv)); e.authorization == "" {
			return nil, shutOut("The variable %s, which token_env names, is not set.", cfg.TokenEnv)
		}
		if !strings.Contains(e.authorization, " ") { // Otherwise it names its own scheme, as in "Token abc".
			e.authorization = "Bearer " + e.authorization
		}
	}
	return &mcp.StreamableClientTransport{
		Endpoint:     cfg.URL,
		HTTPClient:   &http.Client{Transport: e, CheckRedirect: sameServer},
		MaxEventSize: schemas.MaxJSONBytes,
		MaxRetries:   2,
	}, nil
}

func sameServer(request *http.Request, earlier []*http.Request) error {
	first := earlier[0]
	if request.URL.Scheme != first.URL.Scheme || request.URL.Host != first.URL.Host || request.Method != first.Method || len(earlier) > maxRedirects {
		return broken("The server redirects elsewhere, which is not followed. Put its final address in url.")
	}
	return nil
}

func (e *exchanger) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	if e.authorization != "" {
		request.Header.Set("Authorization", e.authorization)
	}
	if edition := e.session.tap.agreedEdition(); edition != "" {
		request.Header.Set(editionHeader, edition)
	}
	response, err := e.next.RoundTrip(request)
	if err != nil {
		return nil, e.unreachable(err)
	}
	media, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	if response.StatusCode == http.StatusOK && media == "text/event-stream" {
		if e.session.purpose == forNotifications && (request.Method == http.MethodGet || request.Header.Get("Mcp-Method") == "subscriptions/listen") {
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
		return nil, e.unreachable(err)
	case len(body) > schemas.MaxJSONBytes:
		return nil, tooLarge()
	case request.Method != http.MethodPost, response.StatusCode/100 == 3 && response.Header.Get("Location") != "":
		return response, nil
	case response.StatusCode/100 != 2:
		return nil, e.refused(request, response, body)
	case isCall && (media != "application/json" || !answers(body, id)):
		return nil, broken("The server's answer is not a JSON-RPC response to the request. Check that url is its MCP endpoint.")
	}
	return response, nil
}

func answers(body []byte, id jsonrpc.ID) bool {
	message, _ := jsonrpc.DecodeMessage(body)
	response, ok := message.(*jsonrpc.Response)
	return ok && response.ID == id
}

func (e *exchanger) unreachable(err error) *Failure {
	cause := e.session.link.Secrets.quote(err.Error(), 250)
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return shutOut("The server's certificate is not trusted: %s.", cause)
	}
	return unavailable("The server could not be reached: %s. Check url, and that it is running.", cause)
}

func (e *exchanger) refused(request *http.Request, response *http.Response, body []byte) (failure *Failure) {
	code := response.StatusCode
	status := strings.TrimSpace("HTTP " + strconv.Itoa(code) + " " + http.StatusText(code))
	message, _ := jsonrpc.DecodeMessage(body)
	if answer, ok := message.(*jsonrpc.Response); ok && answer.Error != nil {
		status += " (" + e.session.link.Secrets.quote(answer.Error.Error(), 250) + ")"
	}
	inSession := request.Header.Get("Mcp-Session-Id") != ""
	switch {
	case code == http.StatusUnauthorized, code == http.StatusForbidden:
		failure = shutOut("The server answered %s. Check the token that token_env names, and what it may read.", status)
	case code == http.StatusTooManyRequests, code == http.StatusRequestTimeout, code >= 500:
		failure = unavailable("The server answered %s.", status)
		failure.RetryAfter = retryAfter(response.Header.Get("Retry-After"), e.session.link.options.Now())
	case code == http.StatusNotFound && inSession:
		failure = unavailable("The server has forgotten the session (%s).", status)
	default:
		failure = broken("The server answered %s. Check url, and the tool's args.", status)
	}
	// Servers tell of an expired session with 404, as they should, or with 400.
	failure.lost = inSession && (code == http.StatusNotFound || code == http.StatusBadRequest)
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
