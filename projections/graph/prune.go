package graph

import (
	"cmp"
	"hash/fnv"
	"slices"

	"github.com/ponder/ponder/events"
)

const (
	deadEndBelow = 20 * events.Hundredth // a leaf with a lower score is a dead end
	weakBelow    = 30 * events.Hundredth // a thought with a lower score is weak
	deepFrom     = 5                     // a weak branch is pruned from this depth on
	duplicateAt  = 0.7                   // the similarity from which two thoughts may be duplicates
)

// prunable reports whether a thought may be pruned automatically.
// The thoughts of a run may not, because they record what happened. Only prune_node removes one of those.
func prunable(n *Node) bool { return n.Active() && n.Author == events.Agent }

// Prunings returns the refuted claims, dead ends, near-duplicates and deep weak branches, the oldest first.
func (g *Graph) Prunings() []events.Cut {
	s := g.Score()
	reasons := make([]string, len(g.Nodes))
	weak := make([]bool, len(g.Nodes)) // true if the thought is weak, and so is every active one that points at it
	for i, n := range slices.Backward(g.Nodes) {
		strongDependents := count(n.In, func(l Link) bool { return l.Active() && !weak[l.index] })
		weak[i] = s.Of(n).Score < weakBelow && strongDependents == 0
		switch refutation := s.refutation(n); {
		case !prunable(n):
		case refutation != nil:
			reasons[i] = "ruled out by " + refutation.ID
		case n.Leaf() && s.Of(n).Score < deadEndBelow:
			reasons[i] = "dead end"
		case weak[i] && n.Depth >= deepFrom:
			reasons[i] = "deep weak branch"
		}
	}
	// The best come first, so that of two similar thoughts the worse one is pruned.
	candidates := g.Where(func(n *Node) bool { return prunable(n) && reasons[n.index] == "" })
	slices.SortStableFunc(candidates, func(a, b *Node) int { return cmp.Compare(s.Of(b).Score, s.Of(a).Score) })
	kept := index[*Node]{}
	for _, n := range candidates {
		w := wordingOf(n.Content).within(string(n.Type))
		replaces := func(other *Node, its wording) bool {
			return restates(w, its) && !opposed(n, other) && arguesAll(other, n)
		}
		if better, found := kept.find(w, duplicateAt, replaces); found {
			reasons[n.index] = "near-duplicate of " + better.ID
		} else {
			kept.add(w, n)
		}
	}
	return g.cuts(reasons)
}

// within returns the wording with changed bands, so that an index matches it
// only with wordings that have the same kind and the same claim.
func (w wording) within(kind string) wording {
	h := fnv.New64a()
	h.Write([]byte(kind + w.claim))
	for i := range w.bands {
		w.bands[i] ^= h.Sum64()
	}
	return w
}

// arguesAll reports whether kept supports and attacks everything that other does, apart from kept itself.
// If so, kept can replace other without the loss of an argument.
func arguesAll(kept, other *Node) bool {
	for _, l := range other.Out {
		if l.argues() && l.Node != kept && !slices.Contains(kept.Out, l) {
			return false
		}
	}
	return true
}

// argues reports whether a link is a support or an attack.
func (l Link) argues() bool { return l.Via.Attacks() || l.Via == events.Supports }

// opposed reports whether either thought attacks the other.
func opposed(a, b *Node) bool {
	attacks := func(from, to *Node) bool {
		return count(from.Out, func(l Link) bool { return l.Node == to && l.Via.Attacks() }) > 0
	}
	return attacks(a, b) || attacks(b, a)
}

// Detours returns the thoughts that are off the best path and score below that path's mean.
// It never returns evidence, objections or conclusions, so that pruning cannot make the path look better than it is.
// Nor does it return a thought that a remaining thought points at.
func (g *Graph) Detours() []events.Cut {
	s := g.Score()
	path := s.BestPath()
	mean := s.mean(path)
	reasons := make([]string, len(g.Nodes))
	for i, n := range slices.Backward(g.Nodes) {
		argues := slices.ContainsFunc(n.Out, Link.argues) ||
			n.Type == events.EvidenceThought || n.Type == events.CritiqueThought || n.Type == events.ConclusionThought
		needed := count(n.In, func(l Link) bool { return l.Active() && reasons[l.index] == "" }) > 0
		if prunable(n) && n != path[len(path)-1] && s.Of(n).Score < mean && !argues && !needed {
			reasons[i] = "off the best path"
		}
	}
	return g.cuts(reasons)
}

// cuts returns a cut for each thought that has a reason. The reasons are in the order of g.Nodes.
func (g *Graph) cuts(reasons []string) []events.Cut {
	cuts := []events.Cut{}
	for i, reason := range reasons {
		if reason != "" {
			cuts = append(cuts, events.Cut{Thought: g.Nodes[i].ID, Reason: reason})
		}
	}
	return cuts
}
