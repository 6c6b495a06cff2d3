package service

import (
	"context"

	"github.com/ponder/ponder/actors/orchestrator"
	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections"
)

// Edit carries out a command on the graph of a session, which may be new. id is a whole id.
// Afterwards look is called with the session, and with the event that the command led to, if any.
func (s *Service) Edit(
	ctx context.Context,
	id string,
	command rules.Command,
	look func(*projections.Session, events.Payload),
) error {
	s.Mask(&command)
	return s.Orchestrator.Execute(ctx, id, command, func(o orchestrator.Outcome) { look(o.Session, o.Event) })
}
