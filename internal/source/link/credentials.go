package link

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/net/http/httpguts"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/replenish/replenish/schemas"
)

// headers returns those that every request carries.
func (l *Link) headers() (http.Header, error) {
	headers := http.Header{}
	for name, value := range l.cfg.Headers {
		headers.Set(name, value)
	}
	for name, variable := range l.cfg.HeadersEnv {
		value, err := l.variable(variable, "headers_env")
		if err != nil {
			return nil, err
		}
		headers.Set(name, value)
	}
	if l.cfg.TokenEnv != "" {
		token, err := l.variable(l.cfg.TokenEnv, "token_env")
		if err != nil {
			return nil, err
		}
		if !strings.Contains(token, " ") { // Otherwise it names its own scheme, as in "Token abc".
			token = "Bearer " + token
		}
		headers.Set("Authorization", token)
	}
	return headers, nil
}

// variable reads a secret that a key of the source names.
func (l *Link) variable(name, key string) (string, error) {
	switch value := strings.TrimSpace(l.options.Getenv(name)); {
	case value == "":
		return "", shutOut("The variable %s, which %s names, is not set.", name, key)
	case !httpguts.ValidHeaderFieldValue(value):
		return "", shutOut("The variable %s, which %s names, has a line break or a control character in it.", name, key)
	default:
		return value, nil
	}
}

// credentials names what to check when a server turns us away.
func (l *Link) credentials() string {
	switch {
	case l.cfg.OAuth != nil:
		return "the client and scopes under oauth"
	case l.cfg.TokenEnv == "" && len(l.cfg.HeadersEnv) > 0:
		return "the values that headers_env names"
	default:
		return "the token that token_env names"
	}
}

// grant is a source's OAuth token, which all its sessions share.
type grant struct {
	// turn is held while the token is read or fetched. Unlike a mutex, a caller can stop waiting for it.
	turn  chan struct{}
	token *oauth2.Token
}

// accessToken returns a token that is not about to expire, and is not the one that was refused.
func (l *Link) accessToken(ctx context.Context, over http.RoundTripper, refused string) (string, error) {
	select {
	case l.grant.turn <- struct{}{}:
		defer func() { <-l.grant.turn }()
	case <-ctx.Done():
		return "", ctx.Err()
	}
	if token := l.grant.token; token.Valid() && token.AccessToken != refused {
		return token.AccessToken, nil
	}
	cfg := l.cfg.OAuth
	secret, err := l.variable(cfg.ClientSecretEnv, "client_secret_env")
	if err != nil {
		return "", err
	}
	client := clientcredentials.Config{ClientID: cfg.ClientID, ClientSecret: secret, TokenURL: cfg.TokenURL, Scopes: cfg.Scopes, EndpointParams: url.Values{}}
	for name, value := range map[string]string{"audience": cfg.Audience, "resource": cfg.Resource} {
		if value != "" {
			client.EndpointParams.Set(name, value)
		}
	}
	// A redirect could take the client's secret elsewhere.
	stay := &http.Client{Transport: over, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	if l.grant.token, err = client.Token(context.WithValue(ctx, oauth2.HTTPClient, stay)); err != nil {
		failure := l.noToken(err)
		failure.Down = true
		return "", failure
	}
	l.Secrets.addToken(l.grant.token.AccessToken)
	return l.grant.token.AccessToken, nil
}

// noToken explains why no token was issued. It never quotes a whole reply, which may hold one.
func (l *Link) noToken(err error) *Failure {
	if request, unsent := errors.AsType[*url.Error](err); unsent {
		return l.unreachable("token_url", request.Err)
	}
	refusal, answered := errors.AsType[*oauth2.RetrieveError](err)
	if !answered {
		return broken("The answer from oauth.token_url holds no access token. Check that it is the token endpoint.")
	}
	code := refusal.Response.StatusCode
	said := statusOf(code)
	if refusal.ErrorCode != "" {
		said += " (" + l.Secrets.quote(strings.TrimSuffix(refusal.ErrorCode+": "+refusal.ErrorDescription, ": "), schemas.MaxKeyLength) + ")"
	}
	if !passing(code) {
		return shutOut("No token was issued: %s. Check token_url, client_id, client_secret_env and scopes under oauth.", said)
	}
	failure := unavailable("No token was issued: %s.", said)
	failure.RetryAfter = retryAfter(refusal.Response.Header.Get("Retry-After"), l.options.Now())
	return failure
}
