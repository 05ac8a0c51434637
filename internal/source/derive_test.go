package source_test

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/source"
)

// Every test that calls outcomes also checks that Derive gives the same snapshots again.

func TestDeriveNoticesChangedBytes(t *testing.T) {
	t.Parallel()
	replies := list(t, lister(t, threePages(), config.Tool{}), "", 0).Replies
	replies[1].Bytes = bytes.ReplaceAll(replies[1].Bytes, []byte(`"stock_units":3`), []byte(`"stock_units":30`))
	_, err := source.Derive(name, replies)
	require.ErrorContains(t, err, "has changed")
}

func TestDeriveKeepsSeparateReadingsApart(t *testing.T) {
	t.Parallel()
	client := lister(t, threePages(), config.Tool{Rows: ".items[] | del(.evidence_id)"})
	first, second := list(t, client, "", 0), list(t, client, "", 0)
	derived, err := source.Derive(name, append(first.Replies, second.Replies...))
	require.NoError(t, err)
	assert.Len(t, derived, 4)
}
