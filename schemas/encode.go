package schemas

import (
	"encoding/json"
	"io"
)

// NewEncoder writes values as JSON Lines, leaving <, > and & as they are.
func NewEncoder(w io.Writer) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder
}
