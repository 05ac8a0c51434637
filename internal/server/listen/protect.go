// Package listen stands in front of everything that listens on HTTP. A loopback port is not private:
// any page open in the user's browser can send requests to it.
package listen

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// MaxBodyBytes caps a request's body.
const MaxBodyBytes = 1 << 20

// TokenEnv names the variable that holds the token.
const TokenEnv = "REPLENISH_TOKEN"

// Protect refuses requests from other sites and oversized bodies. On loopback it refuses other host
// names, which a site can point at 127.0.0.1. With a token, every path but /healthz needs it, as a
// bearer token or as the Basic password. The paths that take files limit their own bodies.
func Protect(next http.Handler, token string, loopback bool, takeFiles ...string) http.Handler {
	limited := http.MaxBytesHandler(next, MaxBodyBytes)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case loopback && !isLoopback(r.Host):
			http.Error(w, "This server answers only to localhost or a loopback address.", http.StatusForbidden)
		case fromAnotherSite(r):
			http.Error(w, "Requests from other sites are refused.", http.StatusForbidden)
		case token != "" && r.URL.Path != "/healthz" && !carries(r, token):
			w.Header().Set("WWW-Authenticate", `Basic realm="replenish", charset="UTF-8"`)
			http.Error(w, "Send the value of "+TokenEnv+" as a bearer token, or sign in with your name and that value as the password.", http.StatusUnauthorized)
		case slices.Contains(takeFiles, r.URL.Path):
			next.ServeHTTP(w, r)
		case r.ContentLength > MaxBodyBytes:
			http.Error(w, "The request's body is larger than 1 MiB.", http.StatusRequestEntityTooLarge)
		default:
			limited.ServeHTTP(w, r)
		}
	})
}

func isLoopback(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	address, err := netip.ParseAddr(name)
	return strings.EqualFold(name, "localhost") || err == nil && address.IsLoopback()
}

var origins = http.NewCrossOriginProtection()

// fromAnotherSite lets a link be followed, which sends no Origin. A script's GET does send one, and
// is judged as a POST would be.
func fromAnotherSite(r *http.Request) bool {
	if r.Header.Get("Origin") != "" {
		r = &http.Request{Method: http.MethodPost, URL: r.URL, Host: r.Host, Header: r.Header}
	}
	return origins.Check(r) != nil
}

func carries(r *http.Request, token string) bool {
	_, given, _ := r.BasicAuth()
	if scheme, value, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		given = strings.TrimSpace(value)
	}
	// Comparing sums keeps the token's length out of the timing too.
	got, want := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(token))
	return subtle.ConstantTimeCompare(got[:], want[:]) == 1
}
