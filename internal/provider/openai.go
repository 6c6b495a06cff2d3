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

func newOpenAI(e endpoint) *chat {
	// A service made directly reads nothing from the environment, so OpenAI's
	// key and organisation never travel to Gemini or Ollama.
	options := []option.RequestOption{
		option.WithBaseURL(e.url),
		option.WithMaxRetryDelay(2 * time.Minute), // by default a Retry-After above 8 s is not waited for
	}
	if e.key != "" {
		options = append(options, option.WithAPIKey(e.key))
	}
	c := &chat{endpoint: e, completions: openai.NewChatCompletionService(options...)}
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
	var reply *openai.ChatCompletion
	capped := r.MaxTokens > 0 && r.MaxTokens <= largestLimit
	callErr := c.negotiate(func(d dialect) *callError {
		var recorder responseRecorder
		var err error
		reply, err = c.completions.New(ctx, c.params(r, d, capped), option.WithMiddleware(recorder.middleware))
		return recorder.result(ctx, err)
	}, func(a, b dialect) bool { return a.format == b.format && (!capped || a.limit == b.limit) })
	if callErr != nil {
		return worker.Completion{}, c.failure(callErr)
	}
	if reply == nil || len(reply.Choices) == 0 {
		return worker.Completion{}, c.failure(&callError{message: "the response has no choices"})
	}
	choice := reply.Choices[0]
	completion := worker.Completion{
		Text:         choice.Message.Content,
		InputTokens:  int(reply.Usage.PromptTokens),
		OutputTokens: int(reply.Usage.CompletionTokens),
	}
	switch {
	case choice.Message.Refusal != "" || choice.FinishReason == "content_filter":
		return completion, c.refused(choice.Message.Refusal)
	case choice.FinishReason == "length":
		return completion, c.truncated()
	}
	return completion, nil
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
