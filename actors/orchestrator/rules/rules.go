// Package rules decides what is appended to a session. [Decide] turns a
// command into an event, and [Next] says which event is due unasked. Both are
// pure functions of the session, so whoever holds the same events decides the same.
//
// Each protocol numbers the versions of its rules. A new run takes the newest, and
// writes the number in its first event. It is continued and audited by that version for ever.
//
// This package is not promised to other programs, and may change in any release. Use package ponder.
package rules

import (
	"fmt"
	"strconv"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/actors/internal/protocol"
	"github.com/ponder/ponder/actors/internal/registry"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/run"
)

// protocolOf returns the description of a run's protocol.
func protocolOf(r *projections.Run) protocol.Protocol { return registry.Of(r.Started.Protocol) }

// underLaterRules reports whether a run was started by a later release, with rules that this one does not have.
func underLaterRules(r *projections.Run) bool { return r.Started.Rules > protocolOf(r).Version() }

// A Decision is an event that lacks only its id, time and sequence. The zero Decision is to do nothing.
type Decision struct {
	Source events.Role
	Cause  string
	Data   events.Payload
}

// A Command asks for a change to a session.
type Command interface {
	decide(*projections.Session) (Decision, error)
}

// Decide returns what a command leads to: an event, nothing (it has been done
// already), or a refusal. The session must have nothing due.
func Decide(s *projections.Session, command Command) (Decision, error) {
	if err := ReadOnly(s); err != nil {
		return Decision{}, err
	}
	decision, err := command.decide(s)
	if err != nil || decision.Data == nil {
		return Decision{}, err
	}
	allotThoughts(s, decision.Data)
	return decision, nil
}

// ReadOnly returns a refusal if only a later version of Ponder can add to the session:
// it has an event that this one does not know, or an unfinished run under later rules.
func ReadOnly(s *projections.Session) error {
	later := s.Unknown
	if r := s.Last(); later == "" && r != nil && underLaterRules(r) && r.Result == nil && !r.Cancelled {
		later = "a run under rules version " + strconv.Itoa(r.Started.Rules)
	}
	if later == "" {
		return nil
	}
	return actors.Refuse(actors.ErrConflict,
		"session %s is read-only here: a later version of Ponder wrote %q in it; upgrade to go on", s.ID, later)
}

// Next returns the event that is due in the session's run, or nothing if the
// run has ended or is waiting for someone.
func Next(s *projections.Session) Decision {
	r := s.Last()
	if r == nil || r.Ended() || len(r.Open()) > 0 || r.Asking() != nil || ReadOnly(s) != nil {
		return Decision{}
	}
	return decideDue(s, protocolOf(r).Next(r))
}

// decideDue completes the event that a protocol finds due: it gives ids and instructions, and holds to the budget.
func decideDue(s *projections.Session, due events.Payload) Decision {
	r := s.Last()
	if question, ok := due.(*events.QuestionAsked); ok {
		question.ID = "question_" + strconv.Itoa(s.QuestionCount+1)
	}
	if request, ok := due.(*events.StepsRequested); ok {
		if failure := overBudget(r.State, r.Assignment); failure != nil {
			due = &events.RunFailed{Failure: *failure}
		}
		for i := range request.Steps {
			step := &request.Steps[i]
			step.ID = "step_" + strconv.Itoa(s.StepCount+i+1)
			step.Instruction = registry.Instruction(*step, r)
		}
	}
	return Decision{Source: events.Orchestrator, Cause: s.Event(len(s.Events)).ID, Data: due}
}

// overBudget returns a failure if a run has used all the tokens that an assignment allows, and otherwise nil.
func overBudget(r *run.State, a events.Assignment) *events.Failure {
	used := r.Usage.Tokens()
	if a.MaxTokens == 0 || used < a.MaxTokens {
		return nil
	}
	reason := fmt.Sprintf("the run has used %d tokens of a budget of %d; resume it with a higher --max-tokens",
		used, a.MaxTokens)
	return &events.Failure{Kind: events.FailureBudget, Reason: reason}
}
