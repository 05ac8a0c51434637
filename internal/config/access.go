package config

import (
	"maps"
	"net/http"
	"regexp"
	"slices"

	"golang.org/x/net/http/httpguts"
)

// OAuth is a client that gets a source's tokens with its own credentials.
type OAuth struct {
	TokenURL        string   `json:"token_url"`
	ClientID        string   `json:"client_id"`
	ClientSecretEnv string   `json:"client_secret_env"`
	Scopes          []string `json:"scopes,omitempty"`
	// Audience and Resource name the server that the token is for. Issuers differ in which they want.
	Audience string `json:"audience,omitempty"`
	Resource string `json:"resource,omitempty"`
}

// SendsSecrets reports whether requests to the source's URL carry any.
func (s Source) SendsSecrets() bool {
	return s.TokenEnv != "" || len(s.HeadersEnv) > 0 || s.OAuth != nil
}

var protocolHeader = regexp.MustCompile(`^(Host|Accept|Connection|Last-Event-Id|Transfer-Encoding|Content-.*|Mcp-.*)$`)

// access checks how a source is let in.
func (k *checker) access(path string, s Source) {
	k.require(s.URL != "" || len(s.Headers)+len(s.HeadersEnv) == 0 && s.OAuth == nil, path, "headers, headers_env and oauth are for a source with a url")
	k.require(s.TokenEnv == "" || variableName.MatchString(s.TokenEnv), path+".token_env", "give the name of an environment variable, not the token")
	given := map[string]bool{"Authorization": s.TokenEnv != "" || s.OAuth != nil}
	header := func(path, name string) {
		name = http.CanonicalHeaderKey(name)
		k.require(httpguts.ValidHeaderFieldName(name) && !protocolHeader.MatchString(name), path, "this is not a header that a source can set")
		k.require(!given[name], path, "this header is set twice")
		given[name] = true
	}
	for _, name := range slices.Sorted(maps.Keys(s.Headers)) {
		header(path+".headers."+name, name)
		k.require(!secretName.MatchString(name) && http.CanonicalHeaderKey(name) != "Cookie", path+".headers."+name,
			"headers are stored in the ledger; put this value in an environment variable, and name that under headers_env")
		k.require(httpguts.ValidHeaderFieldValue(s.Headers[name]), path+".headers."+name, "a header's value is one line of text")
	}
	for _, name := range slices.Sorted(maps.Keys(s.HeadersEnv)) {
		header(path+".headers_env."+name, name)
		k.require(variableName.MatchString(s.HeadersEnv[name]), path+".headers_env."+name, "give the name of an environment variable, not its value")
	}
	if o := s.OAuth; o != nil {
		k.require(s.TokenEnv == "", path+".oauth", "give oauth or token_env, not both")
		k.require(o.TokenURL != "" && o.ClientID != "", path+".oauth", "give token_url, client_id and client_secret_env")
		k.noError(path+".oauth.token_url", checkURL(o.TokenURL, "the variable that client_secret_env names", "https", "http"))
		k.require(variableName.MatchString(o.ClientSecretEnv), path+".oauth.client_secret_env", "give the name of an environment variable, not the secret")
	}
}
