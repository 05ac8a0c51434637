package source

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/schemas"
)

// anyValueEdition is the first in which a structured result need not be an object.
const anyValueEdition = "2026-07-28"

// result is a tool result, from schemas.Parse.
type result map[string]any

// openResult sorts out every way in which a result is not an answer, before any field is looked at.
func openResult(data []byte) (result, schemas.Fault) {
	value, err := schemas.Parse(data)
	if err != nil {
		return nil, schemas.Faultf(schemas.SnapshotInvalid, "The result is %s.", err)
	}
	r, ok := value.(map[string]any)
	switch kind := r["resultType"]; {
	case !ok:
		return nil, protocolFault("The result is not an object.")
	case r["isError"] == true:
		return nil, toolFault(result(r).message())
	case r["isError"] != nil && r["isError"] != false:
		return nil, protocolFault("The result's isError is neither true nor false.")
	case kind == "input_required" || r["inputRequests"] != nil:
		return nil, protocolFault("The tool asks for input, and there is no one to give it. Pass what it needs in args.")
	case kind != nil && kind != "complete":
		return nil, protocolFault("The result is of type %s, not a complete answer.", inWords(kind))
	}
	return r, schemas.Fault{}
}

// value returns what the mapping runs on. Text is read only when there is nothing else, and only
// when the source opts in: it is never compared with a structured result, or used to repair one.
func (r result) value(edition string, typed bool, m *mapper) (any, schemas.Fault) {
	structured, present := r["structuredContent"]
	_, isObject := structured.(map[string]any)
	switch {
	case isObject, structured != nil && edition >= anyValueEdition:
		return structured, schemas.Fault{}
	case structured != nil:
		return nil, protocolFault("The structured result is not an object, which MCP %s requires.", edition)
	case present && edition >= anyValueEdition && (typed || m.Text == ""):
		return nil, schemas.Faultf(schemas.SnapshotInvalid, "The structured result is null, which is not zero stock.")
	case typed:
		return nil, protocolFault("The tool declares an outputSchema but sent no structured result.")
	case m.Text == "":
		return nil, protocolFault("The tool sent no structured result. If its text is JSON, set %s.text to json, or to blocks for a block per row.", m.role)
	}
	return r.fromText(m.Text)
}

func (r result) fromText(mode config.TextMode) (any, schemas.Fault) {
	content, ok := r["content"].([]any)
	texts := r.texts()
	if !ok || len(texts) != len(content) {
		return nil, protocolFault("The result's content is not all text.")
	}
	if mode == config.TextJSON && len(texts) != 1 {
		return nil, protocolFault("The result has %s, and text: json reads one. For a block per row, set text: blocks.", schemas.Count(len(texts), "text block"))
	}
	values := make([]any, len(texts))
	for i, text := range texts {
		var err error
		if values[i], err = schemas.Parse([]byte(text)); err != nil {
			return nil, schemas.Faultf(schemas.SnapshotInvalid, "The text %q is %s.", schemas.Clip(text, 200), err)
		}
	}
	if mode == config.TextJSON {
		return values[0], schemas.Fault{}
	}
	return values, schemas.Fault{}
}

func (r result) message() string { return strings.Join(r.texts(), " ") }

func (r result) texts() (texts []string) {
	content, _ := r["content"].([]any)
	for _, block := range content {
		if text, ok := member(block, "text").(string); ok && member(block, "type") == "text" {
			texts = append(texts, text)
		}
	}
	return texts
}

// unmarkedError finds the usual signs of failure in a result that has no rows, and no isError either.
func unmarkedError(value any) schemas.Fault {
	if blocks, _ := value.([]any); len(blocks) == 1 {
		value = blocks[0]
	}
	for _, key := range []string{"error", "errors"} {
		if message := member(value, key); said(message) && !slices.Contains([]string{"[]", "{}", "0"}, inWords(message)) {
			return toolFault(inWords(message))
		}
	}
	if member(value, "success") == false || member(value, "ok") == false || member(value, "status") == "error" {
		return toolFault(inWords(value))
	}
	return schemas.Fault{}
}

func protocolFault(format string, args ...any) schemas.Fault {
	return schemas.Faultf(schemas.SourceProtocolError, format, args...)
}

func toolFault(message string) schemas.Fault {
	if message == "" {
		return schemas.Faultf(schemas.SourceToolError, "The tool reported an error, and gave no message.")
	}
	return schemas.Faultf(schemas.SourceToolError, "The tool reported an error: %s", message)
}

func inWords(value any) string {
	if text, ok := value.(string); ok {
		return text
	}
	text, _ := json.Marshal(value) // It came from JSON.
	return string(text)
}
