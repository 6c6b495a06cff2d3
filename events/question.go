package events

import (
	"cmp"
	"strings"
)

// A QuestionKind says what hangs on an answer.
type QuestionKind string

// The kinds of question.
const (
	AskSignal  QuestionKind = "signal"  // about one thing that a request lacks
	AskGate    QuestionKind = "gate"    // for permission; anything but approve halts the run
	AskConfirm QuestionKind = "confirm" // the same, again, after answers have sharpened the action
	AskMove    QuestionKind = "move"    // which of a debate's moves a stalled loop takes
)

// Guards reports whether the question asks for permission.
func (k QuestionKind) Guards() bool { return k == AskGate || k == AskConfirm }

// The option ids that control the flow. Words never do.
const (
	OptionSkip       = "skip"
	OptionApprove    = "approve"
	OptionReconsider = "reconsider"
	OptionAccept     = "accept"
	OptionModify     = "modify"
	OptionReject     = "reject"
	OptionReplace    = "replace" // The request wins over a recorded clause, which is amended.
	OptionKeep       = "keep"
)

// An Option is one of a question's choices.
type Option struct {
	ID          string `json:"id"`
	Label       string `json:"label"`
	Consequence string `json:"consequence,omitempty"`
}

// QuestionAsked puts a question to the user. The run waits, for days if need be.
type QuestionAsked struct {
	ID          string       `json:"id"`
	Kind        QuestionKind `json:"kind"`
	Phase       Phase        `json:"phase,omitempty"`
	Signals     []SignalID   `json:"signals,omitempty"`
	About       []string     `json:"about,omitempty" jsonschema_description:"The thought of each of those signals."`
	Text        string       `json:"text"`
	Evidence    string       `json:"evidence,omitempty"`
	Options     []Option     `json:"options"`
	Contradicts string       `json:"contradicts,omitempty" jsonschema_description:"The ref of the recorded clause that the option replace would amend."`
	More        bool         `json:"more,omitempty" jsonschema_description:"Another question follows at once, and is open together with this one."`
}

// Option returns the option with an id, or the zero Option.
func (q *QuestionAsked) Option(id string) Option {
	for _, option := range q.Options {
		if option.ID == id {
			return option
		}
	}
	return Option{}
}

// Said gives an answer in words: its option's label, and the user's own text.
func (q *QuestionAsked) Said(answer *QuestionAnswered) string {
	if answer.Option == "" || answer.Option == OptionModify {
		return answer.Text
	}
	return strings.TrimSuffix(cmp.Or(q.Option(answer.Option).Label, answer.Option)+" — "+answer.Text, " — ")
}

// A Channel is how an answer came in. The adapter that took it says so; the caller cannot.
type Channel string

// The channels.
const (
	ViaTerminal    Channel = "terminal"    // a prompt in a terminal
	ViaElicitation Channel = "elicitation" // a form that an MCP client showed
	ViaPage        Channel = "page"        // the web page
	ViaCommand     Channel = "command"     // `ponder answer`, which an agent's shell can run too
	ViaMCP         Channel = "mcp"         // a tool call
	ViaHTTP        Channel = "http"        // the API
	ViaProgram     Channel = "program"     // a Go program that embeds Ponder
)

// Direct reports whether Ponder put the question to a person itself. Otherwise an agent may have relayed the answer.
func (c Channel) Direct() bool { return c == ViaTerminal || c == ViaElicitation || c == ViaPage }

// QuestionAnswered is the user's option, their own words, or both.
type QuestionAnswered struct {
	Question string  `json:"question"`
	Option   string  `json:"option,omitempty"`
	Text     string  `json:"text,omitempty"`
	Channel  Channel `json:"channel"`
	NewThoughts
}

func (*QuestionAsked) EventType() string    { return "ponder.question.asked.v1" }
func (*QuestionAnswered) EventType() string { return "ponder.question.answered.v1" }
