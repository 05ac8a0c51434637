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
	// Apart means that the bytes are a piece of evidence of their own, and do not follow.
	Apart bool `json:"apart,omitempty"`
}

// apartFrom is the size from which a reply is worth storing by itself. Smaller ones compress better together.
const apartFrom = 2 << 10

// packReplies lays replies end to end, their bytes untouched. With a source, it leaves out the large ones, as pieces.
func packReplies(name schemas.SourceName, replies []source.Reply) (packed []byte, pieces []ledger.Piece, err error) {
	for _, reply := range replies {
		apart := reply.Stored || name != "" && len(reply.Bytes) >= apartFrom
		if apart {
			piece := ledger.Piece{Digest: reply.Digest, Slot: fmt.Sprint(name, " ", reply.Tool, " ", reply.First)}
			if content := reply.Bytes; !reply.Stored {
				piece.Bytes = func() []byte { return content }
			}
			pieces = append(pieces, piece)
			reply.Bytes = nil
		}
		head, err := json.Marshal(packedReply{reply, len(reply.Bytes), apart})
		if err != nil {
			return nil, nil, err
		}
		packed = append(append(append(packed, head...), '\n'), reply.Bytes...)
	}
	return packed, pieces, nil
}

func unpackReplies(packed []byte, piece func(schemas.Digest) ([]byte, error)) (replies []source.Reply, err error) {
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
		if head.Apart {
			if head.Bytes, err = piece(head.Digest); err != nil {
				return nil, err
			}
			head.Stored = head.Bytes == nil
		}
		replies = append(replies, head.Reply)
	}
	return replies, nil
}

// Retain makes the part that keeps replies as evidence.
func Retain(from schemas.SourceName, name ledger.PartName, replies []source.Reply) ([]ledger.Part, error) {
	if len(replies) == 0 {
		return nil, nil
	}
	body, pieces, err := packReplies(from, replies)
	return []ledger.Part{{Name: name, Body: body, Pieces: pieces}}, err
}

// Retained returns the replies that a pass keeps as ledger.Evidence or ledger.Lookups, if any.
func Retained(ctx context.Context, l *ledger.Ledger, pass schemas.PassID, name ledger.PartName) ([]source.Reply, error) {
	return retained(ctx, l, pass, name, func(digest schemas.Digest) ([]byte, error) { return l.Piece(ctx, digest) })
}

// Citable returns a pass's evidence for another pass to retain, which takes no bytes of the large replies.
func Citable(ctx context.Context, l *ledger.Ledger, pass schemas.PassID) ([]source.Reply, error) {
	return retained(ctx, l, pass, ledger.Evidence, func(schemas.Digest) ([]byte, error) { return nil, nil })
}

func retained(ctx context.Context, l *ledger.Ledger, pass schemas.PassID, name ledger.PartName, piece func(schemas.Digest) ([]byte, error)) ([]source.Reply, error) {
	packed, err := l.Part(ctx, pass, name)
	if err != nil && !errors.Is(err, ledger.ErrNotFound) {
		return nil, err
	}
	return unpackReplies(packed, piece)
}
