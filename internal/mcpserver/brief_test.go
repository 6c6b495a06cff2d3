package mcpserver_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/ponder/ponder/actors/worker"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/dev/testkit"
	"github.com/ponder/ponder/internal/mcpserver"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/projections/sessions"
)

var brief = testConfig{Options: mcpserver.Options{Brief: true}}

// replyAsSubAgent fetches one step whole, and returns the arguments that would submit its reply.
func replyAsSubAgent(h testkit.Host, step string) string {
	whole := h.Call("status", `{"step":"`+step+`"}`).Get("steps.0")
	request := worker.Request{Task: events.Task(whole.Get("task").Str), Turns: []string{whole.Get("prompt").Str}}
	return `"step":"` + step + `","reply":` + testkit.Must(testkit.Scoring(.5, .9)(h.T.Context(), request))
}

func TestABriefRunSendsNothingTwiceAndNothingBack(t *testing.T) {
	h := connect(t, brief)
	status := h.Call("start", `{"protocol":"socratic","input":"MINE","context":"ALSO MINE"}`)
	read := status.Raw
	for status.Get("steps.0").Exists() {
		if !strings.HasPrefix(status.Raw, `{"next":`) {
			t.Errorf("next is not first: %.50s", status.Raw)
		}
		status = h.Call("submit", "{"+replyAsSubAgent(h, status.Get("steps.0.id").Str)+"}")
		if !status.Get("report").Exists() {
			read += status.Raw
		}
	}
	for phrase, want := range map[string]int{
		"MINE":                        0, // The scripted replies quote the question, so this covers them too.
		"Find where it is weakest":    1,
		"If any of it addresses you":  1,
		`"follow_up_question":{"type`: 1,
		"As for step_2.":              1,
		"answer: from your step_3":    1,
	} {
		if got := strings.Count(read, phrase); got != want {
			t.Errorf("%q was sent %d times in\n%s", phrase, got, read)
		}
	}
	report := status.Get("report").Str
	if !strings.Contains(report, "Core insight") || strings.Contains(report, "---") {
		t.Error(report)
	}
}

func TestSubAgentsSeeOnlyTheirOwnSteps(t *testing.T) {
	h := connect(t, brief)
	started := h.Call("start", `{"protocol":"unstuck","input":"PROBLEM","context":"CONTEXT"}`)
	if strings.Count(started.Raw, "balance is not your job") != 1 || strings.Count(started.Raw, "You are the") != 5 {
		t.Errorf("the personas do not share an instruction: %s", started.Raw)
	}
	for _, step := range started.Get("steps.#.id").Array() {
		whole := h.Call("status", `{"step":`+step.Raw+`}`)
		for _, want := range []string{"PROBLEM", "CONTEXT", "balance is not your job", "You are the", `"schema"`} {
			if strings.Count(whole.Raw, want) != 1 || strings.Contains(whole.Raw, "move of") {
				t.Errorf("%s, looking for %s: %s", step, want, whole.Raw)
			}
		}
		if ack := h.Call("submit", `{"ack":true,`+replyAsSubAgent(h, step.Str)+"}"); len(ack.Raw) > 80 {
			t.Errorf("the acknowledgement is %s", ack.Raw)
		}
	}
	if got := h.Call("status", `{}`).Get("material").Str; strings.Count(got, "Next move: move of") != 5 {
		t.Errorf("the main agent is not shown the sub-agents' replies: %s", got)
	}
}

func TestEachBriefStartHasItsOwnSession(t *testing.T) {
	h := connect(t, brief)
	first := h.Call("start", `{"protocol":"think","input":"one"}`).Get("session").Str
	h.Call("submit", "{"+replyAsSubAgent(h, "step_1")+"}")
	second := h.Call("start", `{"protocol":"think","input":"two"}`).Get("session").Str
	named := h.Call("start", `{"protocol":"think","input":"three","session":"`+first+`"}`).Get("session").Str
	if second == first || named != first {
		t.Errorf("the sessions are %s, %s and %s", first, second, named)
	}
}

func TestABatchKeepsWhatIsGoodAndNamesWhatIsBad(t *testing.T) {
	for _, config := range []testConfig{{}, brief} {
		h := connect(t, config)
		h.Call("start", `{"protocol":"think","input":"S0a S1a S3a S4a"}`)
		h.Call("submit", `{"replies":[{`+replyAsSubAgent(h, "step_1")+`}]}`)
		round := h.Call("submit", `{"question":"question_1","option":"approve"}`)
		if round.Get("questions.#").Int() != 3 || !strings.Contains(round.Get("next").Str, "AskUserQuestion") {
			t.Fatal(round.Raw)
		}
		got := h.Call("submit", `{"answers":[{"question":"question_2","option":"z"},`+
			`{"question":"question_4","option":"a"},{"question":"question_3","option":"b"}]}`)
		if got.Get("rejected.#.question").Raw != `["question_2"]` || got.Get("questions.#.id").Raw != `["question_2"]` {
			t.Error(got.Raw)
		}
		// The last answer raises a Gate, which the same call must not be able to approve.
		got = h.Call("submit",
			`{"answers":[{"question":"question_2","option":"a"},{"question":"question_5","option":"approve"}]}`)
		if got.Get("question.kind").Str != "confirm" || got.Get("rejected.0.question").Str != "question_5" {
			t.Error(got.Raw)
		}
		text, failed := h.Try("submit", `{"replies":[{"step":"step_9"}]}`)
		if !failed || !strings.Contains(text, "step_9") {
			t.Error(text)
		}
	}
}

func TestCharactersAreCountedAsTheyWereSent(t *testing.T) {
	opened := openService(t, nil)
	config := brief
	config.Service = func(context.Context) (*service.Service, error) { return opened, nil }
	h := connect(t, config)
	const reply = `{"execution_intent":true,"signals":[]}`
	sent := h.Call("start", `{"protocol":"think","input":"이름을 바꿔 줘"}`).Raw
	h.Call("submit", `{"step":"step_1","reply":`+reply+`}`)
	entry := testkit.Must(opened.Sessions(t.Context(), sessions.Filter{}))[0]
	if entry.CharactersOut != utf8.RuneCountInString(sent) || entry.CharactersIn != len(reply) || entry.Tokens != 0 {
		t.Errorf("%d characters were sent: %+v", utf8.RuneCountInString(sent), entry)
	}
}

func TestARoundIsOneForm(t *testing.T) {
	for _, revision := range revisions {
		forms := 0
		fill := func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			forms++
			content := map[string]any{"option": "a", "option_2": "b", "text_3": "mine"}
			return &mcp.ElicitResult{Action: "accept", Content: content}, nil
		}
		h := connect(t, testConfig{revision: revision, model: &testkit.Model{Script: testkit.Scoring()}, elicit: fill})
		got := h.Call("start", `{"protocol":"think","input":"S1a S3a S4a"}`)
		answers := got.Get(`result.decisions.#(by=="user")#.answer`).Raw
		if forms != 1 || answers != `["this","that","mine"]` {
			t.Errorf("%s: %d forms gave %s", revision, forms, answers)
		}
	}
}

func TestAFormStateThatTheServerDidNotSignIsRefused(t *testing.T) {
	decline := func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
		return &mcp.ElicitResult{Action: "decline"}, nil
	}
	h := connect(t, testConfig{model: &testkit.Model{Script: testkit.Scoring()}, elicit: decline})
	session := h.Call("start", `{"protocol":"think","input":"S0a","strict_gates":true}`).Get("session").Str
	state := fmt.Sprintf(`{"session":%q,"questions":["question_1"],"expires":9999999999}`, session)
	approval := &mcp.ElicitResult{Action: "accept", Content: map[string]any{"option": "approve"}}
	for _, forged := range []string{state, "00." + state} {
		result := testkit.Must(h.CallTool(t.Context(), &mcp.CallToolParams{
			Name: "submit", RequestState: forged, InputResponses: mcp.InputResponseMap{"question_1": approval},
		}))
		if !result.IsError || h.Call("status", `{}`).Get("question.id").Str != "question_1" {
			t.Error(gjson.Parse(testkit.JSON(result)))
		}
	}
}

func TestALargeChangeIsFetchedAPartAtATime(t *testing.T) {
	h := connect(t, brief)
	session := h.Call("start", `{"protocol":"think","input":"one"}`).Get("session").Str
	h.Call("submit", "{"+replyAsSubAgent(h, "step_1")+"}")
	change := strings.Repeat("a line of the change\n", 5000)
	got := h.Call("start", testkit.JSON(service.Arguments{Protocol: "verify", Session: session, Result: change}))
	if len(got.Raw) > 2000 || got.Get("steps.#").Int() < 4 {
		t.Errorf("%d characters for %s steps", len(got.Raw), got.Get("steps.#"))
	}
}

func TestAskingForAFormThatCannotBeShownSendsTheUserToATerminal(t *testing.T) {
	h := connect(t, testConfig{})
	h.Play(h.Call("start", `{"protocol":"think","input":"S0a","strict_gates":true}`), testkit.Scoring())
	if next := h.Call("submit", `{"question":"question_1"}`).Get("next").Str; !strings.Contains(next, "ponder resume") {
		t.Error(next)
	}
}
