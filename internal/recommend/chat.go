package recommend

import (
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
	switch {
	case err != nil:
		return Result{}, err
	case completion == nil || len(completion.Choices) == 0:
		return Result{}, errNotAReply
	}

	choice := completion.Choices[0]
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
	// OpenAI's reasoning models reject the older name for the budget, and Ollama ignores the newer.
	if budget := openai.Int(int64(m.cfg.MaxOutputTokens)); m.atHome {
		request.MaxCompletionTokens, request.Store = budget, openai.Bool(false)
	} else {
		request.MaxTokens = budget
	}
	if m.cfg.Temperature.Given() {
		request.Temperature = openai.Float(m.cfg.Temperature.Decimal().InexactFloat64())
	}
	return request
}
