package sourcetest

import (
	"encoding/json"
	"fmt"
	"net/http"
)

// Answer is what goes on the wire.
type Answer struct {
	// Member is the result or error member of a JSON-RPC response. Without one, Body is sent as it is.
	Member, Body string
	Status       int
	Header       http.Header
}

// Always is a tool's script that gives one answer to every call.
func Always(answer Answer) func(Call) Answer { return func(Call) Answer { return answer } }

// Result sends a result, byte for byte.
func Result(result string) Answer { return Answer{Member: `"result":` + result} }

// Structured sends a structured result, byte for byte, with its text copy.
func Structured(value string) Answer {
	return Result(fmt.Sprintf(`{"content":%s,"structuredContent":%s}`, blocks(value), value))
}

// Text sends a result that has only text, in these blocks.
func Text(texts ...string) Answer { return Result(`{"content":` + blocks(texts...) + `}`) }

// ToolError sends a result marked as an error.
func ToolError(message string) Answer {
	return Result(`{"content":` + blocks(message) + `,"isError":true}`)
}

// RPCError sends a JSON-RPC error.
func RPCError(code int, message string) Answer {
	return Answer{Member: fmt.Sprintf(`"error":{"code":%d,"message":%s}`, code, JSON(message))}
}

// Status sends an HTTP status with no body, and headers given as names and values in turn.
func Status(code int, header ...string) Answer {
	answer := Answer{Status: code, Header: http.Header{}}
	for i := 0; i+1 < len(header); i += 2 {
		answer.Header.Set(header[i], header[i+1])
	}
	return answer
}

// JSON spells a value.
func JSON(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}

func blocks(texts ...string) string {
	content := make([]map[string]string, len(texts))
	for i, text := range texts {
		content[i] = map[string]string{"type": "text", "text": text}
	}
	return JSON(content)
}
