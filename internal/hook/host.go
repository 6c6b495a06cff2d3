package hook

import (
	"strings"

	"github.com/ponder/ponder/actors"
)

// A Host is a coding agent, with the answers that it obeys. The hosts disagree, and most of them run the command when
// they do not understand an answer, so each gets exactly its own form.
type Host struct {
	name string
	// asks says that the host can be relied on to ask the user. Every other host is told to deny.
	asks bool
	// stop returns the answer that keeps a command from running unasked.
	stop func(e event, reason string) *Answer
	// failurePattern finds a failure in a command's output, for a host that has no event for one.
	failurePattern string
	// guessesFailure says that the pattern reads the command's own words, and no exit code.
	guessesFailure bool
	// hidesFolder says that the agent can run a command in another folder, and that the event does not say so.
	hidesFolder bool
	// showsMessages says that the host shows the user an answer's systemMessage.
	showsMessages bool
	// hearsLate says that the host drops what a hook tells the agent before a tool, so that must come after it.
	hearsLate bool
}

var hosts = []Host{
	{name: "claude-code", asks: true, showsMessages: true, stop: permission("ask")},
	{
		name:           "codex",
		stop:           permission("deny"),
		guessesFailure: true,
		hidesFolder:    true,
		// Codex gives no exit code, so this looks for the words with which common tools end a failure.
		failurePattern: `(?m)^(?:--- )?FAIL|\bFAILED\b|\b[1-9]\d* (?:failed|failing|errors?)\b|^Traceback|` +
			`(?i:\b(?:error|fatal|panic)(?:\[\w+\]| TS\d+)?:)|\w+Error:|^npm (?:ERR!|error)|^make.*\*\*\*|` +
			`^exit status [1-9]|command not found|No such file or directory|Permission denied`,
	},
	{
		name:           "gemini",
		hearsLate:      true,
		showsMessages:  true,
		stop:           func(_ event, reason string) *Answer { return &Answer{Decision: "deny", Reason: reason} },
		failurePattern: `(?m)^Exit Code: [1-9]`,
	},
	{
		name: "cursor",
		stop: func(_ event, reason string) *Answer {
			return &Answer{Permission: "deny", UserMessage: reason, AgentMessage: reason}
		},
	},
	{name: "vscode", stop: permission("deny")},
}

// Names lists the hosts.
func Names() (names []string) {
	for _, host := range hosts {
		names = append(names, host.name)
	}
	return names
}

// Find returns the host that has a name.
func Find(name string) (Host, error) {
	for _, host := range hosts {
		if strings.EqualFold(host.name, strings.TrimSpace(name)) {
			return host, nil
		}
	}
	return Host{}, actors.Refuse(actors.ErrInvalid,
		"%.40q has no hooks that Ponder knows: use %s", name, strings.Join(Names(), ", "))
}

// An Answer is what a hook prints. Only the fields that its host knows are set, since Codex ignores an answer that has
// any other. There is no answer that allows: that would skip the user's own permission rules.
type Answer struct {
	Specific     *specific `json:"hookSpecificOutput,omitempty"`
	Decision     string    `json:"decision,omitempty"`
	Reason       string    `json:"reason,omitempty"`
	Message      string    `json:"systemMessage,omitempty"`
	Permission   string    `json:"permission,omitempty"`
	UserMessage  string    `json:"user_message,omitempty"`
	AgentMessage string    `json:"agent_message,omitempty"`
}

type specific struct {
	Event    string `json:"hookEventName"`
	Decision string `json:"permissionDecision,omitempty"`
	Reason   string `json:"permissionDecisionReason,omitempty"`
	Context  string `json:"additionalContext,omitempty"`
}

func permission(decision string) func(event, string) *Answer {
	return func(e event, reason string) *Answer {
		return &Answer{Specific: &specific{Event: e.name, Decision: decision, Reason: reason}}
	}
}

// tell returns the answer that adds words to the agent's context.
func tell(e event, words string) *Answer {
	return &Answer{Specific: &specific{Event: e.name, Context: words}}
}
