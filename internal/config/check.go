package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/replenish/replenish/internal/config/cron"
	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/schemas"
)

var (
	variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)
	secretName   = regexp.MustCompile(`(?i)token|key$|secret|passw|auth|signature|^sig$`)
)

// checker keeps the first thing found wrong.
type checker struct {
	lines lines
	err   error
}

func (k *checker) require(holds bool, path, format string, args ...any) {
	if !holds && k.err == nil {
		k.err = k.lines.errorf(path, format, args...)
	}
}

func (k *checker) noError(path string, err error) { k.require(err == nil, path, "%v", err) }

// OneOf says why a value is not among the choices. The empty value stands for the default.
func OneOf[T ~string](value T, choices ...T) error {
	if value == "" || slices.Contains(choices, value) {
		return nil
	}
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = string(choice)
	}
	return fmt.Errorf("%q is not one of %s", schemas.Clip(string(value), 60), strings.Join(names, ", "))
}

func (c *Config) check(lines lines) error {
	k := checker{lines: lines}
	for _, name := range slices.Sorted(maps.Keys(c.Sources)) {
		k.noError("sources."+string(name), name.Check())
		k.source("sources."+string(name), c.Sources[name])
	}
	k.noError("policy", cmp.Or(policy.ValidateFields(c.Policy.Levels), policy.Validate(c.Policy.Levels)))
	k.noError("policy.scope", OneOf(c.Policy.Scope, ScopeLocation, ScopeTotal))
	k.noError("policy.negative_stock", OneOf(c.Policy.NegativeStock, schemas.NegativeHolds, schemas.NegativeIsBackorder))
	if m := c.Model; m != nil {
		k.require(m.Name != "", "model.name", "name the model; there is no default, because models are retired often")
		k.noError("model.base_url", checkURL(m.BaseURL, "OPENAI_API_KEY", "http", "https"))
		k.noError("model.api", OneOf(m.API, Chat, Responses, Host))
		k.noError("model.ask", OneOf(m.Ask, AskTriggered, AskAll))
		k.require(!m.QuantityBand.Negative(), "model.quantity_band", "must not be negative; 0.5 means within half of the rule's quantity")
	}
	for i, s := range c.Schedules {
		path := "schedules." + strconv.Itoa(i+1)
		_, known := c.Sources[s.Source]
		k.require(known || s.Source == DefaultSource, path+".source", "there is no source named %q", s.Source)
		_, err := cron.Parse(s.Cron)
		k.noError(path+".cron", err)
		k.noError(path+".time_zone", checkZone(s.TimeZone))
		k.noError(path+".overlap", OneOf(s.Overlap, schemas.OverlapSkip, schemas.OverlapBuffer, schemas.OverlapCancel))
	}
	if c.Alerts != nil {
		k.require(variableName.MatchString(c.Alerts.URLEnv), "alerts.url_env", "name the environment variable that holds the webhook's URL")
	}
	for key, keep := range map[string]schemas.Duration{"repeats": c.Retention.Repeats, "decisions": c.Retention.Decisions} {
		k.require(keep == 0 || keep.Std() >= schemas.Day, "retention."+key, "give at least a day, in days such as 180d; m means minutes")
	}
	k.noError("ledger", checkURL(c.Ledger, "PGPASSWORD", "postgres", "postgresql"))
	k.require(len(c.TaskQueue) <= 200 && strings.TrimSpace(c.TaskQueue) == c.TaskQueue, "task_queue", "use up to 200 characters, with no space at either end")
	k.noError("temporal_ui", checkURL(c.TemporalUI, "the browser", "http", "https"))
	return k.err
}

func (k *checker) source(path string, s Source) {
	ways := 0
	for _, given := range []bool{s.URL != "", len(s.Command) > 0, s.File != ""} {
		if given {
			ways++
		}
	}
	k.require(ways == 1, path, "give exactly one of url, command and file")
	k.require(s.BatchSize <= MaxBatchSize, path+".batch_size", "at most %d", MaxBatchSize)
	k.noError(path, s.Check())
	k.access(path, s)
	k.inputs(path, s)
	if s.File != "" {
		k.require(s.Get == nil && s.List == nil && s.Evidence == nil && s.Items == nil && s.Watch == "", path,
			"a file is read whole and watched anyway; remove get, list, evidence, items and watch")
		k.require(s.AsOf == "" || s.AsOf == AsOfSaved, path+".as_of", "a file takes as_of: saved; give any other time with run --as-of")
		return
	}
	k.noError(path+".url", checkURL(s.URL, "the variable that token_env names", "http", "https"))
	k.noError(path+".edition", OneOf(s.Edition, Editions...))
	k.noError(path+".as_of", OneOf(s.AsOf, AsOfRead))
	for _, name := range s.Env {
		k.require(variableName.MatchString(name), path+".env", "list the names of environment variables, not their values")
	}
	k.require(s.List != nil || (s.Get != nil && len(s.Items) > 0), path, "give a list tool, or a get tool and the items to read")
	k.require(s.List == nil || len(s.Items) == 0, path+".items", "a source with a list tool lists its own items; remove one of the two")
	for name, tool := range map[string]*Tool{"get": s.Get, "list": s.List, "evidence": s.Evidence} {
		if tool != nil {
			k.require(tool.Tool != "", path+"."+name+".tool", "name the tool to call")
			k.noError(path+"."+name+".text", OneOf(tool.Text, TextJSON, TextBlocks))
		}
	}
	seen := map[schemas.Item]bool{}
	for i, item := range s.Items {
		itemPath := path + ".items." + strconv.Itoa(i+1)
		k.require(item.Valid(), itemPath, "a SKU has 1 to %d characters, and a location no more", schemas.MaxKeyLength)
		k.require(!seen[item], itemPath, "%s is listed twice", item)
		seen[item] = true
	}
}

// Check says why a file cannot be read with these settings.
func (f FileFormat) Check() error {
	if err := OneOf(f.Decimal, ".", ","); err != nil {
		return errors.New(`the decimal mark is "." or ","`)
	}
	return cmp.Or(OneOf(f.DateOrder, "dmy", "mdy"), checkZone(f.TimeZone))
}

func checkZone(name string) error {
	if _, err := time.LoadLocation(name); err != nil || name == "Local" {
		return fmt.Errorf("%q is not a time zone such as Europe/Berlin or UTC", name)
	}
	return nil
}

// checkURL refuses credentials, because addresses are stored in the ledger and shown in messages.
// It never repeats the address.
func checkURL(address, secretHome string, schemes ...string) error {
	if address == "" {
		return nil
	}
	parsed, err := url.Parse(address)
	if err != nil || !slices.Contains(schemes, parsed.Scheme) {
		return fmt.Errorf("expected an address that starts with %s://", schemes[0])
	}
	_, secret := parsed.User.Password()
	secret = secret || (parsed.User != nil && strings.HasPrefix(parsed.Scheme, "http"))
	for name := range parsed.Query() {
		secret = secret || (secretName.MatchString(name) && name != "sslkey")
	}
	if secret {
		return fmt.Errorf("the address contains a credential; take it out and put it in %s", secretHome)
	}
	return nil
}
