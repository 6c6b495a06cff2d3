package rules

import (
	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections"
)

// Release lets the command of the session's last guard run through. It is refused unless the user approved the
// command or the host was left to ask, and it is refused the second time.
type Release struct{}

func (Release) decide(s *projections.Session) (Decision, error) {
	r := s.Last()
	if r == nil || r.Result == nil || r.Result.Guard == nil || r.Result.Guard.Outcome == events.GuardRefused {
		return Decision{}, actors.Refuse(actors.ErrConflict, "session %s has no command that may go through", s.ID)
	}
	for _, e := range s.Events[r.CompletedAt:] {
		if _, released := e.Data.(*events.CommandReleased); released {
			return Decision{}, actors.Refuse(actors.ErrConflict, "the command has gone through once already")
		}
	}
	return Decision{Source: events.Agent, Cause: s.Event(r.CompletedAt).ID, Data: &events.CommandReleased{}}, nil
}
