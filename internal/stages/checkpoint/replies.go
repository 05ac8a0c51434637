package checkpoint

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"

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

// Retain makes the part that keeps replies as evidence.
func Retain(name ledger.PartName, replies []source.Reply) ([]ledger.Part, error) {
	if len(replies) == 0 {
		return nil, nil
	}
	body, err := packReplies(replies)
	return []ledger.Part{{Name: name, Body: body}}, err
}

// Retained returns the replies that a pass keeps as ledger.Evidence or ledger.Lookups, if any.
func Retained(ctx context.Context, l *ledger.Ledger, pass schemas.PassID, name ledger.PartName) ([]source.Reply, error) {
	packed, err := l.Part(ctx, pass, name)
	if err != nil && !errors.Is(err, ledger.ErrNotFound) {
		return nil, err
	}
	return unpackReplies(packed)
}
