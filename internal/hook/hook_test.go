package hook

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/broker"
	"github.com/ponder/ponder/internal/admin"
	"github.com/ponder/ponder/internal/dev/testkit"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/internal/store"
	"github.com/ponder/ponder/internal/workspace"
)

// A chat is one conversation of an agent in a repository. The commands in its events are only text: nothing runs one.
type chat struct {
	testkit.Repo
	t            *testing.T
	hook         Hook
	service      *service.Service
	dataDir      string
	conversation string
}

func newChat(t *testing.T, host string) chat {
	t.Parallel()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	c := chat{t: t, dataDir: t.TempDir(), conversation: "first"}
	c.Repo = testkit.NewRepo(t, t.TempDir(), "go.mod", "module example\n", "main.go", "package main\n")
	c.service = testkit.Must(service.Open(t.Context(), service.Config{
		Broker:    broker.Options{DataDir: c.dataDir},
		Models:    (&testkit.Model{Script: testkit.Scoring(.9)}).Models,
		Workspace: func(string) (workspace.Workspace, error) { return workspace.Workspace(c.Dir), nil },
	}))
	t.Cleanup(c.service.Close)
	c.hook = Hook{
		Host:         testkit.Must(Find(host)),
		SettingsFile: filepath.Join(t.TempDir(), "hooks.json"),
		Spool:        store.SpoolIn(c.dataDir),
		Ponder:       "ponder",
		AgentsPonder: "ponder",
		WithStore:    func(_ context.Context, use func(*service.Service) error) error { return use(c.service) },
		Warn:         func(err error) { t.Log(err) },
	}
	return c
}

// withBusyStore returns the same chat, with a hook that cannot reach the log.
func (c chat) withBusyStore() chat {
	c.hook.WithStore = func(context.Context, func(*service.Service) error) error { return errors.New("busy") }
	return c
}

// send gives the hook an event, with more fields as JSON. It returns the answer as JSON, or "" if there is none.
func (c chat) send(event, fields string) string {
	input := fmt.Sprintf(`{"session_id":%q,"cwd":%q,"hook_event_name":%q,%s}`, c.conversation, c.Dir, event, fields)
	answer := testkit.Must(c.hook.Answer(c.t.Context(), strings.NewReader(input)))
	if answer == nil {
		return ""
	}
	return testkit.JSON(answer)
}

func shell(command string) string {
	return `"tool_name":"Bash","tool_input":{"command":` + testkit.JSON(command) + `}`
}

// run does a whole run, as the agent would through Ponder's tools, and returns its session.
func (c chat) run(request service.Start) string {
	checkpoint := testkit.Must(c.service.Start(c.t.Context(), request))
	session := testkit.Must(c.service.Wait(c.t.Context(), checkpoint, nil)).Session
	c.send("PostToolUse", `"tool_name":"mcp__ponder__start","tool_response":{"session":"`+session+`"}`)
	return session
}

func (c chat) agree() string {
	return c.run(service.Start{Protocol: events.Think, Input: "Retry 3 times. Do not touch go.mod."})
}

func (c chat) verify() { c.run(service.Start{Protocol: events.Verify}) }

func (c chat) stop() string { return c.send("Stop", `"stop_hook_active":false`) }

func (c chat) stopAgain() string { return c.send("Stop", `"stop_hook_active":true`) }

// want checks that an answer has some phrases. With no phrase, there must be no answer.
func (c chat) want(answer string, phrases ...string) {
	c.t.Helper()
	if len(phrases) == 0 && answer != "" {
		c.t.Errorf("want no answer, got %s", answer)
	}
	for _, phrase := range phrases {
		if !strings.Contains(answer, phrase) {
			c.t.Errorf("want %q in the answer %q", phrase, answer)
		}
	}
}

const (
	reminder = "has not been checked"
	risky    = "git reset --hard"
)

func TestTheReminderFollowsTheStateOfTheCode(t *testing.T) {
	c := newChat(t, "claude-code")
	c.Write("main.go", "package main // dirty before\n")
	c.agree()
	c.want(c.stop())
	c.Write("retry.go", "const retries = 3\n")
	c.want(c.send("Stop", `"background_tasks":[{"type":"subagent","status":"running"}]`))
	c.want(c.send("Stop", `"background_tasks":[{"type":"shell","status":"running"}]`), reminder)
	c.want(c.stop())
	c.Write("retry.go", "const retries = 4\n")
	c.verify()
	c.want(c.stop())
	c.Commit()
	c.Write("retry.go", "const retries = 5\n")
	c.want(c.stop(), reminder)
}

func TestTheReminderNeverLoops(t *testing.T) {
	c := newChat(t, "claude-code")
	c.agree()
	c.Write("retry.go", "const retries = 0\n")
	c.want(c.stop(), reminder)
	c.Write("retry.go", "const retries = 1\n")
	c.want(c.stopAgain())
	reminders := 1
	for i := range 5 {
		c.verify()
		c.Write("retry.go", fmt.Sprintln("const retries =", i+2))
		reminders += strings.Count(c.stopAgain(), reminder)
	}
	if reminders != maxInATurn {
		t.Errorf("%d reminders in one turn", reminders)
	}
	c.want(c.stop(), reminder)
}

func TestNoErrorReadsAsNothingChanged(t *testing.T) {
	c := newChat(t, "claude-code")
	c.agree()
	c.Write("large.go", strings.Repeat("var line = 1\n", 100_000))
	c.want(c.withBusyStore().stop(), "cannot tell")
	c.want(c.withBusyStore().stop())
	c.want(c.stop(), reminder)
	c.Write(".git/index", "damaged")
	c.want(c.stop(), "cannot tell")
}

func TestAForkAndAForgottenSessionLoseNoReminder(t *testing.T) {
	c := newChat(t, "claude-code")
	other := c
	other.conversation = "other"
	unrelated := other.run(service.Start{Protocol: events.Socratic, Input: "Why?"})
	session := c.agree()
	c.Write("retry.go", "const retries = 3\n")
	testkit.Must(admin.Of(c.service.Store).Forget(t.Context(), admin.Forget{Session: unrelated}))
	c.want(c.stop(), reminder)

	c.conversation = "new"
	c.want(c.send("SessionStart", `"source":"startup"`) + c.stop())
	c.conversation = "forked"
	c.want(c.send("SessionStart", `"source":"fork"`), "Retry 3 times")
	c.want(c.stop(), reminder, session)
}

func TestAnOutputIsKeptOnlyWhileTheHintCanUseIt(t *testing.T) {
	c := newChat(t, "claude-code")
	fail := func() string { return c.send("PostToolUseFailure", shell("make")+`,"error":"want 2"`) }
	wantKept := func(files int) {
		t.Helper()
		if kept := testkit.FilesWith(c.dataDir, "want 2"); len(kept) != files {
			t.Errorf("the output is in %s", kept)
		}
	}
	fail()
	wantKept(1)
	c.send("PostToolUse", shell("make"))
	wantKept(0)
	c.want(fail()+fail()+fail(), "if_stuck")
	wantKept(1)
	longAgo := time.Now().Add(-2 * time.Hour)
	testkit.Must(0, os.Chtimes(testkit.FilesWith(c.dataDir, "want 2")[0], longAgo, longAgo))
	c.stop()
	wantKept(0)
}

func TestMonitorIsAShellAndADenialSaysWhatToDo(t *testing.T) {
	c := newChat(t, "claude-code")
	c.want(c.send("PreToolUse", `"tool_name":"Monitor","tool_input":{"command":"`+risky+`"}`),
		`"ask"`, "do not reach the same end another way", "resume this conversation")
}

// approve answers the Gate that a denial names, as the user would in a terminal.
func (c chat) approve(denial string) {
	status := testkit.Must(c.service.Status(c.t.Context(), regexp.MustCompile(`gate-\w+`).FindString(denial)))
	answer := rules.Answer{Question: status.Question.ID, Option: events.OptionApprove, Channel: events.ViaTerminal}
	testkit.Must(c.service.Answer(c.t.Context(), status.Session, answer))
}

func TestAGateThatTheLogWasTooBusyForCanBeApproved(t *testing.T) {
	c := newChat(t, "codex")
	for i := range 20 {
		command := shell(fmt.Sprintf("TOKEN=ghp_%s %s HEAD~%d", strings.Repeat("Q7", 18), risky, i))
		denial := c.withBusyStore().send("PreToolUse", command)
		if leaks := testkit.FilesWith(c.dataDir, "Q7Q7"); len(leaks) > 0 {
			t.Fatal(leaks)
		}
		c.approve(denial)
		c.want(c.send("PreToolUse", command))
		c.want(c.send("PreToolUse", command), "deny")
	}
}

func TestACommandThatCannotBeShownWholeCannotBeApproved(t *testing.T) {
	c := newChat(t, "codex")
	padded := func(bytes int) string { return "echo " + strings.Repeat("x ", bytes/2) + "; " + risky }
	denial := c.send("PreToolUse", shell(padded(5000)))
	if c.want(denial, "deny", "too long"); strings.Contains(denial, "gate-") {
		t.Error(denial)
	}
	session := regexp.MustCompile(`gate-\w+`).FindString(c.send("PreToolUse", shell(padded(3900))))
	question := testkit.Must(c.service.Status(t.Context(), session)).Question
	c.want(question.Text+question.Options[0].Consequence, padded(3900), "another folder")
}

func TestSettingsWorkAsTypedOrTheUserIsTold(t *testing.T) {
	c := newChat(t, "claude-code")
	const rule = `{"id":"wipe","commands":["wipe.sh prod"],"reason":"It deletes orders."}`
	for content, fault := range map[string]string{
		`{"rules":[` + rule + `,], // ours` + "\n}":                        "",
		strings.ReplaceAll(`{"rules": [`+rule+`]}`, " ", "\u00a0"):         "",
		`{"off":["stal"],"rules":[{"id":"x","commands":[]},` + rule + `]}`: "needs a pattern",
	} {
		c.Write(".ponder/hooks.json", content)
		c.want(c.send("PreToolUse", shell("./wipe.sh prod")), "deletes")
		if started := c.send("SessionStart", `"source":"startup"`); fault == "" {
			c.want(started)
		} else {
			c.want(started, "systemMessage", fault)
		}
	}
	c.Write(".ponder/hooks.json", `{"rules":`)
	c.want(errors.Join(CheckSettings(c.hook.SettingsFile, c.Dir)...).Error(), "hooks.json is ignored")
}
