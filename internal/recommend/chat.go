package recommend

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/shared"

	"github.com/replenish/replenish/schemas"
)

// schemaName is what both APIs are told to call the generation schema.
const schemaName = "recommendation"

func (m *Model) askChat(ctx context.Context, question string, opts ...option.RequestOption) (Result, error) {
	service := openai.NewChatCompletionService(m.options...)
	completion, err := service.New(ctx, m.chatRequest(question), opts...)
	if err != nil || completion == nil {
		return Result{}, cmp.Or(err, errNotAReply)
	}
	if result, failed := m.errorInside(completion.JSON.ExtraFields["error"].Raw()); failed {
		return result, nil
	}
	if len(completion.Choices) == 0 {
		return Result{}, errNotAReply
	}

	choice := completion.Choices[0]
	if result, failed := m.errorInside(choice.JSON.ExtraFields["error"].Raw()); failed || choice.FinishReason == "error" {
		return result, nil
	}
	answer := schemas.Answer{
		Model:  completion.Model,
		Reply:  choice.Message.Content,
		Tokens: schemas.Tokens{Input: completion.Usage.PromptTokens, Output: completion.Usage.CompletionTokens},
	}
	switch {
	case choice.Message.Refusal != "":
		answer.Fault = m.refused(choice.Message.Refusal)
	case choice.FinishReason != "stop":
		answer.Fault = m.cutOff(choice.FinishReason)
	case len(completion.Choices) > 1:
		answer.Fault = incomplete("it has %d choices instead of one", len(completion.Choices))
	}
	return Result{Answer: answer}, nil
}

func (m *Model) chatRequest(question string) openai.ChatCompletionNewParams {
	request := openai.ChatCompletionNewParams{
		Model:    m.cfg.Name,
		Messages: []openai.ChatCompletionMessageParamUnion{openai.SystemMessage(instructions), openai.UserMessage(question)},
		ResponseFormat: openai.ChatCompletionNewParamsResponseFormatUnion{
			OfJSONSchema: &shared.ResponseFormatJSONSchemaParam{JSONSchema: shared.ResponseFormatJSONSchemaJSONSchemaParam{
				Name: schemaName, Strict: openai.Bool(true), Schema: json.RawMessage(schemas.Generation.Text),
			}},
		},
	}
	// OpenAI's reasoning models, on Azure too, reject the older name for the budget, and Ollama ignores the newer.
	if budget := openai.Int(int64(m.cfg.MaxOutputTokens)); m.atHome {
		request.MaxCompletionTokens, request.Store = budget, openai.Bool(false)
	} else if m.azure {
		request.MaxCompletionTokens = budget
	} else {
		request.MaxTokens = budget
	}
	if m.cfg.Temperature.Given() {
		request.Temperature = openai.Float(m.cfg.Temperature.Decimal().InexactFloat64())
	}
	return request
}
