package service

import (
	"strings"
	"time"

	"github.com/ponder/ponder/events"
)

// Arguments are a [Start] as a remote caller sends it, over MCP or HTTP. They name no address, no
// folder but a worktree of the server's repository, and no file but a record there. The rest is never a remote caller's
// to choose.
type Arguments struct {
	Protocol  Startable `json:"protocol"`
	Input     string    `json:"input,omitempty" jsonschema_description:"The request, question or problem, in the user's own words."`
	Context   string    `json:"context,omitempty" jsonschema_description:"What the roles need from the conversation; they see nothing else."`
	Session   string    `json:"session,omitempty"`
	RequestID string    `json:"request_id,omitempty" jsonschema_description:"A retry with the same id joins the same run."`

	Phase        []string `json:"phase,omitempty" jsonschema_description:"think: only these of attend, clarify, define, scope, validate, verify."`
	Full         bool     `json:"full,omitempty"`
	DryRun       bool     `json:"dry_run,omitempty"`
	Quiet        bool     `json:"quiet,omitempty"`
	StrictGates  bool     `json:"strict_gates,omitempty"`
	OneByOne     bool     `json:"one_by_one,omitempty"`
	Result       string   `json:"result,omitempty" jsonschema_description:"verify, think: a diff, in place of the work tree's changes."`
	MaxQuestions *int     `json:"max_questions,omitempty"`

	MaxRounds *int     `json:"max_rounds,omitempty"`
	Threshold *float64 `json:"threshold,omitempty"`
	OnStall   string   `json:"on_stall,omitempty" jsonschema:"enum=unstuck"`

	Approach string   `json:"approach,omitempty"`
	Attempts []string `json:"attempts,omitempty" jsonschema_description:"unstuck: each thing tried, and how it failed."`
	Persona  string   `json:"persona,omitempty" jsonschema_description:"unstuck: hacker, researcher, simplifier, architect or contrarian, alone."`
	Solo     bool     `json:"solo,omitempty"`
	IfStuck  bool     `json:"if_stuck,omitempty"`

	Run    int    `json:"run,omitempty"`
	Base   string `json:"base,omitempty"`
	Record string `json:"record,omitempty" jsonschema_description:"The path or the text of a record, spec or plan, in place of session."`

	Clause string `json:"clause,omitempty" jsonschema_description:"amend: its id. input is its new text; with none it is withdrawn."`
	Why    string `json:"why,omitempty"`

	MaxTokens   *int   `json:"max_tokens,omitempty"`
	StepTimeout string `json:"step_timeout,omitempty" jsonschema_description:"Such as 5m."`
	Workspace   string `json:"workspace,omitempty" jsonschema_description:"none, or the path of the git worktree that you have moved into."`
	Lang        string `json:"lang,omitempty" jsonschema:"enum=auto,enum=en,enum=ko"`
}

// Start converts the arguments.
func (a Arguments) Start() (Start, error) {
	start := Start{
		Protocol:      events.Protocol(a.Protocol),
		Input:         a.Input,
		Session:       a.Session,
		RequestID:     a.RequestID,
		NoLookups:     strings.EqualFold(a.Workspace, "none"),
		MayAsk:        true,
		FindsWorktree: true,
		Limits:        Limits{MaxTokens: a.MaxTokens},
		Language:      events.Language(strings.TrimPrefix(a.Lang, "auto")),
		Phases:        a.Phase,
		Full:          a.Full,
		DryRun:        a.DryRun,
		Quiet:         a.Quiet,
		StrictGates:   a.StrictGates,
		OneByOne:      a.OneByOne,
		MaxQuestions:  a.MaxQuestions,
		MaxRounds:     a.MaxRounds,
		Threshold:     a.Threshold,
		OnStall:       a.OnStall,
		Approach:      a.Approach,
		Attempts:      a.Attempts,
		Persona:       a.Persona,
		Solo:          a.Solo,
		IfStuck:       a.IfStuck,
		Run:           a.Run,
		Base:          a.Base,
		Clause:        a.Clause,
		Why:           a.Why,
	}
	if !start.NoLookups {
		start.Worktree = a.Workspace
	}
	if strings.Contains(a.Record, "\n") { // No path has a line break.
		start.Record = &events.Document{Name: "the supplied text", Text: a.Record}
	} else if a.Record != "" {
		start.Record = &events.Document{Name: a.Record}
	}
	if a.Context != "" {
		start.Context = []events.Document{{Name: "context", Text: a.Context}}
	}
	if a.Result != "" {
		start.Result = &events.Document{Name: "result", Text: a.Result}
	}
	if a.StepTimeout != "" {
		timeout, err := time.ParseDuration(a.StepTimeout)
		if err != nil {
			return start, invalid("step_timeout must be a duration such as 90s or 5m, not %.40q", a.StepTimeout)
		}
		start.StepTimeout = &timeout
	}
	return start, nil
}
