package provider

import (
	"cmp"
	"context"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/ponder/ponder/actors/worker"
	"github.com/ponder/ponder/events"
)

// minThinkingTokens is the smallest thinking budget that the API takes.
const minThinkingTokens = 1024

// claude is a model behind Anthropic's Messages API.
type claude struct {
	endpoint
	negotiator
	messages anthropic.MessageService
}

func newAnthropic(e endpoint, tier events.Tier) *claude {
	// Without a timeout of ours the SDK refuses a long reply unless it is streamed. The step's own is shorter.
	c := &claude{endpoint: e, messages: anthropic.NewClient(option.WithoutEnvironmentDefaults(),
		option.WithBaseURL(e.url), option.WithAPIKey(e.key), option.WithRequestTimeout(time.Hour)).Messages}
	first := dialect{format: plainSchema, limit: noLimit, thinking: noThinking}
	if tier == events.TierDeep {
		first.thinking = adaptiveThinking
	}
	c.learnt.Store(&first)
	return c
}

// Complete implements worker.Model.
func (c *claude) Complete(ctx context.Context, r worker.Request) (worker.Completion, error) {
	var reply *anthropic.Message
	limit := int64(min(cmp.Or(r.MaxTokens, largestLimit), largestLimit))
	// The API has no JSON mode short of a schema, and no thinking budget within a small limit.
	effective := func(d dialect) dialect {
		if d.format == anyJSON {
			d.format = noFormat
		}
		if d.thinking == budgetedThinking && limit/2 < minThinkingTokens {
			d.thinking = noThinking
		}
		return d
	}
	callErr := c.negotiate(func(d dialect) *callError {
		var recorder responseRecorder
		var err error
		params, options := c.params(r, effective(d), limit)
		reply, err = c.messages.New(ctx, params, append(options, option.WithMiddleware(recorder.middleware))...)
		return recorder.result(ctx, err)
	}, func(a, b dialect) bool { return effective(a) == effective(b) })
	if callErr != nil {
		return worker.Completion{}, c.failure(callErr)
	}
	if reply == nil {
		return worker.Completion{}, c.failure(&callError{message: "the response is empty"})
	}
	usage := reply.Usage
	completion := worker.Completion{
		InputTokens:  int(usage.InputTokens + usage.CacheCreationInputTokens + usage.CacheReadInputTokens),
		OutputTokens: int(usage.OutputTokens),
	}
	for _, block := range reply.Content {
		if block.Type == "text" {
			completion.Text += block.Text
		}
	}
	switch reply.StopReason {
	case anthropic.StopReasonRefusal:
		return completion, c.refused(reply.StopDetails.Explanation)
	case anthropic.StopReasonMaxTokens, anthropic.StopReasonModelContextWindowExceeded:
		return completion, c.truncated()
	}
	return completion, nil
}

func (c *claude) params(r worker.Request, d dialect, limit int64) (anthropic.MessageNewParams, []option.RequestOption) {
	params := anthropic.MessageNewParams{Model: c.model, MaxTokens: limit}
	for i, turn := range r.Turns {
		if i%2 == 0 {
			params.Messages = append(params.Messages, anthropic.NewUserMessage(anthropic.NewTextBlock(turn)))
		} else {
			params.Messages = append(params.Messages, anthropic.NewAssistantMessage(anthropic.NewTextBlock(turn)))
		}
	}
	switch d.thinking {
	case adaptiveThinking:
		params.Thinking.OfAdaptive = &anthropic.ThinkingConfigAdaptiveParam{}
	case budgetedThinking:
		params.Thinking = anthropic.ThinkingConfigParamOfEnabled(limit / 2)
	}
	if d.format == noFormat {
		return params, nil
	}
	// The SDK's own field is a map, which would sort the properties and put the scores before the critique.
	return params, []option.RequestOption{
		option.WithJSONSet("output_config.format.type", "json_schema"),
		option.WithJSONSet("output_config.format.schema", strictSchema(r.Schema, false)),
	}
}
