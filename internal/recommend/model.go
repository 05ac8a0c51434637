package recommend

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"github.com/openai/openai-go/v3/option"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/schemas"
)

// Limits on what a server sends. The longest reply that fits the contract is under maxReplyBytes;
// the body around it may also hold reasoning.
const (
	maxBodyBytes  = 4 << 20
	maxReplyBytes = 32 << 10
)

// Model asks an OpenAI or OpenAI-compatible model. It is safe for concurrent use, and its limits
// hold among the callers that share it.
type Model struct {
	cfg     config.Model
	atHome  bool // the server is OpenAI's own
	azure   bool
	key     secret
	options []option.RequestOption
	pace    *pace
	// host, if set, is asked in place of a server.
	host Host
}

// Result is an answer, and what to do if it is a failure.
type Result struct {
	schemas.Answer
	// Transient means that the same request may succeed later.
	Transient bool
	// RetryAfter is how long the server asked to be left alone, or zero.
	RetryAfter time.Duration
}

// NewModel checks the settings and does no I/O. An empty apiKey sends none.
func NewModel(cfg config.Model, apiKey string) (*Model, error) {
	cfg, apiKey = cfg.WithDefaults(), strings.TrimSpace(apiKey)
	address, err := url.Parse(cfg.BaseURL)
	if err != nil || address.Hostname() == "" || (address.Scheme != "http" && address.Scheme != "https") {
		return nil, errors.New("model.base_url is not an address such as http://127.0.0.1:8081/v1")
	}
	host := strings.ToLower(address.Hostname())
	atHome := strings.HasSuffix("."+host, ".api.openai.com")
	switch {
	case cfg.Name == "":
		return nil, errors.New("model.name is required: give the name that the server knows the model by")
	case cfg.API != config.Chat && cfg.API != config.Responses:
		return nil, fmt.Errorf("model.api is %q, not chat or responses", cfg.API)
	case cfg.Concurrency < 0 || cfg.CallsPerMinute < 0 || cfg.MaxOutputTokens < 0:
		return nil, errors.New("model.concurrency, calls_per_minute and max_output_tokens cannot be negative")
	case address.User != nil:
		return nil, errors.New("model.base_url holds a user or password: remove it, and put the key in OPENAI_API_KEY")
	case atHome && apiKey == "":
		return nil, errors.New("OPENAI_API_KEY is not set: set it, or name another server in model.base_url")
	case apiKey != "" && address.Scheme == "http" && !loopback(host):
		return nil, fmt.Errorf("OPENAI_API_KEY would go to %s unencrypted: use https in model.base_url, or unset the key", host)
	}

	options, err := reaching(*address, apiKey)
	if err != nil {
		return nil, err
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = cfg.Concurrency
	// These options go to each service directly: openai.NewClient would add OPENAI_* variables.
	options = append(options,
		option.WithMaxRetries(0), // Temporal retries.
		option.WithMiddleware(capBody),
		option.WithHTTPClient(&http.Client{
			Transport:     transport,
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		}),
	)
	return &Model{cfg: cfg, atHome: atHome, azure: isAzure(address), key: newSecret(apiKey), options: options, pace: newPace(cfg)}, nil
}

func loopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return host == "localhost" || (err == nil && ip.IsLoopback())
}

func capBody(request *http.Request, next option.MiddlewareNext) (*http.Response, error) {
	response, err := next(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, maxBodyBytes)
	}
	return response, err
}

// Wait blocks until a call may start: a slot is free, the rate limit allows it and no Retry-After
// is running. Call release after Ask. The error is only ever the context's.
func (m *Model) Wait(ctx context.Context) (release func(), err error) { return m.pace.wait(ctx) }

// Ask puts one item, which must be gate.Plannable, to the model in one request, without waiting
// its turn. A failure is an answer with a Fault; the error is only ever the context's.
func (m *Model) Ask(ctx context.Context, f *schemas.Facts) (Result, error) {
	call, cancel := context.WithTimeout(ctx, m.cfg.Timeout.Std())
	defer cancel()
	if m.host != nil {
		return m.askHost(call, f), ctx.Err()
	}
	ask := m.askChat
	if m.cfg.API == config.Responses {
		ask = m.askResponses
	}
	question := briefOf(f).text()
	var response *http.Response
	result, err := ask(call, question, option.WithResponseInto(&response))
	if err != nil || response.StatusCode >= http.StatusMultipleChoices { // The library reads a redirect's body as a reply.
		if ctx.Err() != nil {
			return Result{}, ctx.Err()
		}
		result = m.failure(err, response)
		m.pace.pause(result.RetryAfter)
	}

	result.Author, result.Prompt, result.Shown = schemas.ByModel, promptDigest, f.Snapshot.EvidenceID
	result.Model = m.quote(result.Model)
	// A key that is part of the prompt is a placeholder such as "x", and hiding it would spoil good replies.
	if !m.key.in(instructions + question) {
		result.Reply = m.key.hide(result.Reply)
	}
	if kept := strings.ToValidUTF8(result.Reply[:min(len(result.Reply), maxReplyBytes)], ""); kept != result.Reply {
		result.Reply = strings.Clone(kept)
		if !result.Fault.Found() {
			result.Fault = incomplete("it is not UTF-8 text of at most %d KiB", maxReplyBytes>>10)
		}
	}
	return result, nil
}

// quote makes a server's words fit to retain.
func (m *Model) quote(text string) string {
	return schemas.Printable(schemas.Clip(m.key.hide(text), 300))
}
