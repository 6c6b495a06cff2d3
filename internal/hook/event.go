package hook

import (
	"cmp"
	"errors"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/ponder/ponder/internal/check"
	"github.com/ponder/ponder/internal/decode"
	"github.com/ponder/ponder/internal/lazy"
	"github.com/ponder/ponder/internal/workspace"
)

// A moment is the point in an agent's work at which a hook is called.
type moment int

const (
	otherMoment moment = iota
	beforeTool
	afterTool
	stopping
	starting
	prompting
)

// moments has every host's names for its events, in lower case.
var moments = map[string]moment{
	"pretooluse":           beforeTool,
	"beforetool":           beforeTool,
	"beforeshellexecution": beforeTool,
	"posttooluse":          afterTool,
	"posttoolusefailure":   afterTool,
	"aftertool":            afterTool,
	"stop":                 stopping,
	"afteragent":           stopping,
	"sessionstart":         starting,
	"userpromptsubmit":     prompting,
}

// shellTools are the hosts' tools that run a command, in lower case. Cursor's event names no tool.
var shellTools = []string{
	"bash", "powershell", "monitor", "shell", "run_shell_command", "run_in_terminal", "runinterminal", "",
}

// An event is what a host has sent, in the same form for every host.
type event struct {
	name         string // the host's own
	moment       moment
	conversation string
	folder       string
	tool         string
	command      string   // empty unless the tool is a shell
	files        []string // those that the tool edits, as the host names them
	plan         string   // one that the user has just approved
	response     string   // the tool's whole result
	output       string   // what a command printed
	failure      bool     // the host says that the tool failed
	interrupted  bool
	sentBack     bool   // a stop hook has already sent the agent back in this turn
	source       string // why the session starts
	agent        string // the sub-agent that acts, or "" for the main agent
	agentType    string
	session      string   // the one that a call of Ponder's tool submit names
	steps        []string // those that it replies to
	othersWork   bool     // the agent stops while a sub-agent of its own is still at work
}

// project returns the top of the work tree that the agent is in, or else its folder.
func (e event) project() string { return cmp.Or(string(workspace.Around(e.folder)), e.folder) }

// maxEventBytes bounds a hook's input, which can hold a command's whole output.
const maxEventBytes = 64 << 20

func readEvent(from io.Reader) (event, error) {
	raw, err := io.ReadAll(io.LimitReader(decode.Text(from), maxEventBytes))
	if err != nil {
		return event{}, err
	}
	input := string(raw)
	if !gjson.Valid(input) || !gjson.Parse(input).IsObject() {
		return event{}, errors.New("standard input is not a JSON object; a coding agent's hook runs this command")
	}
	first := func(paths ...string) string {
		for _, value := range gjson.GetMany(input, paths...) {
			if value.String() != "" {
				return value.String()
			}
		}
		return ""
	}
	e := event{
		name:         first("hook_event_name", "hookEventName"),
		conversation: first("session_id", "sessionId", "conversation_id"),
		folder:       first("cwd", "workspace_roots.0"),
		tool:         first("tool_name"),
		response:     first("tool_response", "error"),
		output:       first("error", "tool_response.llmContent", "tool_response.stdout", "tool_response"),
		interrupted:  first("is_interrupt") == "true",
		sentBack:     first("stop_hook_active") == "true",
		source:       first("source"),
		agent:        first("agent_id"),
		agentType:    first("agent_type"),
		othersWork:   slices.ContainsFunc(gjson.Get(input, "background_tasks").Array(), isWorkingAgent),
	}
	e.moment = moments[strings.ToLower(e.name)]
	e.failure = strings.EqualFold(e.name, "PostToolUseFailure")
	if slices.Contains(shellTools, strings.ToLower(e.tool)) {
		e.command = first("tool_input.command", "command")
		if words := gjson.Get(input, "tool_input.command"); words.IsArray() {
			e.command = check.Line(stringsOf(words))
		}
	}
	if strings.Contains(e.tool, "ponder") && strings.HasSuffix(e.tool, "submit") {
		e.session = first("tool_input.session")
		e.steps = stringsOf(gjson.Get(input, "[tool_input.step,tool_input.replies.#.step].@flatten"))
	}
	e.files = editedFiles(e.tool, gjson.Get(input, "tool_input"))
	if e.tool == "ExitPlanMode" {
		e.plan = first("tool_response.plan", "tool_input.plan")
	} else if plan, found := strings.CutPrefix(first("prompt"), "Implement the following plan:"); found {
		e.plan = plan // Claude Code sends this when the user approves a plan and clears the context.
	}
	// Some hosts let the agent choose another folder for one command.
	if chosen := first("tool_input.dir_path", "tool_input.workdir"); filepath.IsAbs(chosen) {
		e.folder = chosen
	} else if chosen != "" {
		e.folder = filepath.Join(e.folder, chosen)
	}
	return e, nil
}

// editTools are the hosts' tools that write one file, in lower case.
var editTools = []string{"edit", "write", "multiedit", "notebookedit", "write_file", "replace"}

var patchedFile = lazy.Regexp(`(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\r?$`)

// editedFiles returns the files that a call of a tool writes.
func editedFiles(tool string, input gjson.Result) (files []string) {
	if slices.Contains(editTools, strings.ToLower(tool)) {
		return stringsOf(input.Get("[file_path,notebook_path]"))
	}
	if tool == "apply_patch" {
		for _, match := range patchedFile().FindAllStringSubmatch(cmp.Or(input.Str, input.Get("command").Str), -1) {
			files = append(files, match[1])
		}
	}
	return files
}

// isWorkingAgent reports whether a background task may still edit files, and will wake the main agent when it ends.
// A server or a watcher that was left running does neither.
func isWorkingAgent(task gjson.Result) bool {
	return slices.Contains([]string{"subagent", "teammate", "workflow"}, task.Get("type").Str) &&
		slices.Contains([]string{"running", "pending", ""}, task.Get("status").Str)
}

func stringsOf(list gjson.Result) (texts []string) {
	for _, item := range list.Array() {
		texts = append(texts, item.String())
	}
	return texts
}

// onlyReads matches a command that prints files. Its output may speak of errors when it has had none.
const onlyReads = `^\s*(?:cat|head|tail|sed|nl|grep|rg|git (?:diff|show|log|grep))\b`

// failed reports whether a command failed, as far as its host lets a hook know.
func (h Host) failed(e event) bool {
	if h.failurePattern == "" {
		return e.failure
	}
	if h.guessesFailure && regexp.MustCompile(onlyReads).MatchString(e.command) {
		return false
	}
	return regexp.MustCompile(h.failurePattern).MatchString(lastBytes(e.output, 2000))
}

func lastBytes(text string, bytes int) string {
	if len(text) <= bytes {
		return text
	}
	return "… " + strings.ToValidUTF8(text[len(text)-bytes:], "")
}
