package recommend

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/gate"
	"github.com/replenish/replenish/internal/recommend/modeltest"
	"github.com/replenish/replenish/schemas"
)

const testKey = "sk-test/0123456789"

func bothAPIs(t *testing.T, test func(*testing.T, config.API)) {
	for _, api := range []config.API{config.Chat, config.Responses} {
		t.Run(string(api), func(t *testing.T) { test(t, api) })
	}
}

func ask(t *testing.T, cfg config.Model, key string) Result {
	t.Helper()
	model, err := NewModel(cfg, key)
	require.NoError(t, err)
	result, err := model.Ask(t.Context(), lowStock())
	require.NoError(t, err)
	return result
}

// hear returns what one reply comes to, and checks that it cost exactly one request.
func hear(t *testing.T, api config.API, reply modeltest.Reply) Result {
	t.Helper()
	server := modeltest.New(t, func(modeltest.Request) modeltest.Reply { return reply })
	result := ask(t, server.Config(api), testKey)
	assert.Len(t, server.Requests(), 1)
	return result
}

func fieldsOf(t *testing.T, body []byte) (fields map[string]json.RawMessage) {
	t.Helper()
	require.NoError(t, json.Unmarshal(body, &fields))
	return fields
}

func TestNewModel(t *testing.T) {
	for _, c := range []struct{ url, key, problem string }{
		{"", testKey, ""},
		{"https://models.example/v1", testKey, ""},
		{"http://models.example/v1", "", ""},
		{"http://127.0.0.1:8081/v1", testKey, ""},
		{"http://[::1]:8081/v1", testKey, ""},
		{"http://LocalHost/v1", testKey, ""},
		{"", "", "OPENAI_API_KEY is not set"},
		{"https://eu.api.openai.com/v1/", " \n", "OPENAI_API_KEY is not set"},
		{"http://models.example/v1", testKey, "unencrypted"},
		{"HTTP://127.0.0.1.example/v1", testKey, "unencrypted"},
		{"http://192.0.2.1/v1", testKey, "unencrypted"},
		{"https://me:" + testKey[:7] + "@models.example/v1", "", "password"},
		{"localhost:8081", "", "not an address"},
		{"ftp://models.example", "", "not an address"},
	} {
		_, err := NewModel(config.Model{Name: "m", BaseURL: c.url}, c.key)
		if c.problem == "" {
			assert.NoError(t, err, c.url)
		} else if assert.ErrorContains(t, err, c.problem, c.url) {
			assert.NotContains(t, err.Error(), testKey[:7])
		}
	}
	for problem, cfg := range map[string]config.Model{
		"model.name": {}, "model.api": {Name: "m", API: "soap"}, "negative": {Name: "m", Concurrency: -1},
	} {
		_, err := NewModel(cfg, testKey)
		assert.ErrorContains(t, err, problem)
	}
}

func TestOnlyOpenAIGetsResponsesUnasked(t *testing.T) {
	home, err := NewModel(config.Model{Name: "m"}, testKey)
	require.NoError(t, err)
	assert.Equal(t, config.Responses, home.cfg.API)

	server := modeltest.New(t, modeltest.Agree)
	ask(t, config.Model{Name: "m", BaseURL: server.URL}, "")
	assert.Equal(t, config.Chat, server.Requests()[0].API)
}

func TestAnswer(t *testing.T) {
	bothAPIs(t, func(t *testing.T, api config.API) {
		reply := " " + Rules(lowStock()).Reply + "\n"
		result := hear(t, api, modeltest.Reply{Text: reply})
		assert.Equal(t, Result{Answer: schemas.Answer{
			Author: schemas.ByModel, Model: modeltest.Name, Prompt: promptDigest, Reply: reply, Tokens: modeltest.Usage, Shown: "r2",
		}}, result)
		assert.True(t, gate.Sound(*lowStock(), result.Answer))
	})
}

func TestAReplyThatIgnoresTheSchemaIsKeptAndRejected(t *testing.T) {
	bothAPIs(t, func(t *testing.T, api config.API) {
		fenced := "```json\n" + Rules(lowStock()).Reply + "\n```"
		result := hear(t, api, modeltest.Reply{Text: fenced})
		assert.Equal(t, fenced, result.Reply)
		assert.NotEmpty(t, gate.Read(result.Answer, lowStock().Snapshot).Invalid)
	})
}

func TestRefusedOrCutOff(t *testing.T) {
	bothAPIs(t, func(t *testing.T, api config.API) {
		refusal := hear(t, api, modeltest.Reply{Text: "No.\x1b[2J", Ending: modeltest.Refusal})
		assert.Equal(t, schemas.Fault{Reason: schemas.ModelRefused, Detail: `The model refused: "No. [2J".`}, refusal.Fault)

		whole := Rules(lowStock()).Reply
		for ending, advice := range map[modeltest.Ending]string{modeltest.Length: "max_output_tokens", modeltest.ContentFilter: "content filter"} {
			result := hear(t, api, modeltest.Reply{Text: whole, Ending: ending})
			assert.Equal(t, schemas.ModelIncomplete, result.Fault.Reason, "it holds although it parses")
			assert.Contains(t, result.Fault.Detail, advice)
			assert.Equal(t, whole, result.Reply)
			assert.Equal(t, modeltest.Usage, result.Tokens)
			assert.False(t, result.Transient)
		}
	})
}

func TestSizeLimits(t *testing.T) {
	bothAPIs(t, func(t *testing.T, api config.API) {
		longest := strings.Repeat("é", maxReplyBytes/2)
		assert.Zero(t, hear(t, api, modeltest.Reply{Text: longest}).Fault)

		long := hear(t, api, modeltest.Reply{Text: "a" + longest})
		assert.Equal(t, schemas.ModelIncomplete, long.Fault.Reason)
		assert.Len(t, long.Reply, maxReplyBytes-1, "no half of a character is kept")
	})

	body := `{"choices": [{"finish_reason": "stop", "message": {"content": "{}"}}]}`
	body += strings.Repeat(" ", maxBodyBytes-len(body))
	assert.Zero(t, hear(t, config.Chat, modeltest.Reply{Raw: body}).Fault)
	huge := hear(t, config.Chat, modeltest.Reply{Raw: body + " "})
	assert.Equal(t, schemas.ModelIncomplete, huge.Fault.Reason)
	assert.False(t, huge.Transient)
}

func TestRequestHoldsOnlyWhatWasConfigured(t *testing.T) {
	for _, name := range []string{"API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"} {
		t.Setenv("OPENAI_"+name, "from-the-environment")
	}
	t.Setenv("OPENAI_CUSTOM_HEADERS", "X-Extra: from-the-environment")

	bothAPIs(t, func(t *testing.T, api config.API) {
		server := modeltest.New(t, modeltest.Agree)
		cfg := server.Config(api)
		assert.True(t, gate.Sound(*lowStock(), ask(t, cfg, "").Answer))
		cfg.Temperature, cfg.MaxOutputTokens = "0", 77
		ask(t, cfg, testKey+"\n")
		plain, tuned := server.Requests()[0], server.Requests()[1]

		assert.Equal(t, instructions, plain.Instructions)
		assert.Equal(t, briefOf(lowStock()).text(), plain.Data)
		assert.NotContains(t, fmt.Sprint(plain.Header), "from-the-environment")
		assert.NotContains(t, plain.Header, "Authorization")
		assert.Equal(t, "Bearer "+testKey, tuned.Header.Get("Authorization"))

		fields := fieldsOf(t, plain.Body)
		schema := `"name": "recommendation", "strict": true, "schema": ` + string(schemas.Generation.Text)
		budget := "max_tokens"
		if api == config.Chat {
			assert.ElementsMatch(t, []string{"model", "messages", "response_format", budget}, slices.Collect(maps.Keys(fields)))
			assert.JSONEq(t, `{"type": "json_schema", "json_schema": {`+schema+`}}`, string(fields["response_format"]))
		} else {
			budget = "max_output_tokens"
			assert.ElementsMatch(t, []string{"model", "instructions", "input", "text", "store", budget}, slices.Collect(maps.Keys(fields)))
			assert.JSONEq(t, `{"format": {"type": "json_schema", `+schema+`}}`, string(fields["text"]))
			assert.JSONEq(t, `false`, string(fields["store"]))
		}
		assert.Regexp(t, `(?s)"reason": ?\{.*"decision": ?\{`, string(plain.Body), "the reason is generated before the decision")
		assert.JSONEq(t, `"stand-in"`, string(fields["model"]))
		assert.JSONEq(t, `4096`, string(fields[budget]))
		assert.JSONEq(t, `77`, string(fieldsOf(t, tuned.Body)[budget]))
		assert.JSONEq(t, `0`, string(fieldsOf(t, tuned.Body)["temperature"]))
	})
}

func TestTheKeyIsNeverRetained(t *testing.T) {
	bothAPIs(t, func(t *testing.T, api config.API) {
		for name, reply := range map[string]modeltest.Reply{
			"reply":       {Text: "you sent " + testKey},
			"escaped":     {Text: `"\u0073k\u002Dtest\/0123456789"`},
			"at the cut":  {Text: strings.Repeat("a", maxReplyBytes-12) + testKey + strings.Repeat("a", 50)},
			"refusal":     {Text: testKey, Ending: modeltest.Refusal},
			"error":       modeltest.Fail(http.StatusBadRequest, testKey, strings.Repeat("a", 287)+testKey),
			"masked":      modeltest.Fail(http.StatusUnauthorized, "invalid_api_key", "Incorrect key: sk-test/0***789"),
			"other words": {Raw: strings.ReplaceAll(`{"model": "K", "status": "K", "choices": [{"finish_reason": "K"}]}`, "K", testKey)},
			"failure":     {Raw: `{"status": "failed", "error": {"message": "` + testKey + `"}}`},
			"media type":  {Raw: testKey, Header: http.Header{"Content-Type": {testKey}}},
		} {
			assert.NotRegexp(t, `test.?/0`, fmt.Sprintf("%+v", hear(t, api, reply)), name)
		}
	})
}

func TestAPlaceholderKeyDoesNotSpoilReplies(t *testing.T) {
	server := modeltest.New(t, modeltest.Agree)
	assert.True(t, gate.Sound(*lowStock(), ask(t, server.Config(config.Chat), "sk").Answer))
}

func TestOnlyTheCallersContextIsAnError(t *testing.T) {
	bothAPIs(t, func(t *testing.T, api config.API) {
		ctx, cancel := context.WithCancel(t.Context())
		server := modeltest.New(t, func(r modeltest.Request) modeltest.Reply {
			cancel()
			<-r.Done
			return modeltest.Agree(r)
		})
		cfg := server.Config(api)
		model, err := NewModel(cfg, "")
		require.NoError(t, err)
		_, err = model.Ask(ctx, lowStock())
		require.ErrorIs(t, err, context.Canceled)

		require.NoError(t, cfg.Timeout.UnmarshalText([]byte("20ms")))
		slow := ask(t, cfg, "")
		assert.Equal(t, unavailable("The model did not answer within model.timeout, 20ms."), slow.Fault)
		assert.True(t, slow.Transient)
	})
}
