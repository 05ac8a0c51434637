package modeltest

import (
	"encoding/json"
	"net/http"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/schemas"
)

// Ending is how a reply ends.
type Ending string

// The endings. Without one, a reply is complete.
const (
	Refusal       Ending = "refusal" // the text is the refusal's
	Length        Ending = "length"
	ContentFilter Ending = "content_filter"
)

// Usage is what every reply says that it used.
var Usage = schemas.Tokens{Input: 200, Output: 40}

// Reply is what the server sends back, in the shape of the API that was called.
type Reply struct {
	Text   string
	Ending Ending
	// Status and Header default to 200 and JSON.
	Status int
	Header http.Header
	// Raw, if set, is the whole body.
	Raw string
}

// Say is a complete reply that makes a recommendation.
func Say(r schemas.Recommendation) Reply { return Reply{Text: encode(r)} }

// Fail is an error in OpenAI's shape.
func Fail(status int, code, message string) Reply {
	return Reply{Status: status, Raw: encode(object{"error": object{"code": code, "type": code, "message": message}})}
}

// Busy is a rate-limit error with a Retry-After header.
func Busy(retryAfter string) Reply {
	reply := Fail(http.StatusTooManyRequests, "rate_limit_exceeded", "Too many requests.")
	reply.Header = http.Header{"Retry-After": {retryAfter}}
	return reply
}

type object = map[string]any

func (r Reply) body(api config.API) string {
	switch {
	case r.Raw != "":
		return r.Raw
	case api == config.Chat:
		return encode(r.chat())
	default:
		return encode(r.response())
	}
}

func (r Reply) chat() object {
	message, finish := object{"role": "assistant", "content": r.Text}, "stop"
	switch r.Ending {
	case Refusal:
		message["content"], message["refusal"] = nil, r.Text
	case Length, ContentFilter:
		finish = string(r.Ending)
	}
	return object{
		"object": "chat.completion", "model": Name,
		"choices": []object{{"index": 0, "message": message, "finish_reason": finish}},
		"usage":   object{"prompt_tokens": Usage.Input, "completion_tokens": Usage.Output},
	}
}

// response puts reasoning and commentary before the answer, as a reasoning model may.
func (r Reply) response() object {
	response := object{
		"object": "response", "model": Name, "status": "completed",
		"usage": object{"input_tokens": Usage.Input, "output_tokens": Usage.Output},
	}
	part := object{"type": "output_text", "text": r.Text}
	switch r.Ending {
	case Refusal:
		part = object{"type": "refusal", "refusal": r.Text}
	case Length:
		response["status"], response["incomplete_details"] = "incomplete", object{"reason": "max_output_tokens"}
	case ContentFilter:
		response["status"], response["incomplete_details"] = "incomplete", object{"reason": "content_filter"}
	}
	response["output"] = []object{
		{"type": "reasoning", "summary": []object{}},
		{"type": "message", "phase": "commentary", "status": "completed", "content": []object{{"type": "output_text", "text": "Let me look."}}},
		{"type": "message", "phase": "final_answer", "status": response["status"], "content": []object{part}},
	}
	return response
}

func encode(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}
