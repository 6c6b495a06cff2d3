package rules

import (
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections"
)

// allotThoughts gives the next free ids to the thoughts that an event adds to the graph.
func allotThoughts(s *projections.Session, data events.Payload) {
	maker, ok := data.(events.ThoughtMaker)
	if !ok {
		return
	}
	last := len(s.Graph.Nodes)
	newID := func() string {
		last++
		return events.ThoughtID(last)
	}
	if _, starts := data.(*events.RunStarted); starts {
		maker.ThoughtIDs().Thoughts = []string{newID()}
		return
	}
	r := s.Last()
	maker.ThoughtIDs().Thoughts = protocolOf(r).Thoughts(r, data, newID)
}
