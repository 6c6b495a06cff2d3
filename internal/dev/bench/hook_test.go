package bench_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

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
