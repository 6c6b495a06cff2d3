package graph

import (
	"cmp"
	"slices"

	"github.com/ponder/ponder/events"
)

// A Critique is a weakness that shows in the graph's shape. Its adjustment is advice: no score is changed.
type Critique struct {
	Thought    string        `json:"thought"`
	Kind       string        `json:"kind"`
	Severity   events.Stakes `json:"severity"`
	Adjustment float64       `json:"confidence_adjustment"`
	Advice     string        `json:"advice"`
}

// Critiques returns the weaknesses of the active thoughts among nodes, the worst first.
func Critiques(nodes []*Node) []Critique {
	all := []Critique{}
	refuted := refutations(nodes)
	for _, n := range nodes {
		// A hypothesis is there to be tested, so one that has been ruled out is no weakness.
		if !n.Active() || refuted[n] != nil && n.Type == events.HypothesisThought {
			continue
		}
		note := func(kind string, severity events.Stakes, adjustment float64, advice string) {
			all = append(all, Critique{n.ID, kind, severity, adjustment, advice})
		}
		if by := refuted[n]; by != nil {
			note("refuted", events.StakesHigh, -0.2, by.ID+" rules it out. Withdraw it, and check what rests on it.")
			continue
		}
		backing := relevantSources(n) + count(n.In, func(l Link) bool { return l.Active() && l.Via == events.Supports })
		switch {
		case n.Type == events.AssumptionThought && n.Confidence >= 70*events.Hundredth && backing == 0:
			note("confident_assumption", events.StakesHigh, -0.15,
				"It is held firmly, with nothing behind it. Check it, or lower its confidence.")
		case n.Type == events.ConclusionThought && n.Author == events.Agent && backing+premises(n) < 2:
			note("thin_conclusion", events.StakesHigh, -0.2,
				"It rests on fewer than two thoughts or sources. Add the evidence or the steps.")
		case n.Type == events.HypothesisThought && backing == 0:
			note("unsupported_hypothesis", events.StakesLow, -0.05,
				"Nothing supports it yet. Look for evidence that could refute it.")
		}
		if objections := openObjections(n); len(objections) > 0 {
			advice := " objects to it. Rebut that, refine this, or join the two in a synthesis."
			if isEvidence(objections[0]) {
				advice = " is evidence against it. Refine this to fit, or find a test that settles it."
			}
			note("unanswered_objection", events.StakesMedium, -0.1, objections[0].ID+advice)
		}
	}
	slices.SortStableFunc(all, func(a, b Critique) int { return cmp.Compare(a.Adjustment, b.Adjustment) })
	return all
}

// relevantSources counts the sources of a thought that are relevant enough to back it.
func relevantSources(n *Node) (sources int) {
	for _, k := range n.Knowledge {
		if k.Relevance >= 30*events.Hundredth {
			sources++
		}
	}
	return sources
}

// asserts reports whether a thought can be a premise. A question cannot, and nor can a pruned thought.
func asserts(n *Node) bool { return n.Active() && n.Type != events.QuestionThought }

// premises returns how many premises a thought has. It counts them among the thought's nearest ancestors
// and among the targets of its edges, with the thoughts that support those. It returns the larger count.
func premises(n *Node) int {
	ancestors := 0
	for up := n.Up; up != nil && n.Depth-up.Depth <= window; up = up.Up {
		if asserts(up) {
			ancestors++
		}
	}
	supports := func(l Link) bool { return l.Via == events.Supports && l.Active() && l.Node != n }
	targets := 0
	for _, to := range n.Out {
		if asserts(to.Node) {
			targets += 1 + count(to.In, supports)
		}
	}
	return max(ancestors, targets)
}

func count(links []Link, meets func(Link) bool) (n int) {
	for _, l := range links {
		if meets(l) {
			n++
		}
	}
	return n
}

// openObjections returns the unanswered attacks on a thought, the oldest first.
// An attack is answered by a synthesis, by a rebuttal, or by a later refinement of the thought.
func openObjections(n *Node) []*Node {
	var open []*Node
	for _, from := range n.In { // the oldest first
		switch {
		case !from.Active():
		case from.Via == events.Refines && from.Type != events.SynthesisThought:
			open = nil
		case from.Via.Attacks() && !reconciled(from.Node, n) && !rebutted(from.Node):
			open = append(open, from.Node)
		}
	}
	return open
}

// rebutted reports whether an active thought attacks an objection with enough confidence:
// at least neutral, or at least that of the objection.
func rebutted(objection *Node) bool {
	return slices.ContainsFunc(objection.In, func(l Link) bool {
		return l.Active() && l.Via.Attacks() && l.Confidence >= min(objection.Confidence, neutral)
	})
}

// Gaps returns the active hypotheses, assumptions and conclusions among nodes that have no relevant source.
// It leaves out those that have been ruled out.
func Gaps(nodes []*Node) []*Node {
	refuted := refutations(nodes)
	return slices.DeleteFunc(slices.Clone(nodes), func(n *Node) bool {
		return !isClaim(n) || !n.Active() || relevantSources(n) > 0 || refuted[n] != nil
	})
}

// A Conflict is two sources that may disagree. A reader must decide whether they really do.
type Conflict struct {
	Thoughts [2]string `json:"thoughts"`
	Sources  [2]string `json:"sources"`
	Reason   string    `json:"reason"`
}

// Conflicts returns the pairs of sources that back opposed thoughts,
// or that say nearly the same but differ in a number or a negation.
func (g *Graph) Conflicts() []Conflict {
	type citation struct {
		node   *Node
		source string
	}
	conflicts := []Conflict{}
	cited := index[citation]{}
	for _, n := range g.Where(func(n *Node) bool { return n.Active() && len(n.Knowledge) > 0 }) {
		for _, item := range n.Knowledge {
			note := func(other *Node, source, reason string) {
				conflicts = append(conflicts, Conflict{
					Thoughts: [2]string{other.ID, n.ID},
					Sources:  [2]string{source, item.Source},
					Reason:   reason,
				})
			}
			for _, to := range n.Out {
				if to.Via.Attacks() && to.Active() && len(to.Knowledge) > 0 {
					note(to.Node, to.Knowledge[0].Source, "they back thoughts that oppose each other")
				}
			}
			words := wordingOf(item.Content)
			disagrees := func(c citation, w wording) bool { return c.source != item.Source && w.claim != words.claim }
			if other, found := cited.find(words, 0.4, disagrees); found {
				note(other.node, other.source, "they say nearly the same, but for a number or a negation")
			}
			cited.add(words, citation{n, item.Source})
		}
	}
	return conflicts
}
