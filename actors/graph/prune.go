package graph

import (
	"cmp"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/graph"
)

// A Pruning is a way to choose what to prune.
type Pruning string

// The ways to prune. Analyze selects the same thoughts as PruneAll; it is for a caller who only wants a preview.
const (
	Analyze      Pruning = "analyze"
	PruneAll     Pruning = "prune"
	OptimizePath Pruning = "optimize_path"
	PruneNode    Pruning = "prune_node"
)

// Values lists the ways.
func (Pruning) Values() []string {
	return []string{string(Analyze), string(PruneAll), string(OptimizePath), string(PruneNode)}
}

// Prune asks for thoughts to be pruned. Its JSON names are those of the tool prune.
type Prune struct {
	Action Pruning `json:"action"`
	NodeID string  `json:"nodeId,omitempty" jsonschema_description:"For prune_node."`
	Reason string  `json:"reason,omitempty"`
}

// Cuts returns the thoughts that a request would prune, which may be none.
func Cuts(g *graph.Graph, p Prune) ([]events.Cut, error) {
	switch p.Action {
	case OptimizePath:
		return g.Detours(), nil
	case PruneNode:
		if p.NodeID == "" {
			return nil, actors.Refuse(actors.ErrInvalid, "prune_node needs nodeId")
		}
		n, err := Find(g, p.NodeID)
		if err != nil || !n.Active() {
			return []events.Cut{}, err
		}
		return []events.Cut{{Thought: n.ID, Reason: cmp.Or(p.Reason, "pruned by hand")}}, nil
	}
	return g.Prunings(), nil
}
