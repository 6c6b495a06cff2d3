package graph

import (
	"cmp"
	"slices"

	"github.com/ponder/ponder/events"
)

// Lineage returns a thought's parents from the root down, and then the thought.
func (n *Node) Lineage() []*Node {
	var path []*Node
	for ; n != nil; n = n.Up {
		path = append(path, n)
	}
	slices.Reverse(path)
	return path
}

// BestPath returns the path from a root to a leaf that has the highest mean score, less the thoughts that are pruned
// or ruled out. If a conclusion stands, the path goes through it, or ends at it. On a tie, the newest leaf wins.
// The scores must be those of the whole graph.
func (s Scores) BestPath() []*Node {
	type total struct {
		sum, count events.Score
		concluded  bool
	}
	totals := make([]total, len(s.graph.Nodes))
	conclusion := s.standingConclusion()
	var end *Node
	var best events.Score
	for i, n := range s.graph.Nodes {
		t := &totals[i]
		if n.Up != nil {
			*t = totals[n.Up.index]
		}
		t.concluded = t.concluded || n == conclusion
		if !s.stands(n) {
			continue
		}
		t.sum += s.Of(n).Score
		t.count++
		continuations := count(n.In, func(l Link) bool { return l.Active() && !isRunCritique(l.Node) })
		if isRunCritique(n) || continuations > 0 || conclusion != nil && !t.concluded {
			continue // no path ends here
		}
		if mean := t.sum / t.count; mean >= best {
			end = n
			best = mean
		}
	}
	path := cmp.Or(end, conclusion, s.graph.newest).Lineage()
	return slices.DeleteFunc(path, func(n *Node) bool { return !s.stands(n) })
}

// stands reports whether a thought is neither pruned nor ruled out.
func (s Scores) stands(n *Node) bool { return n.Active() && s.refutation(n) == nil }

// standingConclusion returns the newest conclusion that stands and is not weak, or nil.
// Of several that were added together, it returns the strongest.
func (s Scores) standingConclusion() (best *Node) {
	for _, n := range slices.Backward(s.graph.Nodes) {
		if best != nil && n.Event != best.Event {
			break
		}
		if n.Type != events.ConclusionThought || s.Of(n).Strength < weakBelow || !s.stands(n) {
			continue
		}
		if best == nil || s.Of(n).Strength > s.Of(best).Strength {
			best = n
		}
	}
	return best
}

// isRunCritique reports whether a thought is a critique that a run added. Such a thought only comments on its target.
// So a path never ends at it, and may still end at its target.
func isRunCritique(n *Node) bool { return n.Author != events.Agent && n.Type == events.CritiqueThought }

// Path returns a shortest way between two thoughts, along edges in either direction, or nil if there is none.
func Path(from, to *Node) []*Node {
	toward := map[*Node]*Node{to: nil} // for each thought visited, the next one on the way to the goal
	for queue := []*Node{to}; len(queue) > 0; queue = queue[1:] {
		if queue[0] == from {
			var path []*Node
			for n := from; n != nil; n = toward[n] {
				path = append(path, n)
			}
			return path
		}
		for _, l := range slices.Concat(queue[0].Out, queue[0].In) {
			if _, seen := toward[l.Node]; !seen {
				toward[l.Node] = queue[0]
				queue = append(queue, l.Node)
			}
		}
	}
	return nil
}

// A Branch summarises the thoughts that have the same branch name.
type Branch struct {
	Name      string       `json:"name"`
	Thoughts  int          `json:"thoughts"`
	MeanScore events.Score `json:"mean_score"`
	Tip       string       `json:"tip,omitempty"` // its newest active thought
}

// Branches returns the branches, in the order in which they began.
func (g *Graph) Branches() []Branch {
	members := map[string][]*Node{}
	var names []string
	for _, n := range g.Nodes {
		if members[n.Branch] == nil {
			names = append(names, n.Branch)
		}
		members[n.Branch] = append(members[n.Branch], n)
	}
	s := g.Score()
	branches := []Branch{}
	for _, name := range names {
		nodes := members[name]
		branch := Branch{name, len(nodes), s.mean(nodes), ""}
		for _, n := range nodes {
			if n.Active() {
				branch.Tip = n.ID
			}
		}
		branches = append(branches, branch)
	}
	return branches
}

// Stats holds the counts of a graph's thoughts and edges.
type Stats struct {
	Thoughts   int                        `json:"thoughts"`
	Active     int                        `json:"active"`
	Pruned     int                        `json:"pruned"`
	Leaves     int                        `json:"leaves"`
	Edges      int                        `json:"edges"`
	Branches   int                        `json:"branches"`
	MaxDepth   int                        `json:"max_depth"`
	Types      map[events.ThoughtType]int `json:"types"`
	EdgeTypes  map[events.EdgeType]int    `json:"edge_types"`
	Confidence events.Score               `json:"overall_confidence"`
}

// Stats counts the graph, pruned thoughts included.
func (g *Graph) Stats() Stats {
	stats := Stats{
		Thoughts:   len(g.Nodes),
		Active:     len(g.Where((*Node).Active)),
		Leaves:     len(g.Where((*Node).Leaf)),
		Branches:   len(g.Branches()),
		Types:      map[events.ThoughtType]int{},
		EdgeTypes:  map[events.EdgeType]int{},
		Confidence: g.Score().mean(g.Nodes),
	}
	stats.Pruned = stats.Thoughts - stats.Active
	for _, n := range g.Nodes {
		stats.Types[n.Type]++
		stats.Edges += len(n.Edges)
		stats.MaxDepth = max(stats.MaxDepth, n.Depth)
		for _, edge := range n.Edges {
			stats.EdgeTypes[edge.Type]++
		}
	}
	return stats
}
