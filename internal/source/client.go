// Package source reads stock from an inventory system over MCP. Whatever a server sends becomes
// either a snapshot that passed every check or a fault, and never a guess.
package source

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/source/link"
	"github.com/replenish/replenish/schemas"
)

// renewal is how often Watch subscribes afresh.
const renewal = 10 * time.Minute

// Options are what a client needs beyond the source's configuration.
type Options struct {
	// Version is ours, as told to the server.
	Version string
	// Now and Getenv default to the real ones.
	Now    func() time.Time
	Getenv func(string) string
	// Total sums the locations of each SKU into one item with no location.
	Total bool
	// Backorders lets a location's stock below zero count towards a total, instead of holding it.
	Backorders bool
	// Server is read in process, in place of the URL or command.
	Server *mcp.Server
	// Dated is the time of its rows that have none.
	Dated Dated
}

// Client reads one source. Sessions and child processes are opened when first needed, reused,
// replaced when they die, and cleaned up by Close. It is safe for concurrent use, and the
// configured concurrency bounds the calls of all its callers together.
//
// A failure of the source is reported as a fault of the items concerned. The only error that Get,
// List and Resolve return is the context's, so that a shutdown never turns into a hold.
type Client struct {
	cfg   config.Source
	link  *link.Link
	now   func() time.Time
	total *Totals
	dated Dated
	// mostRows is the largest $limit.
	mostRows int

	get, list, evidence *mapper
}

// New prepares a client without any I/O.
func New(name schemas.SourceName, cfg config.Source, o Options) (*Client, error) {
	if o.Server == nil && cfg.URL == "" && len(cfg.Command) == 0 {
		return nil, errors.New("the source has no url or command")
	}
	if cfg.Get == nil && cfg.List == nil {
		return nil, errors.New("the source has no get or list tool")
	}
	c, err := prepare(name, cfg.WithDefaults())
	if err != nil {
		return nil, err
	}
	if o.Total {
		c.total = &Totals{Backorders: o.Backorders, Ahead: c.cfg.ClockSkew + c.cfg.Timeout}
	}
	if o.Now == nil {
		o.Now = time.Now
	}
	if o.Getenv == nil {
		o.Getenv = os.Getenv
	}
	c.now, c.dated, c.mostRows = o.Now, o.Dated, max(c.cfg.BatchSize, config.DefaultBatchSize)
	if o.Server != nil {
		c.mostRows = config.MaxBatchSize
	}
	c.link = link.New(c.cfg, link.Options{Version: cmp.Or(o.Version, "dev"), Now: o.Now, Getenv: o.Getenv, Server: o.Server})
	return c, nil
}

// Check reports what config.Load cannot: an expression that does not compile or leaves outside text
// unquoted, or an address that a token must not be sent to.
func Check(cfg config.Source) error {
	_, err := prepare("", cfg)
	return err
}

func prepare(name schemas.SourceName, cfg config.Source) (*Client, error) {
	c := &Client{cfg: cfg}
	var problems [4]error
	if cfg.URL != "" {
		problems[0] = link.CheckURL(cfg)
	}
	c.get, problems[1] = newMapper(name, RoleGet, cfg.Get)
	c.list, problems[2] = newMapper(name, RoleList, cfg.List)
	c.evidence, problems[3] = newMapper(name, RoleEvidence, cfg.Evidence)
	return c, errors.Join(append(problems[:], c.get.checkQuoting(), c.list.checkQuoting(), c.evidence.checkQuoting())...)
}

// Close ends the sessions and child processes, and waits for them.
func (c *Client) Close() error {
	c.link.Close()
	return nil
}

// Description is what a server says of itself.
type Description = link.Description

// Describe connects, and checks that the server offers what the configuration names. When only that
// check fails, the description comes back beside the error.
func (c *Client) Describe(ctx context.Context) (Description, error) {
	description, err := c.link.Describe(ctx)
	if err != nil {
		return description, err
	}
	var problems []error
	for _, m := range slices.DeleteFunc([]*mapper{c.get, c.list, c.evidence}, func(m *mapper) bool { return m == nil }) {
		if _, failure := description.Declared(m.Tool.Tool); failure != nil {
			problems = append(problems, failure)
		}
	}
	if c.cfg.Watch != "" && !description.Subscribes {
		problems = append(problems, errors.New("the server offers no subscriptions; remove watch, and use a schedule or the webhook"))
	}
	return description, errors.Join(problems...)
}

// Watch calls changed when the configured resource is updated, and once after each subscription,
// since an update may have been missed before it. It returns when ctx ends or the client is closed,
// and at once if nothing is to be watched. Failed is told why a subscription could not be made.
// Use one Watch at a time.
func (c *Client) Watch(ctx context.Context, changed func(), failed func(schemas.Fault)) {
	if c.cfg.Watch != "" {
		c.link.Watch(ctx, c.cfg.Watch, renewal, changed, failed)
	}
}
