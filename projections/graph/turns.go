package graph

import (
	"slices"

	"github.com/ponder/ponder/events"
)

const (
	window     = 10 // how many turns count as recent; a turn is the thoughts that one event added
	stallTurns = 3  // how many turns make a trend
)

// turns summarises the recent turns.
type turns struct {
	outcomes       []*Node        // for each turn, its last thought or, among siblings, the strongest
	strengths      []events.Score // the strength of each outcome
	sinceSwitch    int            // how many of the turns came after the last switch of strategy
	sinceTest      int            // how many came after the last that tested a claim; window if none did
	repeats        int            // how many of the last stallTurns only say again what an earlier turn said
	deadEnds       int
	openObjections int // not counting those that have ruled their target out

	// These are the claims that the turns made or argued about.
	ruledOut, confirmed, undecided []*Node
}

// summariseTurns groups thoughts into turns. There must be at least one thought, and the oldest must come first.
func (g *Graph) summariseTurns(thoughts []*Node) turns {
	t := turns{sinceTest: window}
	claims := claimsOf(thoughts)
	s := scoreArguments(slices.Concat(claims, thoughts))
	tested := map[int]bool{} // by event
	for _, n := range thoughts {
		if s.refutation(n) == nil {
			t.openObjections += len(openObjections(n))
		}
		if n.Leaf() && s.Of(n).Score < deadEndBelow {
			t.deadEnds++
		}
		tested[n.Event] = tested[n.Event] || s.tests(n)
		strength := s.Of(n).Strength
		switch last := len(t.outcomes) - 1; {
		case last < 0 || t.outcomes[last].Event != n.Event: // a new turn begins
			t.outcomes = append(t.outcomes, n)
			t.strengths = append(t.strengths, strength)
			if n.index >= g.switchedAt {
				t.sinceSwitch++
			}
		case n.Up != t.outcomes[last].Up || strength > t.strengths[last]:
			t.outcomes[last] = n
			t.strengths[last] = strength
		}
	}
	for i, repeated := range repetitions(t.outcomes) {
		turnsAfter := len(t.outcomes) - 1 - i
		if repeated && turnsAfter < stallTurns {
			t.repeats++
		}
		if !repeated && tested[t.outcomes[i].Event] {
			t.sinceTest = turnsAfter
		}
	}
	for _, n := range claims {
		switch {
		case s.refutation(n) != nil:
			t.ruledOut = append(t.ruledOut, n)
		case !n.Active():
		case s.confirmed(n):
			t.confirmed = append(t.confirmed, n)
		case n.Type == events.HypothesisThought:
			t.undecided = append(t.undecided, n)
		}
	}
	return t
}

// claimsOf returns the claims among some thoughts and those that they support or attack, the oldest first.
func claimsOf(thoughts []*Node) []*Node {
	claims := slices.Clone(thoughts)
	for _, n := range thoughts {
		for _, to := range n.Out {
			if to.argues() {
				claims = append(claims, to.Node)
			}
		}
	}
	slices.SortFunc(claims, func(a, b *Node) int { return a.index - b.index })
	return slices.DeleteFunc(slices.Compact(claims), func(n *Node) bool { return !isClaim(n) })
}

// repetitions reports, for each thought, whether it is a near-duplicate of an earlier one among them.
func repetitions(thoughts []*Node) []bool {
	wordings := make([]wording, len(thoughts))
	repeated := make([]bool, len(thoughts))
	for i, n := range thoughts {
		w := wordingOf(n.Content)
		wordings[i] = w
		for j, earlier := range thoughts[:i] {
			its := wordings[j]
			if n.Type != earlier.Type || w.claim != its.claim || opposed(n, earlier) || !arguesAll(earlier, n) {
				continue
			}
			if n.Content == earlier.Content || restates(w, its) && similarity(w, its) >= duplicateAt {
				repeated[i] = true
			}
		}
	}
	return repeated
}

// recentThoughts returns the active thoughts of the last few turns, the oldest first.
func (g *Graph) recentThoughts() []*Node {
	var nodes []*Node
	turns := 0
	for _, n := range slices.Backward(g.Nodes) {
		if !n.Active() {
			continue
		}
		if len(nodes) == 0 || nodes[len(nodes)-1].Event != n.Event {
			turns++
			if turns > window {
				break
			}
		}
		nodes = append(nodes, n)
	}
	slices.Reverse(nodes)
	return nodes
}
