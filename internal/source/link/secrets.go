package link

import (
	"cmp"
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strings"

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

// Secrets are the values of a source's token and of its command's variables, longest first.
type Secrets []secret

type secret struct{ name, value string }

func secretsOf(cfg config.Source, getenv func(string) string) (secrets Secrets) {
	for _, name := range append([]string{cfg.TokenEnv}, cfg.Env...) {
		if name == "" {
			continue
		}
		shortest := shortestValue
		if name == cfg.TokenEnv || credentialName.MatchString(name) {
			shortest = shortestCredential
		}
		value := strings.TrimSpace(getenv(name))
		if _, token, named := strings.Cut(value, " "); named && name == cfg.TokenEnv {
			value = strings.TrimSpace(token)
		}
		values := []string{value, url.QueryEscape(value)}
		if address, err := url.Parse(value); err == nil {
			password, _ := address.User.Password()
			values = append(values, password)
		}
		for _, form := range slices.Compact(values) {
			if len(value) >= shortest && len(form) >= shortest {
				secrets = append(secrets, secret{name, form})
			}
		}
	}
	slices.SortStableFunc(secrets, func(a, b secret) int { return cmp.Compare(len(b.value), len(a.value)) })
	return secrets
}

// Find names a variable whose value is in the data, plainly or behind JSON escapes, or returns "".
func (secrets Secrets) Find(data []byte) string {
	if len(secrets) == 0 {
		return ""
	}
	text := string(data)
	for range maxEscaping + 1 {
		for _, s := range secrets {
			if strings.Contains(text, s.value) {
				return s.name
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
func (secrets Secrets) Redact(text string) string {
	for range maxEscaping + 1 {
		for _, s := range secrets {
			text = strings.ReplaceAll(text, s.value, "$"+s.name)
		}
		if secrets.Find([]byte(text)) == "" {
			break
		}
		text = unescape(text)
	}
	return text
}

// quote makes a server's words fit to show. It redacts first: half a secret would not be found.
func (secrets Secrets) quote(text string, limit int) string {
	return schemas.Printable(schemas.Clip(secrets.Redact(text), limit))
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
