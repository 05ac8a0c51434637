package config

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// Columns says which of a file's headers hold each field.
type Columns map[string]Headers

// IgnoreField stands in for a field, and takes the headers that are to be left unread.
const IgnoreField = "ignore"

// Headers hold one field between them. It is written as one header or as a list.
type Headers []string

// UnmarshalText reads one header.
func (h *Headers) UnmarshalText(text []byte) error {
	*h = Headers{string(text)}
	return nil
}

// UnmarshalJSON reads one header or a list.
func (h *Headers) UnmarshalJSON(data []byte) error {
	var one string
	if json.Unmarshal(data, &one) == nil {
		return h.UnmarshalText([]byte(one))
	}
	return json.Unmarshal(data, (*[]string)(h))
}

// Over lays these columns over weaker ones. A field's headers are replaced as a whole, except that
// ignored ones gather. A header named here loses the meaning that it had there.
func (c Columns) Over(weak Columns) Columns {
	named := slices.Concat(slices.Collect(maps.Values(c))...)
	renamed := func(header string) bool {
		return header != "" && slices.ContainsFunc(named, func(other string) bool { return sameHeader(header, other) })
	}
	merged := Columns{}
	for field, headers := range weak {
		if kept := slices.DeleteFunc(slices.Clone(headers), renamed); len(kept) > 0 || len(headers) == 0 {
			merged[field] = kept
		}
	}
	for field, headers := range c {
		if field == IgnoreField {
			headers = slices.Concat(merged[field], headers)
		}
		merged[field] = headers
	}
	return merged
}

// sameHeader passes over the value that may follow a header, as in Status=D.
func sameHeader(a, b string) bool {
	a, _, _ = strings.Cut(a, "=")
	b, _, _ = strings.Cut(b, "=")
	return strings.EqualFold(strings.TrimSpace(a), strings.TrimSpace(b))
}
