// Package think projects a think run: its signals, phases and decisions, its narration and the Think Summary.
//
// This package is not promised to other programs, and may change in any release. Use package ponder.
package think

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/run"
)

// A Signal is what the run knows about one signal, from all its scans.
// The fields whose names end in At hold the sequence of an event, or 0 if there has been no such event.
type Signal struct {
	// Signal is from the latest scan that gave it, except that the confidence of a risk
	// (a signal of phase 0) never falls, and its stakes stay high once they are high.
	events.Signal
	Thought   string        // the id of its thought in the graph
	seenAt    int           // the scan that first gave it
	CountedAt int           // the first scan that gave it enough confidence to count
	raisedAt  int           // the first scan that gave a risk high stakes
	Live      bool          // the latest scan gave it
	Literal   bool          // code raised it, not the model
	ImmuneAt  int           // the event from which it is no longer asked, because the user kept skipping its kind
	Asked     *run.Question // the latest question about it, or nil
	// Approval is set on a Gate that has been approved.
	Approval *Approval
}

// An Approval is the answer that passed a Gate.
type Approval struct {
	Question string
	Channel  events.Channel
	At       int // the sequence of the answer, or of its reuse
}

// A Visit is one activation of a phase. A phase that is reopened has more than one.
type Visit struct {
	events.PhaseChange
	Since int // the sequence of the activation
}

// State is a think run as its events have left it.
type State struct {
	*run.State
	Settings events.ThinkSettings
	// Earlier are the session's think runs before this one.
	Earlier []*State
	// Inherited says that the run began before a fork, so its approvals cover no later run.
	Inherited bool

	Scans    []int // the sequence of each scan
	Lookups  int
	Excerpts []events.Excerpt
	Intent   bool // some scan saw an intent to execute
	Signals  []*Signal
	// Readings are the latest scan's, since an answer may have overturned an earlier one.
	Readings []events.Reading
	// ReliedOn are the recorded clauses that some scan said had made a question needless.
	ReliedOn []events.RecordedClause

	Visits     []Visit                             // every activation
	OpenVisits []Visit                             // the visits that are not completed, the latest last
	Reasons    map[events.Phase]events.PhaseReason // why each phase was last activated, skipped or completed
	skips      map[events.SignalID]int             // skips in a row of each kind, over the whole session

	Conclusion *events.Conclusion
	// Protected has the paths that the latest scan to name any has found protected. Title is the latest scan's too.
	Protected []string
	Title     string
	Check     string // the command that the latest scan to name one has found in the request
	// Noted is the state of the protected files just after the run, or nil.
	Noted   *events.TreeNoted
	history []events.Event
}

// New returns the state of a run that has just started.
func New(r *run.State, earlier []*State) (*State, error) {
	if r.Started.Think == nil {
		return nil, errors.New("a think run starts without its settings")
	}
	s := &State{
		State:    r,
		Settings: *r.Started.Think,
		Earlier:  earlier,
		Reasons:  map[events.Phase]events.PhaseReason{},
		skips:    map[events.SignalID]int{},
	}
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

// Evolve applies an event. The caller must first apply it to the embedded [run.State].
func (s *State) Evolve(e events.Event) error {
	s.history = append(s.history, e)
	switch data := e.Data.(type) {
	case *events.RequestScanned:
		return s.applyScan(data, e.Sequence)
	case *events.PhaseActivated:
		s.Visits = append(s.Visits, Visit{data.PhaseChange, e.Sequence})
		s.OpenVisits = append(s.OpenVisits, Visit{data.PhaseChange, e.Sequence})
		s.Reasons[data.Phase] = data.Reason
	case *events.PhaseSkipped:
		s.Reasons[data.Phase] = data.Reason
	case *events.PhaseCompleted:
		i := slices.IndexFunc(s.OpenVisits, func(v Visit) bool { return v.Phase == data.Phase })
		if i < 0 {
			return errors.New("that phase is not under way")
		}
		s.OpenVisits = slices.Delete(s.OpenVisits, i, i+1)
		s.Reasons[data.Phase] = data.Reason
	case *events.QuestionAsked:
		for _, signal := range s.about(data.About) {
			signal.Asked = s.Question(data.ID)
		}
	case *events.QuestionAnswered:
		s.applyAnswer(s.Question(data.Question))
	case *events.ApprovalReused:
		for _, signal := range s.about(data.About) {
			signal.Approval = &Approval{data.Question, data.Channel, e.Sequence}
		}
	case *events.RequestConcluded:
		s.Conclusion = &data.Conclusion
	case *events.TreeNoted:
		s.Noted = data
	case *events.RunCompleted:
		if data.Think == nil {
			return errors.New("it has no result")
		}
	}
	return nil
}

// applyScan adds the new signals of a scan, and updates those that the run already knows.
func (s *State) applyScan(scanned *events.RequestScanned, sequence int) error {
	all := scanned.All()
	if len(all) != len(scanned.Thoughts) {
		return errors.New("it does not have a thought for each signal")
	}
	s.Scans = append(s.Scans, sequence)
	s.Title = cmp.Or(scanned.Title, s.Title)
	s.Check = cmp.Or(scanned.Check, s.Check)
	if len(scanned.ProtectedPaths) > 0 {
		s.Protected = scanned.ProtectedPaths
	}
	s.Readings = scanned.Readings
	s.Lookups += scanned.Lookups
	s.Intent = s.Intent || scanned.ExecutionIntent
	s.Excerpts = append(s.Excerpts, scanned.Excerpts...)
	for _, clause := range s.Settings.Records {
		if slices.Contains(scanned.ReliedOn, clause.Ref) && !slices.Contains(s.ReliedOn, clause) {
			s.ReliedOn = append(s.ReliedOn, clause)
		}
	}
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
		s.updateSignal(known[0], seen, sequence)
		known[0].Literal = known[0].Literal || i >= len(scanned.Signals)
	}
	return nil
}

// updateSignal merges what a scan has seen into a known signal.
func (s *State) updateSignal(signal *Signal, seen events.Signal, sequence int) {
	if seen.ID.Phase() == events.PhaseAttend { // a model can add risk, never remove it
		seen.Confidence = max(seen.Confidence, signal.Confidence)
		if signal.Stakes == events.StakesHigh {
			seen.Stakes = events.StakesHigh
		} else if seen.Stakes == events.StakesHigh {
			signal.raisedAt = sequence
		}
	}
	signal.Signal = seen
	signal.Live = true
	if signal.CountedAt == 0 && seen.Confidence >= s.Settings.MinConfidence {
		signal.CountedAt = sequence
	}
	s.markIfImmune(signal, sequence)
}

// applyAnswer records an answer: it approves Gates or withdraws their approval, or it changes the count of skips.
func (s *State) applyAnswer(q *run.Question) {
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
		s.markIfImmune(signal, q.AnsweredAt)
	}
}

// markIfImmune makes a signal immune if the user has skipped its kind often enough.
// Skipping a Gate is not counted, so that never makes a Gate immune.
func (s *State) markIfImmune(signal *Signal, sequence int) {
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

// Current returns the visit in progress. It panics if OpenVisits is empty.
func (s *State) Current() Visit { return s.OpenVisits[len(s.OpenVisits)-1] }

// Ran reports whether a phase has been activated.
func (s *State) Ran(phase events.Phase) bool {
	return slices.ContainsFunc(s.Visits, func(v Visit) bool { return v.Phase == phase })
}

// Verifies reports whether phase 5 has run with a result to look at.
func (s *State) Verifies() bool { return s.Ran(events.PhaseVerify) && s.Settings.Result != nil }
