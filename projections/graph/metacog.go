package graph

import (
	"slices"

	"github.com/ponder/ponder/events"
)

// A Reflection is how the reasoning is going lately, and what to do about it.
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
	window     = 10 // the turns that count as recent; a turn is the thoughts of one event
	stallTurns = 3
)

var nextStrategy = map[events.Strategy]events.Strategy{
	events.StrategySequential: events.StrategyParallel, events.StrategyParallel: events.StrategyDialectic, events.StrategyDialectic: events.StrategyAbductive,
	events.StrategyAbductive: events.StrategyAnalogical, events.StrategyAnalogical: events.StrategyParallel,
}

// Reflect looks at the recent thoughts. It goes by their strength, since the
// depth penalty would make every long chain look as if it were falling.
func (g *Graph) Reflect() Reflection {
	r := Reflection{Strategy: g.Strategy(), Progress: "normal", Action: "continue", Trend: []events.Score{}}
	recent := g.recentTurns()
	if len(recent) == 0 {
		return r
	}
	s := g.ScoreFrom(recent[0])
	var strengths []events.Score
	var outcomes []*Node
	sinceSwitch, deadEnds := 0, 0
	for _, n := range recent {
		r.OpenObjections += len(openObjections(n))
		if n.Leaf() && s.Of(n).Score < deadEndBelow {
			deadEnds++
		}
		// A turn's outcome is its last thought or, among siblings, the strongest.
		switch last := len(outcomes) - 1; {
		case last < 0 || outcomes[last].Event != n.Event:
			strengths, outcomes = append(strengths, s.Of(n).Strength), append(outcomes, n)
			if n.index >= g.switchedAt {
				sinceSwitch++
			}
		case n.Up != outcomes[last].Up || s.Of(n).Strength > strengths[last]:
			strengths[last], outcomes[last] = s.Of(n).Strength, n
		}
	}
	r.Trend = strengths[max(0, len(strengths)-stallTurns-1):]
	last := strengths[max(0, len(strengths)-stallTurns):]
	settled := sinceSwitch >= stallTurns // a new strategy gets three turns to show itself
	switched := g.strategy != ""
	if used := strategyOf(outcomes); settled && used != "" && used != r.Strategy { // payloads select a strategy too
		r.Strategy, switched = used, switched || outcomes[0].strategy != used
	}
	switch {
	case r.OpenObjections >= 3 && r.Strategy != events.StrategyDialectic:
		r.Progress, r.Action, r.Suggested, r.Advice = "conflicted", "switch_strategy", events.StrategyDialectic, "Several objections stand unanswered. Resolve them before adding more."
	case r.OpenObjections >= 3:
		r.Progress, r.Action, r.Advice = "conflicted", "prune", "Several objections stand unanswered. Synthesise them, or prune the side that lost."
	case settled && last[0] > last[1] && last[1] > last[2] && last[0]-last[2] >= 10*events.Hundredth:
		r.Progress, r.Action, r.Advice = "falling", "backtrack", "Confidence is falling. Go back to "+outcomes[len(outcomes)-stallTurns].ID+" with parentId, and try another line."
	case settled && slices.Min(last) >= 80*events.Hundredth && r.OpenObjections == 0:
		r.Progress, r.Action, r.Advice = "ready", "conclude", "The last three steps are strong and unopposed. State a conclusion."
	case settled && noGain(strengths, stallTurns) && switched && noGain(strengths, min(sinceSwitch, len(strengths)-1)):
		r.Progress, r.Action, r.Advice = "stalled", "unstuck", "Switching strategy did not help. Start the protocol unstuck with what has been tried."
	case settled && noGain(strengths, stallTurns):
		r.Progress, r.Action, r.Suggested, r.Advice = "stalled", "switch_strategy", nextStrategy[r.Strategy], "Confidence has not improved for 3 steps."
	case deadEnds >= 2:
		r.Action, r.Advice = "prune", "Dead ends are piling up."
	}
	return r
}

// strategyOf returns the strategy of the last few turns, if they all had the same.
func strategyOf(outcomes []*Node) events.Strategy {
	last := outcomes[max(0, len(outcomes)-stallTurns):]
	if slices.ContainsFunc(last, func(n *Node) bool { return n.strategy != last[0].strategy }) {
		return ""
	}
	return last[0].strategy
}

// recentTurns returns the active thoughts of the last few turns, the oldest first.
func (g *Graph) recentTurns() []*Node {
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
