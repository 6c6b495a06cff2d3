package ponder

import (
	"context"

	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/projections/run"
)

// The protocols.
const (
	Think    = events.Think
	Socratic = events.Socratic
	Unstuck  = events.Unstuck
	// Verify checks the workspace's changes against a contract: that of Request.Session, or Request.Record.
	Verify = events.Verify
)

// A State is where a run stands.
type State = run.Status

// The states in which a run is returned.
const (
	Waiting   = run.Waiting // for the answer to Status.Question
	Completed = run.Completed
	Failed    = run.Failed // until it is resumed; Status.Error says why
	Cancelled = run.Cancelled
)

// A Document is a named text, such as a file, that the roles are shown beside the request.
type Document = events.Document

// A Request asks for a run. Only Protocol and Input are required; [Verify] takes Session or Record in place of Input.
type Request struct {
	Protocol events.Protocol
	// Input is the request to vet, the question to answer or the problem that is stuck.
	Input   string
	Context []Document
	// Session is the session to add the run to. If it is empty, the run begins a new one.
	Session string
	// ID makes a retry safe: a second request with the same ID joins the first one's run.
	ID string
	// MaxTokens is the run's budget. 0 is no limit.
	MaxTokens int

	// MaxRounds limits the refinements of a Socratic run. If it is nil, the default applies.
	MaxRounds *int
	// Attempts are what has been tried on a stuck problem, and how each try failed.
	Attempts []string

	// Record is the path of a decision record in the workspace, for [Verify] to check the change against.
	Record string
	// Base is the commit that [Verify] compares the workspace with. If it is empty, the contract's commit is used.
	Base string
	// Diff is a change for [Verify] to read, in place of the workspace's. It cannot go with Base.
	Diff string
}

// A Status says where a session's latest run stands.
type Status struct {
	Session string
	State   State
	// Question awaits the user's answer. It is nil unless the state is [Waiting].
	Question *events.QuestionAsked
	// Questions are all that are open together. Question is the first of them.
	Questions []*events.QuestionAsked
	// Result is nil unless the state is [Completed]. Its field for the run's protocol is set.
	Result *events.RunCompleted
	// Report is the run as Markdown.
	Report string
	Error  string
	Tokens int
}

func statusOf(s service.Status) Status {
	return Status{
		Session:   s.Session,
		State:     s.Status,
		Question:  s.Question,
		Questions: s.Questions,
		Result:    s.Completed,
		Report:    s.Report,
		Error:     s.Error,
		Tokens:    s.Tokens,
	}
}

// Run starts a run, and waits until it ends or has a question for the user. A run that fails is no error: its status
// says so. If ctx ends first, the status names the session, and the run goes on for as long as the engine is open.
func (e *Engine) Run(ctx context.Context, r Request) (Status, error) {
	start := service.Start{
		Protocol:  r.Protocol,
		Input:     r.Input,
		Context:   r.Context,
		Session:   r.Session,
		RequestID: r.ID,
		Limits:    service.Limits{MaxTokens: &r.MaxTokens},
		MaxRounds: r.MaxRounds,
		Attempts:  r.Attempts,
		MayAsk:    true,
		Base:      r.Base,
	}
	if r.Record != "" {
		start.Record = &events.Document{Name: r.Record}
	}
	if r.Diff != "" {
		start.Result = &events.Document{Name: "diff", Text: r.Diff}
	}
	checkpoint, err := e.service.Start(ctx, start)
	return e.wait(ctx, checkpoint, err)
}

// An Answer is one of a question's options, the user's own words, or both.
type Answer struct {
	// Question is the question's id, and Option the id of one of its options.
	Question, Option string
	Text             string
}

// Answer answers a question, and then waits as [Engine.Run] does.
func (e *Engine) Answer(ctx context.Context, session string, a Answer) (Status, error) {
	answer := rules.Answer{Question: a.Question, Option: a.Option, Text: a.Text, Channel: events.ViaProgram}
	checkpoint, err := e.service.Answer(ctx, session, answer)
	return e.wait(ctx, checkpoint, err)
}

// Resume goes on with a run that failed or was interrupted, and then waits as [Engine.Run] does.
// No reply that is in the log is asked for again.
func (e *Engine) Resume(ctx context.Context, session string) (Status, error) {
	checkpoint, err := e.service.Resume(ctx, session, service.Limits{})
	return e.wait(ctx, checkpoint, err)
}

// Cancel ends a session's run for good, and aborts its model calls.
func (e *Engine) Cancel(ctx context.Context, session string) error {
	_, err := e.service.Cancel(ctx, session)
	return err
}

// wait follows the run that a command has moved, unless the command failed.
func (e *Engine) wait(ctx context.Context, checkpoint service.Checkpoint, err error) (Status, error) {
	if err != nil {
		return Status{Session: checkpoint.Session}, err
	}
	status, err := e.service.Wait(ctx, checkpoint, nil)
	return statusOf(status), err
}
