package graph

import (
	"slices"

	"github.com/ponder/ponder/events"
)

// A Reflection says how the recent reasoning is going, and what to do next.
type Reflection struct {
	Strategy events.Strategy `json:"strategy"`
	// Progress is normal, stalled, falling, conflicted or ready.
	Progress       string         `json:"progress"`
	Trend          []events.Score `json:"recent_strengths"`
	OpenObjections int            `json:"open_objections"`
	// Action is continue, switch_strategy, prune, backtrack, conclude or unstuck.
	Action    string          `json:"action"`
	Suggested events.Strategy `json:"suggested_strategy,omitempty"`
	Advice    string          `json:"advice,omitempty"`
}

const (
	window     = 10 // how many turns count as recent; a turn is the thoughts that one event added
	stallTurns = 3  // how many turns make a trend
)

// nextStrategy gives the strategy to suggest when the current one has stalled.
var nextStrategy = map[events.Strategy]events.Strategy{
	events.StrategySequential: events.StrategyParallel,
	events.StrategyParallel:   events.StrategyDialectic,
	events.StrategyDialectic:  events.StrategyAbductive,
	events.StrategyAbductive:  events.StrategyAnalogical,
	events.StrategyAnalogical: events.StrategyParallel,
}

// turns summarises the recent turns.
type turns struct {
	outcomes       []*Node        // for each turn, its last thought or, among siblings, the strongest
	strengths      []events.Score // the strength of each outcome
	sinceSwitch    int            // how many of the turns came after the last switch of strategy
	deadEnds       int
	openObjections int
}

// summariseTurns groups thoughts into turns. There must be at least one thought, and the oldest must come first.
func (g *Graph) summariseTurns(thoughts []*Node) turns {
	var t turns
	s := g.ScoreFrom(thoughts[0])
	for _, n := range thoughts {
		t.openObjections += len(openObjections(n))
		if n.Leaf() && s.Of(n).Score < deadEndBelow {
			t.deadEnds++
		}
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
	return t
}

// Reflect judges the recent thoughts, and advises what to do next. It compares their strengths instead of their
// scores, because the depth penalty would make every long chain look as if it were falling.
func (g *Graph) Reflect() Reflection {
	r := Reflection{Strategy: g.Strategy(), Progress: "normal", Action: "continue", Trend: []events.Score{}}
	recent := g.recentThoughts()
	if len(recent) == 0 {
		return r
	}
	t := g.summariseTurns(recent)
	r.OpenObjections = t.openObjections
	r.Trend = t.strengths[max(0, len(t.strengths)-stallTurns-1):]
	switched := g.strategy != ""
	// A caller can also select a strategy by sending its payload, without an explicit switch.
	if used := strategyOf(t.outcomes); t.settled() && used != "" && used != r.Strategy {
		r.Strategy = used
		switched = switched || t.outcomes[0].strategy != used
	}
	r.advise(t, switched)
	return r
}

// settled reports whether the current strategy has had enough turns to be judged.
func (t turns) settled() bool { return t.sinceSwitch >= stallTurns }

// advise sets the progress, the action and the advice by the first rule that applies.
// The argument switched says whether the session has already changed its strategy.
func (r *Reflection) advise(t turns, switched bool) {
	last := t.strengths[max(0, len(t.strengths)-stallTurns):]
	stalled := t.settled() && noGain(t.strengths, stallTurns)
	switch {
	case r.OpenObjections >= 3 && r.Strategy != events.StrategyDialectic:
		r.Progress = "conflicted"
		r.Action = "switch_strategy"
		r.Suggested = events.StrategyDialectic
		r.Advice = "Several objections stand unanswered. Resolve them before adding more."
	case r.OpenObjections >= 3:
		r.Progress = "conflicted"
		r.Action = "prune"
		r.Advice = "Several objections stand unanswered. Synthesise them, or prune the side that lost."
	case t.settled() && last[0] > last[1] && last[1] > last[2] && last[0]-last[2] >= 10*events.Hundredth:
		beforeFall := t.outcomes[len(t.outcomes)-stallTurns]
		r.Progress = "falling"
		r.Action = "backtrack"
		r.Advice = "Confidence is falling. Go back to " + beforeFall.ID + " with parentId, and try another line."
	case t.settled() && slices.Min(last) >= 80*events.Hundredth && r.OpenObjections == 0:
		r.Progress = "ready"
		r.Action = "conclude"
		r.Advice = "The last three steps are strong and unopposed. State a conclusion."
	case stalled && switched && noGain(t.strengths, min(t.sinceSwitch, len(t.strengths)-1)):
		r.Progress = "stalled"
		r.Action = "unstuck"
		r.Advice = "Switching strategy did not help. Start the protocol unstuck with what has been tried."
	case stalled:
		r.Progress = "stalled"
		r.Action = "switch_strategy"
		r.Suggested = nextStrategy[r.Strategy]
		r.Advice = "Confidence has not improved for 3 steps."
	case t.deadEnds >= 2:
		r.Action = "prune"
		r.Advice = "Dead ends are piling up."
	}
}

// strategyOf returns the strategy of the last few turns, or "" if they did not all have the same one.
func strategyOf(outcomes []*Node) events.Strategy {
	last := outcomes[max(0, len(outcomes)-stallTurns):]
	if slices.ContainsFunc(last, func(n *Node) bool { return n.strategy != last[0].strategy }) {
		return ""
	}
	return last[0].strategy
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

// noGain reports whether none of the last turns rose above the one before them.
func noGain(strengths []events.Score, turns int) bool {
	before := len(strengths) - turns - 1
	return before >= 0 && slices.Max(strengths[before:]) == strengths[before]
}
