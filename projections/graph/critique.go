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
	for _, n := range nodes {
		if !n.Active() {
			continue
		}
		note := func(kind string, severity events.Stakes, adjustment float64, advice string) {
			all = append(all, Critique{n.ID, kind, severity, adjustment, advice})
		}
		backing := relevantSources(n) + count(n.In, func(l Link) bool { return l.Active() && l.Via == events.Supports })
		switch {
		case n.Type == events.AssumptionThought && n.Confidence >= 70*events.Hundredth && backing == 0:
			note("confident_assumption", events.StakesHigh, -0.15, "It is held firmly, with nothing behind it. Check it, or lower its confidence.")
		case n.Type == events.ConclusionThought && n.Author == events.Agent && backing+max(premises(n), count(n.Out, func(l Link) bool { return asserts(l.Node) })) < 2:
			note("thin_conclusion", events.StakesHigh, -0.2, "It rests on fewer than two thoughts or sources. Add the evidence or the steps.")
		case n.Type == events.HypothesisThought && backing == 0:
			note("unsupported_hypothesis", events.StakesLow, -0.05, "Nothing supports it yet. Look for evidence that could refute it.")
		}
		if objections := openObjections(n); len(objections) > 0 {
			note("unanswered_objection", events.StakesMedium, -0.1, objections[0].ID+" objects to it. Rebut that, refine this, or join the two in a synthesis.")
		}
	}
	slices.SortStableFunc(all, func(a, b Critique) int { return cmp.Compare(a.Adjustment, b.Adjustment) })
	return all
}

func relevantSources(n *Node) (sources int) {
	for _, k := range n.Knowledge {
		if k.Relevance >= 30*events.Hundredth {
			sources++
		}
	}
	return sources
}

// asserts is false of a question, and of what has been pruned: nothing can rest on those.
func asserts(n *Node) bool { return n.Active() && n.Type != events.QuestionThought }

// premises counts the assertions among a thought's nearest ancestors.
func premises(n *Node) (found int) {
	for up := n.Up; up != nil && n.Depth-up.Depth <= window; up = up.Up {
		if asserts(up) {
			found++
		}
	}
	return found
}

func count(links []Link, meets func(Link) bool) (n int) {
	for _, l := range links {
		if meets(l) {
			n++
		}
	}
	return n
}

// openObjections returns the attacks on a thought that nothing has met: no synthesis, no rebuttal, and no later refinement.
func openObjections(n *Node) []*Node {
	var open []*Node
	for _, from := range n.In { // the oldest first
		switch {
		case !from.Active():
		case from.Via == events.Refines && from.Type != events.SynthesisThought:
			open = nil
		case from.Via.Attacks() && !reconciled(from.Node, n) && count(from.In, func(l Link) bool {
			return l.Active() && l.Via.Attacks() && l.Confidence >= min(from.Confidence, neutral)
		}) == 0:
			open = append(open, from.Node)
		}
	}
	return open
}

// Gaps returns the active hypotheses, assumptions and conclusions among nodes that have no relevant source.
func Gaps(nodes []*Node) []*Node {
	return slices.DeleteFunc(slices.Clone(nodes), func(n *Node) bool {
		claim := n.Type == events.HypothesisThought || n.Type == events.AssumptionThought || n.Type == events.ConclusionThought
		return !claim || !n.Active() || relevantSources(n) > 0
	})
}

// A Conflict is two sources that may disagree. Whether they do is for a reader to say.
type Conflict struct {
	Thoughts [2]string `json:"thoughts"`
	Sources  [2]string `json:"sources"`
	Reason   string    `json:"reason"`
}

// Conflicts returns sources that back opposed thoughts, or that say nearly the same with another number or a negation.
func (g *Graph) Conflicts() []Conflict {
	type citation struct {
		node   *Node
		source string
	}
	conflicts, cited := []Conflict{}, index[citation]{}
	for _, n := range g.Where(func(n *Node) bool { return n.Active() && len(n.Knowledge) > 0 }) {
		for _, item := range n.Knowledge {
			note := func(other *Node, source, reason string) {
				conflicts = append(conflicts, Conflict{[2]string{other.ID, n.ID}, [2]string{source, item.Source}, reason})
			}
			for _, to := range n.Out {
				if to.Via.Attacks() && to.Active() && len(to.Knowledge) > 0 {
					note(to.Node, to.Knowledge[0].Source, "they back thoughts that oppose each other")
				}
			}
			words := wordingOf(item.Content)
			if other, found := cited.find(words, 0.4, func(c citation, w wording) bool { return c.source != item.Source && w.claim != words.claim }); found {
				note(other.node, other.source, "they say nearly the same, but for a number or a negation")
			}
			cited.add(words, citation{n, item.Source})
		}
	}
	return conflicts
}
