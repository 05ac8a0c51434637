package ledger

import (
	"bytes"
	"slices"

	"github.com/goccy/go-json"

	"github.com/replenish/replenish/schemas"
)

// recordEncoder writes decisions as JSON. Half of a record is its read and its checks, which most
// of a pass have in common, so those are encoded only when they differ from the last.
type recordEncoder struct {
	read                 *schemas.Read
	checks               []schemas.Check
	readText, checksText []byte
	own                  schemas.Decision
	encoder              *json.Encoder
	buffer               bytes.Buffer
	record               []byte
}

// encode returns a record that lasts until the next.
func (e *recordEncoder) encode(d *schemas.Decision) (_ []byte, err error) {
	if d.Read != e.read {
		e.read, e.readText = d.Read, nil
		if d.Read != nil {
			if e.readText, err = e.member(`,"read":`, d.Read); err != nil {
				return nil, err
			}
		}
	}
	if len(d.Checks) == 0 || !slices.Equal(d.Checks, e.checks) {
		e.checks = d.Checks
		if e.checksText, err = e.member(`,"checks":`, d.Checks); err != nil {
			return nil, err
		}
	}
	e.own = *d
	e.own.Read, e.own.Checks = nil, nil
	text, err := e.text(&e.own)
	if err != nil {
		return nil, err
	}
	const noChecks = `,"checks":null`
	read, checks := bytes.Index(text, []byte(`,"policy":{`)), bytes.LastIndex(text, []byte(noChecks))
	e.record = e.record[:0]
	for _, piece := range [...][]byte{text[:read], e.readText, text[read:checks], e.checksText, text[checks+len(noChecks):]} {
		e.record = append(e.record, piece...)
	}
	return e.record, nil
}

// text lasts until the next. Like schemas.NewEncoder, it leaves <, > and & as they are.
func (e *recordEncoder) text(value any) ([]byte, error) {
	if e.encoder == nil {
		e.encoder = json.NewEncoder(&e.buffer)
		e.encoder.SetEscapeHTML(false)
	}
	e.buffer.Reset()
	err := e.encoder.Encode(value)
	return bytes.TrimSuffix(e.buffer.Bytes(), newline), err
}

func (e *recordEncoder) member(key string, value any) ([]byte, error) {
	text, err := e.text(value)
	return append([]byte(key), text...), err
}
