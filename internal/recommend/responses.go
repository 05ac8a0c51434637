package recommend

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/param"
	"github.com/openai/openai-go/v3/responses"

	"github.com/replenish/replenish/schemas"
)

func (m *Model) askResponses(ctx context.Context, question string, opts ...option.RequestOption) (Result, error) {
	service := responses.NewResponseService(m.options...)
	response, err := service.New(ctx, m.responsesRequest(question), opts...)
	switch {
	case err != nil:
		return Result{}, err
	case response == nil:
		return Result{}, errNotAReply
	case response.Status == "":
		if result, failed := m.errorInside(response.JSON.Error.Raw()); failed {
			return result, nil
		}
		return Result{}, errNotAReply
	}

	final := finalOf(response.Output)
	result := Result{Answer: schemas.Answer{
		Model:  response.Model,
		Reply:  final.text,
		Tokens: schemas.Tokens{Input: response.Usage.InputTokens, Output: response.Usage.OutputTokens},
	}}
	switch code := string(response.Error.Code); {
	case final.refused:
		result.Fault = m.refused(final.refusal)
	case response.Status == responses.ResponseStatusFailed || code != "" || response.Error.Message != "":
		result.Fault = unavailable("The model failed: %q.", m.quote(cmp.Or(response.Error.Message, code)))
		result.Transient = code == "server_error" || code == "rate_limit_exceeded"
	case response.Status != responses.ResponseStatusCompleted:
		result.Fault = m.cutOff(cmp.Or(response.IncompleteDetails.Reason, string(response.Status)))
	case result.Tokens.Output >= int64(m.cfg.MaxOutputTokens): // Ollama says completed all the same.
		result.Fault = m.cutOff("max_output_tokens")
	case final.messages != 1:
		result.Fault = incomplete("it has %d final messages instead of one", final.messages)
	case final.status != "completed":
		result.Fault = m.cutOff(final.status)
	}
	return result, nil
}

// final is what a response says once reasoning and commentary are set aside.
type final struct {
	messages              int
	status, text, refusal string
	refused               bool
}

func finalOf(output []responses.ResponseOutputItemUnion) (f final) {
	for _, item := range output {
		if item.Type != "message" {
			continue
		}
		counts := item.Phase != responses.ResponseOutputMessagePhaseCommentary
		if counts {
			f.messages++
			f.status = item.Status
		}
		for _, part := range item.Content {
			switch {
			case part.Type == "refusal":
				f.refused, f.refusal = true, part.Refusal
			case part.Type == "output_text" && counts:
				f.text += part.Text
			}
		}
	}
	return f
}

func (m *Model) responsesRequest(question string) responses.ResponseNewParams {
	// The schema goes as written. The library wants a map, which would sort the properties, and
	// a model would then have to decide before it gave its reason.
	format := param.Override[responses.ResponseFormatTextConfigUnionParam](json.RawMessage(
		`{"type":"json_schema","name":"` + schemaName + `","strict":true,"schema":` + string(schemas.Generation.Text) + `}`))
	request := responses.ResponseNewParams{
		Model:           m.cfg.Name,
		Instructions:    openai.String(instructions),
		Input:           responses.ResponseNewParamsInputUnion{OfString: openai.String(question)},
		Text:            responses.ResponseTextConfigParam{Format: format},
		MaxOutputTokens: openai.Int(int64(m.cfg.MaxOutputTokens)),
		Store:           openai.Bool(false),
	}
	if m.cfg.Temperature.Given() {
		request.Temperature = openai.Float(m.cfg.Temperature.Decimal().InexactFloat64())
	}
	return request
}
