package provider_test

import (
	"cmp"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/ponder/ponder/actors/worker"
	"github.com/ponder/ponder/internal/dev/testkit"
	"github.com/ponder/ponder/internal/provider"
)

func always(status int, body string) func(http.Header, string) (int, string) {
	return func(http.Header, string) (int, string) { return status, body }
}

func withMessage(message string) string { return `{"choices":[{"message":` + message + `}]}` }

func TestShapesOfContent(t *testing.T) {
	for _, message := range []string{
		`{"content":"","reasoning_content":"{\"a\":1}"}`,
		`{"content":null,"reasoning":" {\"a\":1}\n"}`,
		`{"content":"{\"a\":1}","reasoning_content":"{\"a\":2}"}`,
		`{"content":[{"type":"thinking","text":"{}"},{"type":"text","text":"{\"a\""},{"type":"text","text":":1}"}]}`,
		`{"content":{"type":"text","text":"{\"a\":1}"}}`,
		`{"content":{"a":1}}`,
		`{"content":null,"tool_calls":[{"function":{"arguments":"{\"a\":1}"}}]}`,
	} {
		got, err := call(t.Context(), serve(t, "openai", always(200, withMessage(message))).Deep)
		if err != nil || got.Text != `{"a":1}` {
			t.Errorf("%s: %q, %v", message, got.Text, err)
		}
	}
}

func TestAskedAgainAnotherWay(t *testing.T) {
	for _, c := range []struct {
		provider, needs, refuses string
		status                   int
		body                     string
		tokens                   int
	}{
		{"openai", "", "json_schema", 200, `{"choices":[{"message":{"reasoning_content":"Maybe {\"a\":2}, or"}}],` +
			`"usage":{"completion_tokens":10}}`, 13},
		{"openai", `"enable_thinking":false`, "", 400,
			`{"error":{"message":"parameter.enable_thinking must be set to false for non-streaming calls"}}`, 3},
		{"anthropic", "", "json_schema", 200, `{"stop_reason":"schema_enforcement_failed",` +
			`"content":[{"type":"text","text":"bad"}],"usage":{"output_tokens":10}}`, 13},
	} {
		s := serve(t, c.provider, func(_ http.Header, body string) (int, string) {
			if !strings.Contains(body, c.needs) || c.refuses != "" && strings.Contains(body, c.refuses) {
				return c.status, c.body
			}
			return 200, good[c.provider]
		})
		got, err := call(t.Context(), s.Deep)
		if err != nil || got.Text != "ok" || got.OutputTokens != c.tokens || len(s.bodies) != 2 {
			t.Errorf("%s: %+v, %v, in %d tries", c.body, got, err, len(s.bodies))
		}
	}
}

func TestFailuresNameTheirCause(t *testing.T) {
	for _, c := range []struct {
		provider      string
		status, tries int
		body, want    string
	}{
		{"openai", 200, 3, `{"error":{"code":429,"message":"Failed","metadata":{"raw":"busy"}}}`, "Failed busy. Wait"},
		{"openai", 200, 3, `{"choices":[{"message":{"content":"{"},"error":{"code":502,"message":"lost"}}]}`, "lost"},
		{"openai", 200, 1, `{"error":{"code":402,"message":"pay"}}`, "Add credit"},
		{"openai", 200, 1, `{"error":"no such route"}`, "no such route"},
		{"anthropic", 200, 3, `{"type":"error","error":{"type":"overloaded_error","message":"full"}}`,
			"full. Try again"},
		{"gemini", 400, 1, `[{"error":{"code":400,"message":"Please pass a valid API key"}}]`, "Check GEMINI_API_KEY"},
		{"anthropic", 400, 1, `{"error":{"message":"Your credit balance is too low"}}`, "Add credit"},
		{"openai", 429, 1, `{"error":{"message":"Over quota","code":"insufficient_quota"}}`, "Add credit"},
		{"openai", 400, 1, `{"error":{"message":"exceeds the available context size"}}`, "shorter input"},
		{"openai", 200, 3, withMessage(`{"content":" "}`), "answer was empty"},
		{"openai", 200, 1, withMessage(`{"refusal":"not with ` + key + `"}`), "not with [key]"},
		{"anthropic", 200, 1,
			`{"stop_reason":"refusal","stop_details":{"category":"cyber","explanation":"` + key + `"}}`,
			"(category: cyber): [key]"},
		{"anthropic", 200, 2, `{"stop_reason":"schema_enforcement_failed","content":[{"type":"text","text":"{}"}]}`,
			"discarded"},
	} {
		s := serve(t, c.provider, always(c.status, c.body))
		got, err := call(t.Context(), s.Deep)
		if !strings.Contains(fmt.Sprint(err), c.want) || got.Text != "" || len(s.bodies) != c.tries {
			t.Errorf("%s: %v, in %d tries", c.body, err, len(s.bodies))
		}
	}
}

func TestAnEchoedKeyIsMasked(t *testing.T) {
	s := serve(t, "openai", func(h http.Header, _ string) (int, string) {
		h.Set("Retry-After", key)
		h.Set("Retry-After-Ms", "0")
		return 429, "{}"
	})
	if _, err := call(t.Context(), s.Deep); !strings.Contains(fmt.Sprint(err), "(Retry-After: [key])") {
		t.Error(err)
	}
	s = serve(t, "openai", always(200, withMessage(`{"content":"`+key+`"}`)))
	if got := testkit.Must(call(t.Context(), s.Deep)); got.Text != "[key]" {
		t.Error(got)
	}
}

// A call gives up at once on a wait of over two minutes, which shows what it was told without any waiting.
func TestAWaitInTheBodyIsObeyed(t *testing.T) {
	for _, body := range []string{
		`[{"error":{"code":429,"message":"Quota","details":[{"retryDelay": "186.2s"}]}}]`,
		`{"error":{"message":"Please try again in 3m6.2s."}}`,
	} {
		s := serve(t, "gemini", func(h http.Header, _ string) (int, string) {
			h.Del("Retry-After")
			return 429, body
		})
		_, err := call(t.Context(), s.Deep)
		if !strings.Contains(fmt.Sprint(err), "Retry-After: 187") || len(s.bodies) != 1 {
			t.Errorf("%s: %v, in %d tries", body, err, len(s.bodies))
		}
	}
}

func TestThinkingTokensInTheTotalAreCounted(t *testing.T) {
	body := strings.Replace(good["openai"], `"usage":{`, `"usage":{"total_tokens":110,`, 1)
	if got := testkit.Must(call(t.Context(), serve(t, "gemini", always(200, body)).Deep)); got.OutputTokens != 103 {
		t.Error(got)
	}
}

func TestAnEndlessBodyIsRefusedOnce(t *testing.T) {
	for name := range good {
		var tries atomic.Int32
		listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			tries.Add(1)
			for chunk := make([]byte, 1<<20); ; {
				if _, err := w.Write(chunk); err != nil {
					return
				}
			}
		}))
		env := environment(strings.ToUpper(name) + "_BASE_URL=" + listener.URL)
		_, err := call(t.Context(), testkit.Must(provider.Resolve(name+"/m", "", env)).Deep)
		listener.Close()
		if !strings.Contains(fmt.Sprint(err), "over the limit of 8 MiB") || tries.Load() != 1 {
			t.Errorf("%s: %v, in %d tries", name, err, tries.Load())
		}
	}
}

func TestAPromptThatWasCutIsNeverSilent(t *testing.T) {
	for _, c := range []struct {
		word           string
		words, counted int
		cut            bool
	}{
		{"word ", 9000, 3000, true}, {"word ", 4500, 4096, true}, {"word ", 2500, 2050, true},
		{"단어를 ", 9000, 4096, true}, {"word ", 4000, 4096, false}, {"word ", 4000, 0, false},
		{"-", 50_000, 900, false}, {" ", 50_000, 400, false},
	} {
		body := strings.Replace(good["openai"], `:7`, fmt.Sprint(":", c.counted), 1)
		request := worker.Request{Turns: []string{strings.Repeat(c.word, c.words)}, Schema: []byte("{}")}
		_, err := serve(t, "openai", always(200, body)).Deep.Complete(t.Context(), request)
		if (err != nil) != c.cut || c.cut && !strings.Contains(err.Error(), "read only") {
			t.Errorf("%+v: %v", c, err)
		}
	}
}

func TestOllamaReadsTheWholePrompt(t *testing.T) {
	for _, c := range []struct {
		modelContext, tokens int64
		want                 string
	}{
		{1 << 17, 10_000, "ok"}, {1 << 17, 40_000, "ok"}, {8192, 10_000, "larger context"},
	} {
		s := serve(t, "ollama", func(_ http.Header, body string) (int, string) {
			read := min(cmp.Or(gjson.Get(body, "options.num_ctx").Int(), 4096), c.modelContext, c.tokens)
			if read < c.tokens && gjson.Get(body, "truncate").Type == gjson.False {
				return 400, `{"error":"the input length exceeds the context length"}`
			}
			return 200, fmt.Sprintf(`{"message":{"content":"ok"},"done":true,"prompt_eval_count":%d}`, read)
		})
		request := worker.Request{Turns: []string{strings.Repeat("word ", 9000)}, Schema: []byte(`{"type":"object"}`)}
		got, err := s.Deep.Complete(t.Context(), request)
		if !strings.Contains(fmt.Sprint(got.Text, err), c.want) || err == nil && got.InputTokens != int(c.tokens) {
			t.Errorf("%+v: %+v, %v", c, got, err)
		}
		sent := gjson.Get(s.bodies[0], "[stream,shift,format.type]").Raw
		if sent != `[false,false,"object"]` || s.header.Get("Authorization") != "Bearer "+key {
			t.Errorf("sent %s with %v", sent, s.header)
		}
	}
}

func TestAnOllamaAddressWithOnlyChatCompletions(t *testing.T) {
	s := serve(t, "ollama", func(_ http.Header, body string) (int, string) {
		if strings.Contains(body, "num_ctx") {
			return 404, "404 page not found"
		}
		return 200, good["openai"]
	})
	testkit.Must(call(t.Context(), s.Deep))
	if got := testkit.Must(call(t.Context(), s.Standard)); got.Text != "ok" || len(s.bodies) != 3 {
		t.Errorf("%+v after %d tries", got, len(s.bodies))
	}
}
