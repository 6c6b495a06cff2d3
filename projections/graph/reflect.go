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
	// RuledOut has the ids of the recent claims that have been refuted.
	RuledOut []string `json:"ruled_out,omitempty"`
	// Action is continue, switch_strategy, prune, backtrack, conclude or unstuck.
	Action    string          `json:"action"`
	Suggested events.Strategy `json:"suggested_strategy,omitempty"`
	Advice    string          `json:"advice,omitempty"`
}

// nextStrategy gives the strategy to suggest when the current one has stalled.
var nextStrategy = map[events.Strategy]events.Strategy{
	events.StrategySequential: events.StrategyParallel,
	events.StrategyParallel:   events.StrategyDialectic,
	events.StrategyDialectic:  events.StrategyAbductive,
	events.StrategyAbductive:  events.StrategyAnalogical,
	events.StrategyAnalogical: events.StrategyParallel,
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
	for _, n := range t.ruledOut {
		r.RuledOut = append(r.RuledOut, n.ID)
	}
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
	// Testing a claim is progress, whichever way the test goes and whatever the confidence does.
	testing := t.sinceTest < stallTurns
	repeating := t.repeats >= stallTurns-1
	stalled := t.settled() && !testing && (repeating || noGain(t.strengths, stallTurns))
	noGainSinceSwitch := noGain(t.strengths, min(t.sinceSwitch, len(t.strengths)-1)) && t.sinceTest >= t.sinceSwitch
	ready := t.readiness()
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
	case t.settled() && !testing && last[0] > last[1] && last[1] > last[2] && last[0]-last[2] >= 10*events.Hundredth:
		beforeFall := t.outcomes[len(t.outcomes)-stallTurns]
		r.Progress = "falling"
		r.Action = "backtrack"
		r.Advice = "Confidence is falling. Go back to " + beforeFall.ID + " with parentId, and try another line."
	case ready != "":
		r.Progress = "ready"
		r.Action = "conclude"
		r.Advice = ready
	case stalled && switched && noGainSinceSwitch:
		r.Progress = "stalled"
		r.Action = "unstuck"
		r.Advice = "Switching strategy did not help. Start the protocol unstuck with what has been tried."
	case stalled:
		r.Progress = "stalled"
		r.Action = "switch_strategy"
		r.Suggested = nextStrategy[r.Strategy]
		r.Advice = "Confidence has not improved for 3 steps."
		if repeating {
			r.Advice = "The last steps repeat earlier ones. Test a claim, or try another line."
		}
	case testing && len(t.ruledOut) > 0 && len(t.confirmed)+len(t.undecided) == 0:
		r.Advice = "Every recent claim has been ruled out. Test another that fits the evidence."
	case t.deadEnds >= 2:
		r.Action = "prune"
		r.Advice = "Dead ends are piling up."
	}
}

// readiness returns the advice for reasoning that is ready to be concluded, or "" if it is not ready.
func (t turns) readiness() string {
	newest := t.outcomes[len(t.outcomes)-1]
	concluded := newest.Type == events.ConclusionThought
	// The evidence has decided once it confirms a claim, and leaves no rival standing.
	decided := t.sinceTest < stallTurns && len(t.confirmed) > 0 && len(t.undecided) == 0 &&
		(len(t.ruledOut) > 0 || concluded)
	// Strong evidence against some claims is no ground for believing another.
	strong := t.settled() && t.repeats == 0 && slices.Min(t.strengths[len(t.strengths)-stallTurns:]) >= strongFrom &&
		(len(t.ruledOut) == 0 || len(t.confirmed) > 0)
	switch {
	case t.openObjections > 0 || !decided && !strong:
		return ""
	case concluded:
		return newest.ID + " states the conclusion, and no objection is open. You can stop here."
	case decided:
		return "The evidence supports " + t.confirmed[0].ID + " and rules out its rivals. State a conclusion."
	}
	return "The last three steps are strong and unopposed. State a conclusion."
}

// strategyOf returns the strategy of the last few turns, or "" if they did not all have the same one.
func strategyOf(outcomes []*Node) events.Strategy {
	last := outcomes[max(0, len(outcomes)-stallTurns):]
	if slices.ContainsFunc(last, func(n *Node) bool { return n.strategy != last[0].strategy }) {
		return ""
	}
	return last[0].strategy
}

// noGain reports whether none of the last turns rose above the one before them.
func noGain(strengths []events.Score, turns int) bool {
	before := len(strengths) - turns - 1
	return before >= 0 && slices.Max(strengths[before:]) == strengths[before]
}
