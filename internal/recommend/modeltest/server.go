// Package modeltest is a scripted stand-in for an OpenAI-compatible model, on loopback. It speaks
// Chat Completions and Responses, and agrees with the rule unless a script says otherwise.
package modeltest

import (
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/schemas"
)

// Name is the model's name in every reply. It differs from the one that Config asks for, as a
// real model's dated name does.
const Name = "stand-in-2026-01"

// Request is one question that the server was asked.
type Request struct {
	API    config.API
	Header http.Header
	Body   []byte
	// Instructions and Data are the two parts of the prompt.
	Instructions, Data string
	Note               string
	// Recommendation is the answer that agrees with the rule. A script may change it and pass it to Say.
	schemas.Recommendation
	// Done is closed when the caller has gone, so that a script can be as slow as it likes.
	Done <-chan struct{}
}

// Script answers a request. It is called concurrently, and may block.
type Script func(Request) Reply

// Agree is the script that gives the rule's own answer.
func Agree(r Request) Reply { return Say(r.Recommendation) }

// Server is a running stand-in.
type Server struct {
	// URL is the value for model.base_url.
	URL string

	mu       sync.Mutex
	script   Script
	requests []Request
}

// New starts a stand-in that stops when the test ends.
func New(t testing.TB, script Script) *Server {
	s := &Server{script: script}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/chat/completions", s.handler(config.Chat))
	mux.HandleFunc("POST /v1/responses", s.handler(config.Responses))
	server := httptest.NewServer(mux)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	s.URL = server.URL + "/v1"
	return s
}

// Config returns settings that reach the stand-in through one API, with no rate limit to speak of.
func (s *Server) Config(api config.API) config.Model {
	return config.Model{Name: "stand-in", BaseURL: s.URL, API: api, CallsPerMinute: 60_000_000}.WithDefaults()
}

// Play replaces the script.
func (s *Server) Play(script Script) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script = script
}

// Requests returns what has been asked so far, in order of arrival.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *Server) handler(api config.API) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		request, err := read(api, r)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		s.mu.Lock()
		s.requests = append(s.requests, request)
		script := s.script
		s.mu.Unlock()

		reply := script(request)
		w.Header().Set("Content-Type", "application/json")
		maps.Copy(w.Header(), reply.Header)
		if reply.Status != 0 {
			w.WriteHeader(reply.Status)
		}
		_, _ = io.WriteString(w, reply.body(api)) // The caller may have gone.
	}
}

func read(api config.API, r *http.Request) (Request, error) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return Request{}, err
	}
	var prompt struct {
		Instructions, Input string
		Messages            []struct{ Content string }
	}
	if err := json.Unmarshal(body, &prompt); err != nil {
		return Request{}, err
	}
	if len(prompt.Messages) == 2 {
		prompt.Instructions, prompt.Input = prompt.Messages[0].Content, prompt.Messages[1].Content
	}
	var data struct {
		Snapshot, Baseline schemas.Recommendation
		Note               string
	}
	if err := json.Unmarshal([]byte(prompt.Input), &data); err != nil {
		return Request{}, err
	}
	agreed := data.Snapshot
	agreed.Decision, agreed.Quantity, agreed.Reason = data.Baseline.Decision, data.Baseline.Quantity, "The rule's proposal stands."
	return Request{
		API: api, Header: r.Header, Body: body, Instructions: prompt.Instructions, Data: prompt.Input,
		Note: data.Note, Recommendation: agreed, Done: r.Context().Done(),
	}, nil
}
