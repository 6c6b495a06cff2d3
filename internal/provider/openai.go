package provider

import (
	"context"
	"encoding/json"

	"github.com/ponder/ponder/actors/worker"
)

// largestLimit is the highest cap worth sending: many servers refuse one above their model's own.
const largestLimit = 32_000

// chat is a model behind OpenAI's chat completions, or a server that imitates them.
type chat struct {
	endpoint
	negotiator
	completions route
}

type chatRequest struct {
	Model               string         `json:"model"`
	Messages            []chatMessage  `json:"messages"`
	MaxTokens           int            `json:"max_tokens,omitempty"`
	MaxCompletionTokens int            `json:"max_completion_tokens,omitempty"`
	Format              responseFormat `json:"response_format,omitzero"`
	EnableThinking      *bool          `json:"enable_thinking,omitempty"`
}

type chatMessage struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

type responseFormat struct {
	Type   string      `json:"type"`
	Schema namedSchema `json:"json_schema,omitzero"`
}

type namedSchema struct {
	Name   string          `json:"name"`
	Strict bool            `json:"strict"`
	Schema json.RawMessage `json:"schema"`
}

// conversation gives each turn its role. The user speaks first, and the roles alternate.
func conversation(turns []string) []chatMessage {
	roles := [2]string{"user", "assistant"}
	messages := make([]chatMessage, len(turns))
	for i, turn := range turns {
		messages[i] = chatMessage{Role: roles[i%2], Content: turn}
	}
	return messages
}

func newOpenAI(e endpoint) *chat {
	c := &chat{endpoint: e, completions: e.route("chat/completions")}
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
		r.MaxTokens = answers.left(limit)
		return c.completions.post(ctx, c.request(r, d, capped), answers.addChat)
	}, func(a, b dialect) bool {
		return a.format == b.format && a.thinkingOff == b.thinkingOff && (!capped || a.limit == b.limit)
	})
	return c.finish(r, answers, callErr)
}

// request builds the request. It sets no temperature: reasoning models refuse one, and every server has a default.
func (c *chat) request(r worker.Request, d dialect, capped bool) chatRequest {
	request := chatRequest{Model: c.model, Messages: conversation(r.Turns)}
	if d.thinkingOff {
		request.EnableThinking = new(false)
	}
	if capped && d.limit != noLimit {
		// OpenAI has replaced max_tokens; many of its imitators know nothing else.
		atOpenAI := c.name == "openai" && !c.own
		if atOpenAI && d.limit == usualLimit || !atOpenAI && d.limit == otherLimit {
			request.MaxCompletionTokens = r.MaxTokens
		} else {
			request.MaxTokens = r.MaxTokens
		}
	}
	switch d.format {
	case boundedSchema, plainSchema:
		schema := strictSchema(r.Schema, d.format == boundedSchema)
		request.Format.Type = "json_schema"
		request.Format.Schema = namedSchema{Name: string(r.Task), Strict: true, Schema: schema}
	case anyJSON:
		request.Format.Type = "json_object"
	}
	return request
}
