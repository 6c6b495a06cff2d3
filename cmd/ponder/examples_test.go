package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/testkit"
)

func pythonForExamples(t *testing.T) string {
	t.Helper()
	python := need(t, "python3")
	if exec.CommandContext(t.Context(), python, "-c", "import nats, cloudevents.core").Run() != nil {
		skip(t, "needs the Python packages nats-py and cloudevents, as pinned in .ci/requirements.txt")
	}
	return python
}

// example starts a program that appends to the file out, and returns a way to kill it.
func (u user) example(out, program string, args ...string) (kill func()) {
	file := testkit.Must(os.OpenFile(out, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600))
	defer file.Close()
	token := testkit.Must(os.ReadFile(filepath.Join(u.dir, "nats.token")))
	command := exec.CommandContext(u.t.Context(), program, args...)
	command.Env, command.Stdout, command.Stderr = u.with("NATS_TOKEN="+string(token)).env, file, u.t.Output()
	command.WaitDelay = time.Second
	testkit.Must(0, command.Start())
	kill = func() { _, _ = command.Process.Kill(), command.Wait() }
	u.t.Cleanup(kill)
	return kill
}

// serveAgain starts a node on the ports of one that has ended.
func (u user) serveAgain(n node, args ...string) node {
	return u.serve(append(args, "--listen", strings.TrimPrefix(n.url, "http://"), "--nats-listen", strings.TrimPrefix(n.nats, "nats://"))...)
}

// printedLog waits until a subscriber has printed the whole log in order, repeats aside, and returns its output.
func (u user) printedLog(out string) string {
	u.t.Helper()
	var want []string
	for _, e := range u.events("--all") {
		want = append(want, fmt.Sprintf("%s %d %s", e.Session, e.Sequence, e.Data.EventType()))
	}
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		text := string(testkit.Must(os.ReadFile(out)))
		var got []string
		lines := 0
		for line := range strings.Lines(text) {
			words := strings.Fields(line)
			if key := strings.Join(words[:min(3, len(words))], " "); !slices.Contains(got, key) {
				got = append(got, key)
			}
			lines++
		}
		if slices.Equal(got, want) && lines < len(want)+len(want)/2 { // starting over is no way to miss nothing
			return text
		}
		if time.Now().After(deadline) {
			u.t.Fatalf("got:\n%swant:\n%s", text, strings.Join(want, "\n"))
		}
	}
}

// subscriberMissesNothing feeds a subscriber every type of event, which its SDK would
// stop at if it were invalid, and then kills it and the server in turn.
func subscriberMissesNothing(t *testing.T, program string, args func(node) []string, wants ...string) {
	u, out := newUser(t).with("PONDER_READ_TOKEN=only-for-reading"), filepath.Join(t.TempDir(), "out")
	u.run(0, "import", testkit.Must(filepath.Abs("testdata/format1/all.jsonl")))
	n := u.serve("--nats-listen", "127.0.0.1:0")
	write := func() { n.call("POST", "/v1/sessions", `{"protocol":"socratic","input":"Why?"}`) }
	kill := u.example(out, program, args(n)...)
	text := u.printedLog(out)
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}

	kill()
	write()
	u.example(out, program, args(n)...)
	u.printedLog(out)

	write()
	_, _ = n.Process.Kill(), n.Wait()
	u.run(3, "socratic", "While the server is down?", "--model", "host")
	n = u.serveAgain(n)
	write()
	u.printedLog(out)
}

func TestThePythonSubscriberMissesNothing(t *testing.T) {
	t.Parallel()
	var tokens int64
	for line := range bytes.Lines(testkit.Must(os.ReadFile("testdata/format1/all.jsonl"))) {
		if data := gjson.GetBytes(line, "data"); data.Get("model").Str == "openai/scripted" {
			tokens += data.Get("input_tokens").Int() + data.Get("output_tokens").Int()
		}
	}
	subscriberMissesNothing(t, pythonForExamples(t), func(n node) []string { return []string{"../../examples/usage/usage.py", n.nats} },
		fmt.Sprintf("openai/scripted: %d tokens", tokens))
}

func TestTheTypeScriptSubscriberMissesNothing(t *testing.T) {
	t.Parallel()
	program, position := need(t, "node"), filepath.Join(t.TempDir(), "position")
	if _, err := os.Stat("../../node_modules/cloudevents"); err != nil {
		skip(t, "needs the packages that `npm ci` installs")
	}
	subscriberMissesNothing(t, program, func(n node) []string {
		return []string{"--import", "tsx", "../../examples/notify/notify.ts", n.url, position}
	}, "question_1 is open", "the run completed", "the run failed", "the run cancelled")
}

func TestAPythonProgramPlaysAPersona(t *testing.T) {
	t.Parallel()
	python := pythonForExamples(t)
	reply := testkit.JSON(events.Reframing{ProbeAnswers: []string{"1", "2", "3"}, Diagnosis: "d", NextMove: "move of Python", DiffersBecause: "it is new"})
	u := newUser(t).with((&testkit.Model{Script: testkit.Scoring()}).Serve(t)...)
	const roles = "--roles=thinker,questioner,hacker,researcher,simplifier,architect"
	n := u.serve(roles, "--nats-listen", "127.0.0.1:0")
	// The command replies only to a prompt that has the problem.
	u.example(filepath.Join(t.TempDir(), "out"), python, "../../examples/persona/persona.py", n.nats, "contrarian",
		python, "-c", `import sys; print(sys.argv[1]) if "TestSync" in sys.stdin.read() else sys.exit(7)`, reply)
	debate := func(problem string) gjson.Result {
		return n.call("POST", "/v1/sessions?wait=25", `{"protocol":"unstuck","input":"`+problem+`"}`).Get("result")
	}
	if result := debate("TestSync fails"); result.Get("options.#").Int() != 5 || result.Get(`options.#(persona=="contrarian").next_move`).Str != "move of Python" {
		t.Errorf("got %s", result)
	}

	_, _ = n.Process.Kill(), n.Wait()
	n = u.serveAgain(n, roles)
	if result := debate("Something else"); result.Get("options.#").Int() != 4 || !strings.Contains(result.Get("dropped").Raw, "exited with 7") {
		t.Errorf("with a failing command, after a restart: got %s", result)
	}
}
