// Package run holds the state that the runs of all protocols share: steps, questions, cost and status.
//
// This package is not promised to other programs, and may change in any release. Use package ponder.
package run

import (
	"fmt"
	"slices"

	"github.com/ponder/ponder/events"
)

// A Status is where a run stands.
type Status string

// The statuses.
const (
	Idle      Status = "idle"    // the session has no run
	Running   Status = "running" // workers have its steps
	Waiting   Status = "waiting" // for the host's reply or the user's answer
	Completed Status = "completed"
	Failed    Status = "failed" // it can be resumed
	Cancelled Status = "cancelled"
)

// Values lists the statuses.
func (Status) Values() []string {
	return []string{
		string(Idle), string(Running), string(Waiting), string(Completed), string(Failed), string(Cancelled),
	}
}

// A Step is a requested step and what became of it.
type Step struct {
	events.Step
	RequestedAt int // the sequence of its request
	Attempt     int
	ClosedAt    int             // the sequence of its reply or failure; 0 while it is open
	Failure     *events.Failure // set if its last attempt failed
}

// State is a run as its events have left it.
type State struct {
	Started    *events.RunStarted
	StartedAt  int // the sequence of Started
	Assignment events.Assignment

	Steps     []*Step
	Latest    []*Step // the steps that the last request opened
	Questions []*Question

	Usage   events.Usage // the sum over its steps; Model is not set
	replied []string     // the models that replied, in order of first reply

	unchecked []events.Excerpt // the host's excerpts that were not compared with their files

	Result      *events.RunCompleted
	Failure     *events.Failure
	Cancelled   bool
	CompletedAt int // the sequence of Result
}

// New returns the state of a run that has just started.
func New(started *events.RunStarted, sequence int) *State {
	return &State{Started: started, StartedAt: sequence, Assignment: started.Assignment}
}

// Evolve applies one of the run's events. It returns an error if the event is not valid at this point of the run.
func (s *State) Evolve(e events.Event) error {
	switch data := e.Data.(type) {
	case *events.StepsRequested:
		s.Latest = nil
		notEarlier := func(in events.Input) bool { return in.Event < 1 || in.Event >= e.Sequence }
		for _, step := range data.Steps {
			if slices.ContainsFunc(step.Inputs, notEarlier) {
				return fmt.Errorf("%q has an input that is no earlier event", step.ID)
			}
			s.Latest = append(s.Latest, &Step{Step: step, RequestedAt: e.Sequence, Attempt: 1})
		}
		s.Steps = append(s.Steps, s.Latest...)
	case events.Reply:
		return s.close(data, e.Sequence)
	case *events.QuestionAsked:
		return s.ask(data, e.Sequence)
	case *events.QuestionAnswered:
		return s.answer(data, e.Sequence)
	case *events.RunResumed:
		s.Assignment = data.Assignment
		s.Failure = nil
		for _, step := range s.Steps {
			if slices.Contains(data.Reopened, step.ID) {
				step.Attempt++
				step.ClosedAt = 0
				step.Failure = nil
			}
		}
	case *events.RunCompleted:
		s.Result = data
		s.CompletedAt = e.Sequence
	case *events.RunFailed:
		s.Failure = &data.Failure
	case *events.RunCancelled:
		s.Cancelled = true
	}
	return nil
}

// close records the reply or the failure that ends a step, and adds its cost to the run's.
func (s *State) close(reply events.Reply, sequence int) error {
	receipt := reply.Closes()
	step := s.Step(receipt.Step)
	if step == nil || step.ClosedAt != 0 {
		return fmt.Errorf("it closes %q, which is not an open step", receipt.Step)
	}
	step.ClosedAt = sequence
	if failed, ok := reply.(*events.StepFailed); ok {
		step.Failure = &failed.Failure
	} else if !slices.Contains(s.replied, receipt.Model) {
		s.replied = append(s.replied, receipt.Model)
	}
	if looker, ok := reply.(events.Looker); ok && looker.Looking().Unchecked {
		s.unchecked = append(s.unchecked, looker.Looking().Excerpts...)
	}
	s.Usage.Calls += receipt.Calls
	s.Usage.DurationMS += receipt.DurationMS
	s.Usage.InputTokens += receipt.InputTokens
	s.Usage.OutputTokens += receipt.OutputTokens
	s.Usage.CharactersOut += receipt.CharactersOut
	s.Usage.CharactersIn += receipt.CharactersIn
	return nil
}

// Step finds a step by its id, or returns nil.
func (s *State) Step(id string) *Step {
	for _, step := range slices.Backward(s.Steps) {
		if step.ID == id {
			return step
		}
	}
	return nil
}

// StepsOf returns the steps of one task, in the order in which they were requested.
func (s *State) StepsOf(task events.Task) []*Step {
	return slices.DeleteFunc(slices.Clone(s.Steps), func(step *Step) bool { return step.Task != task })
}

// Open returns the steps that await a reply. A run that has ended has none.
func (s *State) Open() []*Step {
	var open []*Step
	for _, step := range s.Latest {
		if step.ClosedAt == 0 && !s.Ended() {
			open = append(open, step)
		}
	}
	return open
}

// Ended reports whether the run is completed, failed or cancelled.
func (s *State) Ended() bool { return s.Result != nil || s.Failure != nil || s.Cancelled }

// Hosted reports whether the host (the calling agent) replies to the steps itself, instead of a pool of workers.
func (s *State) Hosted() bool { return s.Assignment.Pool == "" }

// Status says where the run stands.
func (s *State) Status() Status {
	switch {
	case s.Cancelled:
		return Cancelled
	case s.Result != nil:
		return Completed
	case s.Failure != nil:
		return Failed
	case s.Asking() != nil, s.Hosted() && len(s.Open()) > 0:
		return Waiting
	}
	return Running
}

// Request returns a request for one step. The step sees the run's input and context, and then the given inputs.
// The caller must fill in the step's id and instruction.
func (s *State) Request(role events.Role, task events.Task, inputs ...events.Input) *events.StepsRequested {
	given := []events.Input{{Event: s.StartedAt, Part: events.PartInput}}
	if len(s.Started.Context) > 0 {
		given = append(given, events.Input{Event: s.StartedAt, Part: events.PartContext})
	}
	return &events.StepsRequested{Steps: []events.Step{{Role: role, Task: task, Inputs: append(given, inputs...)}}}
}

// RequestOrFail is [State.Request] for a step that the run needs in order to continue.
// If the last request was for the same task and its step failed, it returns [events.RunFailed] instead.
func (s *State) RequestOrFail(role events.Role, task events.Task, inputs ...events.Input) events.Payload {
	if len(s.Latest) == 1 && s.Latest[0].Task == task && s.Latest[0].Failure != nil {
		return &events.RunFailed{Failure: *s.Latest[0].Failure}
	}
	return s.Request(role, task, inputs...)
}
