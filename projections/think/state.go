// Package think projects a think run: its signals, phases and decisions, its narration and the Think Summary.
package think

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/run"
)

// A Signal is a signal as the run has come to know it, over all its scans.
type Signal struct {
	events.Signal // as it was last seen, except that a risk keeps its highest confidence, and high stakes
	Thought       string
	seenAt        int  // the scan that first gave it
	CountedAt     int  // the scan from which it had enough confidence; 0 if none
	raisedAt      int  // the scan from which a risk had high stakes
	Live          bool // the latest scan gave it
	Literal       bool // code raised it, not the model
	ImmuneAt      int  // the event from which it is no longer asked
	Asked         *run.Question
	// Approval is set on a Gate that has been approved.
	Approval *Approval
}

// An Approval is the answer that passed a Gate.
type Approval struct {
	Question string
	Channel  events.Channel
	At       int // the sequence of the answer, or of its reuse
}

// A Visit is one stay in a phase, from its activation.
type Visit struct {
	events.PhaseChange
	Since int
}

// State is a think run as its events have left it.
type State struct {
	*run.State
	Settings events.ThinkSettings
	// Earlier are the session's think runs before this one.
	Earlier []*State
	// Inherited says that the run began before a fork, so its approvals cover no later run.
	Inherited bool

	Scans    []int // their sequences
	Lookups  int
	Excerpts []events.Excerpt
	Intent   bool // some scan saw an intent to execute
	Signals  []*Signal

	Visits     []Visit // every activation
	OpenVisits []Visit // those not completed; the last is under way
	Reasons    map[events.Phase]events.PhaseReason
	skips      map[events.SignalID]int // skips in a row, over the session

	Conclusion *events.Conclusion
	history    []events.Event
}

// New returns the state of a run that has just started.
func New(r *run.State, earlier []*State) (*State, error) {
	if r.Started.Think == nil {
		return nil, errors.New("a think run starts without its settings")
	}
	s := &State{State: r, Settings: *r.Started.Think, Earlier: earlier, Reasons: map[events.Phase]events.PhaseReason{}, skips: map[events.SignalID]int{}}
	if len(earlier) > 0 {
		maps.Copy(s.skips, earlier[len(earlier)-1].skips)
	}
	if s.Settings.Verifies != 0 && s.Basis() == nil {
		return nil, errors.New("it verifies no completed think run")
	}
	return s, nil
}

// Basis returns the earlier run whose result this one verifies, or nil.
func (s *State) Basis() *State {
	for _, earlier := range s.Earlier {
		if earlier.Started.Run == s.Settings.Verifies && earlier.Result != nil {
			return earlier
		}
	}
	return nil
}

// Evolve applies an event that the embedded run has already seen.
func (s *State) Evolve(e events.Event) error {
	s.history = append(s.history, e)
	switch data := e.Data.(type) {
	case *events.RequestScanned:
		return s.scan(data, e.Sequence)
	case *events.PhaseActivated:
		s.Visits = append(s.Visits, Visit{data.PhaseChange, e.Sequence})
		s.OpenVisits = append(s.OpenVisits, Visit{data.PhaseChange, e.Sequence})
		s.Reasons[data.Phase] = data.Reason
	case *events.PhaseSkipped:
		s.Reasons[data.Phase] = data.Reason
	case *events.PhaseCompleted:
		if len(s.OpenVisits) == 0 || s.Current().Phase != data.Phase {
			return errors.New("that phase is not under way")
		}
		s.OpenVisits, s.Reasons[data.Phase] = s.OpenVisits[:len(s.OpenVisits)-1], data.Reason
	case *events.QuestionAsked:
		for _, signal := range s.about(data.About) {
			signal.Asked = s.Question(data.ID)
		}
	case *events.QuestionAnswered:
		s.answer(s.Question(data.Question))
	case *events.ApprovalReused:
		for _, signal := range s.about(data.About) {
			signal.Approval = &Approval{data.Question, data.Channel, e.Sequence}
		}
	case *events.RequestConcluded:
		s.Conclusion = &data.Conclusion
	case *events.RunCompleted:
		if data.Think == nil {
			return errors.New("it has no result")
		}
	}
	return nil
}

func (s *State) scan(scanned *events.RequestScanned, sequence int) error {
	all := scanned.All()
	if len(all) != len(scanned.Thoughts) {
		return errors.New("it does not have a thought for each signal")
	}
	s.Scans, s.Lookups, s.Intent = append(s.Scans, sequence), s.Lookups+scanned.Lookups, s.Intent || scanned.ExecutionIntent
	s.Excerpts = append(s.Excerpts, scanned.Excerpts...)
	for _, signal := range s.Signals {
		signal.Live = false
	}
	for i, seen := range all {
		if seen.ID.Phase() == "" || len(seen.Options) == 0 {
			return fmt.Errorf("%q is no signal", seen.ID)
		}
		known := s.about(scanned.Thoughts[i : i+1])
		if len(known) == 0 {
			known = []*Signal{{Thought: scanned.Thoughts[i], seenAt: sequence}}
			s.Signals = append(s.Signals, known[0])
		}
		s.see(known[0], seen, sequence)
		known[0].Literal = known[0].Literal || i >= len(scanned.Signals)
	}
	return nil
}

func (s *State) see(signal *Signal, seen events.Signal, sequence int) {
	if seen.ID.Phase() == events.PhaseAttend { // a model can add risk, never remove it
		seen.Confidence = max(seen.Confidence, signal.Confidence)
		if signal.Stakes == events.StakesHigh {
			seen.Stakes = events.StakesHigh
		} else if seen.Stakes == events.StakesHigh {
			signal.raisedAt = sequence
		}
	}
	signal.Signal, signal.Live = seen, true
	if signal.CountedAt == 0 && seen.Confidence >= s.Settings.MinConfidence {
		signal.CountedAt = sequence
	}
	s.immunise(signal, sequence)
}

func (s *State) answer(q *run.Question) {
	for _, signal := range s.about(q.About) {
		switch {
		case q.Kind.Guards() && q.Chose(events.OptionApprove):
			signal.Approval = &Approval{q.ID, q.Answer.Channel, q.AnsweredAt}
		case q.Kind.Guards():
			signal.Approval = nil
		case q.Chose(events.OptionSkip):
			s.skips[signal.ID]++
		default:
			delete(s.skips, signal.ID)
		}
	}
	for _, signal := range s.Signals {
		s.immunise(signal, q.AnsweredAt)
	}
}

// immunise never touches a Gate, because skipping one is not counted.
func (s *State) immunise(signal *Signal, sequence int) {
	if signal.ImmuneAt == 0 && s.skips[signal.ID] >= s.Settings.ImmuneAfter {
		signal.ImmuneAt = sequence
	}
}

// about returns the signals that have these thoughts.
func (s *State) about(thoughts []string) []*Signal {
	return s.Where(func(signal *Signal) bool { return slices.Contains(thoughts, signal.Thought) })
}

// Where returns the signals that meet a condition, in the order in which they were first seen.
func (s *State) Where(meets func(*Signal) bool) []*Signal {
	var signals []*Signal
	for _, signal := range s.Signals {
		if meets(signal) {
			signals = append(signals, signal)
		}
	}
	return signals
}

// Current is the visit under way. There must be one.
func (s *State) Current() Visit { return s.OpenVisits[len(s.OpenVisits)-1] }

// Ran reports whether a phase has been activated.
func (s *State) Ran(phase events.Phase) bool {
	return slices.ContainsFunc(s.Visits, func(v Visit) bool { return v.Phase == phase })
}

// Verifies reports whether phase 5 has run with a result to look at.
func (s *State) Verifies() bool { return s.Ran(events.PhaseVerify) && s.Settings.Result != nil }
