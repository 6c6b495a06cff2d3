package provider_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/ponder/ponder/actors/worker"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/schema"
	"github.com/ponder/ponder/internal/dev/testkit"
	"github.com/ponder/ponder/internal/provider"
)

const key = "secret-0123456789"

var good = map[string]string{
	"openai": `{"choices":[{"finish_reason":"stop","message":{"content":"ok"}}],` +
		`"usage":{"prompt_tokens":7,"completion_tokens":3}}`,
	"anthropic": `{"stop_reason":"end_turn",` +
		`"content":[{"type":"thinking","thinking":"hm"},{"type":"text","text":"ok"}],` +
		`"usage":{"input_tokens":5,"cache_read_input_tokens":2,"output_tokens":3}}`,
}

// A server answers each request with a status and a body, and remembers the requests.
type server struct {
	worker.Models
	mu     sync.Mutex
	bodies []string
	header http.Header
}

func serve(t *testing.T, name string, answer func(w http.Header, body string) (int, string)) *server {
	s := &server{}
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		body := string(testkit.Must(io.ReadAll(r.Body)))
		s.bodies = append(s.bodies, body)
		s.header = r.Header
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Retry-After", "0")
		status, reply := answer(w.Header(), body)
		w.WriteHeader(status)
		fmt.Fprint(w, reply)
	}))
	t.Cleanup(listener.Close)
	prefix := strings.ToUpper(name)
	env := environment(prefix + "_BASE_URL=" + listener.URL + " " + prefix + "_API_KEY=" + key)
	s.Models = testkit.Must(provider.Resolve(name+"/m", "", env))
	return s
}

func environment(pairs string) func(string) string {
	return func(name string) string {
		for pair := range strings.FieldsSeq(pairs) {
			if value, ok := strings.CutPrefix(pair, name+"="); ok {
				return value
			}
		}
		return ""
	}
}

func call(ctx context.Context, model worker.Model) (worker.Completion, error) {
	return model.Complete(ctx, worker.Request{
		Task: events.TaskScore, Turns: []string{"p"}, Schema: schema.Of(&events.Assessment{}), MaxTokens: 4000,
	})
}

func TestResolve(t *testing.T) {
	for _, c := range []struct{ deep, standard, env, want string }{
		{"", "", "OPENAI_API_KEY=k ANTHROPIC_API_KEY=k", "{anthropic/claude-opus-5-6 anthropic/claude-sonnet-5-6}"},
		{"", "", "GEMINI_API_KEY=k", "{gemini/gemini-3.8-flash gemini/gemini-3.8-flash}"},
		{"OpenAI/big", "", "OPENAI_API_KEY=k", "{openai/big openai/gpt-6-luna}"},
		{"openai/org/Model", "", "OPENAI_BASE_URL=http://127.0.0.1:1/v1", "{openai/org/Model openai/org/Model}"},
		{"ollama/a", "ollama/b", "", "{ollama/a ollama/b}"},
		{" HOST ", "", "OPENAI_API_KEY=k", "{host host}"},
		{"", "", "", "no model is configured"},
		{"openai/big", "", "", "set OPENAI_API_KEY"},
		{"anthropic/m", "", "ANTHROPIC_AUTH_TOKEN=t", "set ANTHROPIC_API_KEY"},
		{"gpt", "", "", "is no model"},
		{"host", "ollama/b", "", "every role or none"},
		{"ollama/a", "", "OLLAMA_BASE_URL=localhost:1", "OLLAMA_BASE_URL must be"},
	} {
		models, err := provider.Resolve(c.deep, c.standard, environment(c.env))
		got := fmt.Sprintf("{%s %s}", models.Names().Deep, models.Names().Standard)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestServersThatRefuseAFeature(t *testing.T) {
	for _, c := range []struct {
		provider string
		refuses  []string
		keeps    string
	}{
		{"openai", []string{"temperature"}, `"json_schema"`},
		{"openai", []string{"max_tokens"}, `"max_completion_tokens":4000`},
		{"openai", []string{"max_completion_tokens"}, `"max_tokens":4000`},
		{"openai", []string{"json_schema"}, `"json_object"`},
		{"openai", []string{"response_format", "max_tokens", "max_completion_tokens"}, `"messages"`},
		{"anthropic", []string{"temperature"}, `"adaptive"`},
		{"anthropic", []string{"adaptive"}, `"budget_tokens":2000`},
		{"anthropic", []string{"thinking", "output_config"}, `"max_tokens":4000`},
	} {
		s := serve(t, c.provider, func(_ http.Header, body string) (int, string) {
			for _, word := range c.refuses {
				if strings.Contains(body, `"`+word+`"`) {
					feature := strings.Replace(word, "adaptive", "adaptive thinking", 1)
					return 400, `{"error":{"message":"` + feature + ` is not supported"}}`
				}
			}
			return 200, good[c.provider]
		})
		got, err := call(t.Context(), s.Deep)
		tries := len(s.bodies)
		want := worker.Completion{Text: "ok", InputTokens: 7, OutputTokens: 3}
		if err != nil || got != want || !strings.Contains(s.bodies[tries-1], c.keeps) {
			t.Errorf("%+v: %+v, %v, after\n%s", c, got, err, s.bodies[tries-1])
		}
		if len(slices.Compact(slices.Sorted(slices.Values(s.bodies)))) != tries {
			t.Errorf("%+v: a refused request was sent again", c)
		}
		if _, err := call(t.Context(), s.Deep); err != nil || len(s.bodies) != tries+1 {
			t.Errorf("%+v: what worked was forgotten: %v", c, err)
		}
	}
}

func TestFailuresGiveTheReasonAndTheSetting(t *testing.T) {
	for name := range good {
		for _, c := range []struct {
			status, tries int
			body, advice  string
		}{
			{400, map[string]int{"openai": 4, "anthropic": 1}[name], `{"error":{"message":"because"}}`, "--model"},
			{401, 1, `{"error":{"message":"because ` + key + ` or sk-abc***xyz"}}`, "_API_KEY"},
			{402, 1, `[{"error":{"message":"because"}}]`, "credit"},
			{404, 1, `{"error":"because"}`, "retired"},
			{429, 3, `{"message":"because"}`, "limits"},
			{500, 3, `<html>because</html>`, "later"},
		} {
			s := serve(t, name, func(http.Header, string) (int, string) { return c.status, c.body })
			_, err := call(t.Context(), s.Deep)
			got := fmt.Sprint(err)
			explains := strings.Contains(got, fmt.Sprint(c.status)) && strings.Contains(got, "because")
			leaksKey := strings.Contains(got, key) || strings.Contains(got, "xyz")
			if !explains || !strings.Contains(got, c.advice) || leaksKey || len(s.bodies) != c.tries {
				t.Errorf("%s %d, in %d tries: %s", name, c.status, len(s.bodies), got)
			}
		}
	}
}

func TestRetryAfterIsWaitedFor(t *testing.T) {
	for name := range good {
		var first time.Time
		s := serve(t, name, func(h http.Header, _ string) (int, string) {
			if first.IsZero() {
				first = time.Now()
			}
			if time.Since(first) < time.Second {
				h.Set("Retry-After", "1")
				return 429, "{}"
			}
			return 200, good[name]
		})
		if _, err := call(t.Context(), s.Deep); err != nil || len(s.bodies) != 2 {
			t.Errorf("%s: %v after %d tries", name, err, len(s.bodies))
		}
	}
}

func TestAServerThatDoesNotSayWhatItRefuses(t *testing.T) {
	s := serve(t, "openai", func(_ http.Header, body string) (int, string) {
		if strings.Contains(body, "json_schema") {
			return 400, `{"error":{"message":"Invalid request"}}`
		}
		return 200, good["openai"]
	})
	if _, err := call(t.Context(), s.Deep); err != nil || len(s.bodies) != 3 {
		t.Errorf("%v after %d tries", err, len(s.bodies))
	}
}

func TestAWaitThatIsCutShortKeepsItsReason(t *testing.T) {
	for name := range good {
		s := serve(t, name, func(h http.Header, _ string) (int, string) {
			h.Set("Retry-After", "50")
			return 429, `{"error":{"message":"slow down"}}`
		})
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		_, err := call(ctx, s.Deep)
		cancel()
		if !strings.Contains(fmt.Sprint(err), "429 Too Many Requests (Retry-After: 50): slow down") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestNoReplyIsANamedFailure(t *testing.T) {
	for _, c := range []struct {
		provider, body string
		kind           events.FailureKind
	}{
		{"openai", `{"choices":[{"finish_reason":"length","message":{"content":null}}]}`, events.FailureTruncated},
		{"openai", `{"choices":[{"finish_reason":"stop","message":{"refusal":"no"}}]}`, events.FailureRefused},
		{"openai", `{"choices":[{"finish_reason":"content_filter","message":{}}]}`, events.FailureRefused},
		{"openai", `{"choices":[]}`, events.FailureProvider},
		{"openai", `<html>`, events.FailureProvider},
		{"anthropic", `{"stop_reason":"max_tokens","content":[]}`, events.FailureTruncated},
		{"anthropic", `{"stop_reason":"refusal","content":[]}`, events.FailureRefused},
	} {
		s := serve(t, c.provider, func(http.Header, string) (int, string) { return 200, c.body })
		_, err := call(t.Context(), s.Deep)
		if failure := new(events.Failure); !errors.As(err, &failure) || failure.Kind != c.kind {
			t.Errorf("%s: %v, want %s", c.body, err, c.kind)
		}
	}
}

func TestWhatAnthropicIsSent(t *testing.T) {
	s := serve(t, "anthropic", func(http.Header, string) (int, string) { return 200, good["anthropic"] })
	testkit.Must(call(t.Context(), s.Deep))
	testkit.Must(call(t.Context(), s.Standard))
	sent := gjson.Get(s.bodies[0], "output_config.format.schema")
	if sent.Get("properties.@keys.0").Str != "critique" || sent.Get("additionalProperties").Raw != "false" ||
		strings.Contains(sent.Raw, "imum") || strings.Contains(sent.Raw, "Length") {
		t.Errorf("the schema: %s", sent.Raw)
	}
	if !strings.Contains(s.bodies[0], "thinking") || strings.Contains(s.bodies[1], "thinking") ||
		!strings.Contains(fmt.Sprint(s.header), key) || s.header.Get("Anthropic-Version") == "" {
		t.Errorf("the requests: %v, with %v", s.bodies, s.header)
	}
}

func TestOneProvidersKeyNeverGoesToAnother(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "for-openai")
	t.Setenv("OPENAI_ORG_ID", "for-openai")
	s := serve(t, "gemini", func(http.Header, string) (int, string) { return 200, good["openai"] })
	testkit.Must(call(t.Context(), s.Deep))
	if headers := fmt.Sprint(s.header); strings.Contains(headers, "for-openai") || !strings.Contains(headers, key) {
		t.Error(headers)
	}
}
