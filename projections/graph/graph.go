// Package graph projects a session's thought graph, scores it and answers questions about it.
//
// Every edge points from a newer thought to an older one. So the order of the
// nodes is a topological order, and everything here is a loop over it: nothing
// recurses, however deep the graph.
//
// This package is not promised to other programs, and may change in any release. Use package ponder.
package graph

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ponder/ponder/events"
)

// A Standing says where a thought came from: the user, a model, or an assumption.
type Standing string

// The standings.
const (
	ByUser       Standing = "user"
	ByRelay      Standing = "relayed" // from the user, but passed on by an agent or a command
	ByModel      Standing = "model"
	ByAssumption Standing = "assumed"
)

// A Node is a thought in its graph.
type Node struct {
	events.Thought
	Author events.Role
	By     Standing
	Event  int    // the sequence of the event that added it
	Depth  int    // how many ancestors it has
	Topic  string // the content that the caller gave in addition to a strategy's payload
	// Pruned is the reason why the thought no longer counts. It is empty while the thought is active.
	Pruned string

	Up       *Node           // its parent, or nil
	Out, In  []Link          // Out leads to older thoughts, and In to newer ones
	index    int             // its position in Graph.Nodes
	strategy events.Strategy // the strategy that added it, if any
	basis    basis           // where its confidence came from
}

// A Link is an edge, seen from one of its ends.
type Link struct {
	*Node // the other end
	Via   events.EdgeType
}

// Active reports whether a thought still counts, that is, whether it has not been pruned.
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
	runs       []*runThoughts
	answer     *Node // the result of the last Socratic run, which is seldom the run's last thought
	answeredAt int   // how many thoughts there were when that run completed
}

// Strategy returns the strategy that the session last switched to. Before any switch it is sequential.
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
		g.strategy = data.Strategy
		g.switchedAt = len(g.Nodes)
	case *events.ThoughtsAdded:
		for _, thought := range data.Thoughts {
			if err := g.add(thought, e, ByModel); err != nil {
				return err
			}
			g.newest.Topic = data.Topic
			g.newest.strategy = data.Strategy
		}
	case *events.ThoughtsPruned:
		return g.prune(data.Cuts)
	default:
		return g.applyRunEvent(e)
	}
	return nil
}

// add appends a thought and links it to its targets. The thought must have the next id, and point only at older ones.
func (g *Graph) add(thought events.Thought, e events.Event, by Standing) error {
	if want := events.ThoughtID(len(g.Nodes) + 1); thought.ID != want {
		return fmt.Errorf("it adds %q where %s is next", thought.ID, want)
	}
	if thought.Type == events.AssumptionThought {
		by = ByAssumption
	}
	n := &Node{
		Thought: thought,
		Author:  e.Source,
		By:      by,
		Event:   e.Sequence,
		Up:      g.Node(thought.Parent),
		index:   len(g.Nodes),
		basis:   basisOf(e),
	}
	if n.Up != nil {
		n.Depth = n.Up.Depth + 1
		n.Branch = cmp.Or(n.Branch, n.Up.Branch)
	}
	n.Branch = cmp.Or(n.Branch, "main")
	for _, edge := range thought.Edges {
		target := g.Node(edge.To)
		if target == nil {
			return fmt.Errorf("%s points at %q, which is no older thought", thought.ID, edge.To)
		}
		if n.basis == basisReview { // A reviewed answer takes its confidence from the review.
			target.basis = basisReview
		}
		n.Out = append(n.Out, Link{target, edge.Type})
		target.In = append(target.In, Link{n, edge.Type})
	}
	g.Nodes = append(g.Nodes, n)
	g.newest = n
	return nil
}

// prune marks thoughts as pruned. They stay in the graph, so ids and positions never change.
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
