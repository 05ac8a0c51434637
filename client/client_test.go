package client_test

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/client"
	"github.com/replenish/replenish/internal/server/api"
	"github.com/replenish/replenish/internal/server/exchange"
	"github.com/replenish/replenish/internal/server/listen"
	"github.com/replenish/replenish/internal/worklist/worklisttest"
	"github.com/replenish/replenish/schemas"
)

func serve(t *testing.T, items int) (*client.Client, *httptest.Server) {
	d, lines := worklisttest.New(t), []string{"sku,on hand,min,max", "HELD,,10,30"}
	for i := range items {
		lines = append(lines, fmt.Sprintf("S&%d,2,10,30.000000000000000001", i))
	}
	d.Run(lines...)
	mux := http.NewServeMux()
	api.Register(mux, exchange.New(d.Worklist, d.Config, slog.Default()), nil)
	server := httptest.NewServer(listen.Protect(mux, "secret", true))
	t.Cleanup(server.Close)
	return &client.Client{URL: server.URL + "/", Token: "secret"}, server
}

func TestItReadsTakesAndCancels(t *testing.T) {
	c, _ := serve(t, 1001)
	ctx := t.Context()
	all, err := c.Decisions(ctx, client.Filter{Open: true})
	require.NoError(t, err)
	assert.Len(t, all.Decisions, 1001)
	assert.Equal(t, schemas.SourceHeld, all.Sources[0].State)

	first, err := c.Changes(ctx, "")
	require.NoError(t, err)
	rest, err := c.Changes(ctx, first.Next)
	require.NoError(t, err)
	assert.Equal(t, []any{1000, true, 2, false}, []any{len(first.Changes), first.More, len(rest.Changes), rest.More})

	offer := all.Decisions[0]
	request := schemas.TakeRequest{RecommendationID: offer.RecommendationID}
	take, err := c.Take(ctx, "key", request)
	require.NoError(t, err)
	assert.Equal(t, offer.Worklist.ToOrder, take.Quantity)
	again, err := c.Take(ctx, "key", request)
	require.NoError(t, err)
	assert.Equal(t, take, again)
	_, err = c.Take(ctx, "", request)
	assert.Equal(t, schemas.RefusedAlreadyTaken, client.Code(err))
	assert.False(t, client.Temporary(err))

	d, err := c.Decision(ctx, take.Decision)
	require.NoError(t, err)
	assert.Equal(t, take.ID, d.Worklist.Takes[0].ID)
	named, err := c.Decisions(ctx, client.Filter{SKU: offer.SKU, Taken: true})
	require.NoError(t, err)
	assert.Equal(t, []client.Decision{d}, named.Decisions)

	cancelled, err := c.Cancel(ctx, take.ID, "declined")
	require.NoError(t, err)
	found, err := c.FindTake(ctx, take.ID)
	require.NoError(t, err)
	assert.Equal(t, []any{cancelled, schemas.TakeCancelled}, []any{found, found.State})
}

func TestOnlyWhatMayPassIsTemporary(t *testing.T) {
	c, server := serve(t, 1)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, stopped := c.Changes(cancelled, "")
	_, refused := (&client.Client{URL: c.URL}).Changes(t.Context(), "")
	require.ErrorContains(t, refused, "401: Send the value of REPLENISH_TOKEN")
	_, mistyped := (&client.Client{URL: "localhost"}).Changes(t.Context(), "")
	for _, err := range []error{stopped, refused, mistyped} {
		require.Error(t, err)
		assert.False(t, client.Temporary(err), err)
	}
	server.Close()
	_, down := c.Changes(t.Context(), "")
	assert.True(t, client.Temporary(down))
}
