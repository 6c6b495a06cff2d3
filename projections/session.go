// Package projections folds a session's events into what people read. Every
// function here and in the packages below is pure, and every prefix of a
// session is a valid state: that one property gives resume, fork and time travel.
//
// This package is not promised to other programs, and may change in any release. Use package ponder.
package projections

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/amend"
	"github.com/ponder/ponder/projections/graph"
	"github.com/ponder/ponder/projections/run"
	"github.com/ponder/ponder/projections/text"
	"github.com/ponder/ponder/projections/think"
	"github.com/ponder/ponder/projections/verify"
)

// A Session is the state that a list of events folds into.
type Session struct {
	ID     string
	Events []events.Event
	Runs   []*Run
	Fork   *events.SessionForked // nil unless it is one
	Graph  graph.Graph
	// StepCount and QuestionCount count the ids allotted so far.
	StepCount, QuestionCount int
	// Unknown is the first event type that this version does not know. The fold
	// stops there, and nothing may be appended to the session.
	Unknown string
	// Forgotten says that the session was erased on request. Nothing may be appended to it.
	Forgotten bool

	known int // how many events came before that one
}

// A Run is one use of a protocol in a session.
type Run struct {
	*run.State
	// Protocol is the State of the protocol's own package, such as a *think.State.
	Protocol Protocol
}

// Fold returns the session that events leave.
func Fold(id string, all []events.Event) (*Session, error) {
	s := &Session{ID: id}
	for _, e := range all {
		if err := s.Evolve(e); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// Evolve applies the session's next event. After an error the session must be discarded.
func (s *Session) Evolve(e events.Event) error {
	if e.Sequence != len(s.Events)+1 {
		return fmt.Errorf("session %s: event %d should come next, but event %d does", s.ID, len(s.Events)+1, e.Sequence)
	}
	if s.Unknown == "" {
		err := s.apply(e)
		if err == nil && s.Unknown == "" {
			err = s.Graph.Evolve(e)
			s.known = e.Sequence
		}
		if err != nil {
			return fmt.Errorf("session %s: event %d (%s) cannot stand here: %w",
				s.ID, e.Sequence, e.Data.EventType(), err)
		}
	}
	s.Events = append(s.Events, e)
	return nil
}

func (s *Session) apply(e events.Event) error {
	if _, forgotten := e.Data.(*events.SessionForgotten); forgotten {
		s.Forgotten = true
		return nil
	} else if s.Forgotten {
		return errors.New("the session was forgotten")
	}
	switch data := e.Data.(type) {
	case *events.Unknown:
		s.Unknown = data.Type
		return nil
	case *events.SessionOpened, *events.ThoughtsAdded, *events.ThoughtsPruned, *events.StrategySwitched:
		return nil // the graph's alone
	case *events.SessionForked:
		return s.fork(data, e.Sequence)
	case *events.RunStarted:
		return s.start(data, e.Sequence)
	case *events.StepsRequested:
		s.StepCount += len(data.Steps)
	case *events.QuestionAsked:
		s.QuestionCount++
	}
	r := s.runOf(e)
	if r == nil {
		return errors.New("it belongs to no run")
	}
	if err := r.Evolve(e); err != nil {
		return err
	}
	return r.Protocol.Evolve(e)
}

func (s *Session) start(started *events.RunStarted, sequence int) error {
	newState, known := protocols[started.Protocol]
	if !known {
		s.Unknown = started.EventType() + " of protocol " + string(started.Protocol)
		return nil
	}
	shared := run.New(started, sequence)
	own, err := newState(s, shared)
	if err != nil {
		return err
	}
	s.Runs = append(s.Runs, &Run{State: shared, Protocol: own})
	return nil
}

func (s *Session) fork(forked *events.SessionForked, sequence int) error {
	if forked.At != sequence-1 || forked.At < 1 {
		return errors.New("it does not follow the event that it forks from")
	}
	s.Fork = forked
	for _, state := range s.Thinks() {
		state.Inherited = true
	}
	if r := s.Last(); r != nil && !r.Hosted() {
		r.Assignment.Pool = events.NoPool
	}
	return nil
}

// Thinks returns the session's think runs.
func (s *Session) Thinks() []*think.State { return statesOf[*think.State](s) }

// Verifications returns the session's verify runs.
func (s *Session) Verifications() []*verify.State { return statesOf[*verify.State](s) }

// Amendments returns the session's amend runs.
func (s *Session) Amendments() []*amend.State { return statesOf[*amend.State](s) }

func statesOf[State Protocol](s *Session) (states []State) {
	for _, r := range s.Runs {
		if state, ok := r.Protocol.(State); ok {
			states = append(states, state)
		}
	}
	return states
}

// runOf returns the run that an event is part of. Only a choice can come after a later run has started.
func (s *Session) runOf(e events.Event) *Run {
	if chosen, ok := e.Data.(*events.MoveChosen); ok && chosen.Run >= 1 && chosen.Run <= len(s.Runs) {
		return s.Runs[chosen.Run-1]
	}
	return s.RunAt(e.Sequence)
}

// Question finds a question, and its run, by its id. Both are nil if there is none.
func (s *Session) Question(id string) (*Run, *run.Question) {
	for _, r := range s.Runs {
		if q := r.Question(id); q != nil {
			return r, q
		}
	}
	return nil, nil
}

// Last returns the latest run, or nil if there is none.
func (s *Session) Last() *Run { return s.RunAt(len(s.Events)) }

// RunAt returns the latest run that had started by an event, or nil.
func (s *Session) RunAt(sequence int) *Run {
	for _, r := range slices.Backward(s.Runs) {
		if r.StartedAt <= sequence {
			return r
		}
	}
	return nil
}

// Status is that of the latest run.
func (s *Session) Status() run.Status {
	if r := s.Last(); r != nil {
		return r.Status()
	}
	return run.Idle
}

// Event returns an event by its sequence.
func (s *Session) Event(sequence int) events.Event { return s.Events[sequence-1] }

// Narration tells of the events after a sequence, in a language, or in each run's own if that is empty.
func (s *Session) Narration(after int, language events.Language) []string {
	var lines []string
	for _, e := range s.Events[min(after, s.known):s.known] {
		if r := s.runOf(e); r != nil {
			lines = append(lines, r.Protocol.Narrate(e, r.Voice(language))...)
		}
	}
	return lines
}

// Voice returns the voice for a language, or for the run's own language if that is empty.
func (r *Run) Voice(language events.Language) text.Voice {
	if language == "" {
		language = r.Started.Language
	}
	return text.Voice(language)
}

// Report returns the run as Markdown, in a language, or in its own if that is empty.
func (r *Run) Report(language events.Language) string { return r.Protocol.Report(r.Voice(language)) }
