package listen_test

import (
	"context"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/server/listen"
)

func TestListenSaysWhatIsWrong(t *testing.T) {
	listener, loopback, err := listen.Listen("127.0.0.1:0", "")
	require.NoError(t, err)
	defer func() { _ = listener.Close() }()
	assert.True(t, loopback)

	for address, want := range map[string]string{
		listener.Addr().String(): "the port is in use",
		":0":                     "set REPLENISH_TOKEN",
		"0.0.0.0:0":              "set REPLENISH_TOKEN",
		"[::]:0":                 "set REPLENISH_TOKEN",
		"8080":                   "give a host and a port",
	} {
		_, _, err := listen.Listen(address, "")
		assert.ErrorContains(t, err, want, address)
	}
}

func TestServeFinishesARequestInProgress(t *testing.T) {
	listener, _, err := listen.Listen("127.0.0.1:0", "")
	require.NoError(t, err)
	ctx, stop := context.WithCancel(t.Context())
	served := make(chan error)
	go func() {
		served <- listen.Serve(ctx, listener, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			stop()
			w.WriteHeader(http.StatusAccepted)
		}))
	}()
	response, err := http.Get("http://" + listener.Addr().String())
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	assert.Equal(t, http.StatusAccepted, response.StatusCode)
	assert.NoError(t, <-served)
}
