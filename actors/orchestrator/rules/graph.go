package rules

import (
	"bytes"
	"encoding/json"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/actors/graph"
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
	if earlier, err := c.Earlier(s); earlier != nil || err != nil {
		return Decision{}, err
	}
	added, err := graph.Add(&s.Graph, c.Think)
	if err != nil {
		return Decision{}, err
	}
	return Decision{Source: events.Agent, Data: added}, roomFor(s, len(added.Thoughts))
}

// Earlier returns what the first call added if this one is a retry, and nil if it is not.
// It refuses a request id that the session has for another request. It reads only the session's id and events.
func (c Think) Earlier(s *projections.Session) (*events.ThoughtsAdded, error) {
	if c.RequestID == "" {
		return nil, nil
	}
	for i, e := range s.Events {
		stored, ok := e.Data.(*events.ThoughtsAdded)
		if !ok || stored.RequestID != c.RequestID {
			continue
		}
		// Two requests are the same if they add the same thoughts to the graph as it was then.
		before, err := projections.Fold(s.ID, s.Events[:i])
		if err != nil {
			return nil, err
		}
		if again, err := graph.Add(&before.Graph, c.Think); err == nil && sameJSON(again, stored) {
			return stored, nil
		}
		return nil, actors.Refuse(actors.ErrConflict, "request_id %.60q was used for another request", c.RequestID)
	}
	return nil, nil
}

// sameJSON compares payloads as they are stored, where an empty list is the same as none.
func sameJSON(a, b events.Payload) bool {
	first, firstErr := json.Marshal(a)
	second, secondErr := json.Marshal(b)
	return firstErr == nil && secondErr == nil && bytes.Equal(first, second)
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
