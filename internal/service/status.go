package service

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/store"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/adopt"
	"github.com/ponder/ponder/projections/run"
	"github.com/ponder/ponder/projections/text"
	"github.com/ponder/ponder/projections/think"
	"github.com/ponder/ponder/projections/unstuck"
	"github.com/ponder/ponder/projections/verify"
)

// Status is the status document: where a session stands, and what to do next.
type Status struct {
	Session  string          `json:"session"`
	Protocol events.Protocol `json:"protocol,omitempty"`
	Status   run.Status      `json:"status"`
	Sequence int             `json:"sequence"`
	// Interrupted is set on a running run that no live process is working on.
	Interrupted bool           `json:"interrupted,omitempty"`
	Models      *events.Models `json:"models,omitempty"`
	Tokens      int            `json:"tokens,omitempty"`
	// Request and Clauses are what a verify run checks.
	Request string   `json:"request,omitempty"`
	Clauses []Clause `json:"clauses,omitempty"`
	// Steps await the caller's reply; Working are with the workers.
	Steps    []Step                `json:"steps,omitempty"`
	Working  []Step                `json:"working,omitempty"`
	Question *events.QuestionAsked `json:"question,omitempty"`
	// Questions are all that are open. Question is the first of them.
	Questions []*events.QuestionAsked `json:"questions,omitempty"`
	// Answers are those given so far, in a run that has not ended.
	Answers   []Answered `json:"answers,omitempty"`
	Narration []string   `json:"narration,omitempty"`
	// Result is the protocol's own result type.
	Result any    `json:"result,omitempty"`
	Report string `json:"report,omitempty"`
	Error  string `json:"error,omitempty"`
	// Masked lists the kinds of secret that were masked in what this call gave.
	Masked []string `json:"masked,omitempty"`
	// Rejected names the parts of a batch that were not taken.
	Rejected   []Rejection `json:"rejected,omitempty"`
	ForkPoints []ForkPoint `json:"fork_points,omitempty"`
	// Next is left for the adapter, which knows how its caller would say it.
	Next string `json:"next,omitempty"`

	// Completed is the event that Result is taken from.
	Completed *events.RunCompleted `json:"-"`
	Language  events.Language      `json:"-"`
	// Strict says that the open question is a Gate which no agent may approve.
	Strict bool `json:"-"`

	// Verify holds the options that repeat this verification. It is nil for any other run.
	Verify *events.VerifySettings `json:"-"`

	verifiable bool // a think run has made a contract in a repository
	choosable  bool // an unstuck run has moves, and the user has chosen none
	awaitsNote bool // a think run has protected some paths, and their state has not been noted
	amends     bool // the run has completed, and the user has changed a recorded clause in it
	approves   bool // a guard run has given an approval, which has not been used
	run        int
	pool       string
}

// An Awaited is what would move a run on. Each adapter words it for its own callers.
type Awaited int

// What a run can await.
const (
	AwaitsNothing Awaited = iota
	AwaitsResume
	AwaitsModel
	AwaitsReply // to Steps[0]
	AwaitsAnswer
	AwaitsChoice
	AwaitsChange // that a think run has agreed, and then its verification
	AwaitsFix    // or the proof, of a change that has not been found to fit
)

// Awaits says what is to be done next.
func (s Status) Awaits() Awaited {
	switch {
	case s.Status == run.Failed || s.Interrupted:
		return AwaitsResume
	case s.Status == run.Running:
		return AwaitsModel
	case len(s.Steps) > 0:
		return AwaitsReply
	case s.Question != nil:
		return AwaitsAnswer
	case s.choosable:
		return AwaitsChoice
	case s.Halted():
	case s.Blocks() || s.resultDoesNotFit():
		return AwaitsFix
	case s.verifiable:
		return AwaitsChange
	}
	return AwaitsNothing
}

// Halted reports whether a run has completed with a Gate that was not approved.
func (s Status) Halted() bool {
	switch result := s.Result.(type) {
	case *events.ThinkResult:
		return !result.Proceed
	case *events.GuardResult:
		return result.Outcome == events.GuardRefused
	case *events.AmendResult:
		return !result.Amended
	case *events.AdoptResult:
		return !result.Adopted
	}
	return false
}

func (s Status) resultDoesNotFit() bool {
	result, ok := s.Result.(*events.ThinkResult)
	return ok && result.Verification != nil && !result.Verification.Fits
}

// A Clause is one clause of the contract that is being verified.
type Clause struct {
	ID       string   `json:"id"`
	Text     string   `json:"text"`
	Boundary bool     `json:"boundary,omitempty"`
	Paths    []string `json:"paths,omitempty"`
	Check    string   `json:"check,omitempty"`
}

// Answered is a question with its answer in words.
type Answered struct {
	Question string `json:"question"`
	Text     string `json:"text"`
	Answer   string `json:"answer"`
}

// Summary returns the leading part of the report, which has the result. The details follow a horizontal rule.
func (s Status) Summary() string {
	lead, _, _ := strings.Cut(s.Report, "\n\n---\n")
	return lead
}

// A Step is an open step.
type Step struct {
	ID     string          `json:"id"`
	Role   events.Role     `json:"role"`
	Task   events.Task     `json:"task"`
	Prompt string          `json:"prompt,omitempty"`
	Schema json.RawMessage `json:"schema,omitempty"`
}

// describe projects a session to its status document, with the narration after a sequence.
func describe(state *projections.Session, after int, language events.Language) Status {
	status := Status{
		Session: state.ID, Status: state.Status(), Sequence: len(state.Events),
		Narration: state.Narration(after, language), Language: language, pool: store.RunningIn(state),
	}
	if state.Unknown != "" {
		status.Error = "a later version of Ponder wrote " + state.Unknown +
			" in this session; it is shown up to there, and is read-only"
	}
	r := state.Last()
	if r == nil {
		return status
	}
	models := r.Assignment.Models
	status.Protocol = r.Started.Protocol
	status.Models = &models
	status.Tokens = r.Usage.Tokens()
	status.Language = events.Language(r.Voice(language))
	for _, open := range r.Open() {
		step := Step{ID: open.ID, Role: open.Role, Task: open.Task}
		if r.Hosted() {
			offer := rules.Offer(state, open)
			step.Prompt = offer.Prompt
			step.Schema = offer.Schema
			status.Steps = append(status.Steps, step)
		} else {
			status.Working = append(status.Working, step)
		}
	}
	if q := r.Asking(); q != nil {
		status.Question = q.QuestionAsked
		status.Strict = q.Kind.Guards() && r.Started.StrictGates()
	}
	for _, q := range r.OpenQuestions() {
		status.Questions = append(status.Questions, q.QuestionAsked)
	}
	for _, q := range r.Questions {
		if q.Answer != nil && !r.Ended() {
			status.Answers = append(status.Answers, Answered{Question: q.ID, Text: q.Text, Answer: q.Said()})
		}
	}
	if r.Ended() {
		status.Report = r.Report(language)
	}
	if status.Status == run.Failed {
		status.Error = r.Failure.Reason
	}
	if status.Verify = r.Started.Verify; status.Verify != nil {
		status.Request = r.Started.Input
		for _, clause := range status.Verify.Clauses {
			status.Clauses = append(status.Clauses,
				Clause{clause.ID, clause.Text, clause.Boundary, clause.Paths, clause.Check})
		}
	}
	status.noteWhatFollows(r)
	status.run = r.Started.Run
	status.setResult(r)
	return status
}

// noteWhatFollows notes what is left to do once a run has completed.
func (s *Status) noteWhatFollows(r *projections.Run) {
	if r.Result == nil {
		return
	}
	s.amends = r.Result.Amend != nil || slices.ContainsFunc(r.Questions, func(q *run.Question) bool {
		return q.Chose(events.OptionReplace)
	})
	switch state := r.Protocol.(type) {
	case *think.State:
		clauses := r.Result.Think.Clauses
		s.verifiable = len(clauses) > 0 && r.Started.Repository != nil && r.Started.Repository.Commit != ""
		s.awaitsNote = state.Noted == nil && slices.ContainsFunc(clauses, func(c events.Clause) bool {
			return len(c.Paths) > 0
		})
	case *unstuck.State:
		s.choosable = len(state.Debate.Moves()) > 0 && state.Chosen == ""
	case *projections.GuardState:
		s.approves = state.HasUnusedApproval()
	case *adopt.State:
		s.verifiable = r.Result.Adopt.Adopted
		s.awaitsNote = state.Settings.Plan
	}
}

// setResult gives the status a run's result, if it has one. A verdict that is stale proves nothing.
func (s *Status) setResult(r *projections.Run) {
	if r.Result == nil {
		return
	}
	completed := *r.Result
	if state, ok := r.Protocol.(*verify.State); ok {
		completed.Verify = state.Verdict()
	}
	s.Completed = &completed
	s.Result = protocols[r.Started.Protocol].result(&completed)
}

// Whole is the status document of a whole session: all its narration, the reports of all its runs, and its fork points.
func Whole(state *projections.Session, language events.Language) Status {
	status := describe(state, 0, language)
	var reports []string
	for _, r := range state.Runs {
		reports = append(reports, r.Report(language))
		for _, q := range r.Questions {
			if q.Answer != nil {
				point := ForkPoint{
					Question: q.ID,
					At:       forkPoint(r, q),
					Text:     q.Text,
					Answered: cmp.Or(q.Answer.Option, "in words"),
				}
				for _, option := range q.Options {
					point.Options = append(point.Options, option.ID)
				}
				status.ForkPoints = append(status.ForkPoints, point)
			}
		}
	}
	if len(reports) == 0 {
		reports = append(reports, state.Graph.Report(text.Voice(LanguageOf(state, language))))
	}
	status.Report = strings.Join(reports, "\n")
	return status
}

// A ForkPoint is a question that could have been answered otherwise.
type ForkPoint struct {
	Question string   `json:"question"`
	At       int      `json:"at"`
	Text     string   `json:"text"`
	Options  []string `json:"options"`
	Answered string   `json:"answered"`
}

// Status says where a session stands. Looking never appends and never spends tokens.
func (s *Service) Status(ctx context.Context, session string) (Status, error) {
	id, err := s.Resolve(ctx, session)
	if err != nil {
		return Status{}, err
	}
	status, err := s.status(ctx, id)
	if err != nil {
		return status, err
	}
	return s.settle(ctx, status, false)
}

func (s *Service) status(ctx context.Context, id string) (Status, error) {
	var status Status
	err := s.View(ctx, id, func(state *projections.Session) {
		status = describe(state, len(state.Events), s.config.Language)
	})
	if err != nil {
		return status, err
	}
	status.Interrupted = s.interrupted(ctx, status)
	return status, nil
}

// interrupted reports whether a run is under way, but no live process is working on it.
func (s *Service) interrupted(ctx context.Context, status Status) bool {
	if status.Status != run.Running {
		return false
	}
	return s.PoolIsDead(ctx, status.pool) || s.Orchestrator.Imported(ctx, status.Session)
}
