package rules

import (
	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/actors/orchestrator/graph"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections"
)

// Open begins a session that has nothing in it yet.
type Open struct{ Problem string }

func (c Open) decide(s *projections.Session) (Decision, error) {
	if len(s.Events) > 0 {
		return Decision{}, actors.Refuse(actors.ErrConflict, "session %s has begun already", s.ID)
	}
	return Decision{Source: events.Agent, Data: &events.SessionOpened{Problem: c.Problem}}, nil
}

// Think adds thoughts to the graph.
type Think struct{ graph.Think }

func (c Think) decide(s *projections.Session) (Decision, error) {
	added, err := graph.Add(&s.Graph, c.Think)
	if err != nil {
		return Decision{}, err
	}
	return Decision{Source: events.Agent, Data: added}, roomFor(s, len(added.Thoughts))
}

func roomFor(s *projections.Session, thoughts int) error {
	if len(s.Graph.Nodes)+thoughts > events.MaxThoughts {
		return actors.Refuse(actors.ErrInvalid, "session %s is at the limit of %d thoughts; start another", s.ID,
			events.MaxThoughts)
	}
	return nil
}

// Prune marks thoughts as no longer counting.
type Prune struct{ graph.Prune }

func (c Prune) decide(s *projections.Session) (Decision, error) {
	cuts, err := graph.Cuts(&s.Graph, c.Prune)
	if err != nil || len(cuts) == 0 || c.Action == graph.Analyze {
		return Decision{}, err
	}
	return Decision{Source: events.Agent, Data: &events.ThoughtsPruned{Cuts: cuts}}, nil
}

// Switch changes the strategy. With none given it takes the one that the graph suggests, if it suggests one.
type Switch struct {
	Strategy events.Strategy
	Reason   string
}

func (c Switch) decide(s *projections.Session) (Decision, error) {
	reflection := s.Graph.Reflect()
	if c.Strategy == "" {
		c.Strategy, c.Reason = reflection.Suggested, reflection.Advice
	}
	if c.Strategy == "" || c.Strategy == s.Graph.Strategy() && c.Strategy == reflection.Strategy {
		return Decision{}, nil
	}
	return Decision{Source: events.Agent, Data: &events.StrategySwitched{Strategy: c.Strategy, Reason: c.Reason}}, nil
}
