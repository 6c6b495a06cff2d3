// Package graph holds the rules for changing the thought graph by hand: the five
// strategies of adding thoughts, pruning, and switching strategy. It needs no model.
//
// This package is not promised to other programs, and may change in any release. Use package ponder.
package graph

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/graph"
)

const (
	tenth   = 10 * events.Hundredth
	neutral = 5 * tenth
)

// Think asks for thoughts to be added. Its JSON names are those of the tool think.
type Think struct {
	Content    string             `json:"content,omitempty"`
	Type       events.ThoughtType `json:"type,omitempty"`
	Strategy   events.Strategy    `json:"strategy,omitempty"`
	Confidence *events.Score      `json:"confidence,omitempty" jsonschema_description:"Default 0.5."`
	ParentID   string             `json:"parentId,omitempty" jsonschema_description:"Default: the newest thought."`
	Branch     string             `json:"branch,omitempty"`
	Tags       []string           `json:"tags,omitempty" jsonschema:"maxItems=100"`
	EdgeTo     *struct {
		TargetID string          `json:"targetId"`
		Type     events.EdgeType `json:"type"`
	} `json:"edgeTo,omitempty"`
	Dialectic *struct {
		Thesis     string `json:"thesis" jsonschema:"minLength=1"`
		Antithesis string `json:"antithesis,omitempty"`
		Synthesis  string `json:"synthesis,omitempty"`
	} `json:"dialectic,omitempty"`
	Parallel []struct {
		Content    string             `json:"content" jsonschema:"minLength=1"`
		Type       events.ThoughtType `json:"type,omitempty"`
		Confidence *events.Score      `json:"confidence,omitempty"`
	} `json:"parallel,omitempty" jsonschema:"maxItems=100"`
	Analogical *struct {
		SourceDomain        string `json:"sourceDomain" jsonschema:"minLength=1"`
		Mapping             string `json:"mapping" jsonschema:"minLength=1"`
		ProjectedConclusion string `json:"projectedConclusion" jsonschema:"minLength=1"`
	} `json:"analogical,omitempty"`
	Abductive *struct {
		Observation  string `json:"observation" jsonschema:"minLength=1"`
		Explanations []struct {
			Content      string        `json:"content" jsonschema:"minLength=1"`
			Plausibility *events.Score `json:"plausibility,omitempty"`
		} `json:"explanations" jsonschema:"minItems=1,maxItems=100"`
		BestExplanation string `json:"bestExplanation,omitempty"`
	} `json:"abductive,omitempty"`
	Knowledge *struct {
		Source    string        `json:"source" jsonschema:"minLength=1"`
		Content   string        `json:"content"`
		Relevance *events.Score `json:"relevance,omitempty"`
	} `json:"knowledge,omitempty"`
	RequestID string `json:"request_id,omitempty" jsonschema_description:"Makes a retry safe."`
}

// scoreOr returns the score, or the fallback if the score is nil.
func scoreOr(score *events.Score, fallback events.Score) events.Score {
	return *cmp.Or(score, &fallback)
}

// Add returns the thoughts that a request leads to, or a refusal.
func Add(g *graph.Graph, t Think) (*events.ThoughtsAdded, error) {
	parent := g.Newest()
	var err error
	if t.ParentID != "" {
		if parent, err = Find(g, t.ParentID); err != nil {
			return nil, err
		}
	}
	b := &builder{Think: t, next: len(g.Nodes) + 1, confidence: scoreOr(t.Confidence, neutral)}
	b.Strategy = cmp.Or(t.Strategy, g.Strategy())
	if parent != nil {
		b.parent = parent.ID
	}
	added, outcomes, err := b.build()
	if err != nil {
		return nil, err
	}
	for i := range outcomes {
		if err := t.attach(g, &outcomes[i]); err != nil {
			return nil, err
		}
	}
	added.RequestID = t.RequestID
	return added, nil
}

// attach gives a thought the request's own edge and knowledge.
func (t Think) attach(g *graph.Graph, thought *events.Thought) error {
	if t.EdgeTo != nil {
		target, err := Find(g, t.EdgeTo.TargetID)
		if err != nil {
			return err
		}
		if edge := (events.Edge{To: target.ID, Type: t.EdgeTo.Type}); !slices.Contains(thought.Edges, edge) {
			thought.Edges = append(thought.Edges, edge)
		}
	}
	if k := t.Knowledge; k != nil {
		relevance := scoreOr(k.Relevance, neutral)
		thought.Knowledge = []events.Knowledge{{Source: k.Source, Content: k.Content, Relevance: relevance}}
	}
	return nil
}

// Find returns the thought with an id. It ignores case and surrounding space, and takes "3" for "thought_3".
// If there is no such thought, it returns a refusal that names the valid ids.
func Find(g *graph.Graph, id string) (*graph.Node, error) {
	typed := strings.ToLower(strings.TrimSpace(id))
	if n := cmp.Or(g.Node(typed), g.Node("thought_"+typed)); n != nil {
		return n, nil
	}
	if len(g.Nodes) == 0 {
		return nil, actors.Refuse(actors.ErrNotFound, "there is no thought %.40q: the graph is empty", id)
	}
	lastID := events.ThoughtID(len(g.Nodes))
	return nil, actors.Refuse(actors.ErrNotFound, "there is no thought %.40q: the ids are thought_1 to %s", id, lastID)
}
