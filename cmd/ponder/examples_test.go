package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/dev/testkit"
)

func needPythonExample(t *testing.T, file string) scriptCommand {
	t.Helper()
	return needPython(t, file, "import nats, cloudevents.core", "nats-py and cloudevents")
}

// example starts a script whose output is appended to the file out, and returns a function that kills it.
func (u user) example(out string, script scriptCommand, args ...string) (kill func()) {
	file := testkit.Must(os.OpenFile(out, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600))
	defer file.Close()
	token := testkit.Must(os.ReadFile(filepath.Join(u.dir, "nats.token")))
	command := script(u.t.Context(), args...)
	command.Env = u.with("NATS_TOKEN=" + string(token)).env
	command.Stdout = file
	command.Stderr = u.t.Output()
	command.WaitDelay = time.Second
	testkit.Must(0, command.Start())
	kill = func() { killAndWait(command) }
	u.t.Cleanup(kill)
	return kill
}

// serveAgain starts a node on the ports of one that has ended.
func (u user) serveAgain(n node, args ...string) node {
	httpAddress := strings.TrimPrefix(n.url, "http://")
	natsAddress := strings.TrimPrefix(n.nats, "nats://")
	return u.serve(append(args, "--listen", httpAddress, "--nats-listen", natsAddress)...)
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
		// A few repeats are allowed, but a subscriber that starts again from the first event must not pass.
		if slices.Equal(got, want) && lines < len(want)+len(want)/2 {
			return text
		}
		if time.Now().After(deadline) {
			u.t.Fatalf("got:\n%swant:\n%s", text, strings.Join(want, "\n"))
		}
	}
}

// subscriberMissesNothing sends a subscriber every type of event; its CloudEvents SDK would reject an invalid one.
// Then it kills the subscriber and the server in turn, and checks that the subscriber still prints every event.
func subscriberMissesNothing(t *testing.T, script scriptCommand, args func(node) []string, wants ...string) {
	u := newUser(t).with("PONDER_READ_TOKEN=only-for-reading")
	out := filepath.Join(t.TempDir(), "out")
	u.run(0, "import", testkit.Must(filepath.Abs("testdata/format1/all.jsonl")))
	n := u.serve("--nats-listen", "127.0.0.1:0")
	write := func() { n.call("POST", "/v1/sessions", `{"protocol":"socratic","input":"Why?"}`) }
	kill := u.example(out, script, args(n)...)
	text := u.printedLog(out)
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}

	kill()
	write()
	u.example(out, script, args(n)...)
	u.printedLog(out)

	write()
	killAndWait(n.Cmd)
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
	script := needPythonExample(t, "../../examples/usage/usage.py")
	args := func(n node) []string { return []string{n.nats} }
	subscriberMissesNothing(t, script, args, fmt.Sprintf("openai/scripted: %d tokens", tokens))
}

func TestTheTypeScriptSubscriberMissesNothing(t *testing.T) {
	t.Parallel()
	script := needTypeScript(t, "../../examples/notify/notify.ts")
	position := filepath.Join(t.TempDir(), "position")
	args := func(n node) []string { return []string{n.url, position} }
	subscriberMissesNothing(t, script, args,
		"question_1 is open", "the run completed", "the run failed", "the run cancelled")
}

func TestAPythonProgramPlaysAPersona(t *testing.T) {
	t.Parallel()
	script := needPythonExample(t, "../../examples/persona/persona.py")
	reply := testkit.JSON(events.Reframing{
		ProbeAnswers:   []string{"1", "2", "3"},
		Diagnosis:      "d",
		NextMove:       "move of Python",
		DiffersBecause: "it is new",
	})
	u := newUser(t).withModel(testkit.Scoring())
	const roles = "--roles=thinker,questioner,hacker,researcher,simplifier,architect"
	n := u.serve(roles, "--nats-listen", "127.0.0.1:0")
	// The command replies only to a prompt that has the problem.
	u.example(filepath.Join(t.TempDir(), "out"), script, n.nats, "contrarian",
		need(t, "python3"), "-c", `import sys; print(sys.argv[1]) if "TestSync" in sys.stdin.read() else sys.exit(7)`,
		reply)
	debate := func(problem string) gjson.Result {
		return n.call("POST", "/v1/sessions?wait=25", `{"protocol":"unstuck","input":"`+problem+`"}`).Get("result")
	}
	result := debate("TestSync fails")
	move := result.Get(`options.#(persona=="contrarian").next_move`).Str
	if result.Get("options.#").Int() != 5 || move != "move of Python" {
		t.Errorf("got %s", result)
	}

	killAndWait(n.Cmd)
	n = u.serveAgain(n, roles)
	result = debate("Something else")
	if result.Get("options.#").Int() != 4 || !strings.Contains(result.Get("dropped").Raw, "exited with 7") {
		t.Errorf("with a failing command, after a restart: got %s", result)
	}
}
