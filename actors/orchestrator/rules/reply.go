package rules

import (
	"errors"
	"strings"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/actors/internal/cast"
	socraticrules "github.com/ponder/ponder/actors/orchestrator/socratic"
	thinkrules "github.com/ponder/ponder/actors/orchestrator/think"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/run"
	"github.com/ponder/ponder/projections/think"
)

// Submit is the host's reply to a step, or its word that the step failed. A
// reply that fails its checks is refused, and the step stays open for a better one.
type Submit struct {
	Step  string
	Reply string // JSON, which may have prose or a code fence around it
	Fail  string // the reason, in place of a reply
}

func (c Submit) decide(s *projections.Session) (Decision, error) {
	r, step := findStep(s, name(c.Step))
	if step == nil {
		return Decision{}, actors.Refuse(actors.ErrNotFound, "session %s has no step %.40q; %s", s.ID, c.Step, whatIsOpen(s))
	}
	if c.Fail != "" && strings.Trim(c.Reply, "{} \t\r\n") != "" {
		return Decision{}, actors.Refuse(actors.ErrInvalid, "give %s a reply or the reason why it fails, not both", step.ID)
	}
	var reply events.Reply = &events.StepFailed{Failure: events.Failure{Kind: events.FailureRefused, Reason: c.Fail}}
	if c.Fail == "" {
		var err error
		if reply, err = readFromHost(r, step, c.Reply); err != nil && step.ClosedAt == 0 {
			return Decision{}, actors.Refuse(actors.ErrInvalid, "the reply to %s (task %s) was not taken: %v. Correct it and submit it again", step.ID, step.Task, err)
		}
	}
	switch {
	case step.ClosedAt != 0 && reply != nil && sameReply(reply, s.Event(step.ClosedAt).Data.(events.Reply)):
		return Decision{}, nil
	case step.Failure != nil && r.Status() == run.Failed:
		return Decision{}, actors.Refuse(actors.ErrConflict, "%s has failed; resume the run to reopen it", step.ID)
	case step.ClosedAt != 0:
		return Decision{}, actors.Refuse(actors.ErrConflict,
			"%s already has another reply, and the log is never rewritten: to try this one, fork the session at event %d; %s", step.ID, step.ClosedAt-1, whatIsOpen(s))
	case r.Ended():
		return Decision{}, actors.Refuse(actors.ErrConflict, "the run of %s was cancelled", step.ID)
	}
	return record(s, step, reply, events.Usage{Model: events.Host}), nil
}

// Deliver is a reply from the work queue. A worker may be anyone's program, so
// its reply is checked again, and Pool and Role come from the subject that it used.
type Deliver struct {
	Pool string
	Role events.Role
	Done events.WorkDone
}

func (c Deliver) decide(s *projections.Session) (Decision, error) {
	r, step := findStep(s, c.Done.Step)
	if step == nil || step.ClosedAt != 0 || step.Role != c.Role || step.Attempt != c.Done.Attempt || r.Ended() {
		return Decision{}, nil // late, or never asked for
	}
	if c.Done.Failure != nil && c.Pool != r.Assignment.Pool {
		return Decision{}, nil // a pool that has lost the run may still help it, but not fail it
	}
	usage := c.Done.Usage
	usage.InputTokens, usage.OutputTokens = max(usage.InputTokens, 0), max(usage.OutputTokens, 0)
	if c.Done.Failure != nil {
		return record(s, step, &events.StepFailed{Failure: *c.Done.Failure}, usage), nil
	}
	reply, err := read(r, step, events.ReplyText(c.Done.Reply), c.Done.Looked)
	if err != nil {
		reply = &events.StepFailed{Failure: events.Failure{Kind: events.FailureInvalidReply, Reason: "the worker's reply failed its checks: " + err.Error()}}
	}
	return record(s, step, reply, usage), nil
}

func readFromHost(r *projections.Run, step *run.Step, text string) (events.Reply, error) {
	if !cast.MayLook(step.Task) {
		return read(r, step, text, events.Looked{})
	}
	if lookups, _ := cast.Lookups(text); len(lookups) > 0 {
		return nil, errors.New("a host looks things up with its own tools, and passes what it found as excerpts")
	}
	looked, err := cast.Excerpts(text)
	if err != nil {
		return nil, err
	}
	if len(looked.Excerpts) > 0 && r.Started.Lookups == 0 {
		return nil, errors.New("this run has no workspace, so it takes no excerpts")
	}
	return read(r, step, text, looked)
}

// read checks a reply, and adds what code has to say about it.
func read(r *projections.Run, step *run.Step, text string, looked events.Looked) (events.Reply, error) {
	reply, err := cast.Read(step.Task, text, checks(r, step), looked)
	switch reply := reply.(type) {
	case *events.AnswerScored:
		reply.Score = socraticrules.Mean(reply.Assessment)
	case *events.RequestScanned:
		if state, ok := r.Protocol.(*think.State); ok {
			reply.Literal = thinkrules.Literals(state)
		}
	}
	return reply, err
}

func record(s *projections.Session, step *run.Step, reply events.Reply, usage events.Usage) Decision {
	*reply.Closes() = events.Receipt{Step: step.ID, Attempt: step.Attempt, Usage: usage}
	return Decision{Source: step.Role, Cause: s.Event(step.RequestedAt).ID, Data: reply}
}

// sameReply compares what two replies say, whoever gave them and at whatever cost.
func sameReply(fresh, recorded events.Reply) bool {
	*fresh.Closes() = *recorded.Closes()
	if a, ok := fresh.(events.Drawer); ok {
		if b, ok := recorded.(events.Drawer); ok {
			*a.Drawing() = *b.Drawing()
		}
	}
	if a, ok := fresh.(*events.RequestScanned); ok {
		if b, ok := recorded.(*events.RequestScanned); ok {
			a.Literal = b.Literal
		}
	}
	return events.Equal(fresh, recorded)
}

func findStep(s *projections.Session, id string) (*projections.Run, *run.Step) {
	for _, r := range s.Runs {
		if step := r.Step(id); step != nil {
			return r, step
		}
	}
	return nil, nil
}

// whatIsOpen finishes a refusal by saying what the session does await.
func whatIsOpen(s *projections.Session) string {
	var open []string
	if r := s.Last(); r != nil {
		for _, step := range r.Open() {
			open = append(open, step.ID+" ("+string(step.Role)+", "+string(step.Task)+")")
		}
		if q := r.Asking(); q != nil {
			open = append(open, q.ID+" (a question for the user)")
		}
	}
	if len(open) == 0 {
		return "nothing is open"
	}
	return "open now: " + strings.Join(open, ", ")
}
