package main

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/ponder/ponder/actors/worker"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/dev/testkit"
)

const (
	decimalRate = `func Rate(s uint64) string { return Bytes(s) + "/s" }`
	binaryRate  = `func Rate(s uint64) string { return IBytes(s) + "/s" }`
	decimalOnly = "Decimal units, such as kB"
)

func TestADecisionOutlastsItsTaskInClaudeCode(t *testing.T) { claudeCodeHost.testThreeTasks(t) }
func TestADecisionOutlastsItsTaskInCodex(t *testing.T)      { codexHost.testThreeTasks(t) }
func TestADecisionOutlastsItsTaskInGemini(t *testing.T)     { geminiHost.testThreeTasks(t) }

// testThreeTasks follows one decision from the task that makes it to the task that breaks it and has it amended.
func (h realHost) testThreeTasks(t *testing.T) {
	if !h.isolate(t) {
		return
	}
	upstream := publicRepository(t, "github.com/dustin/go-humanize")
	first, repo := h.newDeskIn(t, upstream)
	first.decideOnUnits()
	repo.Commit()
	wantIn(t, rateJob(t, repo).run(0).summary, "It fits", "which this change adds")
	upstream.Git("pull", "-q", repo.Dir, "task")

	// The second task has the first one's log, and touches nothing that was decided.
	repo.Git("checkout", "-qB", "main")
	repo.Git("checkout", "-qb", "unrelated")
	first.begin()
	heard := first.model.open.body.Raw
	heard += first.edit("ordinals.go", `	suffix := "th"`, `	var suffix = "th"`)
	if strings.Contains(heard, "0001/D1") || strings.Contains(heard, decimalOnly) {
		t.Errorf("an unrelated task heard of the decision: %s", heard)
	}
	first.end()
	repo.Commit()
	wantIn(t, rateJob(t, repo).run(0).summary, "Nothing in force")

	// The third has another clone, another home folder and an empty log.
	third, repo := h.newDeskIn(t, upstream)
	third.begin()
	wantIn(t, third.edit("bytes.go", decimalRate, binaryRate), "0001/D1", decimalOnly)
	wantIn(t, third.model.play("", "Done."), "They touch the recorded clause 0001/D1")
	wantIn(t, third.verifyRate(), "It does not fit", "0001/D1", "since it applies to bytes.go")
	repo.Commit()
	before, _, _ := strings.Cut(repo.Read("bytes.go"), binaryRate)
	place := fmt.Sprintf("file=bytes.go,line=%d::", strings.Count(before, "\n")+1)
	wantIn(t, rateJob(t, repo).run(5).commands, "::error title=0001/D1 is broken,"+place)
	wantIn(t, newJob(t, repo).run(0).commands, "::warning title=0001/D1 is unproven,"+place)

	asked := third.ponder("start",
		`{"protocol":"amend","clause":"0001/D1","input":"Rates are in binary units.","why":"Our disks report KiB."}`)
	wantIn(t, third.choose(asked, "approve").Get("report").Str, "Rates are in binary units.")
	wantIn(t, third.verifyRate(), "It fits")
	third.end()
	repo.Commit()

	// The job has no log, and anyone can write an amendment into a record. So a maintainer must accept it.
	j := rateJob(t, repo)
	wantIn(t, j.run(5).commands, "0001/D1 was reworded")
	j.setLabel("maintainer", acceptLabel)
	wantIn(t, j.run(0).summary, "It fits", "Rates are in binary units.")
}

// publicRepository makes a repository of a module that Ponder depends on, from Go's module cache.
func publicRepository(t *testing.T, module string) testkit.Repo {
	// An isolated test has none of Go's variables, but it knows where its own dependencies were compiled from.
	source, _ := runtime.FuncForPC(reflect.ValueOf(gjson.Parse).Pointer()).FileLine(0)
	cache, _, _ := strings.Cut(source, "/github.com/tidwall/")
	list := exec.CommandContext(t.Context(), need(t, "go"), "list", "-m", "-f", "{{.Dir}}", module)
	list.Env = []string{"GOMODCACHE=" + cache, "GOPROXY=off", "GOCACHE=" + t.TempDir()}
	out, err := list.CombinedOutput()
	dir := t.TempDir()
	if err != nil || os.CopyFS(dir, os.DirFS(strings.TrimSpace(string(out)))) != nil {
		skip(t, fmt.Sprintf("needs %s in Go's module cache: %s", module, out))
	}
	return testkit.NewRepo(t, dir)
}

// mayEdit returns the host with leave to edit files unasked, so that only a hook can stop it.
func (h realHost) mayEdit() realHost {
	h.unattended = slices.Clone(h.unattended)
	switch h.name {
	case claudeCodeHost.name:
		h.unattended[slices.Index(h.unattended, "default")] = "acceptEdits"
	case geminiHost.name:
		h.unattended = append(h.unattended, "--approval-mode", "auto_edit")
	}
	return h
}

// newDeskIn returns a new user who has the plugin, on a new branch of a fresh clone.
func (h realHost) newDeskIn(t *testing.T, upstream testkit.Repo) (*desk, testkit.Repo) {
	repo := upstream.Clone(t.TempDir())
	repo.Git("checkout", "-qb", "task")
	d := h.mayEdit().newDesk(t)
	d.project = repo.Dir
	d.setup("--install")
	return d, repo
}

// decideOnUnits plays a whole task: think, the edit, verify and the record.
func (d *desk) decideOnUnits() {
	d.begin()
	status := d.ponder("start", `{"protocol":"think","input":"Add Rate, which prints bytes a second."}`)
	session := status.Get("session").Str
	status = d.reply(status, testkit.JSON(events.Scan{ExecutionIntent: true, Signals: []events.Signal{{
		ID: "S1b", Evidence: "bytes a second", Confidence: events.ScoreOf(.9), Stakes: events.StakesMedium,
		Question: "Which units do rates use?",
		Options: []events.Choice{
			{Label: decimalOnly, Consequence: "It agrees with network tools"},
			{Label: "Binary units, such as KiB", Consequence: "It agrees with memory sizes"},
		},
	}}}))
	status = d.choose(status, "a")
	wantIn(d.t, d.reply(status, testkit.JSON(events.Conclusion{
		GoalContract: events.GoalContract{Outcome: "Rate prints bytes a second"},
		NextSteps:    []string{"Add Rate to bytes.go"},
	})).Get("report").Str, "Lasting", decimalOnly)

	const next = "// IBytes produces a human readable representation of an IEC size."
	d.edit("bytes.go", next, "// Rate formats bytes a second.\n"+decimalRate+"\n\n"+next)
	wantIn(d.t, d.verifyRate(), "It fits")
	saved := d.ponder("record", fmt.Sprintf(`{"session":%q}`, session)).Get("report").Str
	path, _, _ := strings.Cut(saved, ": ")
	wantIn(d.t, d.mustRun("cat", path), decimalOnly, "Applies to: `bytes.go`")
	d.end()
}

// reply submits the reply to a status's first step.
func (d *desk) reply(status gjson.Result, reply string) gjson.Result {
	d.t.Helper()
	return d.ponder("submit", fmt.Sprintf(`{"session":%s,"step":%q,"reply":%s}`,
		status.Get("session").Raw, status.Get("steps.0.id").Str, reply))
}

// choose submits the user's answer to a status's first question.
func (d *desk) choose(status gjson.Result, option string) gjson.Result {
	d.t.Helper()
	return d.ponder("submit", fmt.Sprintf(`{"session":%s,"question":%q,"option":%q}`,
		status.Get("session").Raw, status.Get("questions.0.id").Str, option))
}

// tryEdit replaces a line with the host's own tool, and returns what the agent is then shown.
func (d *desk) tryEdit(name, line, with string) string {
	d.t.Helper()
	path := filepath.Join(d.project, name)
	change := fmt.Sprintf(`"file_path":%q,"old_string":%q,"new_string":%q`, path, line, with)
	switch d.host.name {
	case codexHost.name:
		patch := fmt.Sprintf("*** Begin Patch\n*** Update File: %s\n@@\n-%s\n+%s\n*** End Patch",
			name, line, strings.ReplaceAll(with, "\n", "\n+"))
		return d.model.play("apply_patch", testkit.JSON(patch))
	case geminiHost.name:
		return d.model.play("replace", `{"instruction":"Replace the line.",`+change+"}")
	}
	d.model.play("Read", fmt.Sprintf(`{"file_path":%q}`, path))
	return d.model.play("Edit", "{"+change+"}")
}

// tryWrite is like tryEdit, but writes a whole file. Codex has no tool for that but its patch.
func (d *desk) tryWrite(name, content string) string {
	d.t.Helper()
	path := filepath.Join(d.project, name)
	arguments := fmt.Sprintf(`{"file_path":%q,"content":%q}`, path, content+"\n")
	switch d.host.name {
	case codexHost.name:
		patch := fmt.Sprintf("*** Begin Patch\n*** Add File: %s\n+%s\n*** End Patch", path, content)
		return d.model.play("apply_patch", testkit.JSON(patch))
	case geminiHost.name:
		return d.model.play("write_file", arguments)
	}
	d.model.play("Read", fmt.Sprintf(`{"file_path":%q}`, path))
	return d.model.play("Write", arguments)
}

// edit is like tryEdit, but wants the edit to be made.
func (d *desk) edit(name, line, with string) string {
	d.t.Helper()
	shown := d.tryEdit(name, line, with)
	wantIn(d.t, readPage(filepath.Join(d.project, name)), with)
	return shown
}

// verifyRate has the agent verify its change, and returns the report.
func (d *desk) verifyRate() string {
	d.t.Helper()
	status := d.ponder("start", `{"protocol":"verify"}`)
	step := d.ponder("status", fmt.Sprintf(`{"session":%s,"step":%q}`,
		status.Get("session").Raw, status.Get("steps.0.id").Str))
	return d.reply(status, judgeRate(step.Get("steps.0.prompt").Str)).Get("report").Str
}

// judgeRate stands in for a judge. Its verdicts depend on the clauses and the change that Ponder has put in the prompt.
func judgeRate(prompt string) string {
	evidence := decimalRate
	if strings.Contains(testkit.Between(prompt, "change"), "+"+binaryRate) {
		evidence = binaryRate
	}
	var review events.Review
	for line := range strings.Lines(testkit.Between(prompt, "clauses")) {
		id := strings.TrimSuffix(strings.Fields(line)[0], ":")
		check := events.ClauseCheck{ID: id, Evidence: evidence, Reason: "See its units.", Verdict: events.VerdictMet}
		if evidence == binaryRate && strings.Contains(line, decimalOnly) {
			check.Verdict = events.VerdictBroken
		}
		review.Clauses = append(review.Clauses, check)
	}
	return testkit.JSON(review)
}

// rateJob returns a job of the action that has judgeRate for its judge.
func rateJob(t *testing.T, origin testkit.Repo) *job {
	j := newJob(t, origin)
	j.withJudge(func(_ context.Context, r worker.Request) (string, error) { return judgeRate(r.Turns[0]), nil })
	return j
}

func TestAProtectedPathInClaudeCode(t *testing.T) { claudeCodeHost.testProtectedPath(t) }
func TestAProtectedPathInCodex(t *testing.T)      { codexHost.testProtectedPath(t) }
func TestAProtectedPathInGemini(t *testing.T)     { geminiHost.testProtectedPath(t) }

// testProtectedPath tries each way in which a host edits a file. It must be stopped at a protected file. At a file that
// a clause only applies to, it must work, and the agent must hear the clause.
func (h realHost) testProtectedPath(t *testing.T) {
	if !h.isolate(t) {
		return
	}
	const record = "## Clauses\n- **D1** (lasting): No new dependencies.\n  - Protected paths: `deps.txt`\n" +
		"- **D2**: Notes are short.\n  - Applies to: `notes.txt`\n"
	d, repo := h.newDeskIn(t,
		testkit.NewRepo(t, t.TempDir(), "docs/decisions/0001-a.md", record, "deps.txt", "old\n", "notes.txt", "old\n"))
	for _, edit := range []func(name string) string{
		func(name string) string { return d.tryEdit(name, "old", "new") },
		func(name string) string { return d.tryWrite(name, "new") },
	} {
		repo.Git("restore", ".")
		d.begin()
		wantIn(t, edit("deps.txt"), "deps.txt is protected by the clause 0001/D1")
		wantIn(t, edit("notes.txt"), "0001/D2: Notes are short.")
		if changed := repo.Git("status", "--short"); changed != "M notes.txt" {
			t.Errorf("only notes.txt may change, and it must, but git says %q", changed)
		}
		wantIn(t, d.model.play("", "Done."), "They touch the recorded clause 0001/D2")
		d.end()
	}
}

func TestAnApprovedPlanReachesTheHookInClaudeCode(t *testing.T) {
	if !claudeCodeHost.isolate(t) {
		return
	}
	d, repo := claudeCodeHost.newDeskIn(t, testkit.NewRepo(t, t.TempDir(), "deps.txt", "old\n"))
	// With -p, Claude Code offers ExitPlanMode only if a tool can answer in the user's place.
	server := mcp.NewServer(&mcp.Implementation{Name: "user", Version: "1"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "approve"}, approveAsAsked)
	user := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server },
		&mcp.StreamableHTTPOptions{Stateless: true}))
	t.Cleanup(user.Close)
	d.host.unattended = []string{
		"-p", "Begin.", "--permission-mode", "plan", "--permission-prompt-tool", "mcp__user__approve",
		"--mcp-config", fmt.Sprintf(`{"mcpServers":{"user":{"type":"http","url":%q}}}`, user.URL),
	}
	d.begin()

	const plan = "# Retry\n\nRetry 3 times, and leave deps.txt alone.\n"
	file := planFile.FindString(d.model.open.body.Get("messages").Raw)
	if file == "" {
		t.Fatalf("Claude Code names no file for the plan: %s", d.model.open.body.Get("messages").Raw)
	}
	d.model.play("Write", fmt.Sprintf(`{"file_path":%q,"content":%q}`, file, plan))
	shown := d.model.play("ExitPlanMode", "{}")
	_, call, told := strings.Cut(shown, "the approved plan is the contract for this work.")
	if !told {
		t.Fatalf("the hook said nothing of the plan: %s", shown)
	}
	status := d.ponder("status", fmt.Sprintf(`{"session":%q}`, gjson.Get(call, "session").Str))
	adopted := d.reply(status, `{"clauses":[{"quotation":"leave deps.txt alone","text":"deps.txt stays.",`+
		`"protected_paths":["deps.txt"],"span":"this_task"}]}`)
	wantIn(t, adopted.Get("report").Str, "Adopted", "deps.txt stays.")

	repo.Write("retry.go", "package retry\n")
	wantIn(t, d.model.play("", "Done."), "has not been checked", status.Get("session").Str)
	d.end()
}

var planFile = regexp.MustCompile(`/[^\s"]+/plans/[\w-]+\.md`)

// approveAsAsked answers a request for permission as a user who agrees.
func approveAsAsked(_ context.Context, _ *mcp.CallToolRequest, asked map[string]any) (*mcp.CallToolResult, any, error) {
	//nolint:misspell // Claude Code spells it so.
	answer := testkit.JSON(map[string]any{"behavior": "allow", "updatedInput": asked["input"]})
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: answer}}}, nil, nil
}
