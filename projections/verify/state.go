// Package verify projects a verify run: the verdict on each clause of a contract, its narration and its report.
//
// This package is not promised to other programs, and may change in any release. Use package ponder.
package verify

import (
	"errors"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/run"
)

// State is a verify run as its events have left it.
type State struct {
	*run.State
	Settings events.VerifySettings
	// Previous is the last completed verification of the same request in the session, or nil.
	Previous *run.State
	// Reviews holds the review of each part of the change that has one, by its step's id.
	Reviews map[string]*events.ChangeChecked
}

// New returns the state of a run that has just started. earlier are the session's runs before it.
func New(r *run.State, earlier []*run.State) (*State, error) {
	if r.Started.Verify == nil {
		return nil, errors.New("a verify run starts without its settings")
	}
	s := &State{State: r, Settings: *r.Started.Verify, Reviews: map[string]*events.ChangeChecked{}}
	for _, other := range earlier {
		if other.Result != nil && other.Result.Verify != nil && other.Started.Input == r.Started.Input {
			s.Previous = other
		}
	}
	return s, nil
}

// Evolve applies an event. The caller must first apply it to the embedded [run.State].
func (s *State) Evolve(e events.Event) error {
	switch data := e.Data.(type) {
	case *events.ChangeChecked:
		s.Reviews[data.Step] = data
	case *events.RunCompleted:
		if data.Verify == nil {
			return errors.New("it has no result")
		}
	}
	return nil
}
