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
	var answers tally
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
		params, options := c.params(r, effective(d), int64(answers.left(int(limit))))
		reply, err := c.messages.New(ctx, params, append(options, option.WithMiddleware(recorder.middleware))...)
		if err != nil {
			return recorder.result(ctx, err)
		}
		return answers.addMessage(reply)
	}, func(a, b dialect) bool { return effective(a) == effective(b) })
	return c.finish(r, answers, callErr)
}

// addMessage counts a message from Anthropic's API.
func (t *tally) addMessage(reply *anthropic.Message) *callError {
	if reply == nil {
		return &callError{message: "the response is empty"}
	}
	a := answer{
		cutOff: reply.StopReason == anthropic.StopReasonMaxTokens ||
			reply.StopReason == anthropic.StopReasonModelContextWindowExceeded,
		refused:  reply.StopReason == anthropic.StopReasonRefusal,
		category: string(reply.StopDetails.Category),
		why:      reply.StopDetails.Explanation,
	}
	usage := reply.Usage
	a.InputTokens = int(usage.InputTokens + usage.CacheCreationInputTokens + usage.CacheReadInputTokens)
	a.OutputTokens = int(usage.OutputTokens)
	for _, block := range reply.Content {
		if block.Type == "text" {
			a.Text += block.Text
		}
	}
	callErr := t.add(a)
	if reply.StopReason == "schema_enforcement_failed" || reply.StopReason == anthropic.StopReasonPauseTurn {
		return noReply("the server stopped with the reason " + string(reply.StopReason) + ", so its text was discarded")
	}
	return callErr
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
