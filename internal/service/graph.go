package service

import (
	"context"

	"github.com/ponder/ponder/actors/orchestrator"
	graphrules "github.com/ponder/ponder/actors/orchestrator/graph"
	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/graph"
)

// Edit carries out a command on the graph of a session, which may be new. id is a whole id.
// Afterwards look is called with the session, and with the event that the command led to, if any.
func (s *Service) Edit(
	ctx context.Context,
	id string,
	command rules.Command,
	look func(*projections.Session, events.Payload),
) error {
	return s.orchestrator.Execute(ctx, id, command, func(o orchestrator.Outcome) { look(o.Session, o.Event) })
}

// Why returns the grounds of a thought, or of the session's conclusion if none is named.
func Why(state *projections.Session, thought string) (graph.Grounds, error) {
	subject := state.Graph.Conclusion()
	if thought != "" || subject == nil {
		var err error
		if subject, err = graphrules.Find(&state.Graph, thought); err != nil {
			return graph.Grounds{}, err
		}
	}
	return state.Graph.Why(subject), nil
}
