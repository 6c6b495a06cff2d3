package setup

import "time"

// hookTimeout is far longer than a hook waits for the store. A host runs the command of a hook that times out.
const hookTimeout = 15 * time.Second

// A hookFile lists the hooks of each event. Its entries are handlers, or groups of them.
type hookFile[Entry handler | group] struct {
	Version int                `json:"version,omitempty"`
	Hooks   map[string][]Entry `json:"hooks"`
}

type handler struct {
	Type    string `json:"type,omitempty"`
	Command string `json:"command"`
	// Timeout is in milliseconds for Gemini CLI, and in seconds for the others.
	Timeout int64 `json:"timeout"`
}

// A group runs its handlers for the tools whose names fit a regular expression.
type group struct {
	Matcher string    `json:"matcher,omitempty"`
	Hooks   []handler `json:"hooks"`
}

// claudeCodeTools matches what Claude Code puts before the names of Ponder's tools.
const claudeCodeTools = "mcp__(plugin_ponder_)?ponder__"

// claudeCodeEdits matches the tools with which Claude Code writes a file.
const claudeCodeEdits = "Edit|Write|MultiEdit|NotebookEdit"

// hookEvents gives the events that Ponder handles in each host, with the tools that it handles them for.
// The results of start and submit tell the hook which sessions belong to the conversation, and the call of submit
// tells it who judges.
var hookEvents = map[string]map[string]string{
	claudeCode: {
		"PreToolUse":         "^(Bash|PowerShell|Monitor|" + claudeCodeEdits + "|" + claudeCodeTools + "submit)$",
		"PostToolUse":        "^(Bash|PowerShell|Monitor|ExitPlanMode|" + claudeCodeTools + "(start|submit))$",
		"UserPromptSubmit":   "",
		"PostToolUseFailure": "^(Bash|PowerShell)$",
		"Stop":               "",
		"SessionStart":       "",
	},
	codex: {
		"PreToolUse":   "^(Bash|apply_patch|mcp__ponder__submit)$",
		"PostToolUse":  "^(Bash|mcp__ponder__(start|submit))$",
		"Stop":         "",
		"SessionStart": "",
	},
	gemini: {
		"BeforeTool":   "^(run_shell_command|write_file|replace)$",
		"AfterTool":    "^(run_shell_command|write_file|replace|mcp_ponder_(start|submit))$",
		"AfterAgent":   "",
		"SessionStart": "",
	},
	cursor: {
		"beforeShellExecution": "",
	},
	vscode: {
		"PreToolUse":   "",
		"PostToolUse":  "",
		"Stop":         "",
		"SessionStart": "",
	},
}

// Hooks returns the file that makes the host run Ponder's hook.
func (h Host) Hooks(launch Launch) string {
	run := handler{Type: "command", Command: launch.HookCommand, Timeout: int64(hookTimeout.Seconds())}
	switch h.Name {
	case gemini:
		run.Timeout = hookTimeout.Milliseconds()
	case cursor:
		return h.ungroupedHooks(run, 1)
	case vscode:
		return h.ungroupedHooks(run, 0)
	}
	file := hookFile[group]{Hooks: map[string][]group{}}
	for event, matcher := range hookEvents[h.Name] {
		file.Hooks[event] = []group{{Matcher: matcher, Hooks: []handler{run}}}
	}
	return jsonFile(file)
}

// ungroupedHooks returns the file of a host that lists handlers directly. A version of 0 is left out.
func (h Host) ungroupedHooks(run handler, version int) string {
	file := hookFile[handler]{Version: version, Hooks: map[string][]handler{}}
	for event := range hookEvents[h.Name] {
		file.Hooks[event] = []handler{run}
	}
	return jsonFile(file)
}
