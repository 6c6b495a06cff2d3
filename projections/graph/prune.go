package graph

import (
	"cmp"
	"hash/fnv"
	"slices"

	"github.com/ponder/ponder/events"
)

const (
	deadEndBelow = 20 * events.Hundredth
	weakBelow    = 30 * events.Hundredth
	deepFrom     = 5
	duplicateAt  = 0.7
)

// prunable leaves the thoughts of runs alone: they are a record, and only prune_node takes one out.
func prunable(n *Node) bool { return n.Active() && n.Author == events.Agent }

// Prunings returns the dead ends, near-duplicates and deep weak branches, the oldest first.
func (g *Graph) Prunings() []events.Cut {
	s := g.Score()
	reasons := make([]string, len(g.Nodes))
	weak := make([]bool, len(g.Nodes)) // it and everything that points at it
	for i, n := range slices.Backward(g.Nodes) {
		weak[i] = s.Of(n).Score < weakBelow && count(n.In, func(l Link) bool { return l.Active() && !weak[l.index] }) == 0
		switch {
		case !prunable(n):
		case n.Leaf() && s.Of(n).Score < deadEndBelow:
			reasons[i] = "dead end"
		case weak[i] && n.Depth >= deepFrom:
			reasons[i] = "deep weak branch"
		}
	}
	// The best come first, so that of two alike it is the worse that goes.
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

// within makes a wording share bands only with those of the same kind and claim.
func (w wording) within(kind string) wording {
	h := fnv.New64a()
	h.Write([]byte(kind + w.claim))
	for i := range w.bands {
		w.bands[i] ^= h.Sum64()
	}
	return w
}

// arguesAll reports whether a thought supports and attacks everything else that another does, and so can stand in for it.
func arguesAll(kept, other *Node) bool {
	return !slices.ContainsFunc(other.Out, func(l Link) bool { return l.argues() && l.Node != kept && !slices.Contains(kept.Out, l) })
}

func (l Link) argues() bool { return l.Via.Attacks() || l.Via == events.Supports }

func opposed(a, b *Node) bool {
	attacks := func(from, to *Node) bool {
		return count(from.Out, func(l Link) bool { return l.Node == to && l.Via.Attacks() }) > 0
	}
	return attacks(a, b) || attacks(b, a)
}

// Detours returns what is off the best path and scores below that path's mean. It
// keeps evidence, objections and conclusions, so that pruning cannot flatter the path, and all that a kept thought points at.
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

func (g *Graph) cuts(reasons []string) []events.Cut {
	cuts := []events.Cut{}
	for i, reason := range reasons {
		if reason != "" {
			cuts = append(cuts, events.Cut{Thought: g.Nodes[i].ID, Reason: reason})
		}
	}
	return cuts
}
