// Package verify projects a verify run: the verdict on each clause of a contract, its narration and its report.
//
// This package is not promised to other programs, and may change in any release. Use package ponder.
package verify

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/run"
)

// State is a verify run as its events have left it.
type State struct {
	*run.State
	Settings events.VerifySettings
	// Previous is the last completed verification of the same request in the session, or nil.
	Previous *State
	// Reviews holds the review of each part of the change that has one, by the part's number. The review that joins
	// the parts has the number after the last.
	Reviews map[int]Review
	// Completion is the event that has the result, once there is one.
	Completion events.Event
	// Stale says why the verdict no longer speaks of the code. No event sets it: a reader who has looked at the work
	// tree does, on a state of its own.
	Stale events.Staleness
}

// A Review is a judge's reply, which may be from an earlier run.
type Review struct {
	*events.ChangeChecked
	At int // the sequence of its event
}

// New returns the state of a run that has just started. earlier are the session's verifications before it.
func New(r *run.State, earlier []*State) (*State, error) {
	if r.Started.Verify == nil {
		return nil, errors.New("a verify run starts without its settings")
	}
	s := &State{State: r, Settings: *r.Started.Verify, Reviews: map[int]Review{}}
	if r.Started.Rules == 1 {
		s.Stale = events.StaleNoTree
	}
	for _, other := range earlier {
		if other.Result != nil && other.Started.Input == r.Started.Input {
			s.Previous = other
		}
	}
	for _, reused := range s.Settings.Reused {
		i := slices.IndexFunc(earlier, func(other *State) bool { return other.Started.Run == reused.Run })
		if i < 0 || !earlier[i].Reviewed(reused.Was, r.Started, reused.Part) {
			return nil, fmt.Errorf("run %d has no review that part %d could reuse", reused.Run, reused.Part)
		}
		s.Reviews[reused.Part] = earlier[i].Reviews[reused.Was]
	}
	return s, nil
}

// Reviewed reports whether this run's review of one part was given the same material as a part of a later run.
func (s *State) Reviewed(was int, later *events.RunStarted, part int) bool {
	old, now := s.Settings, later.Verify
	if _, reviewed := s.Reviews[was]; !reviewed || s.Started.Rules == 1 || part < 0 || part > len(now.Parts) {
		return false
	}
	sameText := slices.Equal(old.Parts, now.Parts) && was == part
	if was < len(old.Parts) && part < len(now.Parts) {
		// The judge of a whole change may call a clause broken for what is absent. The judge of one part may not.
		sameText = old.Parts[was] == now.Parts[part] && (len(old.Parts) == 1) == (len(now.Parts) == 1)
	}
	sameTests := slices.EqualFunc(TestEditsIn(old, was), TestEditsIn(*now, part), func(a, b events.TestEdit) bool {
		return a.ID == b.ID && a.Text == b.Text
	})
	sameRequest := s.Started.Input == later.Input && slices.Equal(s.Started.Context, later.Context)
	sameClauses := Digest(old.Clauses) == Digest(now.Clauses)
	return sameText && sameTests && sameRequest && sameClauses && slices.Equal(old.LeftOut, now.LeftOut)
}

// TestEditsIn returns the test edits that the judge of one part must account for.
func TestEditsIn(settings events.VerifySettings, part int) []events.TestEdit {
	return slices.DeleteFunc(slices.Clone(settings.TestEdits), func(edit events.TestEdit) bool {
		return edit.Part != part
	})
}

// Digest returns a hash of what some clauses demand. How their lines are wrapped makes no difference.
func Digest(clauses []events.Clause) string {
	sum := sha256.New()
	for _, clause := range clauses {
		isBoundary := clause.Boundary || len(clause.Paths) > 0
		words := strings.Fields(clause.Text)
		fmt.Fprintf(sum, "%q %q %t %q %q\n", clause.ID, words, isBoundary, clause.Paths, clause.Check)
	}
	return fmt.Sprintf("%.12x", sum.Sum(nil))
}

// Evolve applies an event. The caller must first apply it to the embedded [run.State].
func (s *State) Evolve(e events.Event) error {
	switch data := e.Data.(type) {
	case *events.ChangeChecked:
		s.Reviews[s.PartOf(s.Step(data.Step))] = Review{data, e.Sequence}
	case *events.RunCompleted:
		if data.Verify == nil {
			return errors.New("it has no result")
		}
		s.Completion = e
	}
	return nil
}

// PartOf returns the number of the part that a step reviews.
func (s *State) PartOf(step *run.Step) int {
	for _, input := range step.Inputs {
		if input.Part == events.PartChange && uint(input.Index) < uint(len(s.Settings.Parts)) {
			return input.Index
		}
	}
	return len(s.Settings.Parts)
}

// Verdict returns the result as it stands now, or nil if the run has none. A stale verdict proves nothing.
func (s *State) Verdict() *events.VerifyResult {
	if s.Result == nil {
		return nil
	}
	verdict := *s.Result.Verify
	if s.Stale != "" {
		verdict.Stale = s.Stale
		verdict.Outcome = events.OutcomeUnproven
		verdict.Fits = false
	}
	return &verdict
}

// EditsAcceptedVia returns the channel through which the edits were accepted, or "" if they were not.
func (s *State) EditsAcceptedVia() events.Channel {
	if len(s.Questions) > 0 && s.Questions[0].Chose(events.OptionApprove) {
		return s.Questions[0].Answer.Channel
	}
	return s.Settings.EditsAcceptedVia
}
