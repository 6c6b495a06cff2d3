package mcpserver_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/ponder/ponder/actors/worker"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/broker"
	"github.com/ponder/ponder/internal/dev/testkit"
	"github.com/ponder/ponder/internal/mcpserver"
	"github.com/ponder/ponder/internal/service"
)

// A testConfig describes a server and its client. The zero value has no model, and a client that cannot show forms.
type testConfig struct {
	mcpserver.Options
	revision string
	model    *testkit.Model
	elicit   func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error)
}

var revisions = []string{"2025-06-18", "2026-07-28"}

func openService(t testing.TB, model *testkit.Model) *service.Service {
	config := service.Config{
		Broker: broker.Options{DataDir: t.TempDir()},
		Models: func(events.Models) (worker.Models, error) { return worker.Models{}, nil },
	}
	if model != nil {
		config.Models = model.Models
	}
	opened := testkit.Must(service.Open(t.Context(), config))
	t.Cleanup(opened.Close)
	return opened
}

// connect starts a server in this process, and returns a client that is connected to it.
func connect(t testing.TB, s testConfig) testkit.Host {
	if s.Service == nil {
		opened := openService(t, s.model)
		s.Service = func(context.Context) (*service.Service, error) { return opened, nil }
	}
	clientEnd, serverEnd := mcp.NewInMemoryTransports()
	testkit.Must(mcpserver.New(s.Options).Connect(t.Context(), serverEnd, nil))
	h := testkit.Connect(t, clientEnd, s.revision, &mcp.ClientOptions{ElicitationHandler: s.elicit})
	h.Brief = s.Brief
	return h
}

func sequence(h testkit.Host) int64 { return h.Call("status", `{}`).Get("sequence").Int() }

func TestTheHandshakeNeedsNoStore(t *testing.T) {
	noStore := func(context.Context) (*service.Service, error) { return nil, errors.New("no store") }
	h := connect(t, testConfig{Options: mcpserver.Options{Service: noStore}})
	listed := testkit.JSON(testkit.Must(h.ListTools(t.Context(), nil)))
	if n := gjson.Get(listed, "tools.#").Int(); n != 11 || len(listed) >= 10_000 {
		t.Errorf("%d tools in %d bytes", n, len(listed))
	}
	for _, unportable := range []string{`"type":[`, "anyOf", "oneOf", "$ref"} {
		if strings.Contains(listed, unportable) {
			t.Errorf("the schemas have %s", unportable)
		}
	}
	arraysHaveItems := strings.Count(listed, `"type":"array"`) == strings.Count(listed, `"items":`)
	toolsWithSession := gjson.Get(listed, "tools.#.inputSchema.properties.session|#").Int()
	if !arraysHaveItems || toolsWithSession != 10 {
		t.Errorf("an array has no items, or a tool no session: %s", listed)
	}
	params := &mcp.GetPromptParams{Name: "unstuck", Arguments: map[string]string{"input": "막혔다"}}
	prompt := testkit.Must(h.GetPrompt(t.Context(), params))
	if text := testkit.JSON(prompt); !strings.Contains(text, "막혔다") || !strings.Contains(text, "attempts") {
		t.Error(text)
	}
	if text, failed := h.Try("graph", `{"action":"stats"}`); !failed || text != "no store" {
		t.Error(text)
	}
}

func TestEveryProtocolRunsWithNoKey(t *testing.T) {
	for _, revision := range revisions {
		h := connect(t, testConfig{revision: revision})
		script := testkit.Scoring(.5, .9)
		first := h.Call("think", `{"content":"first"}`).Get("session").Str
		asking := h.Play(h.Call("start", `{"protocol":"think","input":"S1b"}`), script)
		next := asking.Get("next").Str
		if !strings.Contains(next, "Never answer it yourself") || asking.Get("session").Str != first {
			t.Errorf("got %s", asking.Raw)
		}
		// With a run open there, a different one gets a new session.
		other := h.Play(h.Call("start", `{"protocol":"Socratic","input":"Q","max_rounds":"3"}`), script)
		debate := h.Play(h.Call("start", `{"protocol":"unstuck","input":"P","attempts":"[\"a\"]"}`), script)
		vetted := h.Play(h.Call("submit", `{"session":"`+first+`","question":"question_1","option":"b"}`), script)
		chosen := h.Call("submit", `{"choose":"hacker"}`)
		if other.Get("result.refinement_rounds").Int() != 1 ||
			other.Get("session").Str == first ||
			debate.Get("result.options.#").Int() != 5 ||
			vetted.Get("result.decisions.0.channel").Str != "mcp" ||
			!strings.Contains(chosen.Get("report").Str, "You chose hacker") {
			t.Errorf("%s: got\n%s\n%s\n%s", revision, other.Raw, debate.Raw, vetted.Raw)
		}
		for uri, want := range map[string]string{
			"":                      first,
			"/" + first + "/report": "Think Summary",
			"/" + first + "/graph":  `"by":"relayed"`,
		} {
			read := testkit.Must(h.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "ponder://sessions" + uri}))
			if !strings.Contains(read.Contents[0].Text, want) {
				t.Errorf("%s: %s", uri, read.Contents[0].Text)
			}
		}
	}
}

func TestBadCallsNameWhatIsValidAndChangeNothing(t *testing.T) {
	h := connect(t, testConfig{})
	h.Call("start", `{"protocol":"socratic","input":"Q"}`)
	before := sequence(h)
	for _, c := range []struct{ tool, arguments, want string }{
		{"think", `{"content":"x","confidence":"NaN"}`, "confidence must be a number from 0 to 1"},
		{"think", `{"content":"x","confidence":1.5}`, "from 0 to 1"},
		{"think", `{"content":"x","type":"musing"}`, "one of hypothesis, analysis"},
		{"think", `{"content":"x","parentId":"thought_9"}`, "thought_1 to thought_1"},
		{"think", `{"dialectic":{"thesis":"a"},"edgeTo":{"targetId":"thought_2","type":"supports"}}`, "no thought"},
		{"think", `{"content":" "}`, "give content"},
		{"think", `{"content":"x","tags":[` + strings.Repeat(`"a",`, 100) + `"a"]}`, "at most 100"},
		{"think", `{"content":"` + strings.Repeat("x", events.MaxTextBytes) + `"}`, "256 KiB"},
		{"think", `{"content":"x","session":"nope"}`, "no session is called"},
		{
			"think",
			`{"abductive":{"observation":"o","explanations":[{"content":"rain"}],"bestExplanation":"snow"}}`,
			"none of the explanations",
		},
		{"think", `{"content":"x","parnetId":"thought_1"}`, `"parnetId" is unknown (the fields are: content, type`},
		{"start", `{"protocol":"think","input":"x","strict_gate":true}`, "strict_gates"},
		{"graph", `{"action":"draw"}`, "one of visualize, stats"},
		{"graph", `{"action":"node"}`, "needs nodeId"},
		{"metacog", `{"action":"switch"}`, "sequential dialectic"},
		{"prune", `{"action":"prune_node","nodeId":"x"}`, "no thought"},
		{"start", `{"protocol":"muse","input":"x"}`, "one of think, socratic, unstuck"},
		{"start", `{"protocol":"think","input":"x","workspace":"/etc"}`, "workspace must be none, or"},
		{
			"submit",
			`{"step":"step_7","reply":{}}`,
			`open now: step_1 (thinker, analyse). Next: Show the user the narration. Answer each step's prompt`,
		},
		{"submit", `{"step":"step_1","reply":"{\"analysis\":1}"}`, "analysis must be a string"},
	} {
		if text, failed := h.Try(c.tool, c.arguments); !failed || !strings.Contains(text, c.want) {
			t.Errorf("%s %.80s: %s", c.tool, c.arguments, text)
		}
	}
	readOnlyCalls := map[string]string{
		"graph":    `{"action":"visualize"}`,
		"evaluate": `{"findGaps":true}`,
		"status":   `{}`,
		"recall":   `{"words":"a"}`,
	}
	for _, tool := range testkit.Must(h.ListTools(t.Context(), nil)).Tools {
		if !tool.Annotations.ReadOnlyHint {
			continue
		}
		first := h.Call(tool.Name, readOnlyCalls[tool.Name])
		second := h.Call(tool.Name, readOnlyCalls[tool.Name])
		if first.Raw != second.Raw {
			t.Errorf("%s differs the second time", tool.Name)
		}
	}
	if after := sequence(h); after != before {
		t.Errorf("the log went from %d events to %d", before, after)
	}
}

func TestForms(t *testing.T) {
	for _, revision := range revisions {
		for action, want := range map[string]string{"accept": "completed", "decline": "waiting", "cancel": "waiting"} {
			var shown []string
			pickFirstOption := func(_ context.Context, r *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
				shown = append(shown, r.Params.Message)
				first := gjson.Get(testkit.JSON(r.Params.RequestedSchema), "properties.option.enum.0").Str
				return &mcp.ElicitResult{Action: action, Content: map[string]any{"option": first}}, nil
			}
			model := &testkit.Model{Script: testkit.Scoring()}
			h := connect(t, testConfig{revision: revision, model: model, elicit: pickFirstOption})
			got := h.Call("start", `{"protocol":"think","input":"S0a S1b","strict_gates":true}`)
			ok := got.Get("status").Str == want && strings.HasPrefix(got.Get("narration.0").Str, "[Start]")
			if action == "accept" {
				ok = ok && len(shown) == 3 && got.Get("result.gates.0.approved_via").Str == "elicitation"
			} else {
				ok = ok && len(shown) == 1 && got.Get("question.id").Str == "question_1" &&
					strings.Contains(got.Get("next").Str, "Put the question to the user")
			}
			if !ok {
				t.Errorf("%s, %s, after %d forms: %s", revision, action, len(shown), got.Raw)
			}
		}
	}
}

func TestAFormOutlivesItsCall(t *testing.T) {
	decided := make(chan struct{})
	h := connect(t, testConfig{revision: "2025-06-18", Options: mcpserver.Options{Patience: 300 * time.Millisecond},
		elicit: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			<-decided
			return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"option": "reconsider"}}, nil
		}})
	got := h.Call("start", `{"protocol":"think","input":"S0a"}`)
	got = h.Play(got, testkit.Scoring())
	for got.Get("status").Str == "running" {
		got = h.Call("submit", `{}`)
	}
	if !strings.Contains(got.Get("next").Str, "open in a form") {
		t.Errorf("got %s", got.Raw)
	}
	close(decided)
	for got.Get("status").Str != "completed" {
		got = h.Call("status", `{}`)
	}
	if got.Get("result.proceed").Bool() {
		t.Errorf("got %s", got.Raw)
	}
}

func TestASlowModelGivesAHandleAndARetryJoins(t *testing.T) {
	for _, shared := range []bool{false, true} {
		release := make(chan struct{})
		model := &testkit.Model{Script: func(ctx context.Context, r worker.Request) (string, error) {
			<-release
			return testkit.Scoring(.9)(ctx, r)
		}}
		options := mcpserver.Options{Patience: 200 * time.Millisecond, Shared: shared}
		h := connect(t, testConfig{model: model, Options: options})
		const request = `{"protocol":"socratic","input":"Q","request_id":"r1"}`
		first := h.Call("start", request)
		retry := h.Call("start", request)
		close(release)
		got := retry
		for got.Get("status").Str == "running" {
			got = h.Call("status", `{"session":`+first.Get("session").Raw+`}`)
		}
		late := h.Call("start", request)
		if first.Get("status").Str != "running" || first.Get("session").Str != retry.Get("session").Str ||
			late.Get("report").Str != got.Get("report").Str || len(model.Calls()) != 2 {
			t.Errorf("%d calls:\n%s\n%s\n%s", len(model.Calls()), first.Raw, retry.Raw, late.Raw)
		}
	}
}

func TestARetryJoinsItsRunAfterARestart(t *testing.T) {
	opened := openService(t, nil)
	sameService := func(context.Context) (*service.Service, error) { return opened, nil }
	var replies []string
	for range 2 {
		h := connect(t, testConfig{Options: mcpserver.Options{Service: sameService}})
		h.Call("start", `{"protocol":"socratic","input":"Q","request_id":"r1"}`)
		replies = append(replies, h.Call("status", `{}`).Raw)
	}
	if replies[0] != replies[1] {
		t.Error(replies)
	}
}

func TestAStrictGateSendsTheUserToATerminal(t *testing.T) {
	h := connect(t, testConfig{})
	asking := h.Play(h.Call("start", `{"protocol":"think","input":"S0a","strict_gates":true}`), testkit.Scoring())
	if next := asking.Get("next").Str; !strings.Contains(next, "ponder resume "+asking.Get("session").Str) {
		t.Error(next)
	}
}

func TestCallersOfASharedServerShareNoSession(t *testing.T) {
	h := connect(t, testConfig{Options: mcpserver.Options{Shared: true}})
	a := h.Call("think", `{"content":"a"}`)
	b := h.Call("think", `{"content":"b"}`)
	if a.Get("session").Str == b.Get("session").Str {
		t.Errorf("%s and %s", a.Raw, b.Raw)
	}
	if text, failed := h.Try("graph", `{"action":"stats"}`); !failed || !strings.Contains(text, "give session") {
		t.Error(text)
	}
}

// grow adds n thoughts, fifty siblings at a time.
func grow(h testkit.Host, n int) {
	const thought = `{"content":"the %s of the %s may explain why %s and %s are slow","confidence":0.%d}`
	words := strings.Fields("cache index retry queue lock shard schema timeout replica batch 캐시 색인 재시도 잠금 복제 지연")
	for batch := range n / 50 {
		var branches []string
		for i := batch * 50; i < batch*50+50; i++ {
			branch := fmt.Sprintf(thought, words[i%16], words[i/16%16], words[i/256%16], words[i/4096%16], i%9+1)
			branches = append(branches, branch)
		}
		h.Call("think", `{"parallel":[`+strings.Join(branches, ",")+`]}`)
	}
}

func TestLargeRepliesAreCut(t *testing.T) {
	h := connect(t, testConfig{})
	grow(h, 250)
	first := h.Call("graph", `{"action":"visualize"}`)
	last := h.Call("graph", `{"action":"visualize","offset":200}`)
	if first.Get("tree.#").Int() != 100 || first.Get("more").Str != "150 more; call again with offset 100." ||
		last.Get("tree.#").Int() != 50 || last.Get("more").Exists() {
		t.Errorf("%s\n%s", first.Get("more"), last.Raw)
	}
}

func BenchmarkGraph(b *testing.B) {
	for _, size := range []int{100, 10_000} {
		for _, c := range []struct{ tool, arguments string }{
			{"think", `{"content":"one more thought"}`},
			{"evaluate", `{"findGaps":true,"validateKnowledge":true}`},
			{"prune", `{"action":"analyze"}`},
		} {
			b.Run(fmt.Sprintf("%s/%d", c.tool, size), func(b *testing.B) {
				h := connect(b, testConfig{})
				grow(h, size)
				for b.Loop() {
					h.Call(c.tool, c.arguments)
				}
			})
		}
	}
}
