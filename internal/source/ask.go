package source

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/source/link"
	"github.com/replenish/replenish/schemas"
)

// MaxReadBytes bounds the replies that are held in memory for one question.
const MaxReadBytes = 1 << 30

// answer is what came of one question: the rows of the pages that could be read, and the failure,
// if any, that kept it from the rest.
type answer struct {
	sheet
	replies []Reply
	failure link.Failure
	// place is where to go on from, or to try again.
	place place
}

// ask reads pages from a place until it has enough rows, or all if enough is 0. With take, it
// keeps none of the pages that could be read.
func (c *Client) ask(ctx context.Context, m *mapper, q Question, from place, enough int, take func([]row, []Reply)) answer {
	a := answer{place: from}
	mapping := Mapping{
		Version: mappingVersion, Fields: len(schemas.Fields), Role: m.role, Tool: m.Tool, Question: q,
		Series: rand.Text()[:10], Stamp: c.cfg.AsOf == config.AsOfRead, Dated: c.dated,
	}
	if m.role != RoleEvidence {
		mapping.Totals = c.total
	}
	for size := 0; ; {
		mapping.Cursor = a.place.At
		if m.role == RoleList {
			if mapping.Limit = min(enough-len(a.rows)-a.noSKU, c.mostRows); enough == 0 {
				mapping.Limit = config.DefaultBatchSize
			}
		}
		reply, declared, failure := c.call(ctx, m, mapping)
		if failure != nil {
			a.failure = *failure
			break
		}
		page, next, fault := m.read(ctx, &reply, declared)
		if a.place.showsTheEnd(page, next, fault) {
			a.place.At = nil // Nothing rests on the reply, so it is not retained.
			break
		}
		if size += len(reply.Bytes); size > MaxReadBytes {
			fault = protocolFault("The listing is larger than %d MiB. Ask for fewer fields.", MaxReadBytes>>20)
		}
		if !fault.Found() {
			a.place, fault = a.place.advance(page, next, mapping.Limit)
		}
		reply.Mapping.Unused = fault.Found()
		a.replies = append(a.replies, reply)
		if a.failure.Fault = fault; fault.Found() {
			break
		}
		if take != nil {
			c.relistAfter(a.replies)
			take(page.rows, a.replies)
			page.rows, a.replies = nil, nil
		}
		a.add(page)
		if next.cursor == nil || (enough > 0 && len(a.rows)+a.noSKU >= enough) {
			break
		}
	}
	a.truncated = a.place.Truncated
	return a
}

func (s *sheet) add(page sheet) {
	if s.rows == nil {
		s.rows = page.rows
	} else {
		s.rows = append(s.rows, page.rows...)
	}
	s.noSKU += page.noSKU
	s.truncated = s.truncated || page.truncated
}

// call makes one call, and returns a reply that is fit to retain.
func (c *Client) call(ctx context.Context, m *mapper, mapping Mapping) (Reply, *schemas.Schema, *link.Failure) {
	args, err := m.arguments(ctx, mapping.Question, c.now())
	if err != nil {
		return Reply{}, nil, &link.Failure{Fault: protocolFault("%s.", err)}
	}
	result, err := c.link.Call(ctx, m.Tool.Tool, args)
	if err != nil {
		if failure, ok := errors.AsType[*link.Failure](err); ok {
			return Reply{}, nil, failure
		}
		// The context has ended, and the caller will return that instead.
		return Reply{}, nil, &link.Failure{Fault: schemas.Faultf(schemas.SourceUnavailable, "The call was abandoned."), Transient: true}
	}
	if name := c.link.Secrets.Find(result.Bytes); name != "" {
		return Reply{}, nil, &link.Failure{Fault: c.leakFault(result.Bytes, name)}
	}
	reply := Reply{
		Tool: m.Tool.Tool, Server: result.Server, Edition: result.Edition, At: result.At,
		Digest: schemas.DigestOf(result.Bytes), Mapping: mapping, Bytes: result.Bytes,
	}
	if result.Declared != nil {
		reply.Schemas = append(reply.Schemas, result.Declared.SchemaRef)
	}
	reply.Schemas = append(reply.Schemas, schemas.InventoryV2.SchemaRef)
	return reply, result.Declared, nil
}

// leakFault stands for a reply that repeats a secret. Nothing may be decided on it, because it
// cannot be retained.
func (c *Client) leakFault(data []byte, name string) schemas.Fault {
	value, _ := schemas.Parse(data)
	if r, _ := value.(map[string]any); r["isError"] == true {
		return toolFault(c.link.Secrets.Redact(result(r).message()))
	}
	return protocolFault("The result contains the value of %s, so it was not kept. Stop the server from sending it; or, if it is no secret, set it in command instead of env, or in headers instead of headers_env.", name)
}

// abandon drops the rows of an answer that is of use only when whole.
func (a *answer) abandon() {
	a.sheet = sheet{}
	for i := range a.replies {
		a.replies[i].Mapping.Unused = true
	}
}

// fault is the observation of an item for which the answer has no row.
func (a *answer) fault(fault schemas.Fault) Observation {
	o := Observation{Fault: fault, Transient: a.failure.Transient, RetryAfter: a.failure.RetryAfter}
	for _, reply := range a.replies {
		o.Replies = append(o.Replies, reply.Digest)
	}
	return o
}

// relistAfter has the schemas fetched again if a reply did not fit: the server may have been
// upgraded, and holds must not outlast their cause.
func (c *Client) relistAfter(replies []Reply) {
	if slices.ContainsFunc(replies, func(r Reply) bool { return r.Mapping.Unused || r.Mapping.Unfit != nil }) {
		c.link.Relist()
	}
}
