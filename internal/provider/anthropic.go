package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"math"
	"strconv"
	"sync/atomic"

	"github.com/ponder/ponder/actors/worker"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/lazy"
)

const (
	// anthropicVersion is the version of the API that the types here describe. It takes a key as a bearer token.
	anthropicVersion = "2026-10-21"
	// minThinkingTokens is the smallest thinking budget that the API takes.
	minThinkingTokens = 1024
	// maxLowerings is how often one call may lower max_tokens after the server has refused it.
	maxLowerings = 4
)

// claude is a model behind Anthropic's Messages API.
type claude struct {
	endpoint
	negotiator
	messages route
	// ceiling is the highest max_tokens to send. The API requires that field, so a refused one is lowered, not dropped.
	ceiling atomic.Int64
}

type claudeRequest struct {
	Model     string         `json:"model"`
	Messages  []claudeTurn   `json:"messages"`
	MaxTokens int            `json:"max_tokens"`
	Stream    bool           `json:"stream"`
	Thinking  claudeThinking `json:"thinking,omitzero"`
	Output    claudeOutput   `json:"output_config,omitzero"`
}

type claudeTurn struct {
	Role    string         `json:"role"`
	Content []contentBlock `json:"content"`
}

type claudeThinking struct {
	Type         string `json:"type"`
	BudgetTokens int    `json:"budget_tokens,omitempty"`
}

type claudeOutput struct {
	Format claudeFormat `json:"format"`
}

type claudeFormat struct {
	Type   string          `json:"type"`
	Schema json.RawMessage `json:"schema"`
}

func newAnthropic(e endpoint, tier events.Tier) *claude {
	c := &claude{endpoint: e, messages: e.route("v1/messages")}
	c.messages.header.Set("Anthropic-Version", anthropicVersion)
	c.messages.maxWait = math.MaxInt64 // Only the step's timeout ends a wait for Anthropic.
	c.ceiling.Store(largestLimit)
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
	var lowered *callError // This is the last error that lowered the ceiling.
	lowerings := 0
	ceiling := int(c.ceiling.Load())
	limit := func() int { return min(answers.left(cmp.Or(r.MaxTokens, largestLimit)), ceiling) }
	callErr := c.negotiate(func(d dialect) *callError {
		for {
			request := c.request(r, d.forClaude(limit()), limit())
			callErr := c.messages.post(ctx, request, answers.addMessage)
			lower := lowerLimit(request, callErr)
			if lower <= 0 || lowerings == maxLowerings {
				return callErr
			}
			ceiling = lower
			lowered = callErr
			lowerings++
		}
	}, func(a, b dialect) bool { return a.forClaude(limit()) == b.forClaude(limit()) })
	// A ceiling that made room for one long prompt says nothing about the next.
	if callErr == nil && lowered != nil && !lowered.overflow() {
		c.ceiling.Store(int64(ceiling))
	}
	return c.finish(r, answers, callErr)
}

// forClaude returns the nearest dialect that the API has. It has no JSON mode short of a schema, and no thinking budget
// within a small limit.
func (d dialect) forClaude(limit int) dialect {
	if d.format == anyJSON {
		d.format = noFormat
	}
	if d.thinking == budgetedThinking && limit/2 < minThinkingTokens {
		d.thinking = noThinking
	}
	return d
}

// exceeded matches "LIMIT > ALLOWED" and "PROMPT + LIMIT > CONTEXT", the API's two ways of saying what would fit.
var exceeded = lazy.Regexp(`(?:(\d+) \+ )?\d+ > (\d+)`)

// lowerLimit returns the max_tokens to try after an error. If no lower one would help, the result is not positive.
func lowerLimit(request claudeRequest, callErr *callError) int {
	if callErr == nil || !callErr.aboutFeature() || !aboutLimit().MatchString(callErr.message) {
		return 0
	}
	if match := exceeded().FindStringSubmatch(callErr.message); match != nil {
		prompt, _ := strconv.Atoi(match[1]) // The first form has no prompt, which then counts as 0.
		allowed, _ := strconv.Atoi(match[2])
		if room := allowed - prompt; room < request.MaxTokens {
			return room
		}
	}
	if request.Thinking.Type != "" && aboutThinking().MatchString(callErr.message) {
		return 0 // The thinking is refused, and the next dialect changes that.
	}
	return request.MaxTokens / 2
}

// request builds the request. It always asks for a stream, since a connection that is silent for the minutes that a
// long reply takes is often dropped.
func (c *claude) request(r worker.Request, d dialect, limit int) claudeRequest {
	request := claudeRequest{Model: c.model, MaxTokens: limit, Stream: true}
	for _, m := range conversation(r.Turns) {
		content := []contentBlock{{Type: "text", Text: m.Content}}
		request.Messages = append(request.Messages, claudeTurn{Role: m.Role, Content: content})
	}
	switch d.thinking {
	case adaptiveThinking:
		request.Thinking = claudeThinking{Type: "adaptive"}
	case budgetedThinking:
		request.Thinking = claudeThinking{Type: "enabled", BudgetTokens: limit / 2}
	}
	if d.format != noFormat {
		request.Output.Format = claudeFormat{Type: "json_schema", Schema: strictSchema(r.Schema, false)}
	}
	return request
}
