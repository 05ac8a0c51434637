package server

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/schemas"
)

func TestWebhooksBehindASignalBecomeOne(t *testing.T) {
	sent, outcome := make(chan []schemas.Item), make(chan error)
	m := &merger{send: func(_ context.Context, _ schemas.SourceName, items ...schemas.Item) error {
		sent <- items
		return <-outcome
	}}
	first := make(chan error)
	go func() { first <- m.notify(t.Context(), "erp", []schemas.Item{{SKU: "A"}}) }()
	require.Equal(t, []schemas.Item{{SKU: "A"}}, <-sent)

	// A caller that has gone returns at once, and its items are still sent.
	gone, cancel := context.WithCancel(t.Context())
	cancel()
	for _, items := range [][]schemas.Item{{{SKU: "B"}}, nil, {{SKU: "C"}}} {
		require.ErrorIs(t, m.notify(gone, "erp", items), context.Canceled)
	}
	refused := errors.New("refused")
	outcome <- refused
	require.ErrorIs(t, <-first, refused)

	var later [][]schemas.Item
	for range 2 {
		later = append(later, <-sent)
		outcome <- nil
	}
	require.ElementsMatch(t, [][]schemas.Item{nil, {{SKU: "B"}, {SKU: "C"}}}, later)
}
