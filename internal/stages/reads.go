package stages

import (
	"slices"

	"github.com/replenish/replenish/internal/source"
	"github.com/replenish/replenish/schemas"
)

// reads describes where records came from. Records from the same replies share one description.
type reads struct {
	replies map[schemas.Digest]*source.Reply
	last    *schemas.Read
}

func readsOf(replies []source.Reply) *reads {
	r := &reads{replies: map[schemas.Digest]*source.Reply{}}
	for i := range replies {
		r.replies[replies[i].Digest] = &replies[i]
	}
	return r
}

func (r *reads) of(digests []schemas.Digest) *schemas.Read {
	if len(digests) == 0 || r.replies[digests[0]] == nil {
		return nil
	}
	if r.last == nil || !slices.Equal(r.last.Digests, digests) {
		reply := r.replies[digests[0]]
		r.last = &schemas.Read{Server: reply.Server, Edition: reply.Edition, Tool: reply.Tool, At: reply.At.UTC(), Digests: digests, Schemas: reply.Schemas}
	}
	return r.last
}

// headsOf leaves the bytes out, which only the ledger needs.
func headsOf(replies []source.Reply) []source.Reply {
	heads := slices.Clone(replies)
	for i := range heads {
		heads[i].Bytes = nil
	}
	return heads
}
