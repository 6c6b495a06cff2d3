package provider_test

import (
	"cmp"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/ponder/ponder/actors/worker"
	"github.com/ponder/ponder/internal/dev/testkit"
	"github.com/ponder/ponder/internal/provider"
)

func event(kind, fields string) string {
	return fmt.Sprintf("event: %s\ndata: {\"type\":%q%s}\n\n", kind, kind, fields)
}

// streamStart is a stream up to the end of its text, which comes in pieces.
func streamStart(pieces ...string) string {
	var stream strings.Builder
	stream.WriteString(event("message_start", `,"message":{"content":[],"stop_reason":null,`+
		`"usage":{"input_tokens":5,"cache_read_input_tokens":2,"output_tokens":1}}`) +
		event("content_block_start", `,"index":0,"content_block":{"type":"thinking","thinking":""}`) +
		event("content_block_delta", `,"index":0,"delta":{"type":"thinking_delta","thinking":"hm"}`) +
		event("content_block_stop", `,"index":0`) +
		event("ping", "") +
		event("not_yet_invented", `,"delta":"of another shape"`) +
		event("content_block_start", `,"index":1,"content_block":{"type":"text","text":""}`))
	for _, piece := range pieces {
		stream.WriteString(event("content_block_delta",
			`,"index":1,"delta":{"type":"text_delta","text":`+testkit.JSON(piece)+`}`))
	}
	return stream.String()
}

func streamEnd(delta string) string {
	return event("content_block_stop", `,"index":1`) +
		event("message_delta", `,"delta":{`+delta+`},"usage":{"input_tokens":null,"output_tokens":3}`) +
		event("message_stop", "")
}

const endTurn = `"stop_reason":"end_turn","stop_details":null`

// uncapped is a request that leaves the limit on its output to the provider.
var uncapped = worker.Request{Turns: []string{"p"}, Schema: []byte("{}")}

func TestALongReplyIsStreamed(t *testing.T) {
	pieces := append(slices.Repeat([]string{"말 ", "word\n"}, 16_000), strings.Repeat("x", 100_000))
	s := serve(t, "anthropic", func(h http.Header, body string) (int, string) {
		if !gjson.Get(body, "stream").Bool() {
			return 400, `{"error":{"message":"Streaming is required"}}`
		}
		h.Set("Content-Type", "text/event-stream")
		return 200, streamStart(pieces...) + streamEnd(endTurn)
	})
	got, err := s.Deep.Complete(t.Context(), uncapped)
	want := worker.Completion{Text: strings.Join(pieces, ""), InputTokens: 7, OutputTokens: 3}
	if err != nil || got != want {
		t.Errorf("%d bytes, %d and %d tokens: %v", len(got.Text), got.InputTokens, got.OutputTokens, err)
	}
	if limits := limitsSent(s); limits != "[32000]" {
		t.Error(limits)
	}
}

func TestABrokenStreamIsNeverAReply(t *testing.T) {
	start := streamStart("{}")
	whole := start + streamEnd(endTurn)
	failing := func(kind string) string {
		return event("error", `,"error":{"type":"`+kind+`","message":"no, `+key+`"}`)
	}
	for _, c := range []struct {
		name, stream, want string
		tries              int
	}{
		{"empty", "", "without a whole message", 3},
		{"cut after the text", start, "without a whole message", 3},
		{"cut inside an event", start[:len(start)-9], "without a whole message", 3},
		{"no last event", strings.TrimSuffix(whole, event("message_stop", "")), "without a whole message", 3},
		{"no stop reason", start + event("message_stop", ""), "without a whole message", 3},
		{"error at once", failing("rate_limit_error"), "no, [key]. Wait", 3},
		{"overloaded", start + failing("overloaded_error"), "503 Service Unavailable: no, [key]", 3},
		{"error before a good end", start + failing("api_error") + streamEnd(endTurn), "500", 3},
		{"error in plain text", start + "event: error\ndata: broken\n\n" + streamEnd(endTurn), "broken", 1},
		{"bad event", start + "event: content_block_delta\ndata: {\n\n" + streamEnd(endTurn), "cannot be read", 1},
		{"limit", start + streamEnd(`"stop_reason":"max_tokens"`), "cut off", 1},
		{"refusal", start + streamEnd(`"stop_reason":"refusal","stop_details":{"category":"cyber"}`), "cyber", 1},
	} {
		s := serve(t, "anthropic", always(200, c.stream))
		got, err := call(t.Context(), s.Deep)
		if !strings.Contains(fmt.Sprint(err), c.want) || got.Text != "" || len(s.bodies) != c.tries {
			t.Errorf("%s: %q, %v, in %d tries", c.name, got.Text, err, len(s.bodies))
		}
	}
}

func TestALostStreamLeavesNothingInTheNextTry(t *testing.T) {
	lost := false
	s := serve(t, "anthropic", func(h http.Header, _ string) (int, string) {
		if lost {
			return 200, streamStart("o", "k") + streamEnd(endTurn)
		}
		lost = true
		h.Set("Content-Length", "100000") // The server closes the connection when it has sent less.
		return 200, streamStart("lost")
	})
	if got, err := call(t.Context(), s.Deep); err != nil || got.Text != "ok" || len(s.bodies) != 2 {
		t.Errorf("%+v, %v, in %d tries", got, err, len(s.bodies))
	}
}

func limitsSent(s *server) string {
	var limits []int64
	for _, body := range s.bodies {
		limits = append(limits, gjson.Get(body, "max_tokens").Int())
	}
	return fmt.Sprint(limits)
}

func TestARefusedMaxTokensIsLowered(t *testing.T) {
	for _, c := range []struct {
		allowed       int64
		message, sent string // sent covers two calls
		failure       string
	}{
		{8192, "max_tokens: 32000 > 8192, which is the most for this model", "[32000 8192 8192]", ""},
		{8192, "max_tokens is too large", "[32000 16000 8000 8000]", ""},
		{9000, "`max_tokens` exceeds the context limit: 191000 + 32000 > 200000", "[32000 9000 32000 9000]", ""},
		{0, "`max_tokens` exceeds the context limit: 201000 + 32000 > 200000", "[32000 32000]", "shorter input"},
		{0, "bad max_tokens", "[32000 16000 8000 4000 2000 32000 16000 8000 4000 2000]", "bad max_tokens"},
	} {
		s := serve(t, "anthropic", func(_ http.Header, body string) (int, string) {
			if gjson.Get(body, "max_tokens").Int() > c.allowed {
				return 400, `{"error":{"type":"invalid_request_error","message":"` + c.message + `"}}`
			}
			return 200, good["anthropic"]
		})
		for range 2 {
			got, err := s.Deep.Complete(t.Context(), uncapped)
			if !strings.Contains(fmt.Sprint(got.Text, err), cmp.Or(c.failure, "ok<nil>")) {
				t.Errorf("%s: %+v, %v", c.message, got, err)
			}
		}
		if limits := limitsSent(s); limits != c.sent {
			t.Errorf("%s: sent %s", c.message, limits)
		}
	}
}

func TestTheThinkingBudgetFitsALoweredLimit(t *testing.T) {
	s := serve(t, "anthropic", func(_ http.Header, body string) (int, string) {
		switch {
		case strings.Contains(body, "adaptive"):
			return 400, `{"error":{"message":"use thinking with a budget below max_tokens"}}`
		case gjson.Get(body, "max_tokens").Int() > 8192:
			return 400, `{"error":{"message":"max_tokens: 32000 > 8192"}}`
		}
		return 200, good["anthropic"]
	})
	testkit.Must(s.Deep.Complete(t.Context(), uncapped))
	last := s.bodies[len(s.bodies)-1]
	if limitsSent(s) != "[32000 32000 8192]" || gjson.Get(last, "thinking.budget_tokens").Int() != 4096 {
		t.Error(s.bodies)
	}
}

func TestAGatewayGetsItsToken(t *testing.T) {
	const token = "gateway-0123456789"
	for _, c := range []struct{ env, header, advice string }{
		{"ANTHROPIC_AUTH_TOKEN=" + token, "Bearer " + token, "[key]. Check ANTHROPIC_AUTH_TOKEN"},
		{"ANTHROPIC_AUTH_TOKEN=" + token + " ANTHROPIC_API_KEY=" + key, "Bearer " + token, "_AUTH_TOKEN"},
		{"ANTHROPIC_API_KEY=" + key, "Bearer " + key, "[key]. Check ANTHROPIC_API_KEY"},
		{"", "", "Check ANTHROPIC_API_KEY"},
	} {
		var path, header string
		gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			path = r.URL.Path
			header = r.Header.Get("Authorization")
			http.Error(w, "unknown: "+header, http.StatusUnauthorized)
		}))
		env := environment("ANTHROPIC_BASE_URL=" + gateway.URL + "/team/ " + c.env)
		_, err := call(t.Context(), testkit.Must(provider.Resolve("anthropic/m", "", env)).Deep)
		gateway.Close()
		if path != "/team/v1/messages" || header != c.header || !strings.Contains(fmt.Sprint(err), c.advice) {
			t.Errorf("%s: sent %q to %s: %v", c.env, header, path, err)
		}
	}
}
