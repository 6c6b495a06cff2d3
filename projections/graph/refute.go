package graph

import (
	"cmp"
	"slices"

	"github.com/ponder/ponder/events"
)

const (
	// An argument must leave a claim weaker than this to rule it out. Evidence need only leave it under weakBelow.
	arguedOutBelow = 10 * events.Hundredth
	strongFrom     = 80 * events.Hundredth
)

// isClaim reports whether a thought says something that evidence could confirm or rule out.
func isClaim(n *Node) bool {
	return n.Type == events.HypothesisThought || n.Type == events.AssumptionThought ||
		n.Type == events.ConclusionThought
}

// isEvidence reports whether a thought tells what was seen or read, as opposed to what was argued.
func isEvidence(n *Node) bool {
	return n.Type == events.EvidenceThought || n.Type == events.ObservationThought || relevantSources(n) > 0
}

// refutations maps each claim among nodes that has been ruled out to the thought that did it.
func refutations(nodes []*Node) map[*Node]*Node {
	contested := slices.DeleteFunc(slices.Clone(nodes), func(n *Node) bool { return !refutable(n) })
	refuted := map[*Node]*Node{}
	s := scoreArguments(contested)
	for _, n := range contested {
		if by := s.refutation(n); by != nil {
			refuted[n] = by
		}
	}
	return refuted
}

// refutable reports whether a thought is a claim under attack. The thoughts of a run are never ruled out, because
// the attacks on them only restate a score.
func refutable(n *Node) bool {
	attacked := slices.ContainsFunc(n.In, func(l Link) bool { return l.Via.Attacks() })
	return isClaim(n) && n.Author == events.Agent && attacked
}

// scoreArguments scores only some thoughts and those that argue about them, directly or indirectly.
func scoreArguments(nodes []*Node) Scores {
	if len(nodes) == 0 {
		return Scores{}
	}
	all := slices.Clone(nodes)
	seen := map[*Node]bool{}
	for i := 0; i < len(all); i++ {
		for _, from := range all[i].In {
			if from.argues() && !seen[from.Node] {
				seen[from.Node] = true
				all = append(all, from.Node)
			}
		}
	}
	slices.SortFunc(all, func(a, b *Node) int { return cmp.Compare(b.index, a.index) })
	oldest := all[len(all)-1].index
	s := Scores{from: oldest, factors: make([]Factors, all[0].index-oldest+1)}
	for _, n := range all {
		s.factors[n.index-oldest] = s.computeFactors(n)
	}
	return s
}

// refutation returns the objection that ruled a claim out, or nil if the claim still stands. A claim is ruled out
// once its unanswered objections outweigh all its support by a half, and leave it weak. Pruning does not change that.
func (s Scores) refutation(n *Node) *Node {
	if !refutable(n) {
		return nil
	}
	var attack events.Score
	limit := arguedOutBelow
	for _, objection := range openObjections(n) {
		attack += times(events.One-attack, s.Of(objection).Strength)
		if isEvidence(objection) {
			limit = weakBelow
		}
		if lead := attack - s.Of(n).Support; lead >= neutral && times(n.Confidence, events.One-lead) < limit {
			return objection
		}
	}
	return nil
}

// confirmed reports whether a claim is strong, and has evidence on its side.
func (s Scores) confirmed(n *Node) bool {
	return s.Of(n).Strength >= strongFrom && slices.ContainsFunc(n.In, func(l Link) bool {
		return l.Active() && l.Via == events.Supports && isEvidence(l.Node) && !rebutted(l.Node)
	})
}

// tests reports whether a thought rules a claim out, or is evidence about a claim that was still standing.
func (s Scores) tests(n *Node) bool {
	return slices.ContainsFunc(n.Out, func(l Link) bool {
		if !l.argues() || !isClaim(l.Node) {
			return false
		}
		by := s.refutation(l.Node)
		return by == n || isEvidence(n) && !rebutted(n) && (by == nil || n.index < by.index)
	})
}
