package recommend

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/openai/openai-go/v3"

	"github.com/replenish/replenish/schemas"
)

// maxRetryAfter keeps one mistaken header from silencing a worker for good.
const maxRetryAfter = time.Hour

var errNotAReply = errors.New("not a model's reply")

func unavailable(format string, args ...any) schemas.Fault {
	return schemas.Faultf(schemas.ModelUnavailable, format, args...)
}

func incomplete(format string, args ...any) schemas.Fault {
	return schemas.Faultf(schemas.ModelIncomplete, "The model's reply is not one complete answer: %s.", fmt.Sprintf(format, args...))
}

func (m *Model) refused(words string) schemas.Fault {
	return schemas.Faultf(schemas.ModelRefused, "The model refused: %q.", m.quote(words))
}

// cutOff explains either API's word for why a reply ended early.
func (m *Model) cutOff(ending string) schemas.Fault {
	switch ending {
	case "length", "max_output_tokens":
		return incomplete("it ran out of tokens; raise model.max_output_tokens, now %d, or the server's context size", m.cfg.MaxOutputTokens)
	case "content_filter":
		return incomplete("the server's content filter stopped it")
	default:
		return incomplete("it ended with %q", m.quote(ending))
	}
}

// failure sorts out a call that brought no reply. The response is nil if none arrived.
func (m *Model) failure(err error, response *http.Response) (result Result) {
	_, tooLarge := errors.AsType[*http.MaxBytesError](err)
	_, broken := errors.AsType[*net.OpError](err)
	switch {
	case response != nil && response.StatusCode >= http.StatusMultipleChoices:
		return m.rejection(err, response)
	case errors.Is(err, context.DeadlineExceeded):
		result.Fault, result.Transient = unavailable("The model did not answer within model.timeout, %s.", m.cfg.Timeout), true
	case tooLarge:
		result.Fault = incomplete("the server sent more than %d MiB", maxBodyBytes>>20)
	case response == nil || broken || errors.Is(err, io.ErrUnexpectedEOF):
		if request, ok := errors.AsType[*url.Error](err); ok {
			err = request.Err // without the address, whose path may be private
		}
		_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
		result.Fault, result.Transient = unavailable("The connection to the model failed: %s.", m.quote(err.Error())), !untrusted
	default:
		result.Fault = unavailable("The server's answer is not a reply of the %s API; check model.base_url and model.api.", m.cfg.API)
	}
	return result
}

// errorInside reads the error member of a 200, which is how OpenRouter reports whatever goes wrong
// once a provider has the request. Its code is an HTTP status. With none, the provider may do better next time.
func (m *Model) errorInside(member string) (_ Result, found bool) {
	var inside struct {
		Code    json.RawMessage
		Message string
	}
	_ = json.Unmarshal([]byte(member), &inside) // A member of another shape is no error.
	code := strings.Trim(string(inside.Code), `"`)
	status, _ := strconv.Atoi(code)
	what := fmt.Sprintf("error %d inside a reply", status)
	if status < http.StatusBadRequest {
		status, what = http.StatusBadGateway, "an error inside a reply"
	}
	return m.judge(what, status, &openai.Error{Code: code, Message: inside.Message}, nil), inside.Message != "" || code != "" && code != "null"
}

func (m *Model) rejection(err error, response *http.Response) Result {
	fields, ok := errors.AsType[*openai.Error](err)
	if !ok {
		fields = &openai.Error{}
	}
	return m.judge(fmt.Sprint("HTTP ", response.StatusCode), response.StatusCode, fields, response.Header)
}

// judge goes by the status and the error's fields, never by the wording of its message.
func (m *Model) judge(what string, status int, fields *openai.Error, header http.Header) (result Result) {
	said, advice := "", ""
	if fields.Message != "" {
		said = fmt.Sprintf(": %q", m.quote(fields.Message))
	}
	switch {
	case status == http.StatusPaymentRequired || fields.Code == "insufficient_quota" || fields.Type == "insufficient_quota":
		advice = " The account has no quota left; check its billing."
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		said, advice = "", " Check OPENAI_API_KEY and what it may use." // These messages quote part of the key.
	case status == http.StatusNotFound:
		advice = " Check model.name, model.base_url and model.api."
	case status < http.StatusBadRequest:
		advice = " Redirects are not followed; put the final address in model.base_url."
	case status == http.StatusRequestTimeout || status == http.StatusConflict || status == http.StatusTooManyRequests ||
		(status >= http.StatusInternalServerError && status != http.StatusNotImplemented):
		result.Transient, result.RetryAfter = true, retryAfter(header, time.Now())
	}
	result.Fault = unavailable("The model's server answered %s%s.%s", what, said, advice)
	return result
}

// retryAfter reads the standard header, as seconds or a date, or OpenAI's finer one.
func retryAfter(header http.Header, now time.Time) time.Duration {
	var seconds float64
	if milliseconds, err := strconv.ParseFloat(header.Get("Retry-After-Ms"), 64); err == nil {
		seconds = milliseconds / 1000
	} else if date, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		seconds = date.Sub(now).Seconds()
	} else {
		seconds, _ = strconv.ParseFloat(header.Get("Retry-After"), 64) // 0 if absent or unreadable
	}
	if seconds > 0 {
		return time.Duration(min(seconds, maxRetryAfter.Seconds()) * float64(time.Second))
	}
	return 0
}
