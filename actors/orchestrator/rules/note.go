package rules

import (
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/think"
)

// NoteTree adds the state of the protected files to the think run that has just agreed them. It does nothing if that
// is not the session's last run, or if it has its note: a later note could hide a change.
type NoteTree struct{ events.TreeNoted }

func (c NoteTree) decide(s *projections.Session) (Decision, error) {
	r := s.Last()
	if r == nil || r.Result == nil || r.Started.Run != c.Run {
		return Decision{}, nil
	}
	if state, isThink := r.Protocol.(*think.State); !isThink || state.Noted != nil {
		return Decision{}, nil
	}
	return Decision{Source: events.Orchestrator, Cause: s.Event(r.CompletedAt).ID, Data: &c.TreeNoted}, nil
}
