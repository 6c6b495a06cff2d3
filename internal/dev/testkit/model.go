// Package testkit has the scripted models and the servers that Ponder's tests
// share. Nothing in the product imports it.
package testkit

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/ponder/ponder/actors/worker"
	"github.com/ponder/ponder/events"
)

// A Script replies to a call. It should depend on the request alone, so that a resumed run gets the same replies.
type Script func(context.Context, worker.Request) (string, error)

// A Model is a scripted model that remembers its calls. Each costs 100 tokens in and 20 out.
type Model struct {
	Script Script
	// Forgetful stops it from remembering, for tests of memory.
	Forgetful bool

	mu    sync.Mutex
	calls []worker.Request
}

// Name implements worker.Model.
func (*Model) Name() string { return "test/scripted" }

// Complete implements worker.Model.
func (m *Model) Complete(ctx context.Context, r worker.Request) (worker.Completion, error) {
	m.mu.Lock()
	if !m.Forgetful {
		m.calls = append(m.calls, r)
	}
	m.mu.Unlock()
	text, err := m.Script(ctx, r)
	return worker.Completion{Text: text, InputTokens: 100, OutputTokens: 20}, err
}

// Calls returns the calls so far.
func (m *Model) Calls() []worker.Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.calls)
}

// Models returns m for both tiers. It has the signature of service.Config.Models.
func (m *Model) Models(events.Models) (worker.Models, error) {
	return worker.Models{Deep: m, Standard: m}, nil
}

// Serve puts the model behind a chat completions endpoint on loopback, and returns the environment that points at it.
func (m *Model) Serve(t testing.TB) []string {
	server := httptest.NewServer(m)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return []string{"OPENAI_BASE_URL=" + server.URL, "PONDER_MODEL=openai/scripted"}
}

func (m *Model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var body struct {
		Messages []struct{ Content string }
		Format   struct {
			Schema struct{ Name events.Task } `json:"json_schema"`
		} `json:"response_format"`
	}
	if err := json.NewDecoder(r.Body).Decode(&body); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	request := worker.Request{Task: body.Format.Schema.Name}
	for _, message := range body.Messages {
		request.Turns = append(request.Turns, message.Content)
	}
	completion, err := m.Complete(r.Context(), request)
	if err != nil {
		http.Error(w, err.Error(), http.StatusPaymentRequired) // a status that no SDK retries
		return
	}
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, `{"choices":[{"finish_reason":"stop","message":{"content":%s}}],`+
		`"usage":{"prompt_tokens":100,"completion_tokens":20}}`, JSON(completion.Text))
}

// JSON encodes a value.
func JSON(v any) string {
	text, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return string(text)
}

// Between returns the text inside the first of a prompt's tags with that name.
func Between(prompt, tag string) string {
	_, rest, _ := strings.Cut(prompt, "<"+tag+">\n")
	inside, _, _ := strings.Cut(rest, "\n</"+tag+">")
	return inside
}

// Held returns a model that announces each call, and then waits until release is closed.
func Held(script Script) (model *Model, called chan struct{}, release chan struct{}) {
	called = make(chan struct{}, 1000)
	release = make(chan struct{})
	return &Model{Script: func(ctx context.Context, r worker.Request) (string, error) {
		called <- struct{}{}
		select {
		case <-release:
			return script(ctx, r)
		case <-ctx.Done():
			return "", ctx.Err()
		}
	}}, called, release
}
