// Package graph projects a session's thought graph, scores it and answers questions about it.
//
// Every edge points from a newer thought to an older one. So the order of the
// nodes is a topological order, and everything here is a loop over it: nothing
// recurses, however deep the graph.
package graph

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ponder/ponder/events"
)

// A Standing says whose word a thought is.
type Standing string

// The standings.
const (
	ByUser       Standing = "user"
	ByRelay      Standing = "relayed" // the user's, through an agent or a command
	ByModel      Standing = "model"
	ByAssumption Standing = "assumed"
)

// A Node is a thought in its graph.
type Node struct {
	events.Thought
	Author events.Role
	By     Standing
	Event  int // the sequence of the event that drew it
	Depth  int
	Topic  string // what was given as content beside its strategy's own
	// Pruned is why it no longer counts. It is empty while the thought is active.
	Pruned string

	Up       *Node // its parent, or nil
	Out, In  []Link
	index    int
	strategy events.Strategy // that added it, if one did
}

// A Link is an edge, seen from one of its ends.
type Link struct {
	*Node // the other end
	Via   events.EdgeType
}

// Active reports whether a thought counts.
func (n *Node) Active() bool { return n.Pruned == "" }

// Leaf reports whether a thought is active, and no active thought points at it.
func (n *Node) Leaf() bool {
	return n.Active() && !slices.ContainsFunc(n.In, func(l Link) bool { return l.Active() })
}

// A Graph is a session's thoughts. The zero Graph is empty.
type Graph struct {
	Nodes   []*Node // the oldest first
	Problem string

	strategy   events.Strategy
	switchedAt int // how many thoughts there were at the last switch
	newest     *Node
	runs       []*sketch
	// answer is the result of the last Socratic run, which is seldom its last thought. answeredAt is how many thoughts there were then.
	answer     *Node
	answeredAt int
}

// Strategy is the one last switched to.
func (g *Graph) Strategy() events.Strategy { return cmp.Or(g.strategy, events.StrategySequential) }

// Node finds a thought by its id, or returns nil.
func (g *Graph) Node(id string) *Node {
	if n := events.ThoughtNumber(id); n >= 1 && n <= len(g.Nodes) {
		return g.Nodes[n-1]
	}
	return nil
}

// Newest returns the newest active thought, which is always a leaf, or nil.
func (g *Graph) Newest() *Node { return g.newest }

// Evolve applies any of a session's events.
func (g *Graph) Evolve(e events.Event) error {
	switch data := e.Data.(type) {
	case *events.SessionOpened:
		g.Problem = data.Problem
	case *events.StrategySwitched:
		g.strategy, g.switchedAt = data.Strategy, len(g.Nodes)
	case *events.ThoughtsAdded:
		for _, thought := range data.Thoughts {
			if err := g.add(thought, e, ByModel); err != nil {
				return err
			}
			g.newest.Topic, g.newest.strategy = data.Topic, data.Strategy
		}
	case *events.ThoughtsPruned:
		return g.prune(data.Cuts)
	default:
		return g.draw(e)
	}
	return nil
}

func (g *Graph) add(thought events.Thought, e events.Event, by Standing) error {
	if want := events.ThoughtID(len(g.Nodes) + 1); thought.ID != want {
		return fmt.Errorf("it adds %q where %s is next", thought.ID, want)
	}
	if thought.Type == events.AssumptionThought {
		by = ByAssumption
	}
	n := &Node{Thought: thought, Author: e.Source, By: by, Event: e.Sequence, Up: g.Node(thought.Parent), index: len(g.Nodes)}
	if n.Up != nil {
		n.Depth, n.Branch = n.Up.Depth+1, cmp.Or(n.Branch, n.Up.Branch)
	}
	n.Branch = cmp.Or(n.Branch, "main")
	for _, edge := range thought.Edges {
		target := g.Node(edge.To)
		if target == nil {
			return fmt.Errorf("%s points at %q, which is no older thought", thought.ID, edge.To)
		}
		n.Out, target.In = append(n.Out, Link{target, edge.Type}), append(target.In, Link{n, edge.Type})
	}
	g.Nodes, g.newest = append(g.Nodes, n), n
	return nil
}

func (g *Graph) prune(cuts []events.Cut) error {
	for _, cut := range cuts {
		n := g.Node(cut.Thought)
		if n == nil {
			return fmt.Errorf("it prunes %q, which is no thought", cut.Thought)
		}
		n.Pruned = cmp.Or(cut.Reason, "pruned")
	}
	g.newest = nil
	for _, n := range slices.Backward(g.Nodes) {
		if n.Active() {
			g.newest = n
			break
		}
	}
	return nil
}

// Where returns the thoughts that meet a condition, the oldest first.
func (g *Graph) Where(meets func(*Node) bool) []*Node {
	return slices.DeleteFunc(slices.Clone(g.Nodes), func(n *Node) bool { return !meets(n) })
}
