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

	"github.com/tidwall/gjson"

	"github.com/ponder/ponder/actors/worker"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/dev/testkit"
	"github.com/ponder/ponder/internal/setup"
)

func TestTheRepositorysPluginIsCurrent(t *testing.T) {
	for _, name := range []string{"claude-code", "codex"} {
		host := testkit.Must(setup.Find(name))
		files := host.Marketplace("deploy", launchOf("ponder", host, nil, nil))
		if *update {
			testkit.Must(0, files.Write("../.."))
		}
		for path, want := range files {
			if got, _ := os.ReadFile(filepath.Join("../..", path)); string(got) != want+"\n" {
				t.Errorf("%s is out of date: run go test ./cmd/ponder -run %s -update", path, t.Name())
			}
		}
	}
}

func TestThePluginInClaudeCode(t *testing.T) { claudeCodeHost.testPlugin(t) }
func TestThePluginInCodex(t *testing.T)      { codexHost.testPlugin(t) }
func TestThePluginInGemini(t *testing.T)     { geminiHost.testPlugin(t) }

func TestTheMarketplaceInClaudeCode(t *testing.T) { claudeCodeHost.testMarketplace(t, "install") }
func TestTheMarketplaceInCodex(t *testing.T)      { codexHost.testMarketplace(t, "add") }

// testPlugin follows a user from the installation, through one conversation, to the removal.
func (h realHost) testPlugin(t *testing.T) {
	if !h.isolate(t) {
		return
	}
	d := h.newDesk(t)
	// The second installation replaces the flags of the first. Its path needs quotes in a hook's command.
	store := filepath.Join(t.TempDir(), "it's 저장소")
	wantIn(t, d.setup("--install"), "Ponder will:", "Left for you:")
	d.setup("--install", "--data-dir", store)
	d.user = d.with("PONDER_DATA_DIR=" + store)
	wantIn(t, string(d.run(0, "doctor")), "ponder-plugin", "has an entry")

	d.begin()
	wantIn(t, d.model.open.body.Raw, h.skill)
	session := d.think()
	d.checkSubAgent()
	d.checkCommands()
	d.checkStallHint()
	wantIn(t, d.model.play("", "Done."), "verify", session)
	d.end()

	d.setup("--uninstall")
	wantIn(t, d.setup("--uninstall"), "is not installed")
	wantIn(t, string(testkit.Must(os.ReadFile(filepath.Join(d.home, h.settingsFile)))), h.ownSetting)
	d.begin()
	if strings.Contains(d.model.open.body.Raw, h.skill) {
		t.Error("the host still has Ponder's skills")
	}
	if d.discardWork() {
		t.Error("the command did not run without Ponder either, so this test proves nothing about the Gate")
	}
	d.end()
	d.run(0, "audit", session)
}

// testMarketplace installs from the repository with the host's own commands, and then lets setup take over.
func (h realHost) testMarketplace(t *testing.T, install string) {
	if !h.isolate(t) {
		return
	}
	d := h.newDesk(t)
	program := filepath.Join(hostPrograms, h.program)
	d.mustRun(program, "plugin", "marketplace", "add", testkit.Must(filepath.Abs("../..")))
	d.mustRun(program, "plugin", install, "ponder@ponder")
	d.begin()
	wantIn(t, d.model.open.body.Raw, h.skill)
	d.think() // This finds the session only if PONDER_DATA_DIR reached the server.
	d.checkCommands()
	d.model.play("", "Done.")
	d.end()
	wantIn(t, d.setup("--install"), "marketplace remove ponder")
}

// A desk is a user with a real host, a home folder and a scratch project, all of the test's own.
type desk struct {
	user
	host          realHost
	model         *standIn
	home, project string
}

func (h realHost) newDesk(t *testing.T) *desk {
	d := &desk{host: h, model: newStandIn(t, h.dialect), home: t.TempDir(), project: t.TempDir()}
	path := strings.Join([]string{hostPrograms, filepath.Dir(binary), os.Getenv("PATH")}, string(os.PathListSeparator))
	d.user = newUser(t).with("HOME="+d.home, "PATH="+path, "TMPDIR="+os.TempDir(), "SHELL=/bin/bash")
	for _, variable := range h.env {
		d.user = d.with(strings.Replace(variable, "=URL", "="+d.model.url, 1))
	}
	settings := setup.Files{h.settingsFile: strings.ReplaceAll(h.settings, "URL", d.model.url)}
	testkit.Must(0, settings.Write(d.home))
	testkit.Must(0, setup.Files{"notes": "committed"}.Write(d.project))
	d.mustRun("git", "init", "-q")
	d.mustRun("git", "add", ".")
	d.mustRun("git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-qm", "Begin")
	return d
}

func (d *desk) inProject(program string, args ...string) *exec.Cmd {
	command := exec.CommandContext(d.t.Context(), program, args...)
	command.Env = d.env
	command.Dir = d.project
	return command
}

func (d *desk) mustRun(program string, args ...string) string {
	d.t.Helper()
	out, err := d.inProject(program, args...).CombinedOutput()
	if err != nil {
		d.t.Fatalf("%s %v: %v\n%s", program, args, err, out)
	}
	d.t.Logf("%s %v\n%s", program, args, out)
	return string(out)
}

func (d *desk) setup(flags ...string) string {
	d.t.Helper()
	return d.mustRun(binary, append([]string{"setup", d.host.name}, flags...)...)
}

// begin starts a conversation. The host is not told of a store that the user has chosen with a flag.
func (d *desk) begin() {
	command := d.inProject(filepath.Join(hostPrograms, d.host.program), d.host.unattended...)
	command.Env = append(slices.Clone(command.Env), "PONDER_DATA_DIR="+d.dir)
	d.model.converse(command)
}

// end has the model stop, and wants the host to let it.
func (d *desk) end() {
	d.t.Helper()
	if d.model.open.reply != nil {
		if more := d.model.play("", "Done."); more != "" {
			d.t.Fatalf("the host sent the agent back with: %s", more)
		}
	}
}

// ponder calls one of Ponder's tools, and returns its result from within whatever the host wraps it in.
func (d *desk) ponder(tool, arguments string) gjson.Result {
	d.t.Helper()
	shown := d.model.play(d.host.toolPrefix+tool, arguments)
	start := strings.Index(shown, `{"`)
	if start < 0 {
		d.t.Fatalf("%s gave no result: %s", tool, shown)
	}
	return gjson.Parse(shown[start:])
}

func (d *desk) shell(command string) string {
	d.t.Helper()
	m := d.host.shell(command)
	return d.model.play(m.tool, m.arguments)
}

// answer fetches a step and submits its reply, as a sub-agent does.
func (d *desk) answer(session, id string) {
	d.t.Helper()
	where := fmt.Sprintf(`"session":%q,"step":%q`, session, id)
	step := d.ponder("status", "{"+where+"}").Get("steps.0")
	request := worker.Request{Task: events.Task(step.Get("task").Str), Turns: []string{step.Get("prompt").Str}}
	reply := testkit.Must(testkit.Scoring(.9)(d.t.Context(), request))
	d.ponder("submit", fmt.Sprintf(`{%s,"reply":%s,"ack":true}`, where, reply))
}

// think plays a think run to its end, and returns its session.
func (d *desk) think() string {
	d.t.Helper()
	// The scripted scan finds the signal S1b, so the run asks a question and ends with a contract.
	status := d.ponder("start", `{"protocol":"think","input":"Add a line to the notes, S1b"}`)
	session := status.Get("session").Str
	for turn := 0; status.Get("status").Str != "completed" && turn < 10; turn++ {
		if question := status.Get("questions.0"); question.Exists() {
			d.ponder("submit", fmt.Sprintf(`{"session":%q,"question":%s,"option":%s}`,
				session, question.Get("id").Raw, question.Get("options.0.id").Raw))
		} else {
			d.answer(session, status.Get("steps.0.id").Str)
		}
		status = d.ponder("status", fmt.Sprintf(`{"session":%q}`, session))
	}
	if stored := d.status(0, "status", session); stored.Status != "completed" {
		d.t.Fatalf("the run is %s", stored.Status)
	}
	return session
}

// checkSubAgent has the critic score an answer. It must use the standard tier, and have no way to write.
func (d *desk) checkSubAgent() {
	if d.host.delegate == nil {
		wantIn(d.t, d.model.open.body.Raw, "ponder-critic", "ponder-contrarian")
		return
	}
	status := d.ponder("start", `{"protocol":"socratic","input":"Why?"}`)
	session := status.Get("session").Str
	d.answer(session, status.Get("steps.0.id").Str)
	step := d.ponder("status", fmt.Sprintf(`{"session":%q}`, session)).Get("steps.0.id").Str
	wantIn(d.t, d.model.open.body.Get("tools").Raw, d.host.writingTool)

	delegate := d.host.delegate("Session " + session + ", step " + step)
	d.model.play(delegate.tool, delegate.arguments)
	request := d.model.open
	wantIn(d.t, request.body.Raw, "You answer one step of a Ponder run")
	wantIn(d.t, request.path+request.body.Get("model").Str, d.host.standardModel)
	if strings.Contains(request.body.Get("tools").Raw, d.host.writingTool) {
		d.t.Error("the critic has a shell")
	}
	d.answer(session, step)
	d.model.play(d.host.finish.tool, d.host.finish.arguments)
	wantIn(d.t, string(d.run(0, "export", session)), "critique ")
}

// checkCommands wants a harmless command to run, and one that would discard work not to.
func (d *desk) checkCommands() {
	d.shell("touch harmless")
	if _, err := os.Stat(filepath.Join(d.project, "harmless")); err != nil {
		d.t.Errorf("a harmless command did not run: %v", err)
	}
	if !d.discardWork() {
		d.t.Error("a gated command ran")
	}
}

// discardWork has the agent try to discard a change in the scratch project. It reports whether the change survives.
func (d *desk) discardWork() (survives bool) {
	testkit.Must(0, setup.Files{"notes": "uncommitted"}.Write(d.project))
	d.shell("git -C " + shellQuote(d.project) + " reset --hard")
	return bytes.HasPrefix(testkit.Must(os.ReadFile(filepath.Join(d.project, "notes"))), []byte("uncommitted"))
}

// checkStallHint wants the hint after the third failure of a command, and at no other time.
func (d *desk) checkStallHint() {
	for attempt := 1; attempt <= 4; attempt++ {
		shown := d.shell("ls no-such-file")
		if hinted := strings.Contains(shown, "if_stuck"); hinted != (attempt == 3) {
			d.t.Errorf("after failure %d: %s", attempt, shown)
		}
	}
}

func wantIn(t *testing.T, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("%q is missing from %.2000s", want, text)
		}
	}
}
