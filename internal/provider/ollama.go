package provider

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/tidwall/gjson"

	"github.com/ponder/ponder/actors/worker"
)

const (
	// replyTokens is the room in the context that is kept for the reply.
	replyTokens = 4096
	// maxDoublings is how often one call may double the context after it has proved too small.
	maxDoublings = 2
)

// ollama is a model behind Ollama's own chat API. Its imitation of OpenAI's has no way to set the context, and
// silently drops the front of a prompt that does not fit.
type ollama struct {
	*chat
	native route
	// contextTokens only grows, because Ollama loads the model again each time that it changes.
	contextTokens atomic.Int64
	// onlyChat is set once the address has turned out to serve chat completions alone, as a proxy may.
	onlyChat atomic.Bool
}

type ollamaRequest struct {
	Model    string          `json:"model"`
	Messages []chatMessage   `json:"messages"`
	Format   json.RawMessage `json:"format,omitempty"`
	Options  ollamaOptions   `json:"options"`
	// Ollama takes each of these three to be true unless it is sent as false.
	Stream   bool `json:"stream"`
	Truncate bool `json:"truncate"`
	Shift    bool `json:"shift"`
}

type ollamaOptions struct {
	ContextTokens int64 `json:"num_ctx"`
	MaxTokens     int   `json:"num_predict,omitempty"`
}

func newOllama(e endpoint) *ollama {
	root := e
	root.url = strings.TrimSuffix(e.url, "/v1")
	return &ollama{chat: newOpenAI(e), native: root.route("api/chat")}
}

// Complete implements worker.Model.
func (o *ollama) Complete(ctx context.Context, r worker.Request) (worker.Completion, error) {
	if o.onlyChat.Load() {
		return o.chat.Complete(ctx, r)
	}
	var answers tally
	var callErr *callError
	size := max(contextFor(r.Turns), o.contextTokens.Load())
	for doublings := 0; ; doublings++ {
		callErr = o.negotiate(func(d dialect) *callError {
			request := o.request(r, d, ollamaOptions{size, answers.left(r.MaxTokens)})
			return o.native.post(ctx, request, answers.addOllama)
		}, func(a, b dialect) bool { return a.format == b.format })
		capped := r.MaxTokens > 0 && answers.output >= r.MaxTokens
		full := callErr != nil && callErr.overflow() || callErr == nil && answers.last.cutOff && !capped
		if !full || doublings == maxDoublings {
			break
		}
		size *= 2
	}
	if callErr != nil && (callErr.status == http.StatusNotFound || callErr.status == http.StatusMethodNotAllowed) {
		completion, err := o.chat.Complete(ctx, r)
		o.onlyChat.Store(err == nil)
		return completion, err
	}
	completion, err := o.finish(r, answers, callErr)
	if err == nil && size > o.contextTokens.Load() {
		o.contextTokens.Store(size)
	}
	return completion, err
}

// contextFor returns a power of two that is likely to hold a prompt and its reply.
func contextFor(turns []string) int64 {
	const bytesPerToken = 3
	needed := replyTokens
	for _, turn := range turns {
		needed += len(turn) / bytesPerToken
	}
	size := 2 * replyTokens
	for size < needed {
		size *= 2
	}
	return int64(size)
}

func (o *ollama) request(r worker.Request, d dialect, options ollamaOptions) ollamaRequest {
	request := ollamaRequest{Model: o.model, Messages: conversation(r.Turns), Options: options}
	switch d.format {
	case boundedSchema, plainSchema:
		request.Format = strictSchema(r.Schema, d.format == boundedSchema)
	case anyJSON:
		request.Format = json.RawMessage(`"json"`)
	}
	return request
}

// addOllama counts a response from Ollama's chat API.
func (t *tally) addOllama(body []byte) *callError {
	response := gjson.ParseBytes(body)
	if !gjson.ValidBytes(body) || !response.Get("message").IsObject() {
		return &callError{status: http.StatusNotFound, message: "the response is not from Ollama's chat API"}
	}
	if response.Get("done").Type == gjson.False {
		return &callError{status: http.StatusOK, message: "the server stopped before the reply was done"}
	}
	a := answer{cutOff: response.Get("done_reason").Str == "length"}
	a.Text = replyIn(response.Get("message"))
	a.InputTokens = count(response.Get("prompt_eval_count"))
	a.OutputTokens = count(response.Get("eval_count"))
	return t.add(a)
}
