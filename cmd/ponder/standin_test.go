package main

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/ponder/ponder/internal/dev/testkit"
)

// A move is what the model does next: it calls a tool, or says something if there is no tool.
type move struct {
	tool      string
	arguments string // JSON, or the words that are said
}

// A dialect is one maker's model API, as far as its coding agent needs it.
type dialect struct {
	// turns is the path of the conversation in a request. isModels reports whether a turn there is the model's own.
	turns    string
	isModels func(turn gjson.Result) bool
	// stream returns the server-sent events of a move. The id is new for each.
	stream func(m move, id string) []string
}

var anthropicDialect = dialect{
	turns:    "messages",
	isModels: func(turn gjson.Result) bool { return turn.Get("role").Str == "assistant" },
	stream: func(m move, id string) []string {
		block := `{"type":"text","text":""}`
		delta := `{"type":"text_delta","text":` + testkit.JSON(m.arguments) + `}`
		reason := "end_turn"
		if m.tool != "" {
			block = fmt.Sprintf(`{"type":"tool_use","id":"toolu_%s","name":%q,"input":{}}`, id, m.tool)
			delta = `{"type":"input_json_delta","partial_json":` + testkit.JSON(m.arguments) + `}`
			reason = "tool_use"
		}
		return []string{
			`{"type":"message_start","message":{"id":"msg_` + id + `","type":"message","role":"assistant",` +
				`"model":"stand-in","content":[],"usage":{"input_tokens":1,"output_tokens":1}}}`,
			`{"type":"content_block_start","index":0,"content_block":` + block + `}`,
			`{"type":"content_block_delta","index":0,"delta":` + delta + `}`,
			`{"type":"content_block_stop","index":0}`,
			`{"type":"message_delta","delta":{"stop_reason":"` + reason + `"},"usage":{"output_tokens":1}}`,
			`{"type":"message_stop"}`,
		}
	},
}

// openAIDialect calls every tool from JavaScript, as Codex's models do.
var openAIDialect = dialect{
	turns: "input",
	isModels: func(turn gjson.Result) bool {
		return turn.Get("role").Str == "assistant" || turn.Get("type").Str == "custom_tool_call"
	},
	stream: func(m move, id string) []string {
		item := `{"type":"message","role":"assistant","content":[{"type":"output_text","text":` +
			testkit.JSON(m.arguments) + `}]}`
		if m.tool != "" {
			script := fmt.Sprintf("const r = await tools.%s(%s); text(r.content?.[0].text ?? r)", m.tool, m.arguments)
			item = fmt.Sprintf(`{"type":"custom_tool_call","call_id":%q,"name":"exec","input":%s}`,
				id, testkit.JSON(script))
		}
		return []string{
			`{"type":"response.output_item.done","item":` + item + `}`,
			`{"type":"response.completed","response":{"id":"` + id + `",` +
				`"usage":{"input_tokens":1,"output_tokens":1,"total_tokens":2}}}`,
		}
	},
}

var geminiDialect = dialect{
	turns:    "contents",
	isModels: func(turn gjson.Result) bool { return turn.Get("role").Str == "model" },
	stream: func(m move, _ string) []string {
		part := `{"text":` + testkit.JSON(m.arguments) + `}`
		if m.tool != "" {
			part = fmt.Sprintf(`{"functionCall":{"name":%q,"args":%s}}`, m.tool, m.arguments)
		}
		return []string{`{"candidates":[{"content":{"role":"model","parts":[` + part + `]},"finishReason":"STOP"}],` +
			`"usageMetadata":{"promptTokenCount":1,"candidatesTokenCount":1,"totalTokenCount":2}}`}
	},
}

// A modelRequest is a host's call to its model, which waits for the test to choose a move.
type modelRequest struct {
	path  string
	body  gjson.Result
	reply chan move
}

// A standIn is the model behind a real host. The test plays it, one move at a time.
type standIn struct {
	t        *testing.T
	dialect  dialect
	url      string
	requests chan modelRequest
	// open is the request that the next move answers. It has no reply channel once the host has ended.
	open   modelRequest
	ended  chan error
	output bytes.Buffer
}

func newStandIn(t *testing.T, d dialect) *standIn {
	s := &standIn{t: t, dialect: d, requests: make(chan modelRequest)}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

func (s *standIn) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // A request that is cut short has no turns.
	request := modelRequest{path: r.URL.Path, body: gjson.ParseBytes(body), reply: make(chan move, 1)}
	if !request.body.Get(s.dialect.turns).Exists() || strings.Contains(r.URL.Path, "count") {
		http.NotFound(w, r)
		return
	}
	select {
	case s.requests <- request:
	case <-r.Context().Done():
		return
	}
	select {
	case m := <-request.reply:
		w.Header().Set("Content-Type", "text/event-stream")
		for _, event := range s.dialect.stream(m, rand.Text()) {
			if kind := gjson.Get(event, "type").Str; kind != "" {
				fmt.Fprintf(w, "event: %s\n", kind)
			}
			fmt.Fprintf(w, "data: %s\n\n", event)
		}
	case <-r.Context().Done():
	case <-s.t.Context().Done(): // The test has failed, and the server cannot close while this request is open.
	}
}

// converse starts a host, and waits for its first request.
func (s *standIn) converse(host *exec.Cmd) {
	s.t.Helper()
	s.output.Reset()
	host.Stdout = &s.output
	host.Stderr = &s.output
	if err := host.Start(); err != nil {
		s.t.Fatal(err)
	}
	s.ended = make(chan error, 1)
	go func() { s.ended <- host.Wait() }()
	s.await()
}

// await waits until the host calls its model or ends.
func (s *standIn) await() {
	s.t.Helper()
	select {
	case s.open = <-s.requests:
	case err := <-s.ended:
		s.open = modelRequest{}
		if err != nil {
			s.t.Fatalf("the host failed: %v\n%s", err, &s.output)
		}
	}
}

// play makes a move, and returns all the text that the host then shows the model. That is "" if the host ends.
func (s *standIn) play(tool, arguments string) string {
	s.t.Helper()
	if s.open.reply == nil {
		s.t.Fatalf("the host ended before %s %s\n%s", tool, arguments, &s.output)
	}
	s.open.reply <- move{tool, arguments}
	s.await()
	var news strings.Builder
	for _, turn := range s.open.body.Get(s.dialect.turns).Array() {
		writeStrings(&news, turn)
		if s.dialect.isModels(turn) {
			news.Reset()
		}
	}
	s.t.Logf("%s %.200s\n→ %.900s", tool, arguments, &news)
	return news.String()
}

// writeStrings writes every string in a JSON value, one a line.
func writeStrings(to *strings.Builder, value gjson.Result) {
	if value.Type != gjson.JSON {
		to.WriteString(value.Str + "\n")
		return
	}
	for _, inner := range value.ForEach {
		writeStrings(to, inner)
	}
}
