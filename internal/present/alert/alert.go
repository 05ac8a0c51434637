// Package alert tells a chat webhook what a planner should not have to go and look for. Each thing
// is told once: the ledger remembers its topic until it is over.
package alert

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

// Alerter posts digests. Config.Alerts must be set, and only one Send may run at a time.
type Alerter struct {
	Worklist *worklist.Worklist
	Config   *config.Config
	// URL is a secret: whoever has it can post to the channel.
	URL string
}

// Pending reports whether Send has anything to do.
func (a *Alerter) Pending(ctx context.Context) (bool, error) {
	n, err := a.gather(ctx)
	if err != nil {
		return false, err
	}
	waiting, err := a.Worklist.Ledger.Undelivered(ctx)
	return len(n.fresh)+len(n.over()) > 0 || waiting.Problem != "", err
}

// Send posts one digest of what is new, and only then records it as told. A crash in between
// repeats a digest, which is better than losing one.
func (a *Alerter) Send(ctx context.Context) (schemas.Sent, error) {
	n, err := a.gather(ctx)
	if err != nil {
		return schemas.Sent{}, err
	}
	if len(n.fresh) > 0 {
		if err := a.post(ctx, n.text()); err != nil {
			if ctx.Err() == nil {
				err = errors.Join(err, a.Worklist.Ledger.FailToTell(ctx, a.Worklist.Now(), err.Error()))
			}
			return schemas.Sent{}, err
		}
	}
	over := n.over()
	if err := a.Worklist.Ledger.Tell(context.WithoutCancel(ctx), n.fresh, over); err != nil {
		return schemas.Sent{}, err
	}
	return schemas.Sent{Posted: len(n.fresh) > 0, Urgent: n.urgent.count, Held: n.held.count, Overdue: n.overdue.count, Silent: n.silent.count, Over: len(over)}, nil
}

var client = &http.Client{
	Timeout:       20 * time.Second,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// post words its own errors. Those of net/http quote the URL, and a reply's body may echo it.
func (a *Alerter) post(ctx context.Context, text string) error {
	webhook := "the webhook in " + a.Config.Alerts.URLEnv
	address, err := url.Parse(strings.TrimSpace(a.URL))
	if err != nil || address.Scheme != "http" && address.Scheme != "https" {
		return fmt.Errorf("%s is not an http or https URL", webhook)
	}
	body, err := json.Marshal(addressed(address, text))
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address.String(), bytes.NewReader(body))
	if err != nil {
		return fmt.Errorf("%s is not an address that can be posted to", webhook)
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := client.Do(request)
	if err != nil {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		return fmt.Errorf("%s %s", webhook, trouble(err))
	}
	start, _ := io.ReadAll(io.LimitReader(response.Body, int64(len(teamsRefusal))))
	_ = response.Body.Close()
	switch response.StatusCode / 100 {
	case 2:
		if string(start) == teamsRefusal {
			return fmt.Errorf("%s answered that it did not deliver the message", webhook)
		}
		return nil
	case 3:
		return fmt.Errorf("%s answered with a redirect (%d), which is not followed; give its final address", webhook, response.StatusCode)
	default:
		return fmt.Errorf("%s answered %d %s", webhook, response.StatusCode, http.StatusText(response.StatusCode))
	}
}

func trouble(err error) string {
	if failure, ok := errors.AsType[net.Error](err); ok && failure.Timeout() {
		return "did not answer in time"
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return "has a host name that cannot be found"
	}
	if failure, ok := errors.AsType[*net.OpError](err); ok {
		return "could not be reached: " + failure.Err.Error()
	}
	return "gave no HTTP answer, or has a certificate that is not trusted"
}
