package listen

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
)

// Endpoint is where a service listens, and what protects it.
type Endpoint struct {
	net.Listener
	token    string
	loopback bool
	tls      *tls.Config
}

// On opens an endpoint. One that is not on loopback needs a token.
func On(address, token string) (Endpoint, error) {
	listener, loopback, err := Listen(address, token)
	return Endpoint{Listener: listener, token: token, loopback: loopback}, err
}

// UseTLS has the endpoint speak HTTPS, with a certificate and its key from PEM files.
func (e *Endpoint) UseTLS(certificateFile, keyFile string) error {
	certificate, err := tls.LoadX509KeyPair(certificateFile, keyFile)
	if err != nil {
		return fmt.Errorf("cannot read the certificate and its key: %w", err)
	}
	e.tls = &tls.Config{Certificates: []tls.Certificate{certificate}}
	return nil
}

// URL is the endpoint's address for a browser.
func (e *Endpoint) URL() string {
	if e.tls != nil {
		return "https://" + e.Addr().String()
	}
	return "http://" + e.Addr().String()
}

// Serve serves a handler behind the guard until ctx ends.
func (e *Endpoint) Serve(ctx context.Context, handler http.Handler, takeFiles ...string) error {
	listener := e.Listener
	if e.tls != nil {
		listener = tls.NewListener(listener, e.tls)
	}
	return Serve(ctx, listener, Protect(handler, e.token, e.loopback, takeFiles...))
}
