package bench_test

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ponder/ponder/internal/dev/testkit"
)

// BenchmarkStopHook gives the CPU time of the hook that runs when an agent stops, in a repository of 50,000 files.
// PONDER_BENCH_PROGRAM names another build to measure.
func BenchmarkStopHook(b *testing.B) {
	repo := testkit.NewRepo(b, b.TempDir(), "go.mod", "module example\n")
	for i := range 50_000 {
		repo.Write(fmt.Sprintf("pkg%d/file%d.go", i/100, i), fmt.Sprintln("package", i))
	}
	repo.Commit()
	ponder := cmp.Or(os.Getenv("PONDER_BENCH_PROGRAM"), program(b))
	env := append((&testkit.Model{Script: testkit.Scoring()}).Serve(b), "HOME="+b.TempDir(), "PATH="+os.Getenv("PATH"))
	run := func(input string, args ...string) (string, time.Duration) {
		command := exec.Command(ponder, args...)
		command.Dir = repo.Dir
		command.Env = env
		command.Stdin = strings.NewReader(input)
		out, _ := command.Output() // A run that waits for an answer exits with 3.
		return string(out), command.ProcessState.UserTime() + command.ProcessState.SystemTime()
	}
	run("", "think", "Retry S1a. Do not touch go.mod.")
	status, _ := run("", "answer", "last", "question_1", "a", "--json")
	hook := func(conversation int, event string) (string, time.Duration) {
		return run(fmt.Sprintf(`{"session_id":"%d","cwd":%q,"hook_event_name":%q,"tool_name":"mcp__ponder__start",`+
			`"tool_response":%s}`, conversation, repo.Dir, event, status), "hook", "claude-code")
	}
	repo.Write("retry.go", "package retry\n")
	var times []time.Duration
	for conversation := range 11 {
		hook(conversation, "PostToolUse")
		answer, used := hook(conversation, "Stop")
		if !strings.Contains(answer, "files have changed") {
			b.Fatalf("it answered %q", answer)
		}
		times = append(times, used)
	}
	slices.Sort(times)
	b.ReportMetric(milliseconds(times[len(times)/2]), "cpu-ms")
}

// BenchmarkHook times whole processes, as a coding agent starts one before each shell command.
func BenchmarkHook(b *testing.B) {
	dir := install(b, "cc-safety-net-2.4.5", "npm install --silent --ignore-scripts --prefix . cc-safety-net@2.4.5")
	peer := []string{"node", filepath.Join(dir, "node_modules/cc-safety-net/dist/bin/cc-safety-net.js"), "hook", "-cc"}
	ponder := []string{program(b), "hook", "claude-code"}
	home := b.TempDir()
	project := b.TempDir()
	answer := func(args []string, shellCommand string) string {
		command := exec.Command(args[0], args[1:]...)
		command.Dir = project
		command.Env = []string{"HOME=" + home}
		command.Stdin = strings.NewReader(fmt.Sprintf(`{"session_id":"s","cwd":%q,"hook_event_name":"PreToolUse",`+
			`"tool_name":"Bash","tool_input":{"command":%q}}`, project, shellCommand))
		out, err := command.CombinedOutput()
		if err != nil {
			b.Fatalf("%v: %s", err, out)
		}
		return string(out)
	}
	// This shows that both really judge the command. It is only text to them.
	for _, args := range [][]string{ponder, peer} {
		if out := answer(args, "git reset --hard"); !strings.Contains(out, "permissionDecision") {
			b.Fatalf("%v answered %q", args, out)
		}
	}
	harmless := func(args []string) float64 {
		return milliseconds(median(21, func() {
			if out := answer(args, "git status && go test ./..."); out != "" {
				b.Fatalf("%v answered %q", args, out)
			}
		}))
	}
	t := tally{}
	for range rounds {
		ours := harmless(ponder)
		t.add("hook-ms", ours)
		t.add("×sooner", harmless(peer)/ours)
	}
	t.report(b)
}

// BenchmarkEditHook times whole processes before an edit in a project with 1,000 records, and before a harmless command
// in the same project. PONDER_BENCH_PROGRAM names another build to measure.
func BenchmarkEditHook(b *testing.B) {
	repo := testkit.NewRepo(b, b.TempDir())
	for i := range 1000 {
		repo.Write(fmt.Sprintf("docs/decisions/%04d-rule.md", i), fmt.Sprintf(
			"## Clauses\n- **D1**: Package %d retries 3 times, and pauses between tries.\n  - Applies to: `p%[1]d/`\n"+
				"- **D2** (lasting): Its schema stays.\n  - Protected paths: `p%[1]d/schema.sql`\n", i))
	}
	repo.Commit()
	ponder := cmp.Or(os.Getenv("PONDER_BENCH_PROGRAM"), program(b))
	env := []string{"HOME=" + b.TempDir(), "PATH=" + os.Getenv("PATH")}
	hook := func(tool, field, value string) (string, time.Duration) {
		command := exec.Command(ponder, "hook", "claude-code")
		command.Env = env
		command.Stdin = strings.NewReader(fmt.Sprintf(`{"session_id":"s","cwd":%q,"hook_event_name":"PreToolUse",`+
			`"tool_name":%q,"tool_input":{%q:%q}}`, repo.Dir, tool, field, value))
		started := time.Now()
		out, err := command.CombinedOutput()
		if err != nil {
			b.Fatalf("%v: %s", err, out)
		}
		return string(out), time.Since(started)
	}
	// This shows that the hook really reads the records. Only this first call has no cache.
	out, first := hook("Edit", "file_path", "p999/retry.go")
	if !strings.Contains(out, "0999/D1") {
		b.Fatalf("it answered %q", out)
	}
	calls := map[string][3]string{
		"command-ms": {"Bash", "command", "git status && go test ./..."},
		"edit-ms":    {"Edit", "file_path", "main.go"},
		// A clause applies to this file, but the agent has had it.
		"edit-again-ms": {"Edit", "file_path", "p999/retry.go"},
	}
	t := tally{"first-edit-ms": {milliseconds(first)}}
	for range 21 * rounds { // They take turns, so that a busy machine slows all alike.
		for unit, call := range calls {
			out, took := hook(call[0], call[1], call[2])
			if out != "" {
				b.Fatalf("%v was answered with %q", call, out)
			}
			t.add(unit, milliseconds(took))
		}
	}
	t.report(b)
}
