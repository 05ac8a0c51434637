package config

import (
	"cmp"
	"time"

	"github.com/replenish/replenish/schemas"
)

// WithDefaults fills in what a source leaves unsaid about its connection.
func (s Source) WithDefaults() Source {
	s.Concurrency = cmp.Or(s.Concurrency, 8)
	s.Timeout = cmp.Or(s.Timeout, schemas.Duration(30*time.Second))
	return s
}

// WithDefaults fills in what a model leaves unsaid. Other servers' Responses APIs misreport a
// reply that was cut off, so only OpenAI's own gets Responses unasked.
func (m Model) WithDefaults() Model {
	m.BaseURL = cmp.Or(m.BaseURL, OpenAIURL)
	if m.BaseURL == OpenAIURL {
		m.API = cmp.Or(m.API, Responses)
	}
	m.API = cmp.Or(m.API, Chat)
	m.Ask = cmp.Or(m.Ask, AskTriggered)
	m.QuantityBand = cmp.Or(m.QuantityBand, "0.5")
	m.MaxCalls = cmp.Or(m.MaxCalls, 1000)
	m.Concurrency = cmp.Or(m.Concurrency, 8)
	m.CallsPerMinute = cmp.Or(m.CallsPerMinute, 3000)
	m.MaxOutputTokens = cmp.Or(m.MaxOutputTokens, 4096)
	m.Timeout = cmp.Or(m.Timeout, schemas.Duration(time.Minute))
	return m
}

func (a Alerts) withDefaults() Alerts {
	a.HoldAge = cmp.Or(a.HoldAge, schemas.Duration(4*time.Hour))
	return a
}
