package link

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/schemas"
)

// A value as short as 1 or main turns up in honest data, so it cannot be kept out of it.
const (
	shortestValue      = 8
	shortestCredential = 4
	// maxEscaping allows for JSON in a text block in a JSON result, and once more.
	maxEscaping = 3
)

var (
	credentialName = regexp.MustCompile(`(?i)key|token|secret|pass|pwd|auth|credential`)
	escapes        = regexp.MustCompile(`(?:\\u[0-9a-fA-F]{4})+|\\["\\/bfnrt]`)
)

// tokensKept bounds the OAuth tokens that are looked for. Only the latest can be in an answer.
const tokensKept = 16

// tokenName stands for an OAuth token, which no variable holds.
const tokenName = "access_token"

// Secrets are what a source was given and must not give back: the values of its variables, and the
// tokens that were issued for it. They are safe for concurrent use.
type Secrets struct {
	given, tokens []secret
	// all has both, longest first.
	all atomic.Pointer[[]secret]
}

type secret struct{ name, value string }

func secretsOf(cfg config.Source, getenv func(string) string) *Secrets {
	s := &Secrets{}
	for _, name := range cfg.Env {
		shortest := shortestValue
		if credentialName.MatchString(name) {
			shortest = shortestCredential
		}
		s.given = append(s.given, formsOf(name, getenv(name), shortest)...)
	}
	for _, name := range append(slices.Sorted(maps.Values(cfg.HeadersEnv)), cfg.TokenEnv) {
		value := strings.TrimSpace(getenv(name))
		if _, token, named := strings.Cut(value, " "); named { // as in "Token abc"
			value = token
		}
		s.given = append(s.given, formsOf(name, value, shortestCredential)...)
	}
	if o := cfg.OAuth; o != nil {
		value := strings.TrimSpace(getenv(o.ClientSecretEnv))
		basic := base64.StdEncoding.EncodeToString([]byte(url.QueryEscape(o.ClientID) + ":" + url.QueryEscape(value)))
		s.given = append(append(s.given, formsOf(o.ClientSecretEnv, value, shortestCredential)...), secret{o.ClientSecretEnv, basic})
	}
	s.publish()
	return s
}

// formsOf lists the ways in which a value may come back.
func formsOf(name, value string, shortest int) (forms []secret) {
	value = strings.TrimSpace(value)
	values := []string{value, url.QueryEscape(value)}
	if address, err := url.Parse(value); err == nil {
		password, _ := address.User.Password()
		values = append(values, password)
	}
	for _, form := range slices.Compact(values) {
		if name != "" && len(value) >= shortest && len(form) >= shortest {
			forms = append(forms, secret{name, form})
		}
	}
	return forms
}

// addToken is for one caller at a time.
func (s *Secrets) addToken(token string) {
	s.tokens = append(s.tokens, formsOf(tokenName, token, shortestCredential)...)
	s.tokens = s.tokens[max(0, len(s.tokens)-tokensKept):]
	s.publish()
}

func (s *Secrets) publish() {
	all := slices.Concat(s.given, s.tokens)
	slices.SortStableFunc(all, func(a, b secret) int { return cmp.Compare(len(b.value), len(a.value)) })
	s.all.Store(&all)
}

// Find names a variable whose value is in the data, plainly or behind JSON escapes, or returns "".
func (s *Secrets) Find(data []byte) string {
	secrets := *s.all.Load()
	if len(secrets) == 0 {
		return ""
	}
	text := string(data)
	for range maxEscaping + 1 {
		for _, secret := range secrets {
			if strings.Contains(text, secret.value) {
				return secret.name
			}
		}
		if !strings.Contains(text, `\`) {
			break
		}
		text = unescape(text)
	}
	return ""
}

// Redact puts each variable's name in place of its value.
func (s *Secrets) Redact(text string) string {
	for range maxEscaping + 1 {
		for _, secret := range *s.all.Load() {
			text = strings.ReplaceAll(text, secret.value, "$"+secret.name)
		}
		if s.Find([]byte(text)) == "" {
			break
		}
		text = unescape(text)
	}
	return text
}

// quote makes a server's words fit to show. It redacts first: half a secret would not be found.
func (s *Secrets) quote(text string, limit int) string {
	return schemas.Printable(schemas.Clip(s.Redact(text), limit))
}

func unescape(text string) string {
	return escapes.ReplaceAllStringFunc(text, func(escape string) (plain string) {
		if escape == `\"` { // By far the commonest, in any text copy of JSON.
			return `"`
		}
		_ = json.Unmarshal([]byte(`"`+escape+`"`), &plain) // The pattern admits only valid escapes.
		return plain
	})
}
