package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/ponder/ponder/internal/dev/testkit"
	"github.com/ponder/ponder/internal/setup"
	"github.com/ponder/ponder/internal/store"
)

const (
	judgedByAuthor      = "The author may have judged."
	judgedIndependently = "The judge was independent of the author."
)

func TestACheckIsWitnessedInClaudeCode(t *testing.T) {
	if !claudeCodeHost.isolate(t) {
		return
	}
	d := claudeCodeHost.newDesk(t)
	session := d.failThenPass()

	// The main agent has given the first review, and the sub-agent gives this one.
	step := d.startVerify(session)
	d.model.play("Agent", fmt.Sprintf(
		`{"subagent_type":"ponder:verifier","description":"Review","prompt":%q,"run_in_background":false}`,
		"Session "+session+", step "+step))
	wantIn(t, d.model.open.body.Raw, "You answer one step of a Ponder run")
	d.approve(session, step)
	d.model.play("", "Submitted.")
	wantIn(t, d.result(session).Get("report").Str, "It fits", judgedIndependently)
	d.end()
	wantIn(t, string(d.run(0, "show", session)), "`sh test.sh` passed")
	d.run(0, "audit", session)
}

func TestACheckIsWitnessedInCodexsSandbox(t *testing.T) {
	h := codexHost
	if !h.isolate(t) {
		return
	}
	h.unattended = []string{"exec", "--dangerously-bypass-hook-trust", "-s", "workspace-write", "Begin."}
	d := h.newDesk(t)
	// The sandbox lets a command write in the project, in /tmp and in TMPDIR. So the store must be somewhere else.
	d.dir = testkit.Must(os.MkdirTemp("/var/tmp", "ponder-test-"))
	d.user = d.with("PONDER_DATA_DIR=" + d.dir)
	spools := store.SpoolIn(d.dir).WithFallbacks()
	t.Cleanup(func() {
		for _, spool := range spools {
			os.RemoveAll(string(spool))
		}
		os.RemoveAll(d.dir)
	})

	// Codex runs commands in a login shell, and the system's profile may replace PATH.
	profile := setup.Files{".bash_profile": "PATH=" + shellQuote(filepath.Dir(binary)) + ":$PATH"}
	testkit.Must(0, profile.Write(d.home))

	session := d.failThenPass()
	d.approve(session, d.startVerify(session))
	wantIn(t, d.result(session).Get("report").Str, "It fits", judgedByAuthor)
	d.end()
	wantIn(t, string(d.run(0, "show", session)), "`sh test.sh` passed")
	hasReceipt := func(spool store.Spool) bool { return len(spool.Names(store.Run)) > 0 }
	if at := slices.IndexFunc(spools, hasReceipt); at < 1 {
		t.Errorf("the receipt must be in a fallback, but its index in %v is %d", spools, at)
	}
	d.run(0, "audit", session)
}

// failThenPass has the agent agree on a check, fail it with a wrong change, and pass it with the right one.
// It returns the session, in which the right change has still to be verified.
func (d *desk) failThenPass() (session string) {
	const script = `echo "retries: $(cat retries)"; grep -qx 3 retries`
	testkit.Must(0, setup.Files{"test.sh": script}.Write(d.project))
	d.mustRun("git", "add", ".")
	d.mustRun("git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-qm", "Add a test")
	d.setup("--install")
	d.begin()

	started := d.ponder("start", `{"protocol":"think","input":"Retry 3 times. test.sh must pass."}`)
	session = started.Get("session").Str
	agreed := d.ponder("submit", fmt.Sprintf(
		`{"session":%q,"step":%s,"reply":{"execution_intent":true,"signals":[],"check":"sh test.sh"}}`,
		session, started.Get("steps.0.id").Raw))
	d.shell("echo 10 > retries")
	d.witness(agreed, "retries: 10")

	// The judge finds no fault, so only the run can break the clause.
	d.approve(session, d.startVerify(session))
	broken := d.result(session)
	wantIn(d.t, broken.Get("report").Str, "It does not fit", "failed with exit code 1", "retries: 10", judgedByAuthor)

	d.shell("echo 3 > retries")
	d.witness(broken, "retries: 3")
	return session
}

var witnessLine = regexp.MustCompile("`([^` ]*ponder [^`]*witness -- [^`]+)`")

// witness runs the line that a result's next gives, and wants the agent to see some output of the check.
func (d *desk) witness(result gjson.Result, output string) {
	d.t.Helper()
	line := witnessLine.FindStringSubmatch(result.Get("next").Str)
	if line == nil {
		d.t.Fatalf("next has no line to run: %s", result.Raw)
	}
	if shown := d.shell(line[1]); !strings.Contains(shown, output) || strings.Contains(shown, "counts for no check") {
		d.t.Fatalf("%s must show %q and count, but it shows: %s", line[1], output, shown)
	}
}

// startVerify starts a verification, and returns the id of its step.
func (d *desk) startVerify(session string) string {
	d.t.Helper()
	return d.ponder("start", fmt.Sprintf(`{"protocol":"verify","session":%q}`, session)).Get("steps.0.id").Str
}

// approve submits a review in which the only clause is met.
func (d *desk) approve(session, step string) {
	d.t.Helper()
	const review = `{"clauses":[{"id":"request","reason":"The check tests it.","verdict":"met"}]}`
	d.ponder("submit", fmt.Sprintf(`{"session":%q,"step":%q,"reply":%s,"ack":true}`, session, step, review))
}

func (d *desk) result(session string) gjson.Result {
	d.t.Helper()
	return d.ponder("status", fmt.Sprintf(`{"session":%q}`, session))
}
