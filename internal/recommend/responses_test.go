package recommend

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/recommend/modeltest"
	"github.com/replenish/replenish/schemas"
)

func TestResponsesTakesOneCompletedFinalMessage(t *testing.T) {
	const (
		text      = `{"type": "output_text", "text": "{}"}`
		refusal   = `{"type": "refusal", "refusal": ""}`
		reasoning = `{"type": "reasoning", "content": [{"type": "output_text", "text": "Hmm."}]}`
		completed = `"status": "completed"`
		aside     = completed + `, "phase": "commentary"`
	)
	message := func(fields, parts string) string {
		return `{"type": "message", ` + fields + `, "content": [` + parts + `]}`
	}
	good := message(completed, text)

	for name, c := range map[string]struct {
		fields, output string
		want           schemas.Reason
		transient      bool
	}{
		"no phase":             {fields: completed, output: good},
		"reasoning first":      {fields: completed, output: reasoning + "," + good},
		"commentary around":    {fields: completed, output: message(aside, text) + "," + good + "," + message(aside, text)},
		"just inside budget":   {fields: completed + `, "usage": {"output_tokens": 4095}`, output: good},
		"completed at budget":  {completed + `, "usage": {"output_tokens": 4096}`, good, schemas.ModelIncomplete, false},
		"only commentary":      {completed, message(aside, text), schemas.ModelIncomplete, false},
		"only reasoning":       {completed, reasoning, schemas.ModelIncomplete, false},
		"two final messages":   {completed, good + "," + good, schemas.ModelIncomplete, false},
		"unfinished message":   {completed, message(`"status": "incomplete"`, text), schemas.ModelIncomplete, false},
		"unfinished response":  {`"status": "in_progress"`, good, schemas.ModelIncomplete, false},
		"refusal beside text":  {completed, message(completed, text+","+refusal), schemas.ModelRefused, false},
		"refusal as an aside":  {completed, message(aside, refusal) + "," + good, schemas.ModelRefused, false},
		"server error":         {`"status": "failed", "error": {"code": "server_error"}`, good, schemas.ModelUnavailable, true},
		"error yet completed":  {completed + `, "error": {"code": "invalid_prompt"}`, good, schemas.ModelUnavailable, false},
		"failed with no cause": {`"status": "failed"`, good, schemas.ModelUnavailable, false},
	} {
		t.Run(name, func(t *testing.T) {
			result := hear(t, config.Responses, modeltest.Reply{Raw: `{` + c.fields + `, "output": [` + c.output + `]}`})
			assert.Equal(t, c.want, result.Fault.Reason)
			assert.Equal(t, c.transient, result.Transient)
			if c.want == "" {
				assert.Equal(t, "{}", result.Reply)
			}
		})
	}
}
