package recommend

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/recommend/modeltest"
	"github.com/replenish/replenish/schemas"
)

func TestChatTakesOneChoiceThatStopped(t *testing.T) {
	const good = `{"finish_reason": "stop", "message": {"content": "{}"}}`
	for choices, want := range map[string]schemas.Reason{
		good:              "",
		good + "," + good: schemas.ModelIncomplete,
		``:                schemas.ModelUnavailable,
		`{"finish_reason": null, "message": {"content": "{}"}}`:                      schemas.ModelIncomplete,
		`{"finish_reason": "tool_calls", "message": {"content": "{}"}}`:              schemas.ModelIncomplete,
		`{"finish_reason": "stop", "message": {"content": "{}", "refusal": "No."}}`:  schemas.ModelRefused,
		`{"finish_reason": "length", "message": {"content": null, "refusal": "No"}}`: schemas.ModelRefused,
	} {
		result := hear(t, config.Chat, modeltest.Reply{Raw: `{"choices": [` + choices + `]}`})
		assert.Equal(t, want, result.Fault.Reason, choices)
	}
}

func TestInvalidUTF8NeverBecomesAnAnswer(t *testing.T) {
	raw := `{"choices": [{"finish_reason": "stop", "message": {"content": "a` + "\xff" + `b"}}]}`
	result := hear(t, config.Chat, modeltest.Reply{Raw: raw})
	assert.Equal(t, schemas.ModelIncomplete, result.Fault.Reason)
	assert.Equal(t, "ab", result.Reply)
}

// The request is built and not sent.
func TestChatRequestForOpenAI(t *testing.T) {
	model, err := NewModel(config.Model{Name: "m", API: config.Chat}, testKey)
	require.NoError(t, err)
	body, err := json.Marshal(model.chatRequest("{}"))
	require.NoError(t, err)
	fields := fieldsOf(t, body)
	assert.JSONEq(t, `4096`, string(fields["max_completion_tokens"]))
	assert.JSONEq(t, `false`, string(fields["store"]))
	assert.NotContains(t, fields, "max_tokens")
}
