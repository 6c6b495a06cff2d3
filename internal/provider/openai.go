package provider

import (
	"context"
	"time"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/shared"

	"github.com/ponder/ponder/actors/worker"
)

// largestLimit is the highest cap worth sending: many servers refuse one above their model's own.
const largestLimit = 32_000

// chat is a model behind OpenAI's chat completions, or a server that imitates them.
type chat struct {
	endpoint
	negotiator
	completions openai.ChatCompletionService
}

// openAIOptions returns the SDK's options for an address. A service that is made from them directly reads nothing from
// the environment, so OpenAI's key and organisation never travel to Gemini or Ollama.
func (e endpoint) openAIOptions(address string) []option.RequestOption {
	options := []option.RequestOption{
		option.WithBaseURL(address),
		option.WithMaxRetryDelay(2 * time.Minute), // by default a Retry-After above 8 s is not waited for
	}
	if e.key != "" {
		options = append(options, option.WithAPIKey(e.key))
	}
	return options
}

func newOpenAI(e endpoint) *chat {
	c := &chat{endpoint: e, completions: openai.NewChatCompletionService(e.openAIOptions(e.url)...)}
	first := dialect{format: plainSchema, thinking: noThinking}
	if e.own {
		first.format = boundedSchema
		c.terse = true
	}
	c.learnt.Store(&first)
	return c
}

// Complete implements worker.Model.
func (c *chat) Complete(ctx context.Context, r worker.Request) (worker.Completion, error) {
	var answers tally
	limit := r.MaxTokens
	capped := limit > 0 && limit <= largestLimit
	callErr := c.negotiate(func(d dialect) *callError {
		var recorder responseRecorder
		var body []byte
		options := []option.RequestOption{
			option.WithMiddleware(recorder.middleware), option.WithResponseBodyInto(&body),
		}
		if d.thinkingOff {
			options = append(options, option.WithJSONSet("enable_thinking", false))
		}
		r.MaxTokens = answers.left(limit)
		if _, err := c.completions.New(ctx, c.params(r, d, capped), options...); err != nil {
			return recorder.result(ctx, err)
		}
		return answers.addChat(body)
	}, func(a, b dialect) bool {
		return a.format == b.format && a.thinkingOff == b.thinkingOff && (!capped || a.limit == b.limit)
	})
	return c.finish(r, answers, callErr)
}

// params builds the request. It sets no temperature: reasoning models refuse one, and every server has a default.
func (c *chat) params(r worker.Request, d dialect, capped bool) openai.ChatCompletionNewParams {
	params := openai.ChatCompletionNewParams{Model: c.model}
	for i, turn := range r.Turns {
		if i%2 == 0 {
			params.Messages = append(params.Messages, openai.UserMessage(turn))
		} else {
			params.Messages = append(params.Messages, openai.AssistantMessage(turn))
		}
	}
	if capped && d.limit != noLimit {
		// OpenAI has replaced max_tokens; many of its imitators know nothing else.
		if atOpenAI := c.name == "openai" && !c.own; atOpenAI == (d.limit == usualLimit) {
			params.MaxCompletionTokens = openai.Int(int64(r.MaxTokens))
		} else {
			params.MaxTokens = openai.Int(int64(r.MaxTokens))
		}
	}
	switch d.format {
	case boundedSchema, plainSchema:
		format := shared.ResponseFormatJSONSchemaJSONSchemaParam{
			Name: string(r.Task), Strict: openai.Bool(true), Schema: strictSchema(r.Schema, d.format == boundedSchema),
		}
		params.ResponseFormat.OfJSONSchema = &shared.ResponseFormatJSONSchemaParam{JSONSchema: format}
	case anyJSON:
		params.ResponseFormat.OfJSONObject = &shared.ResponseFormatJSONObjectParam{}
	}
	return params
}
