package ledger

import (
	"bytes"
	"slices"

	"github.com/replenish/replenish/schemas"
)

// recordEncoder writes decisions as JSON. Half of a record is its read and its checks, which most
// of a pass have in common, so those are encoded only when they differ from the last.
type recordEncoder struct {
	read                 *schemas.Read
	checks               []schemas.Check
	readText, checksText []byte
	buffer               bytes.Buffer
	record               []byte
}

// encode returns a record that lasts until the next.
func (e *recordEncoder) encode(d *schemas.Decision) (_ []byte, err error) {
	if d.Read != e.read {
		e.read, e.readText = d.Read, nil
		if d.Read != nil {
			if e.readText, err = appendJSON(&e.buffer, []byte(`,"read":`), d.Read); err != nil {
				return nil, err
			}
		}
	}
	if len(d.Checks) == 0 || !slices.Equal(d.Checks, e.checks) {
		e.checks = d.Checks
		if e.checksText, err = appendJSON(&e.buffer, []byte(`,"checks":`), &d.Checks); err != nil {
			return nil, err
		}
	}
	own := *d
	own.Read, own.Checks = nil, nil
	e.buffer.Reset()
	if err := schemas.NewEncoder(&e.buffer).Encode(&own); err != nil {
		return nil, err
	}
	const noChecks = `,"checks":null`
	text := bytes.TrimSuffix(e.buffer.Bytes(), newline)
	read, checks := bytes.Index(text, []byte(`,"policy":{`)), bytes.LastIndex(text, []byte(noChecks))
	e.record = e.record[:0]
	for _, piece := range [...][]byte{text[:read], e.readText, text[read:checks], e.checksText, text[checks+len(noChecks):]} {
		e.record = append(e.record, piece...)
	}
	return e.record, nil
}

func appendJSON[T any](buffer *bytes.Buffer, text []byte, value *T) ([]byte, error) {
	buffer.Reset()
	err := schemas.NewEncoder(buffer).Encode(value)
	return append(text, bytes.TrimSuffix(buffer.Bytes(), newline)...), err
}
