package pipeline

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/source"
	"github.com/replenish/replenish/schemas"
)

// packedReply precedes a reply's bytes, on a line of its own.
type packedReply struct {
	source.Reply
	Length int `json:"length"`
}

// packReplies lays replies end to end, their bytes untouched.
func packReplies(replies []source.Reply) ([]byte, error) {
	var packed []byte
	for _, reply := range replies {
		head, err := json.Marshal(packedReply{reply, len(reply.Bytes)})
		if err != nil {
			return nil, err
		}
		packed = append(append(append(packed, head...), '\n'), reply.Bytes...)
	}
	return packed, nil
}

func unpackReplies(packed []byte) (replies []source.Reply, err error) {
	for len(packed) > 0 {
		line, rest, _ := bytes.Cut(packed, newline)
		var head packedReply
		if err := json.Unmarshal(line, &head); err != nil {
			return nil, err
		}
		if head.Length < 0 || head.Length > len(rest) {
			return nil, fmt.Errorf("a retained reply should have %d bytes, and has %d", head.Length, len(rest))
		}
		head.Bytes, packed = rest[:head.Length], rest[head.Length:]
		replies = append(replies, head.Reply)
	}
	return replies, nil
}

// retain makes the part that keeps replies as evidence.
func retain(name ledger.PartName, replies []source.Reply) ([]ledger.Part, error) {
	if len(replies) == 0 {
		return nil, nil
	}
	body, err := packReplies(replies)
	return []ledger.Part{{Name: name, Body: body}}, err
}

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

// Retained returns the replies that a pass keeps as ledger.Evidence or ledger.Lookups, if any.
func Retained(ctx context.Context, l *ledger.Ledger, pass ledger.PassID, name ledger.PartName) ([]source.Reply, error) {
	packed, err := l.Part(ctx, pass, name)
	if err != nil && !errors.Is(err, ledger.ErrNotFound) {
		return nil, err
	}
	return unpackReplies(packed)
}
