// Package client reads replenish's decisions and changes, and records takes, through the HTTP API of
// replenish serve. There is a whole program in examples/go/purchaser.
package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/replenish/replenish/schemas"
)

// Client is safe for concurrent use. It repeats no request by itself: see Temporary.
type Client struct {
	// URL is where replenish serve listens, such as http://127.0.0.1:8080.
	URL string
	// Token is the value of REPLENISH_TOKEN, if serve has one.
	Token string
	// HTTP defaults to a client with a timeout of two minutes.
	HTTP *http.Client
}

var defaultHTTP = &http.Client{Timeout: 2 * time.Minute}

// Error is an answer other than success. Its Code is empty if it did not come from the API itself,
// as for a wrong token or from a proxy.
type Error struct {
	Status int
	schemas.Refusal
}

func (e *Error) Error() string { return fmt.Sprintf("replenish answered %d: %s", e.Status, e.Message) }

// Code returns the code of a refusal, or nothing for any other error.
func Code(err error) schemas.RefusalCode {
	if refused, ok := errors.AsType[*Error](err); ok {
		return refused.Code
	}
	return ""
}

// unanswered is a request that may or may not have been carried out.
type unanswered struct{ error }

func (u unanswered) Unwrap() error { return u.error }

// Temporary reports whether the same request is worth sending again. A take that failed so may have
// been made: its key finds out.
func Temporary(err error) bool {
	if refused, ok := errors.AsType[*Error](err); ok {
		return refused.Status >= http.StatusInternalServerError || refused.Status == http.StatusTooManyRequests
	}
	_, ok := errors.AsType[unanswered](err)
	return ok && !errors.Is(err, context.Canceled)
}

// call sends a request, with a body unless that is nil, and reads its answer.
func call[Answer any](ctx context.Context, c *Client, method, path, key string, body any) (answer Answer, err error) {
	base, err := url.Parse(c.URL)
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return answer, errors.New("the client's URL must be an address such as http://127.0.0.1:8080")
	}
	var sent []byte
	if body != nil {
		if sent, err = json.Marshal(body); err != nil {
			return answer, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, strings.TrimSuffix(c.URL, "/")+path, bytes.NewReader(sent))
	if err != nil {
		return answer, err
	}
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	if key != "" {
		request.Header.Set("Idempotency-Key", key)
	}
	response, err := cmp.Or(c.HTTP, defaultHTTP).Do(request)
	if err != nil {
		return answer, unanswered{err}
	}
	defer func() { _ = response.Body.Close() }()
	received, err := io.ReadAll(response.Body)
	switch {
	case err != nil:
		return answer, unanswered{err}
	case response.StatusCode/100 != 2:
		refused := &Error{Status: response.StatusCode}
		if json.Unmarshal(received, &refused.Refusal) != nil || refused.Message == "" {
			refused.Message = schemas.Printable(schemas.Clip(strings.TrimSpace(string(received)), 200))
		}
		return answer, refused
	}
	if err := json.Unmarshal(received, &answer); err != nil {
		return answer, fmt.Errorf("the answer to %s %s is not replenish's: %w", method, request.URL.Path, err)
	}
	return answer, nil
}
