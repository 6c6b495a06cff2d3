package main

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/ponder/ponder/internal/dev/testkit"
)

// A realHost says how to run a coding agent against a stand-in for its model.
type realHost struct {
	name, program string
	dialect       dialect
	// optIn is set for a host that CI does not install.
	optIn bool
	// settingsFile, under the home folder, starts with settings. They turn telemetry off, and must survive.
	settingsFile, settings, ownSetting string
	// env and unattended point the host at the stand-in, and let it use the shell and Ponder without asking.
	// URL stands for the stand-in's address in them, and in settings.
	env, unattended []string
	// toolPrefix goes before the names of Ponder's tools. shell is the move that runs a command.
	toolPrefix string
	shell      func(command string) move
	// delegate is the move that gives a task to the critic, and finish the one with which the critic ends.
	delegate func(task string) move
	finish   move
	// skill is how a request mentions the skill verify.
	skill string
	// standardModel is in a request that goes to the standard tier, and writingTool in one that may change files.
	standardModel, writingTool string
}

var claudeCodeHost = realHost{
	name:         "claude-code",
	program:      "claude",
	dialect:      anthropicDialect,
	settingsFile: ".claude/settings.json",
	settings:     `{"env":{"MY_OWN_SETTING":"1"}}`,
	ownSetting:   "MY_OWN_SETTING",
	env: []string{
		"ANTHROPIC_BASE_URL=URL", "ANTHROPIC_API_KEY=dummy",
		"DISABLE_TELEMETRY=1", "DISABLE_AUTOUPDATER=1", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
	},
	unattended: []string{
		"-p", "Begin.", "--permission-mode", "default", "--allowedTools", "Bash,mcp__plugin_ponder_ponder",
	},
	skill:      "ponder:verify",
	toolPrefix: "mcp__plugin_ponder_ponder__",
	shell:      func(command string) move { return move{"Bash", fmt.Sprintf(`{"command":%q}`, command)} },
	delegate: func(task string) move {
		return move{"Agent", fmt.Sprintf(
			`{"subagent_type":"ponder:critic","description":"Step","prompt":%q,"run_in_background":false}`, task)}
	},
	finish:        move{arguments: "Submitted."},
	standardModel: "claude-sonnet",
	writingTool:   `"name":"Bash"`,
}

var codexHost = realHost{
	name:         "codex",
	program:      "codex",
	dialect:      openAIDialect,
	optIn:        true,
	settingsFile: ".codex/config.toml",
	settings: `# My own comment.
model_provider = "stand-in"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false

[model_providers.stand-in]
name = "stand-in"
base_url = "URL/v1"
env_key = "STAND_IN_KEY"
`,
	ownSetting: "# My own comment.",
	env:        []string{"STAND_IN_KEY=dummy"},
	// The flag stands for the user's review of the hooks.
	// Codex's sandbox is off, because it protects .git, and so would hide a failed Gate.
	unattended: []string{"exec", "--dangerously-bypass-hook-trust", "-s", "danger-full-access", "Begin."},
	skill:      "ponder:verify",
	toolPrefix: "mcp__ponder__",
	shell:      func(command string) move { return move{"exec_command", fmt.Sprintf(`{"cmd":%q}`, command)} },
}

var geminiHost = realHost{
	name:         "gemini",
	program:      "gemini",
	dialect:      geminiDialect,
	optIn:        true,
	settingsFile: ".gemini/settings.json",
	settings: `{"security":{"auth":{"selectedType":"gemini-api-key"}},"telemetry":{"enabled":false},
"privacy":{"usageStatisticsEnabled":false},"general":{"enableAutoUpdate":false,"enableAutoUpdateNotification":false}}`,
	ownSetting: "usageStatisticsEnabled",
	env:        []string{"GOOGLE_GEMINI_BASE_URL=URL", "GEMINI_API_KEY=dummy", "GEMINI_CLI_TRUST_WORKSPACE=true"},
	unattended: []string{
		"-m", "gemini-2.5-pro", "-p", "Begin.",
		"--allowed-mcp-server-names", "ponder", "--allowed-tools", "run_shell_command",
	},
	skill:      "Check a finished change against",
	toolPrefix: "mcp_ponder_",
	shell:      func(command string) move { return move{"run_shell_command", fmt.Sprintf(`{"command":%q}`, command)} },
	delegate: func(task string) move {
		return move{"invoke_agent", fmt.Sprintf(`{"agent_name":"ponder-critic","prompt":%q}`, task)}
	},
	finish:        move{"complete_task", `{"result":"Submitted."}`},
	standardModel: "flash",
	writingTool:   `"name":"run_shell_command"`,
}

// hostPrograms is where npm puts the pinned hosts. A host on PATH is never used.
var hostPrograms = testkit.Must(filepath.Abs("testdata/hosts/node_modules/.bin"))

// isolatedBinary is the variable that tells a test that it has been isolated, and where the built program is.
const isolatedBinary = "PONDER_TEST_ISOLATED_BINARY"

// isolate reports whether the test is in a network namespace that has only loopback. If it is not, isolate runs
// the test again in one, and the caller has nothing left to do.
func (h realHost) isolate(t *testing.T) bool {
	if os.Getenv(isolatedBinary) != "" {
		for _, device := range testkit.Must(net.Interfaces()) {
			if device.Flags&net.FlagUp != 0 && device.Flags&net.FlagLoopback == 0 {
				t.Fatalf("the network has %s", device.Name)
			}
		}
		return true
	}
	t.Parallel()
	if testing.Short() {
		t.Skip("a real host is slow")
	}
	if _, err := os.Stat(filepath.Join(hostPrograms, h.program)); err != nil {
		why := "needs " + h.name + ": npm ci --prefix cmd/ponder/testdata/hosts"
		if h.optIn {
			t.Skip(why)
		}
		skip(t, why)
	}
	unshare := need(t, "unshare")
	// In its own process namespace, nothing that the host starts can outlive the test.
	namespaces := []string{
		"--map-root-user", "--net", "--pid", "--mount-proc", "--kill-child",
		"sh", "-c", `"$0" link set lo up && "$@"`, need(t, "ip"),
	}
	if out, err := exec.Command(unshare, append(namespaces, "true")...).CombinedOutput(); err != nil {
		skip(t, "needs a network namespace: "+string(out))
	}
	again := append(namespaces, os.Args[0], "-test.v", "-test.timeout=6m", "-test.run=^"+t.Name()+"$")
	command := exec.CommandContext(t.Context(), unshare, again...)
	command.Env = []string{isolatedBinary + "=" + binary, "PATH=" + os.Getenv("PATH"), "TMPDIR=" + t.TempDir()}
	out, err := command.CombinedOutput()
	t.Logf("%s", out)
	if err != nil {
		t.Error(err)
	}
	return false
}
