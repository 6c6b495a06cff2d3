package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/broker"
	"github.com/ponder/ponder/internal/dev/testkit"
	"github.com/ponder/ponder/internal/service"
)

// An agent sends a host's events to the hook. The commands in them are only text: nothing here runs one.
type agent struct {
	user
	host, folder string
}

func (u user) agent(host string) agent { return agent{u, host, u.t.TempDir()} }

// send gives the hook an event, with more fields as JSON, and returns its answer.
func (a agent) send(event, fields string) gjson.Result {
	a.t.Helper()
	command := a.command("hook", a.host)
	command.Stdin = strings.NewReader(fmt.Sprintf("\ufeff"+`{"session_id":"c1","cwd":%q,"hook_event_name":%q,%s}`,
		a.folder, event, fields))
	return gjson.ParseBytes(testkit.Must(command.Output()))
}

func shell(command string) string {
	return `"tool_name":"Bash","tool_input":{"command":` + testkit.JSON(command) + `}`
}

var gateSession = regexp.MustCompile(`gate-\w+`)

const risky = "git reset --hard"

func TestEachHostIsStoppedInItsOwnWords(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ host, event, path, want string }{
		{"claude-code", "PreToolUse", "hookSpecificOutput.permissionDecision", "ask"},
		{"codex", "PreToolUse", "hookSpecificOutput.permissionDecision", "deny"},
		{"gemini", "BeforeTool", "decision", "deny"},
		{"cursor", "beforeShellExecution", "permission", "deny"},
	} {
		a := newUser(t).agent(c.host)
		if answer := a.send(c.event, shell("ls -l")); answer.Exists() || len(testkit.Must(os.ReadDir(a.dir))) > 0 {
			t.Errorf("%s: a harmless command got %s, or touched the data directory", c.host, answer)
		}
		// The data directory is a file for the second of these, so the store cannot be opened.
		for _, u := range []user{a.user, a.with("PONDER_DATA_DIR=" + binary)} {
			answer := agent{u, c.host, a.folder}.send(c.event, shell(risky))
			if answer.Get(c.path).Str != c.want || !strings.Contains(answer.Raw, risky) {
				t.Errorf("%s: %s", c.host, answer)
			}
		}
	}
}

func TestAnApprovalLetsOneCommandThroughOnce(t *testing.T) {
	t.Parallel()
	a := newUser(t).agent("codex")
	command := "TOKEN=ghp_" + strings.Repeat("Q7", 18) + " " + risky
	session := gateSession.FindString(a.send("PreToolUse", shell(command)).Raw)
	a.run(2, "answer", session, "question_1", "approve") // An agent's shell could do this.
	if !a.send("PreToolUse", shell(command)).Exists() {
		t.Fatal("it passed with no approval")
	}
	s := testkit.Must(service.Open(t.Context(), service.Config{Broker: broker.Options{DataDir: a.dir}}))
	defer s.Close()
	testkit.Must(s.Answer(t.Context(), session,
		rules.Answer{Question: "question_1", Option: "approve", Channel: events.ViaTerminal}))

	elsewhere := agent{a.user, a.host, t.TempDir()}
	if !elsewhere.send("PreToolUse", shell(command)).Exists() || !a.send("PreToolUse", shell(risky)).Exists() {
		t.Error("the approval covers another folder, or another command")
	}
	if a.send("PreToolUse", shell(command)).Exists() || !a.send("PreToolUse", shell(command)).Exists() {
		t.Error("it did not pass exactly once")
	}
	a.run(0, "audit", "--all")
	if log := string(a.run(0, "export", "--all")); strings.Contains(log, "Q7Q7") || !strings.Contains(log, a.folder) {
		t.Error(log)
	}
	gates := string(a.run(0, "sessions", "--protocol", "guard"))
	if len(a.run(0, "sessions")) > 0 || !strings.Contains(gates, session) {
		t.Error("Gates are listed unasked, or not when asked")
	}
}

func TestWhatClaudeCodeRanIsNoPersonsApproval(t *testing.T) {
	t.Parallel()
	a := newUser(t).agent("claude-code")
	a.send("PreToolUse", shell(risky))
	a.send("PostToolUse", shell(risky))
	if report := string(a.run(0, "show", "gate-")); !strings.Contains(report, "Ponder did not see who approved") {
		t.Error(report)
	}
	if !a.send("PreToolUse", shell(risky)).Exists() {
		t.Error("the next time it is not asked")
	}
}

func TestOnlyTheUsersOwnSettingsRelaxTheGate(t *testing.T) {
	t.Parallel()
	config := t.TempDir()
	a := newUser(t).with("XDG_CONFIG_HOME=" + config).agent("gemini")
	write := func(dir, content string) {
		testkit.Must(0, os.MkdirAll(dir, 0o700))
		testkit.Must(0, os.WriteFile(filepath.Join(dir, "hooks.json"), []byte(content), 0o600))
	}
	for _, c := range []struct {
		dir, content string
		stopped      bool
	}{
		{a.folder + "/.ponder", `{"off":["gate"]}`, true},
		{config + "/ponder", `{"off":["gate"`, true},
		{config + "/ponder", "\ufeff{\r\n\"off\": [\"Gate\"]\r\n}", false},
	} {
		write(c.dir, c.content)
		if a.send("BeforeTool", shell(risky)).Exists() != c.stopped {
			t.Errorf("with %s in %s", c.content, c.dir)
		}
	}
}

func TestTheThirdFailureBringsOneHint(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ host, failEvent, failure, okEvent string }{
		{"claude-code", "PostToolUseFailure", `"error":"Exit code 1\nwant 2"`, "PostToolUse"},
		{"codex", "PostToolUse", `"tool_response":"want 2\nFAIL\n"`, "PostToolUse"},
		{"gemini", "AfterTool", `"tool_response":{"llmContent":"Output: want 2\nExit Code: 1"}`, "AfterTool"},
	} {
		a := newUser(t).agent(c.host)
		var hints []string
		for _, outcome := range "FF.FFFFF" {
			if outcome == '.' {
				a.send(c.okEvent, shell("go test")+`,"tool_response":"ok"`)
				continue
			}
			answer := a.send(c.failEvent, shell("go test")+","+c.failure)
			hints = append(hints, answer.Get("hookSpecificOutput.additionalContext").Str)
		}
		if hints[4] == "" || strings.Join(hints, "") != hints[4] {
			t.Fatalf("%s: %q", c.host, hints)
		}
		host, _ := a.mcp()
		step := host.Call("start", regexp.MustCompile(`\{.*\}`).FindString(hints[4])).Get("steps.0")
		if step.Get("task").Str != "judge_stuck" || strings.Count(step.Get("prompt").Str, "want 2") != 3 {
			t.Errorf("%s: %s", c.host, step)
		}
		a.run(0, "forget", "last", "--yes")
		if left := testkit.FilesWith(a.dir, "want 2"); len(left) > 0 {
			t.Errorf("%s: the outputs outlive their session in %s", c.host, left)
		}
	}
}

func TestAnUnverifiedContractIsGivenBackAndAskedForOnce(t *testing.T) {
	t.Parallel()
	a := newUser(t).withModel(testkit.Scoring()).agent("claude-code")
	for _, args := range []string{"init -q", "-c user.name=t -c user.email=t@t commit -q --allow-empty -m a"} {
		git := exec.Command(need(t, "git"), strings.Fields(args)...)
		git.Dir = a.folder
		testkit.Must(git.Output())
	}
	compacted := func() string {
		return a.send("SessionStart", `"source":"compact"`).Get("hookSpecificOutput.additionalContext").Str
	}
	stop := func() string { return a.send("Stop", `"stop_hook_active":false`).Get("decision").Str }
	if compacted()+stop() != "" {
		t.Error("it speaks in a conversation that has no session")
	}
	session := a.status(3, "think", "S1a S3a", "--workspace", a.folder).Session
	result := testkit.JSON(`{"next":"…","session":"` + session + `"}`)
	a.send("PostToolUse", `"tool_name":"mcp__plugin_ponder_ponder__start","tool_response":[{"text":`+result+`}]`)
	if got := compacted(); !strings.Contains(got, "question_2: What of S3a?") {
		t.Error(got)
	}
	a.run(3, "answer", session, "question_1", "a")
	a.run(0, "answer", session, "question_2", "--text", strings.Repeat("길게 ", 2000))
	if got := compacted(); !strings.Contains(got, "D1: What of S1a? → this") || utf8.RuneCountInString(got) > 1500 {
		t.Error(got)
	}
	unchanged := stop()
	testkit.Must(0, os.WriteFile(a.folder+"/a.go", []byte("package a\n"), 0o600))
	if got := fmt.Sprint([]string{unchanged, stop(), stop()}); got != "[ block ]" {
		t.Errorf("before the change, and twice after it: %s", got)
	}
	a.run(0, "verify", session, "--workspace", a.folder)
	if got := compacted(); got != "" {
		t.Errorf("after the verification: %s", got)
	}
}

func TestWhatOnlyLooksLikeAnEventIsLeftAlone(t *testing.T) {
	t.Parallel()
	a := newUser(t).agent("codex")
	for _, command := range []string{"cat a.py", "cat a.py", "cat a.py", "ponder recall retries --json"} {
		output := `{"session": "abc"}`
		if command == "cat a.py" {
			output = "except ValueError:"
		}
		answer := a.send("PostToolUse", shell(command)+`,"tool_response":`+testkit.JSON(output))
		if answer.Exists() || len(testkit.Must(os.ReadDir(a.dir))) > 0 {
			t.Errorf("%s was noted: %s", command, answer)
		}
	}
}

func TestACommandGivenAsWordsIsStopped(t *testing.T) {
	t.Parallel()
	input := `"tool_name":"shell","tool_input":{"command":["bash","-lc","` + risky + `"]}`
	if !newUser(t).agent("codex").send("PreToolUse", input).Exists() {
		t.Error("it passed")
	}
}
