package orchestrator

import (
	"context"

	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/events/eventlog"
)

// A request carries a message to a session's actor, and the outcome back.
type request struct {
	ctx  context.Context
	body message
	done chan<- error
}

// A message is something that a session's actor can be asked to do.
type message interface {
	handle(context.Context, *sessionActor) error
}

// execute asks for a command to be carried out.
type execute struct {
	command rules.Command
	then    func(Outcome)
}

func (m execute) handle(ctx context.Context, s *sessionActor) error {
	outcome, err := s.execute(ctx, m.command)
	if err == nil && m.then != nil {
		outcome.Session = s.state
		m.then(outcome)
	}
	return err
}

// view asks to read the session.
type view struct {
	position uint64
	look     Reader
}

func (m view) handle(ctx context.Context, s *sessionActor) error {
	// An actor that has just started holds nothing, whatever its caller has seen before.
	if s.position == 0 || s.position < m.position {
		if err := s.catchUp(ctx); err != nil {
			return err
		}
	}
	m.look(s.state)
	return nil
}

// reconcile asks for the work queue to be brought into line with the log.
type reconcile struct {
	// routine says that only a timer has asked, and nothing is known to be wrong.
	routine bool
}

func (m reconcile) handle(ctx context.Context, s *sessionActor) error {
	// A run that has just moved is not stuck. In a busy pool, checking them all would slow every append.
	if m.routine && s.movedLately() {
		return s.Blocked(s.state.ID)
	}
	return s.reconcile(ctx)
}

// restore asks for an exported event to be stored as it is.
type restore struct {
	record   eventlog.Record
	after    uint64
	position *uint64 // is set to where it was stored
}

func (m restore) handle(ctx context.Context, s *sessionActor) error {
	if s.position != m.after {
		if err := s.catchUp(ctx); err != nil {
			return err
		}
	}
	if s.position != m.after {
		return eventlog.ErrConflict
	}
	err := s.store(ctx, m.record, importedHeader)
	*m.position = s.position
	return err
}
